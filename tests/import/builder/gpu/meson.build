programs = ['gpu']
