sources = files(
  'why-curve.c', 'why-draw-list.c', 'why-glyphs.c', 'why-palette.c', 'why-raster.c', 'why-vector.c',
)
