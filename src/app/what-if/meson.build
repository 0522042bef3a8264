sources = files(
  'why-change-row.c', 'why-changes-pane.c', 'why-curve-view.c', 'why-sketch-view.c',
  'why-what-if-view.c',
)
