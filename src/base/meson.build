sources = files(
  'why-ending.c', 'why-headroom.c', 'why-install.c', 'why-map.c', 'why-memory.c', 'why-nearest.c',
  'why-parallel.c', 'why-peaks.c',
  'why-percentile.c', 'why-signatures.c', 'why-sort.c', 'why-strings.c', 'why-symbols.c',
  'why-text.c', 'why-time.c',
)
