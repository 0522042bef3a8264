uses = ['app/timeline', 'app/panels']
sources = files(
  'why-captures-dialog.c', 'why-document-actions.c', 'why-document-view.c', 'why-preferences.c',
  'why-start-page.c', 'why-window-exports.c', 'why-window-files.c', 'why-window.c',
)
