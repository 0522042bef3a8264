sources = files('why-collective-match.c', 'why-collective-tracker.c')
