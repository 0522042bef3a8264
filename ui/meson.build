resource_list = configure_file(
  input: 'whylate.gresource.xml.in',
  output: 'whylate.gresource.xml',
  configuration: names,
)
ui_resources = declare_dependency(
  link_whole: static_library('why-ui', gnome.compile_resources('why-resources', resource_list),
                             dependencies: gio_dep),
)
