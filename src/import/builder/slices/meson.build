sources = files(
  'why-async-tracker.c', 'why-nesting.c', 'why-slice-pairing.c', 'why-slice-tracker.c',
  'why-stack-writer.c',
)
