programs = ['ftrace', 'ftrace-corpus', 'ftrace-damage', 'ftrace-tools']
