# Each folder is a static library, and sees only the headers of the folders that it uses. Those
# come earlier in this list, so an include against the flow does not compile.
folders = [
  'base', 'base/files', 'model', 'import/builder', 'import/builder/slices',
  'import/builder/flows', 'import/builder/tasks', 'import/builder/gpu', 'import/builder/sched',
  'import/builder/samples', 'import/builder/frames', 'import/builder/finish', 'import/reading', 'import/producers',
  'import/events', 'import/formats/chrome', 'import/formats/ctf', 'import/formats/firefox',
  'import/formats/ftrace', 'import/formats/perfetto', 'import/formats/utrace', 'import/load',
  'analysis/query', 'analysis/path', 'analysis/calls', 'analysis/explain', 'analysis/simulate',
  'analysis/compare', 'export', 'view', 'render/paint', 'render', 'tables', 'session/views',
  'session', 'session/workspace', 'app/widgets', 'app/timeline', 'app/inspector', 'app/panels', 'app/window',
]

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
  # The importer's folders still include each other.
  'import/unsorted': declare_dependency(include_directories: [
  'base/files', 'import/reading', 'import/builder', 'import/builder/slices', 'import/builder/flows',
  'import/builder/tasks', 'import/builder/gpu', 'import/builder/sched', 'import/builder/samples',
  'import/builder/frames', 'import/builder/finish', 'import/producers', 'import/events',
  'import/formats/chrome', 'import/formats/ctf', 'import/formats/firefox', 'import/formats/ftrace',
  'import/formats/perfetto', 'import/formats/utrace', 'import/load',
  ]),
}

ctf_decoder = []
foreach folder : folders
  subdir(folder)
  used = []
  foreach name : uses
    used += deps[name]
  endforeach
  library = sources.length() == 0 ? [] : static_library('why-' + folder.underscorify(), sources,
    c_args: strict_args, include_directories: folder, dependencies: used,
    implicit_include_directories: false)
  deps += {folder: declare_dependency(link_with: library, include_directories: folder,
                                      dependencies: used)}
endforeach

subdir('cli')
subdir('app')
subdir('emit')
