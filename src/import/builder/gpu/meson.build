sources = files('why-gpu-fences.c', 'why-gpu-staging.c', 'why-gpu-tracker.c')
