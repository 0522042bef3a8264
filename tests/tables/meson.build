programs = ['tables']
