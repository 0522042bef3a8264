programs = ['task-orders', 'tasks']
