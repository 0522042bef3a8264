sources = files(
  'why-busy.c',
  'why-cadence.c',
  'why-inference.c',
  'why-repetition.c',
  'why-rhythm.c',
)
