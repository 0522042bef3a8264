uses = ['import/events']
sources = files(
  'why-chrome-commit.c', 'why-chrome-counters.c', 'why-chrome-document.c', 'why-chrome-event.c',
  'why-chrome-frames.c', 'why-chrome-list.c', 'why-chrome-members.c', 'why-chrome-nodes.c',
  'why-chrome-outline.c', 'why-chrome-stacks.c', 'why-kineto-frames.c', 'why-kineto-gpu.c',
  'why-kineto-memory.c', 'why-kineto-ranks.c', 'why-kineto-threads.c', 'why-kineto-waits.c',
  'why-v8-profiles.c', 'why-v8-samples.c',
)
