ctf_decoder = []
if babeltrace_dep.found()
  subdir('ctf/decoder')
endif

import_lib = static_library('why-import',
  'why-async-tracker.c', 'why-blocks.c', 'why-builder.c', 'why-builder-finish.c',
  'why-convention.c', 'why-edge-index.c', 'why-flow-binding.c', 'why-flow-tracker.c',
  'why-formats.c', 'why-frame-tracker.c', 'why-gpu-fences.c', 'why-gpu-tracker.c', 'why-load.c',
  'why-log-tracker.c', 'why-marks.c', 'why-nesting.c', 'why-slice-tracker.c', 'why-stack-writer.c',
  'why-task-counters.c', 'why-task-tracker.c', 'why-wait-tracker.c',
  'why-sched-causes.c', 'why-sched-reference.c', 'why-sched-rows.c', 'why-sched-rules.c',
  'why-sched-staging.c', 'why-sched-tracker.c',
  'why-sample-rows.c', 'why-sample-tracker.c', 'why-stack-args.c',
  'chrome/why-chrome-nodes.c', 'chrome/why-chrome-stacks.c', 'chrome/why-v8-profiles.c',
  'ftrace/why-perf-samples.c',
  'ftrace/why-ftrace.c', 'ftrace/why-ftrace-commit.c', 'ftrace/why-ftrace-gpu.c',
  'ftrace/why-ftrace-line.c', 'ftrace/why-ftrace-marker.c', 'ftrace/why-ftrace-payload.c',
  'ftrace/why-systrace.c',
  'json/why-json.c', 'json/why-json-args.c', 'json/why-json-kernels.c', 'json/why-json-repair.c',
  'chrome/why-chrome-commit.c', 'chrome/why-chrome-document.c', 'chrome/why-chrome-event.c',
  'chrome/why-chrome-frames.c', 'chrome/why-chrome-list.c', 'chrome/why-kineto-frames.c',
  'chrome/why-kineto-gpu.c', 'chrome/why-kineto-threads.c',
  'utrace/why-utrace.c', 'utrace/why-utrace-backlog.c', 'utrace/why-utrace-counters.c',
  'utrace/why-utrace-fields.c', 'utrace/why-utrace-gpu.c', 'utrace/why-utrace-landmarks.c',
  'utrace/why-utrace-packets.c', 'utrace/why-utrace-report.c', 'utrace/why-utrace-scopes.c',
  'utrace/why-utrace-session.c', 'utrace/why-utrace-switches.c',
  'utrace/why-utrace-tasks.c', 'utrace/why-utrace-text.c',
  'utrace/why-utrace-types.c', 'utrace/why-utrace-walk.c',
  'perfetto/why-perfetto.c', 'perfetto/why-perfetto-android.c', 'perfetto/why-perfetto-args.c',
  'perfetto/why-perfetto-clocks.c', 'perfetto/why-perfetto-commit.c',
  'perfetto/why-perfetto-events.c', 'perfetto/why-perfetto-frames.c',
  'perfetto/why-perfetto-gpu.c', 'perfetto/why-perfetto-kernel.c',
  'perfetto/why-perfetto-samples.c', 'perfetto/why-perfetto-schema.c',
  'perfetto/why-perfetto-sequences.c', 'perfetto/why-perfetto-tracks.c',
  'ctf/why-ctf-child.c', 'ctf/why-ctf-commit.c', 'ctf/why-ctf-read.c', 'ctf/why-ctf-traces.c',
  'ctf/why-ctf-unpack.c',
  c_args: strict_args,
  dependencies: [config_dep, model_dep, lz4_dep],
  # Whatever loads captures runs the decoder, so building the one builds the other.
  link_depends: ctf_decoder,
)
import_dep = declare_dependency(link_with: import_lib, include_directories: '.', dependencies: model_dep)
