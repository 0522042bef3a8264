programs = ['ftrace', 'ftrace-corpus', 'ftrace-damage', 'perf-and-atrace']
