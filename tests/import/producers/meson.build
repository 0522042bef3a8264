programs = ['frame-markers', 'pytorch', 'sampling-profilers']
