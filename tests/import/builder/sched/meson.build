programs = ['departures', 'sched']
