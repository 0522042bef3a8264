sources = files(
  'why-fingerprint.c', 'why-place.c', 'why-saved-view.c', 'why-stored-name.c', 'why-view-reader.c',
  'why-view-store.c', 'why-view-writer.c',
)
