uses = ['import/builder']
sources = files(
  'why-edge-index.c', 'why-flow-binding.c', 'why-flow-tracker.c',
)
