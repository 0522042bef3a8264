programs = ['base', 'streams']
