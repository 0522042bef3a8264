# The tests use it too, but they are optional.
utrace_writer_dep = declare_dependency(
  link_with: static_library('why-utrace-writer', '../tests/support/why-utrace-writer.c',
                            dependencies: [gio_dep, lz4_dep]),
  include_directories: '../tests/support',
)

generator = executable('generate-trace', 'generate-trace.c', 'utrace-output.c',
  dependencies: [gio_dep, math_dep, utrace_writer_dep],
)
task_generator = executable('generate-tasks', 'generate-tasks.c', dependencies: gio_dep)
kernel_generator = executable('generate-ftrace', 'generate-ftrace.c', dependencies: gio_dep)
bench_deps = [deps['import/load'], deps['render'], deps['tables']]
command_dep = declare_dependency(
  link_with: static_library('command', 'command.c', dependencies: deps['base']),
  include_directories: '.',
  dependencies: deps['base'],
)
sample = files('../data/samples/chromium-animation.json.zst')

benchmark('load',
  executable('bench-load', 'bench-load.c', dependencies: command_dep),
  args: [cli, generator, kernel_generator, sample],
  timeout: 600,
  verbose: true,
)
simdjson_dep = dependency('simdjson', include_type: 'system', required: false)
if simdjson_dep.found() and add_languages('cpp', native: false, required: false)
  benchmark('peers',
    executable('bench-peers', 'bench-peers.c', dependencies: command_dep),
    args: [cli, generator, sample,
           executable('peer-simdjson', 'peer-simdjson.cpp', dependencies: simdjson_dep,
                      build_by_default: false)],
    timeout: 1800,
    verbose: true,
  )
endif
benchmark('paint',
  executable('bench-paint', 'bench-paint.c', dependencies: bench_deps),
  args: [generator, task_generator],
  timeout: 900,
  verbose: true,
)
benchmark('emit',
  executable('bench-emit', 'bench-emit.c', dependencies: [deps['base'], emit_dep]),
  timeout: 300,
  verbose: true,
)
if babeltrace_dep.found()
  benchmark('ctf',
    executable('bench-ctf', 'bench-ctf.c', dependencies: command_dep),
    args: cli,
    timeout: 600,
    verbose: true,
  )
endif
benchmark('analysis',
  executable('bench-analysis', 'bench-analysis.c', dependencies: bench_deps),
  args: [generator, task_generator],
  timeout: 300,
  verbose: true,
)
benchmark('growth', find_program('bench-growth.py'), args: cli, timeout: 7200, verbose: true)
benchmark('compare', find_program('bench-compare.py'),
  args: [cli, example_game,
         executable('steady-loop', 'steady-loop.c', '../examples/clock.c', '../examples/jobs.c',
                    include_directories: '../examples', dependencies: emit_dep)],
  timeout: 1800,
  verbose: true,
)
benchmark('what-if', find_program('bench-what-if.py'),
  args: [cli, example_game],
  timeout: 600,
  verbose: true,
)
