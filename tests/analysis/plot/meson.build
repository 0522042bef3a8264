programs = ['plot']
