sources = files('why-budget.c', 'why-diff.c', 'why-profile.c')
