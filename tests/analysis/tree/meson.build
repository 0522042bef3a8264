programs = ['tree']
