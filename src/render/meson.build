sources = files(
  'why-arrow-legend.c', 'why-caption.c', 'why-finding-chart.c', 'why-flame.c', 'why-frame-chart.c',
  'why-frame-legend.c', 'why-hanging.c', 'why-hit.c', 'why-layout-arrows.c', 'why-layout-bands.c',
  'why-layout-counter.c', 'why-layout-culprits.c', 'why-layout-frames.c', 'why-layout-path.c',
  'why-layout-row.c', 'why-layout-rows.c', 'why-layout.c', 'why-picture.c', 'why-scene.c',
  'why-sketch-chart.c',
)
