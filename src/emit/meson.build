install_headers('whylate-trace.h')

threads_dep = dependency('threads')
emit_dep = declare_dependency(
  link_with: static_library('whylate-trace', 'whylate-trace.c', c_args: strict_args,
                            dependencies: threads_dep),
  include_directories: '.',
  dependencies: threads_dep,
)
