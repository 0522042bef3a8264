render_lib = static_library('why-render',
  'why-arrangement.c', 'why-curve.c', 'why-draw-list.c', 'why-flame.c', 'why-frame-chart.c',
  'why-glyphs.c', 'why-hit.c', 'why-layout.c', 'why-layout-activity.c', 'why-layout-arrows.c',
  'why-layout-counter.c', 'why-layout-path.c', 'why-layout-ruler.c', 'why-layout-slices.c',
  'why-layout-task.c', 'why-notes.c', 'why-palette.c', 'why-picture.c', 'why-raster.c',
  'why-scene.c', 'why-track-list.c', 'why-vector.c', 'why-viewport.c',
  c_args: strict_args,
  dependencies: [analysis_dep, pango_dep],
)
render_dep = declare_dependency(
  link_with: render_lib,
  include_directories: '.',
  dependencies: [analysis_dep, pango_dep],
)
