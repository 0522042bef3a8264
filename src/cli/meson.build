cli = executable('whylate-cli',
  'why-cli.c', 'why-cli-calls.c', 'why-cli-check.c', 'why-cli-choices.c', 'why-cli-diff.c',
  'why-cli-export.c', 'why-cli-info.c', 'why-cli-inputs.c', 'why-cli-options.c', 'why-cli-path.c',
  'why-cli-render.c', 'why-cli-table.c', 'why-cli-table-gpu.c', 'why-cli-table-samples.c',
  'why-cli-table-tasks.c', 'why-cli-what-if.c', 'why-cli-why.c', 'why-table-writer.c',
  c_args: strict_args,
  dependencies: [config_dep, export_dep, import_dep, render_dep],
  install: true,
)
