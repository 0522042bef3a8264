sources = files(
  'why-perfetto-android.c', 'why-perfetto-args.c', 'why-perfetto-bundles.c',
  'why-perfetto-clocks.c', 'why-perfetto-commit.c', 'why-perfetto-events.c', 'why-perfetto-gpu.c',
  'why-perfetto-kernel.c',
  'why-perfetto-memory.c', 'why-perfetto-packets.c', 'why-perfetto-processes.c',
  'why-perfetto-reader.c', 'why-perfetto-samples.c', 'why-perfetto-schema.c',
  'why-perfetto-sequences.c', 'why-perfetto-tracks.c', 'why-perfetto.c',
)
