uses = [
  'import/reading', 'import/builder/slices', 'import/builder/flows', 'import/builder/tasks',
  'import/builder/gpu', 'import/builder/sched', 'import/builder/samples', 'import/builder/frames',
]
sources = files(
  'why-convention.c',
)
