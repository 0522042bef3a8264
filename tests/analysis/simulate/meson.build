programs = ['what-if', 'simulation', 'schedules']
