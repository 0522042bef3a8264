sources = files('why-flow-tracker.c')
