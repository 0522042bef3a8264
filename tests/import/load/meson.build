programs = ['cases', 'corpus', 'damage', 'hostile-events']
