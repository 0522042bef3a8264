programs = ['path', 'path-corpus', 'walk']
