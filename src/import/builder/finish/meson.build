uses = [
  'import/builder/slices', 'import/builder/flows', 'import/builder/tasks', 'import/builder/gpu',
  'import/builder/sched', 'import/builder/samples', 'import/builder/frames',
]
sources = files(
  'why-edge-index.c', 'why-finish.c', 'why-strays.c', 'why-track-order.c', 'why-track-writer.c',
  'why-twin-threads.c',
)
