sources = files(
  'why-ctf-child.c', 'why-ctf-commit.c', 'why-ctf-files.c', 'why-ctf-read.c', 'why-ctf-scratch.c',
  'why-ctf-traces.c', 'why-ctf.c',
)

# Where an uninstalled decoder is, seen from a program in src/NAME and from one in tests or bench.
# The paths are relative, so that no installed program names the build folder.
decoder_dir = meson.current_build_dir() / 'decoder'
configure_file(output: 'why-ctf-config.h', configuration: {
  'WHY_DECODER_FROM_PROGRAM': '"@0@"'.format(
    decoder_dir.replace(meson.project_build_root() / 'src', '..')),
  'WHY_DECODER_FROM_TEST': '"@0@"'.format(decoder_dir.replace(meson.project_build_root(), '..')),
})

if babeltrace_dep.found()
  subdir('decoder')
endif
