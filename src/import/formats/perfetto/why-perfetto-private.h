/* What the parts of the reader offer to why-perfetto.c and to each other, by file. A
 * why_perfetto_read_*() decodes one kind of payload, and a why_perfetto_commit_*() runs after the
 * last packet. */
#pragma once

#include "why-perfetto-reader.h"

/* why-perfetto-schema.c */

struct WhyPerfettoSchema *why_perfetto_schema_new(WhyPerfettoReader *reader);
void why_perfetto_read_schema(WhyPerfettoReader *reader, WhyWire wire);
/* Adds a track event's typed fields to `args`. */
void why_perfetto_put_typed(WhyPerfettoReader *reader, WhyWire wire);

/* why-perfetto-events.c and why-perfetto-commit.c */

void why_perfetto_read_event(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_commit_events(WhyPerfettoReader *reader);

/* why-perfetto-kernel.c and why-perfetto-bundles.c */

struct WhyPerfettoKernel *why_perfetto_kernel_new(WhyPerfettoReader *reader);
void why_perfetto_read_bundle(WhyPerfettoReader *reader, WhyWire wire);
/* Runs last, so that the kernel's threads can share tracks with the threads of all other data. */
void why_perfetto_commit_kernel(WhyPerfettoReader *reader);

/* why-perfetto-android.c */

void why_perfetto_read_frame_event(WhyPerfettoReader *reader, WhyWire wire);
WhyLogLevel why_perfetto_log_level(uint64_t priority);
void why_perfetto_read_log(WhyPerfettoReader *reader, WhyWire wire);

/* why-perfetto-memory.c */

void why_perfetto_read_system_stats(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_process_stats(WhyPerfettoReader *reader, WhyWire wire);

/* why-perfetto-gpu.c */

struct WhyPerfettoGpu *why_perfetto_gpu_new(WhyPerfettoReader *reader);
void why_perfetto_read_stage(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_vulkan_call(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_gpu_counters(WhyPerfettoReader *reader, WhyWire wire);
/* Must run before why_perfetto_commit_events(), which calls the next two functions for the GPU
 * stages that track events name. */
void why_perfetto_index_stages(WhyPerfettoReader *reader);
void why_perfetto_submit_stage(WhyPerfettoReader *reader, uint64_t id, WhyTimePoint point);
/* With `in_wait`, makes the thread's open wait a wait for the stage. Otherwise adds a flow from the
 * stage to the event. */
void why_perfetto_await_stage(WhyPerfettoReader *reader, uint64_t id, const WhyEvent *event,
                              bool in_wait);
void why_perfetto_commit_stages(WhyPerfettoReader *reader);

/* why-perfetto-samples.c */

struct WhyPerfettoSamples *why_perfetto_samples_new(WhyPerfettoReader *reader);
void why_perfetto_read_sample_defaults(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_perf_sample(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_streamed_samples(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_module_symbols(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_commit_samples(WhyPerfettoReader *reader);
