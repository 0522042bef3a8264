programs = ['flame', 'picture', 'render']
