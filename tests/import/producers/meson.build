programs = ['frame-markers', 'pytorch']
