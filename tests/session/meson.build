programs = ['job', 'session']
