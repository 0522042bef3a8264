programs = ['view-file', 'view-names', 'view-store']
