sources = files('why-replay-build.c', 'why-replay.c', 'why-slack.c', 'why-what-if.c')
