programs = ['what-if']
