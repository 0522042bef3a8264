programs = ['android-frames', 'stages']
