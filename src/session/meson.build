uses = ['session/views', 'import/load', 'export', 'tables']
sources = files(
  'why-session-frames.c', 'why-session-history.c', 'why-session.c', 'why-file-list.c',
  'why-file-watch.c', 'why-frame-analysis.c', 'why-navigation.c', 'why-opening.c', 'why-path-commands.c',
  'why-settings.c', 'why-view-keeper.c', 'why-work.c', 'why-job.c', 'why-shared-frames.c',
)
