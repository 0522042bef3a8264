uses = ['analysis/path']
sources = files(
  'why-passes.c', 'why-replay-build.c', 'why-replay.c', 'why-slack.c', 'why-task-list.c',
  'why-what-if.c',
)
