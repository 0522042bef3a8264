programs = ['calls']
