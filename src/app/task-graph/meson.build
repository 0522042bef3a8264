sources = files('why-task-graph-view.c')
