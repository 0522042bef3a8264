programs = ['frame-markers', 'frame-series', 'ml-steps', 'sampling-profilers']
