programs = ['kineto']
