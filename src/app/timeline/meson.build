uses = ['app/widgets']
sources = files(
  'why-arrow-menu.c', 'why-frame-view.c', 'why-note-editor.c', 'why-timeline-input.c',
  'why-timeline.c',
)
