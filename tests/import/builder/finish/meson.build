programs = ['strays']
