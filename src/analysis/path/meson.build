sources = files(
  'why-graph-gpu.c', 'why-graph-task.c', 'why-graph-thread.c', 'why-graph.c', 'why-path.c',
  'why-wait-chains.c', 'why-walk.c',
)
