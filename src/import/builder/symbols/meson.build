sources = files('why-demangling.c')

helper_programs += executable(demangler_name, 'why-demangler.c',
  c_args: strict_args,
  dependencies: iberty_dep,
  install: true,
  install_dir: get_option('libexecdir'),
)
