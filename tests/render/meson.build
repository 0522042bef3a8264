programs = ['flame', 'hanging', 'picture', 'render']
