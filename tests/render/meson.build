programs = ['flame', 'render']
