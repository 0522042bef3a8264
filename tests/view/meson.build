programs = ['view']
