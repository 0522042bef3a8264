cli = executable('whylate-cli',
  'why-cli.c', 'why-cli-check.c', 'why-cli-diff.c', 'why-cli-export.c', 'why-cli-files.c',
  'why-cli-info.c', 'why-cli-lookup.c', 'why-cli-options.c', 'why-cli-print.c', 'why-cli-path.c',
  'why-cli-render.c', 'why-cli-table.c', 'why-cli-what-if.c', 'why-cli-why.c',
  c_args: strict_args,
  dependencies: [deps['import/load'], deps['export'], deps['render'], deps['tables']],
  link_depends: helper_programs,
  install: true,
)
