sources = files('why-frame-plot.c', 'why-plot-causes.c', 'why-plot-sources.c')
