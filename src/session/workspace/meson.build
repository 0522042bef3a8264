uses = ['session', 'import/load', 'export']
sources = []
