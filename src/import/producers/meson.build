sources = files(
  'why-android.c', 'why-atrace.c', 'why-chromium.c', 'why-convention.c', 'why-frame-markers.c',
  'why-frame-search.c', 'why-gecko.c', 'why-producers.c', 'why-pytorch-autograd.c',
  'why-pytorch-memory.c', 'why-pytorch-ranks.c', 'why-pytorch-steps.c', 'why-pytorch-waits.c',
  'why-pytorch.c', 'why-stack-nodes.c', 'why-v8.c',
)
