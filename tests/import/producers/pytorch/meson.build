programs = ['collectives', 'pytorch']
