sources = files('why-formats.c', 'why-load.c')
