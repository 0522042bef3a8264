uses = [
  'import/builder/finish', 'import/formats/chrome', 'import/formats/ctf', 'import/formats/firefox',
  'import/formats/ftrace', 'import/formats/perfetto', 'import/formats/utrace', 'import/producers',
]
sources = files(
  'why-formats.c', 'why-load.c',
)
