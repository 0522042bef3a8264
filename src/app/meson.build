app = executable('whylate',
  'why-application.c', 'why-canvas.c', 'why-compat.c', 'why-document.c', 'why-document-actions.c',
  'why-document-view.c', 'why-frame-view.c', 'why-histogram-view.c', 'why-inspector.c',
  'why-navigation.c', 'why-place.c', 'why-report-view.c', 'why-results.c', 'why-search-box.c',
  'why-sheet.c', 'why-stats-view.c', 'why-table.c', 'why-timeline.c', 'why-timeline-input.c',
  'why-tooltip.c', 'why-window.c', 'why-work.c',
  c_args: strict_args + [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [config_dep, import_dep, render_dep, gtk_dep, adwaita_dep, ui_resources],
  install: true,
)
