programs = ['utrace', 'utrace-corpus', 'utrace-damage']
