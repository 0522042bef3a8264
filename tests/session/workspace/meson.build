programs = ['workspace']
