sources = files('why-path-tree.c', 'why-tree.c', 'why-tree-stacks.c')
