programs = ['slice-queries', 'stats-groups', 'task-queries']
