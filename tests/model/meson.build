programs = ['args', 'capture', 'series', 'tier-index']
