programs = ['inference']
