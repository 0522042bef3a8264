sources = files(
  'why-export-choice.c', 'why-export-frames.c', 'why-export-gpu.c', 'why-export-locks.c',
  'why-export-output.c',
  'why-export-series.c', 'why-export-slices.c', 'why-export-summary.c', 'why-export-tasks.c',
  'why-export-threads.c', 'why-trace-export.c',
)
