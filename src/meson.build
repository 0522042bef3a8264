# Each folder, with the folders and libraries that it uses. A folder is a static library that sees
# only their headers, so an include against this flow does not compile. A folder's own meson.build
# lists its `sources`.
folders = {
  'base': ['config', 'glib'],
  'base/files': ['base', 'compression'],
  'model': ['base'],
  'import/builder': ['model'],
  'import/builder/slices': ['import/builder'],
  'import/builder/flows': ['import/builder/slices'],
  'import/builder/tasks': ['import/builder/slices'],
  'import/builder/gpu': ['import/builder/tasks'],
  'import/builder/collectives': ['import/builder/tasks'],
  'import/builder/sched': ['import/builder'],
  'import/builder/samples': ['import/builder/sched'],
  'import/builder/frames': ['import/builder'],
  'import/builder/symbols': ['import/builder'],
  'import/inference': ['import/builder/frames'],
  'import/builder/finish': [
    'import/builder/symbols',
    'import/builder/slices', 'import/builder/flows', 'import/builder/tasks', 'import/builder/gpu',
    'import/builder/sched', 'import/builder/samples', 'import/builder/frames', 'import/inference',
    'import/builder/collectives',
  ],
  'import/reading': ['base/files', 'import/builder'],
  'import/producers/pytorch': [
    'import/builder/flows', 'import/builder/gpu', 'import/builder/collectives',
  ],
  'import/producers/code': ['model'],
  'import/producers/stages': ['model'],
  'import/producers/spans': ['import/builder', 'import/producers/stages'],
  'import/producers': [
    'import/producers/spans',
    'import/producers/code',
    'import/producers/stages',
    'import/producers/pytorch',
    'import/reading', 'import/builder/slices', 'import/builder/flows', 'import/builder/tasks',
    'import/builder/gpu', 'import/builder/sched', 'import/builder/samples', 'import/builder/frames',
  ],
  'import/events': ['import/producers'],
  'import/formats/chrome': ['import/events'],
  'import/formats/ctf': ['import/producers'],
  'import/formats/firefox': ['import/producers'],
  'import/formats/ftrace': ['import/events'],
  'import/formats/perfetto': ['import/events'],
  'import/formats/utrace': [
    'import/reading', 'import/builder/slices', 'import/builder/tasks', 'import/builder/gpu',
    'import/builder/sched', 'import/builder/frames', 'lz4',
  ],
  'import/load': [
    'import/builder/finish', 'import/formats/chrome', 'import/formats/ctf',
    'import/formats/firefox', 'import/formats/ftrace', 'import/formats/perfetto',
    'import/formats/utrace', 'import/producers',
  ],
  'analysis/query': ['model'],
  'analysis/path': ['analysis/query'],
  'analysis/task-graph': ['analysis/path'],
  'analysis/tree': ['analysis/path'],
  'analysis/calls': ['analysis/tree'],
  'analysis/explain': ['analysis/tree'],
  'analysis/findings': ['analysis/explain'],
  'analysis/plot': ['analysis/findings'],
  'analysis/network': ['analysis/tree'],
  'analysis/simulate': ['analysis/network', 'analysis/explain'],
  'analysis/compare': ['analysis/calls', 'analysis/findings'],
  'export': ['analysis/path', 'base/files'],
  'view': ['analysis/explain'],
  'render/paint': ['model', 'pango'],
  'render': [
    'render/paint', 'view', 'analysis/calls', 'analysis/plot', 'analysis/simulate', 'base/files',
  ],
  'render/task-graph': ['render', 'analysis/task-graph'],
  'tables': ['view', 'analysis/calls', 'analysis/findings', 'analysis/simulate', 'analysis/compare'],
  'session/views': ['view', 'base/files', 'json-glib'],
  'session': ['session/views', 'analysis/task-graph', 'analysis/findings', 'analysis/simulate'],
  'session/workspace': ['session', 'import/load', 'export'],
  'app/widgets': ['base/files', 'tables', 'render/paint', 'gtk'],
  'app/timeline': ['app/widgets', 'session', 'render'],
  'app/findings': ['app/widgets', 'session', 'render'],
  'app/inspector': ['app/widgets', 'session'],
  'app/panels': ['app/inspector', 'session', 'render', 'tables'],
  'app/what-if': ['app/panels'],
  'app/task-graph': ['app/widgets', 'session', 'render/task-graph'],
  'app/window': [
    'app/findings', 'app/timeline', 'app/panels', 'app/what-if', 'app/task-graph',
    'session/workspace',
  ],
}

deps = {
  'config': config_dep,
  'glib': [gio_dep, math_dep],
  'compression': [archive_dep, isal_dep, lzma_dep, zstd_dep],
  'lz4': lz4_dep,
  'json-glib': json_dep,
  'pango': pango_dep,
  'gtk': declare_dependency(
    dependencies: [gtk_dep, adwaita_dep],
    compile_args: [
      '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
      '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
    ]),
}

helper_programs = []
foreach folder, uses : folders
  subdir(folder)
  used = []
  foreach name : uses
    used += deps[name]
  endforeach
  library = static_library('why-' + folder.underscorify(), sources,
    c_args: strict_args, include_directories: folder, dependencies: used,
    implicit_include_directories: false)
  deps += {folder: declare_dependency(link_with: library, include_directories: folder,
                                      dependencies: used)}
endforeach

# Refuses the includes that the compiler cannot, such as cycles within a folder.
custom_target('check-includes',
  output: 'includes-checked',
  command: [find_program('../build-aux/check-includes.py'), meson.current_source_dir()],
  capture: true,
  build_always_stale: true,
  build_by_default: true,
)

subdir('cli')
subdir('app')
subdir('emit')
