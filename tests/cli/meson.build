programs = ['cli', 'cli-tables', 'cli-why', 'gates', 'simulated']
