uses = ['app/widgets']
sources = files(
  'why-inspector-gpu.c', 'why-inspector-links.c', 'why-inspector-sched.c', 'why-inspector-slice.c',
  'why-inspector-stack.c', 'why-inspector-task.c', 'why-inspector-why.c', 'why-inspector.c',
  'why-report-view.c',
)
