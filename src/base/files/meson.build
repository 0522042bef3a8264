sources = files(
  'why-archive.c', 'why-compress.c', 'why-gzip.c', 'why-save.c', 'why-stream.c', 'why-utf16.c',
  'why-xz.c', 'why-zstd.c',
)
