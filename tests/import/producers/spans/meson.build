programs = ['span-markers']
