sources = files(
  'why-depths.c', 'why-frame-tasks.c', 'why-interludes.c', 'why-task-columns.c', 'why-task-folding.c',
  'why-task-graph-text.c', 'why-task-graph.c',
)
