programs = ['sources']
