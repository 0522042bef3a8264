sources = files('why-breakdown.c', 'why-explanation-text.c', 'why-explanation.c', 'why-hitches.c')
