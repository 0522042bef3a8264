sources = files('why-frame-tracker.c')
