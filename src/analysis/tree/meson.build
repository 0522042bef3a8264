sources = files('why-path-tree.c', 'why-sampled-time.c', 'why-tree.c', 'why-tree-stacks.c')
