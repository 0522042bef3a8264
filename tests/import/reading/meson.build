programs = ['json']
