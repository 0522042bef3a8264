sources = files('why-arrangement.c', 'why-notes.c', 'why-track-list.c', 'why-viewport.c')
