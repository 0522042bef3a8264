sources = files(
  'why-file-list.c', 'why-file-watch.c', 'why-opening.c', 'why-view-keeper.c',
  'why-workspace-exports.c', 'why-workspace.c',
)
