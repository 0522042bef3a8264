programs = ['cli', 'cli-tables', 'gates', 'simulated']
