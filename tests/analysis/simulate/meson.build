programs = ['what-if', 'simulation', 'schedules', 'forecast']
