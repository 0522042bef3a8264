programs = ['gpu', 'samples', 'sched', 'sources', 'strays', 'task-orders', 'tasks']
