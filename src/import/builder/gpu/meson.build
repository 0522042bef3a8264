uses = ['import/builder']
sources = files(
  'why-gpu-fences.c', 'why-gpu-tracker.c',
)
