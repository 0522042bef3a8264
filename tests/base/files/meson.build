programs = ['streams']
