sources = files(
  'why-choreographer.c', 'why-chromium-frames.c',
  'why-android-frames.c', 'why-android.c',
  'why-art-locks.c',
  'why-atrace.c', 'why-chromium.c', 'why-convention.c', 'why-frame-markers.c',
  'why-frame-search.c', 'why-gecko.c', 'why-jax.c', 'why-producers.c',
  'why-pytorch-steps.c', 'why-stack-nodes.c', 'why-v8.c',
)
