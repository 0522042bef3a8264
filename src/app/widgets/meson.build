uses = ['session', 'render', 'gtk']
sources = files(
  'why-blank-list.c', 'why-canvas.c', 'why-compat-files.c', 'why-compat.c', 'why-keys.c',
  'why-details.c', 'why-table-view.c', 'why-toast.c', 'why-tooltip.c',
)
