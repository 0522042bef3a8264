programs = ['explanation']
