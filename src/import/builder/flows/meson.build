sources = files('why-flow-binding.c', 'why-flow-tracker.c')
