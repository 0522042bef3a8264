sources = files('why-span-markers.c')
