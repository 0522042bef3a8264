sources = files(
  'why-canvas.c', 'why-compat.c', 'why-details.c', 'why-settings.c',
  'why-table-view.c', 'why-toast.c', 'why-wrapping.c',
)
