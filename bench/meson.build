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
bench_deps = [import_dep, render_dep]

benchmark('load',
  executable('bench-load', 'bench-load.c', dependencies: bench_deps),
  args: [generator, cli, files('../data/samples/chromium-animation.json.zst'),
         kernel_generator],
  timeout: 600,
  verbose: true,
)
benchmark('paint',
  executable('bench-paint', 'bench-paint.c', dependencies: bench_deps),
  args: [generator, task_generator],
  timeout: 900,
  verbose: true,
)
benchmark('perfetto',
  executable('bench-perfetto', 'bench-perfetto.c', dependencies: import_dep),
  timeout: 300,
  verbose: true,
)
benchmark('emit',
  executable('bench-emit', 'bench-emit.c', dependencies: [base_dep, emit_dep]),
  timeout: 300,
  verbose: true,
)
if babeltrace_dep.found()
  benchmark('ctf',
    executable('bench-ctf', 'bench-ctf.c', dependencies: base_dep),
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
