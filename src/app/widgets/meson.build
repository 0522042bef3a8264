uses = ['session', 'render', 'gtk']
sources = files(
  'why-blank-list.c', 'why-canvas.c', 'why-compat-dialogs.c', 'why-compat-files.c', 'why-compat.c',
  'why-details.c', 'why-keys.c', 'why-table-view.c', 'why-toast.c',
)
