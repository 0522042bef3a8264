programs = ['firefox', 'firefox-corpus']
