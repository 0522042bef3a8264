uses = ['import/producers']
sources = []
