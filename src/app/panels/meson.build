sources = files(
  'why-calls-panel.c', 'why-diff-flame.c',
  'why-distribution-view.c', 'why-flame-view.c', 'why-histogram-view.c',
  'why-panel-gpu.c', 'why-panel-hitches.c', 'why-panel-log.c',
  'why-panel-notes.c', 'why-panel-path.c', 'why-panel-tasks.c', 'why-panel-what-if.c',
  'why-panel.c', 'why-results.c', 'why-rows-job.c', 'why-search-box.c', 'why-stats-view.c',
)
