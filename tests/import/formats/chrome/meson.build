programs = ['chrome']
