ctf_decoder = executable(ctf_decoder_name,
  'why-ctf-decoder.c', 'why-ctf-events.c', 'why-ctf-fields.c', 'why-ctf-output.c', 'why-ctf-sink.c',
  c_args: strict_args,
  include_directories: ['..', '../..'],
  dependencies: [model_dep.partial_dependency(includes: true, compile_args: true),
                 dependency('glib-2.0', include_type: 'system'), babeltrace_dep],
  install: true,
  install_dir: get_option('libexecdir'),
)
