sources = files(
  'why-inspector-explanation.c', 'why-inspector-frame.c', 'why-inspector-gpu.c',
  'why-inspector-parts.c', 'why-inspector-sched.c', 'why-inspector-slice.c', 'why-inspector-task.c',
  'why-inspector-wait.c', 'why-inspector.c', 'why-report-view.c',
)
