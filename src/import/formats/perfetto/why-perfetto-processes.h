/* Processes and threads: the kernel's tree of them, and the ids that programs know themselves by,
 * which differ from the kernel's in a container or a sandbox. */
#pragma once

#include "why-perfetto-reader.h"

struct WhyPerfettoProcesses *why_perfetto_processes_new(WhyPerfettoReader *reader);
WhyGroupId why_perfetto_process(WhyPerfettoReader *reader, int32_t pid);
WhyTrackId why_perfetto_thread(WhyPerfettoReader *reader, int32_t pid, int64_t tid);
/* Reads a ProcessDescriptor, and gives its pid. */
int32_t why_perfetto_read_process(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_process_tree(WhyPerfettoReader *reader, WhyWire wire);
/* These three go by the kernel's ids. A pid that is not known is WHY_SCHED_NOBODY. */
void why_perfetto_set_process_of_tid(WhyPerfettoReader *reader, int32_t tid, int32_t pid);
int32_t why_perfetto_get_process_of_tid(const WhyPerfettoReader *reader, int32_t tid);
void why_perfetto_suggest_name(WhyPerfettoReader *reader, int32_t tid, WhyWire name);
/* Only the first machine's kernel data is read. False, and reported, for another's packet. */
bool why_perfetto_use_kernel(WhyPerfettoReader *reader);

/* The calls from here on need the whole tree. */

void why_perfetto_name_processes(WhyPerfettoReader *reader);
/* The kernel's id for a process that `writer` calls `pid`. */
int32_t why_perfetto_translate_pid(const WhyPerfettoReader *reader, int32_t writer, int32_t pid);
/* The kernel's id for a thread that its process calls `inner_id`, or WHY_SCHED_NOBODY. */
int32_t why_perfetto_translate_tid(const WhyPerfettoReader *reader, int32_t pid, int64_t inner_id);
