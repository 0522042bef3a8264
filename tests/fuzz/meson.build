targets_dep = declare_dependency(
  link_with: static_library('why-fuzz-targets', 'why-exercise.c', 'why-fuzz-targets.c',
                            dependencies: support_dep, override_options: unoptimized),
  dependencies: support_dep,
)
test('fuzz-replay',
  executable('test-fuzz-replay', 'test-fuzz-replay.c', dependencies: targets_dep,
             override_options: unoptimized),
  env: test_env, protocol: 'tap', timeout: 600)
test('fuzz-dictionary', find_program('../../build-aux/fuzz-dictionary'))

# Listed in every build, so that the linter knows how to read it.
fuzzer_lib = static_library('why-fuzzer', 'why-fuzzer.c', dependencies: gio_dep,
                            build_by_default: false)
if get_option('fuzzer')
  executable('fuzzer', link_whole: fuzzer_lib, link_args: '-fsanitize=fuzzer',
             dependencies: targets_dep)
endif
