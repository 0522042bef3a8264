sources = files(
  'why-code-android.c', 'why-code-chromium.c', 'why-code-engines.c', 'why-code-gecko.c',
  'why-code-javascript.c', 'why-code-kernel.c', 'why-code-languages.c', 'why-code-libraries.c',
  'why-code-python.c', 'why-code-pytorch.c', 'why-code-rules.c', 'why-function-names.c',
  'why-patterns.c',
)
