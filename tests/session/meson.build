programs = ['experiment', 'graph-follower', 'job', 'session', 'session-explanation',
            'session-spotlight']
