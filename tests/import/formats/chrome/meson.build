programs = ['chrome', 'sample-readers']
