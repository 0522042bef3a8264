sources = files('why-bound.c', 'why-findings.c', 'why-hitches.c', 'why-ranking.c', 'why-shares.c')
