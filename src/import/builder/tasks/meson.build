sources = files('why-task-counters.c', 'why-task-tracker.c', 'why-wait-tracker.c')
