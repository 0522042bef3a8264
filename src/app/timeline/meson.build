sources = files(
  'why-arrow-menu.c', 'why-frame-bar.c', 'why-frame-view.c', 'why-plot-chooser.c',
  'why-hit-text.c', 'why-note-editor.c',
  'why-timeline-input.c', 'why-timeline.c',
)
