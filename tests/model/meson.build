programs = ['args', 'series', 'tier-index']
