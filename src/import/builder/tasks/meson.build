sources = files(
  'why-lock-slices.c', 'why-lock-tracker.c', 'why-task-counters.c', 'why-task-tracker.c',
  'why-wait-tracker.c',
)
