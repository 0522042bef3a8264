sources = files(
  'why-file-list.c', 'why-file-watch.c', 'why-workspace-exports.c', 'why-workspace-views.c',
  'why-workspace.c',
)
