sources = files(
  'why-edge-index.c', 'why-finish.c', 'why-strays.c', 'why-track-order.c', 'why-track-writer.c',
  'why-twin-threads.c',
)
