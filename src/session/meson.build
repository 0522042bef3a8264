uses = ['session/views', 'import/load', 'export', 'tables']
sources = files(
  'why-document-frames.c', 'why-document-history.c', 'why-document.c', 'why-file-list.c',
  'why-file-watch.c', 'why-findings.c', 'why-navigation.c', 'why-opening.c', 'why-path-commands.c',
  'why-settings.c', 'why-view-keeper.c', 'why-work.c',
)
