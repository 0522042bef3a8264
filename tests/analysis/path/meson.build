programs = ['deep-paths', 'path', 'path-corpus', 'walk']
