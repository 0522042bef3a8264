programs = ['compare']
