sources = files(
  'why-blocks.c', 'why-json-args.c', 'why-json-kernels.c', 'why-json-repair.c', 'why-json.c',
  'why-reader.c',
)
