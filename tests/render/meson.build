programs = ['render']
