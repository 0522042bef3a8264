uses = ['import/events']
sources = files(
  'why-chrome-commit.c', 'why-chrome-counters.c', 'why-chrome-document.c', 'why-chrome-event.c',
  'why-chrome-list.c', 'why-chrome-members.c', 'why-chrome-outline.c', 'why-chrome-stacks.c',
)
