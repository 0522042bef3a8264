sources = files(
  'why-gpu-jobs.c', 'why-trace-commit.c', 'why-trace-counters.c', 'why-trace-stacks.c',
)
