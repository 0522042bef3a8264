programs = ['analysis', 'calls', 'depth', 'path', 'path-corpus', 'task-analysis', 'walk', 'why']
