data_dir = get_option('datadir')
doc_dir = data_dir / 'doc' / meson.project_name()
base_url = get_option('base_url').strip('/')
if base_url == ''
  base_url = 'file://' + (get_option('prefix') / doc_dir).replace('%', '%25').replace(' ', '%20')
endif
names = {
  'app_id': app_id,
  'base_url': base_url.replace('&', '&amp;'),
  'doc_dir': get_option('prefix') / doc_dir,
  'resource_path': resource_path,
  'version': meson.project_version(),
}

schema = configure_file(
  input: 'whylate.gschema.xml.in',
  output: app_id + '.gschema.xml',
  configuration: names,
  install_dir: data_dir / 'glib-2.0/schemas',
)
# The program reads this copy, so it starts from any prefix, whatever XDG_DATA_DIRS says.
compiled_schema = custom_target(
  input: schema,
  output: 'gschemas.compiled',
  command: ['glib-compile-schemas', '--strict', '@OUTDIR@'],
  install: true,
  install_dir: private_data_dir,
)

translated = {}
foreach kind, file : {
  'desktop': {'suffix': '.desktop', 'as': '.desktop', 'type': 'desktop', 'in': 'applications'},
  'metainfo': {'suffix': '.metainfo.xml', 'as': '.metainfo.xml', 'type': 'xml', 'in': 'metainfo'},
  'mime': {'suffix': '.mime.xml', 'as': '.xml', 'type': 'xml', 'in': 'mime/packages'},
}
  translated += {kind: i18n.merge_file(
    input: configure_file(
      input: 'whylate' + file['suffix'] + '.in',
      output: app_id + file['as'] + '.in',
      configuration: names,
    ),
    output: app_id + file['as'],
    type: file['type'],
    po_dir: '../po',
    install: true,
    install_dir: data_dir / file['in'],
  )}
endforeach

# The start page offers it. The copy is for a program that runs from the build tree.
configure_file(input: 'samples/example-game.json.zst', output: '@PLAINNAME@', copy: true,
  install_dir: private_data_dir)

install_data('icons/whylate.svg', rename: app_id + '.svg',
  install_dir: data_dir / 'icons/hicolor/scalable/apps')
install_data('icons/whylate-symbolic.svg', rename: app_id + '-symbolic.svg',
  install_dir: data_dir / 'icons/hicolor/symbolic/apps')

foreach page : ['whylate.1', 'whylate-cli.1']
  install_man(configure_file(input: 'man' / page + '.in', output: page, configuration: names))
endforeach
install_data('../README.md', '../CHANGELOG.md', install_dir: doc_dir)
install_subdir('../docs', install_dir: doc_dir)

# Bash and fish look for a file that is named after the program.
foreach program : ['whylate', 'whylate-cli']
  install_data('completion/whylate.bash', rename: program,
    install_dir: data_dir / 'bash-completion/completions')
  install_data('completion/whylate.fish', rename: program + '.fish',
    install_dir: data_dir / 'fish/vendor_completions.d')
endforeach
install_data('completion/whylate.zsh', rename: '_whylate',
  install_dir: data_dir / 'zsh/site-functions')

meson.add_install_script('../build-aux/refresh-desktop-caches', get_option('prefix') / data_dir)
