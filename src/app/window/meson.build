sources = files(
  'why-captures-dialog.c', 'why-comparison-page.c', 'why-compat-dialogs.c', 'why-compat-files.c',
  'why-keys.c', 'why-session-actions.c', 'why-session-drawer.c', 'why-session-pages.c',
  'why-session-view.c', 'why-start-page.c', 'why-window-files.c', 'why-window.c',
)
