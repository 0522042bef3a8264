sources = files('why-budget.c', 'why-diff.c')
