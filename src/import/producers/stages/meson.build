sources = files(
  'why-android-stages.c', 'why-chromium-load-stages.c',
  'why-chromium-main-stages.c', 'why-chromium-stages.c',
  'why-flutter-stages.c', 'why-gecko-stages.c', 'why-stage-list.c',
)
