analysis_lib = static_library('why-analysis',
  'why-arrows.c', 'why-flows.c', 'why-graph.c', 'why-graph-thread.c', 'why-list.c',
  'why-log-list.c', 'why-occupants.c', 'why-passes.c', 'why-path.c', 'why-path-sums.c',
  'why-scope.c', 'why-search.c', 'why-slice-list.c', 'why-stats.c', 'why-task-list.c', 'why-walk.c',
  c_args: strict_args,
  dependencies: model_dep,
)
analysis_dep = declare_dependency(
  link_with: analysis_lib,
  include_directories: '.',
  dependencies: model_dep,
)
