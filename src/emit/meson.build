install_headers('whylate-trace.h')

threads_dep = dependency('threads')
emit_include = include_directories('.')
# Plain C11, as the strictest user would build it.
emit_dep = declare_dependency(
  link_with: static_library('whylate-trace', 'whylate-trace.c',
                            c_args: [strict_args, '-U_GNU_SOURCE', '-Wpedantic'],
                            override_options: ['c_std=c11'],
                            dependencies: threads_dep),
  include_directories: emit_include,
  dependencies: threads_dep,
)
