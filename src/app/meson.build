app = executable('whylate', 'why-application.c', compiled_schema,
  c_args: strict_args,
  dependencies: [deps['app/window'], ui_resources],
  link_depends: helper_programs,
  install: true,
)
