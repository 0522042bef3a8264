uses = ['app/timeline', 'app/panels']
sources = files(
  'why-captures-dialog.c', 'why-session-actions.c', 'why-session-view.c', 'why-preferences.c',
  'why-start-page.c', 'why-window-exports.c', 'why-window-files.c', 'why-window.c',
)
