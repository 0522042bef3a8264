programs = ['palette']
