sources = files(
  'why-utrace-counters.c', 'why-utrace-fields.c', 'why-utrace-gpu.c', 'why-utrace-landmarks.c',
  'why-utrace-packets.c', 'why-utrace-report.c', 'why-utrace-scopes.c', 'why-utrace-switches.c',
  'why-utrace-tasks.c', 'why-utrace-text.c', 'why-utrace-threads.c', 'why-utrace-types.c',
  'why-utrace-walk.c', 'why-utrace.c',
)
