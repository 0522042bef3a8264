programs = ['pytorch']
