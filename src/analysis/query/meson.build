sources = files(
  'why-arrows.c', 'why-flows.c', 'why-groups.c', 'why-histogram.c', 'why-list-sort.c', 'why-list.c',
  'why-names.c', 'why-occupants.c', 'why-passes.c', 'why-scope.c', 'why-search.c',
  'why-slack-table.c', 'why-stats.c', 'why-sweep.c',
)
