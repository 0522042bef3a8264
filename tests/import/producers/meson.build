programs = ['frame-markers', 'frame-series', 'sampling-profilers']
