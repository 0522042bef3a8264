sources = files(
  'why-binder.c',
  'why-gpu-jobs.c', 'why-trace-commit.c', 'why-trace-counters.c', 'why-trace-stacks.c',
)
