programs = ['palette', 'render']
