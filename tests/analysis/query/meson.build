programs = ['slice-queries', 'task-queries']
