programs = ['sched']
