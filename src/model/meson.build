sources = files(
  'why-args.c', 'why-capture.c', 'why-frames.c', 'why-gpu-frames.c', 'why-gpu.c', 'why-id.c',
  'why-inputs.c', 'why-locks.c',
  'why-report.c', 'why-sched.c', 'why-series.c', 'why-slices.c', 'why-summary.c',
  'why-tasks.c', 'why-tier-index.c',
)
