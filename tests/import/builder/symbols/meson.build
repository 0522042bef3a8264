programs = ['demangling']
