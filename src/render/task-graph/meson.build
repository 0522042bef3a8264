sources = files('why-task-chart-camera.c', 'why-task-chart.c')
