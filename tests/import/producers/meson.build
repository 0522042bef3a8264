programs = ['frame-markers', 'frame-series', 'pytorch', 'sampling-profilers']
