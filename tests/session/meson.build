programs = ['job', 'session', 'session-explanation']
