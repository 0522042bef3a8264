names = {'app_id': app_id, 'resource_path': resource_path}

schema = configure_file(
  input: 'whylate.gschema.xml.in',
  output: app_id + '.gschema.xml',
  configuration: names,
  install_dir: get_option('datadir') / 'glib-2.0/schemas',
)
# The program reads this copy, so it starts from any prefix, whatever XDG_DATA_DIRS says.
compiled_schema = custom_target(
  input: schema,
  output: 'gschemas.compiled',
  command: ['glib-compile-schemas', '--strict', '@OUTDIR@'],
  install: true,
  install_dir: private_data_dir,
)
