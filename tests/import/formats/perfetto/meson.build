programs = ['perfetto', 'perfetto-corpus']
