if get_option('tests').disabled()
  subdir_done()
endif

fs = import('fs')

test_deps = [deps['session/workspace'], deps['tables'], deps['render/task-graph'], utrace_writer_dep]
support_dep = declare_dependency(
  link_with: static_library('why-test', 'support/why-test.c', 'support/why-run.c',
                            'support/why-script.c', 'support/why-sched-test.c',
                            'support/why-ctf-sim.c', 'support/why-proto.c',
                            dependencies: test_deps),
  include_directories: 'support',
  dependencies: test_deps,
)

# One German locale for the tests that need a decimal comma or a translation.
has_german = fs.exists('/usr/share/i18n/locales/de_DE')
localedef = find_program('localedef', disabler: true,
  required: get_option('tests').require(has_german, error_message: 'de_DE has no locale source'))
german = custom_target(
  output: 'de_DE.UTF-8',
  command: [localedef, '--inputfile=de_DE', '--charmap=UTF-8', '@OUTPUT@'],
)
emit_c99 = executable('emit-c99', 'emit/emit-from-c99.c', override_options: ['c_std=c99'],
  c_args: '-Werror=implicit-function-declaration', include_directories: emit_include,
  dependencies: threads_dep)
extra_depends = {'export-files': emit_c99, 'export': german, 'ftrace': german, 'view-names': [german, catalogs]}

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'LANGUAGE': '',
  'LC_ALL': 'C.UTF-8',
  'LOCPATH': meson.current_build_dir(),
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'lsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'WHYLATE': app.full_path(),
  'WHYLATE_CLI': cli.full_path(),
})
no_gl = gtk_dep.version().version_compare('>= 4.16') ? 'gl,vulkan' : ''
test_env.set('GDK_DISABLE', no_gl)
test_env.set('WHY_TEST_UNPADDED', gtk_dep.version().version_compare('>= 4.10') ? '1' : '')

# The time goes into the libraries, so a test's own code is only worth compiling quickly.
unoptimized = ['optimization=0']

# `build-aux/test` leaves these out unless it is asked for them, and CI runs them.
slow = [
  'damage', 'ftrace-damage', 'window-desktop', 'window-files', 'window-limits', 'window-sources',
]

# A folder of src/ has its tests in the folder of the same name here, which lists its `programs`.
foreach folder : folders.keys() + ['cli']
  if not fs.exists(folder / 'meson.build')
    continue
  endif
  subdir(folder)
  foreach name : programs
    test(name,
      executable('test-' + name, folder / 'test-' + name + '.c', dependencies: support_dep,
                 override_options: unoptimized),
      env: test_env, depends: [cli, extra_depends.get(name, [])], protocol: 'tap', timeout: 600,
      suite: name in slow ? 'slow' : [])
  endforeach
endforeach

test('checks', find_program('cli/test-checks.py'),
  args: [meson.current_source_dir() / 'cases/gates', meson.current_source_dir() / 'cases/reports',
         meson.current_source_dir() / 'cases/producers', meson.current_source_dir() / 'cases/answers',
         meson.current_source_dir() / 'cases/simulate', meson.current_source_dir() / 'cases/reruns',
         meson.current_source_dir() / 'cases/corpus', '$WHYLATE_CORPUS/planted/cpu',
         '$WHYLATE_CORPUS/planted/pytorch', '$WHYLATE_CORPUS/planted/pool', '$WHYLATE_CORPUS/field'],
  env: test_env, depends: cli, protocol: 'tap', timeout: 600)

# AddressSanitizer reserves terabytes of addresses, so it cannot run under a cap on them.
sanitized = get_option('b_sanitize') != 'none'
test_limits = executable('test-limits', 'cli/test-limits.c', dependencies: support_dep,
                         override_options: unoptimized)
if not sanitized
  test('limits', test_limits, env: test_env, depends: cli, protocol: 'tap', timeout: 600,
       suite: 'slow')
endif

# Whole captures take long under sanitizers, which see their readers in other tests.
test('locale',
  executable('test-locale', 'cli/test-locale.c', dependencies: support_dep, override_options: unoptimized),
  args: sanitized ? ['-p', '/locale/small'] : [],
  env: test_env, depends: [cli, german, catalogs], protocol: 'tap', timeout: 600)

# The implementation is compiled as C++ too, once to record and once disabled.
emit_programs = [example_game]
if add_languages('cpp', native: false, required: get_option('tests'))
  foreach name, defines : {'emit-cpp': [], 'emit-cpp-disabled': ['-DWHYLATE_TRACE_DISABLE']}
    emit_programs += executable(name, 'emit/emit-from-cpp.cpp',
      cpp_args: [defines, '-Wpedantic', '-Wshadow', '-Wconversion'],
      override_options: ['cpp_std=c++11'],
      include_directories: emit_include,
      dependencies: threads_dep)
  endforeach
endif
test('emit', executable('test-emit', 'emit/test-emit.c', dependencies: [support_dep, emit_dep]),
  env: test_env, depends: [emit_programs, german], protocol: 'tap', timeout: 600)

emit_hosts = [
  executable('emit-host', 'emit/emit-host.c', dependencies: [emit_dep, dependency('dl')]),
  shared_module('emit-plugin', '../src/emit/whylate-trace.c', name_prefix: '',
                dependencies: threads_dep),
]
test('emit-host',
  executable('test-emit-host', 'emit/test-emit-host.c', dependencies: support_dep,
             override_options: unoptimized),
  env: test_env, depends: emit_hosts, protocol: 'tap', timeout: 600)

# The programs behind the perf recordings, listed so that the linter knows how to read them.
foreach name : ['perf-call-chains', 'perf-two-counters']
  executable(name, 'cases' / name + '.c', build_by_default: false)
endforeach

with_display =  find_program('support/with-display')
driver_dep = declare_dependency(
  link_with: static_library('why-driver', 'support/why-accessible.c', 'support/why-driver.c',
                            dependencies: support_dep),
  dependencies: support_dep,
)
# Leaks show only under sanitizers, and the memory cap works only without them.
left_out = sanitized ? '/window-limits/out-of-memory' : '/window-limits/many-captures'
foreach name : ['window', 'window-cause', 'window-chart',
                'window-desktop', 'window-files', 'window-findings',
                'window-limits', 'window-sources', 'window-tables', 'window-task-graph']
  test(name, with_display,
    args: [executable('test-' + name, 'app/test-' + name + '.c', dependencies: driver_dep),
           '-s', left_out],
    env: test_env, depends: [app, german, catalogs], protocol: 'tap', timeout: 600,
    suite: name in slow ? ['display', 'slow'] : 'display')
endforeach

subdir('desktop')
subdir('fuzz')

benchmark('window', with_display,
  args: [executable('bench-window', '../bench/bench-window.c',
                    dependencies: [command_dep, driver_dep]),
         generator, task_generator, sample],
  env: test_env, depends: app, timeout: 1800, verbose: true)
