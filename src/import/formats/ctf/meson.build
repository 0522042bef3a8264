uses = ['import/events']
sources = files(
  'why-ctf-child.c', 'why-ctf-commit.c', 'why-ctf-files.c', 'why-ctf-read.c', 'why-ctf-scratch.c',
  'why-ctf-traces.c', 'why-ctf-unpack.c',
)

if babeltrace_dep.found()
  subdir('decoder')
endif
