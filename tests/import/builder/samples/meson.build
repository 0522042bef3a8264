programs = ['samples']
