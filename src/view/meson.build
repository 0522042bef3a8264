sources = files(
  'why-arrangement.c', 'why-evidence.c', 'why-notes.c', 'why-spotlight.c', 'why-track-list.c',
  'why-track-rows.c', 'why-viewport.c',
)
