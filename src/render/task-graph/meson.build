sources = files('why-task-chart-camera.c', 'why-task-chart.c', 'why-task-picture.c')
