programs = ['compare', 'noise', 'shifts']
