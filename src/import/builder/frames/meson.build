uses = ['import/builder']
sources = files(
  'why-frame-tracker.c',
)
