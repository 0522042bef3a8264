sources = files(
  'why-chrome-event.c', 'why-chrome-list.c', 'why-chrome-members.c', 'why-chrome-outline.c',
  'why-chrome.c',
)
