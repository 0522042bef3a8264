uses = ['model', 'import/unsorted']
sources = files(
  'why-builder-names.c', 'why-builder-report.c', 'why-builder.c', 'why-log-tracker.c',
  'why-marks.c', 'why-sources.c', 'why-strays.c',
)
