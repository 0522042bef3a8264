sources = files('why-sample-rows.c', 'why-sample-tracker.c', 'why-stack-args.c', 'why-stacks.c')
