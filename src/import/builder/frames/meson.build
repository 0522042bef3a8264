uses = ['import/builder', 'import/unsorted']
sources = files(
  'why-frame-tracker.c',
)
