programs = ['base', 'symbols']
