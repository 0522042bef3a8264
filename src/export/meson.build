export_lib = static_library('why-export',
  'why-export-choice.c', 'why-export-context.c', 'why-export-frames.c', 'why-export-gpu.c',
  'why-export-output.c', 'why-export-series.c', 'why-export-slices.c', 'why-export-summary.c',
  'why-export-tasks.c', 'why-export-threads.c', 'why-trace-export.c',
  c_args: strict_args,
  dependencies: [analysis_dep, math_dep],
)
export_dep = declare_dependency(
  link_with: export_lib,
  include_directories: '.',
  dependencies: analysis_dep,
)
