sources = files(
  'why-draw-list.c', 'why-glyphs.c', 'why-palette.c', 'why-raster.c', 'why-vector.c',
)
