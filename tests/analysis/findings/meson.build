programs = ['findings']
