sources = files('why-call-tree.c', 'why-call-view.c')
