programs = ['deep-paths', 'locks', 'path', 'path-corpus', 'walk']
