sources = files(
  'why-builder-events.c', 'why-builder-labels.c', 'why-builder-names.c', 'why-builder-report.c',
  'why-builder-tracks.c', 'why-clusters.c', 'why-marks.c', 'why-sources.c', 'why-staging.c',
)
