sources = files('why-finding-card.c', 'why-findings-page.c')
