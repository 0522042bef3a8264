uses = ['import/builder']
sources = files(
  'why-sched-causes.c', 'why-sched-reference.c', 'why-sched-rows.c', 'why-sched-rules.c',
  'why-sched-staging.c', 'why-sched-tracker.c', 'why-shared-threads.c',
)
