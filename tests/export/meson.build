programs = ['export', 'export-files', 'export-trips']
