json_dep = dependency('json-glib-1.0', include_type: 'system', required: get_option('tests'))
if not json_dep.found()
  subdir_done()
endif

test_deps = [import_dep, render_dep, json_dep, archive_dep]
support_dep = declare_dependency(
  link_with: static_library('why-test', 'support/why-test.c', dependencies: test_deps),
  include_directories: 'support',
  dependencies: test_deps,
)

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'LC_ALL': 'C.UTF-8',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'lsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'WHYLATE': app.full_path(),
  'WHYLATE_CLI': cli.full_path(),
})

foreach name : ['analysis', 'base', 'cases', 'chrome', 'cli', 'corpus', 'damage', 'frames', 'json',
                'render', 'streams']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: support_dep),
    env: test_env, depends: cli, protocol: 'tap', timeout: 600)
endforeach

foreach name : ['utrace', 'utrace-corpus', 'utrace-damage']
  test(name, executable('test-' + name, 'test-' + name + '.c',
                        dependencies: [support_dep, utrace_writer_dep]),
    env: test_env, protocol: 'tap', timeout: 600)
endforeach

test('window', find_program('support/with-display'),
  args: executable('test-window', 'test-window.c', 'support/why-driver.c',
                   dependencies: support_dep),
  env: test_env, depends: app, protocol: 'tap', timeout: 600, is_parallel: false)
