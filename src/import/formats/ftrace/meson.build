sources = files(
  'why-ftrace-commit.c', 'why-ftrace-job-fields.c', 'why-ftrace-line.c', 'why-ftrace-packed.c',
  'why-ftrace-payload.c', 'why-ftrace.c', 'why-perf-samples.c', 'why-perf-switches.c',
  'why-systrace.c',
)
