sources = files(
  'why-firefox-counters.c', 'why-firefox-identify.c', 'why-firefox-links.c',
  'why-firefox-lookups.c', 'why-firefox-markers.c', 'why-firefox-outline.c',
  'why-firefox-payload.c', 'why-firefox-samples.c', 'why-firefox-schema.c', 'why-firefox-table.c',
  'why-firefox.c',
)
