import_lib = static_library('why-import',
  'why-async-tracker.c', 'why-blocks.c', 'why-builder.c', 'why-builder-finish.c',
  'why-convention.c', 'why-edge-index.c', 'why-flow-binding.c', 'why-flow-tracker.c',
  'why-formats.c', 'why-frame-tracker.c', 'why-gpu-fences.c', 'why-gpu-tracker.c', 'why-load.c',
  'why-log-tracker.c', 'why-marks.c', 'why-nesting.c', 'why-slice-tracker.c', 'why-stack-writer.c',
  'why-task-counters.c', 'why-task-tracker.c', 'why-wait-tracker.c',
  'json/why-json.c', 'json/why-json-args.c', 'json/why-json-kernels.c', 'json/why-json-repair.c',
  'chrome/why-chrome-commit.c', 'chrome/why-chrome-document.c', 'chrome/why-chrome-event.c',
  'chrome/why-chrome-frames.c', 'chrome/why-chrome-list.c', 'chrome/why-kineto-frames.c',
  'chrome/why-kineto-gpu.c', 'chrome/why-kineto-threads.c',
  c_args: strict_args,
  dependencies: model_dep,
)
import_dep = declare_dependency(link_with: import_lib, include_directories: '.', dependencies: model_dep)
