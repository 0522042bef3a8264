programs = ['task-graph']
