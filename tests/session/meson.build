programs = ['experiment', 'job', 'session', 'session-explanation']
