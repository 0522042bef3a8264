programs = ['frames']
