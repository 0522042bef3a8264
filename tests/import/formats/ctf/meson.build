programs = ['ctf', 'ctf-damage', 'ctf-streams']
