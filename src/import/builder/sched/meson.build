sources = files(
  'why-departures.c', 'why-own-rules.c', 'why-sched-staging.c', 'why-sched-tracker.c',
  'why-sched-wakers.c', 'why-thread-states.c', 'why-timer-wake-ups.c',
  'why-trace-compass-rules.c',
)
