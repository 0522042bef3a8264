/* Processes and threads: the kernel's tree of them, and the ids that programs know themselves by,
 * which differ from the kernel's in a container or a sandbox. */
#include "why-perfetto-tracks.h"
#include "why-sched-builder.h"

typedef struct ProcessDescription {
    int32_t pid;
    int32_t writer;
    WhyStr name;
    WhyStr label;
} ProcessDescription;

static WhyGroupId find_process(WhyPerfettoReader *reader, int32_t pid)
{
    const WhyGroupId process = why_builder_process(reader->builder, why_id_of_number(pid));
    why_perfetto_check(reader, process != WHY_NONE);
    return process;
}

WhyTrackId why_perfetto_thread(WhyPerfettoReader *reader, int32_t pid, int64_t tid)
{
    const WhyTrackId thread =
        why_builder_thread(reader->builder, find_process(reader, pid), why_id_of_number(tid));
    why_perfetto_check(reader, thread != WHY_NONE);
    return thread;
}

static void name_process(WhyPerfettoReader *reader, const ProcessDescription *description)
{
    const WhyGroupId process = find_process(
        reader, why_perfetto_translate_pid(reader, description->writer, description->pid));
    if (process != WHY_NONE && description->name != WHY_STR_EMPTY)
        why_builder_let_process_name_itself(reader->builder, process, description->name);
    if (process != WHY_NONE && description->label != WHY_STR_EMPTY)
        why_builder_label_process(reader->builder, process, description->label);
}

int32_t why_perfetto_read_process(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PID = 1, NAME = 6, LABELS = 8 };
    const WhyMessage fields = why_perfetto_decode(reader, wire);
    const ProcessDescription description = {(int32_t)fields.values[PID], reader->writer,
                                            why_perfetto_text(reader, &fields, NAME),
                                            why_perfetto_text(reader, &fields, LABELS)};
    if (reader->writer == 0 || reader->writer == description.pid)
        name_process(reader, &description);
    else
        why_perfetto_push(reader, &reader->processes.deferred_descriptions, description);
    return description.pid;
}

void why_perfetto_set_process_of_tid(WhyPerfettoReader *reader, int32_t tid, int32_t pid)
{
    if (tid <= 0 || pid <= 0)
        return;
    why_perfetto_set(reader, &reader->processes.of_tid, tid, pid);
    why_perfetto_check(reader, why_builder_set_process_of_tid(reader->builder, tid, pid));
}

void why_perfetto_suggest_name(WhyPerfettoReader *reader, int32_t tid, WhyWire name)
{
    if (tid > 0 && why_wire_len(name) > 0)
        why_perfetto_check(reader, why_builder_suggest_name_of_tid(
                                       reader->builder, tid, why_perfetto_string(reader, name)));
}

/* `inner_ids` has an id for each namespace around the thread. The thread sees only the last. */
static void add_to_tree(WhyPerfettoReader *reader, int32_t tid, int32_t pid, WhyVarints inner_ids)
{
    why_perfetto_set_process_of_tid(reader, tid, pid);
    uint64_t innermost = 0;
    for (uint64_t id; why_varints_next(&inner_ids, &id);)
        innermost = id;
    if (innermost != 0 && tid > 0 && pid > 0)
        why_perfetto_set(reader, &reader->processes.tid_of_inner_id,
                         why_pair(pid, (uint32_t)innermost), tid);
}

bool why_perfetto_use_kernel(WhyPerfettoReader *reader)
{
    if (reader->has_kernel && reader->kernel_machine != reader->machine) {
        why_perfetto_report(reader, WHY_PROBLEM_OTHER_MACHINE);
        return false;
    }
    reader->kernel_machine = reader->machine;
    return reader->has_kernel = true;
}

void why_perfetto_read_process_tree(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PROCESSES = 1, THREADS = 2 };
    enum { COMMAND_LINE = 3, INNER_PIDS = 6 };
    enum { ID = 1, THREAD_NAME = 2, PROCESS_OF_THREAD = 3, INNER_TIDS = 4 };
    if (!why_perfetto_use_kernel(reader))
        return;
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        const WhyMessage entry = why_perfetto_decode(reader, field.bytes);
        const int32_t id = (int32_t)entry.values[ID];
        if (field.number == PROCESSES) {
            WhyWireField program;
            add_to_tree(reader, id, id, why_wire_varints(field.bytes, INNER_PIDS));
            const WhyGroupId process = find_process(reader, id);
            if (process != WHY_NONE && why_wire_find(&field.bytes, COMMAND_LINE, &program))
                why_builder_name_process(reader->builder, process,
                                         why_perfetto_string(reader, program.bytes));
        } else if (field.number == THREADS) {
            add_to_tree(reader, id, (int32_t)entry.values[PROCESS_OF_THREAD],
                        why_wire_varints(field.bytes, INNER_TIDS));
            why_perfetto_suggest_name(reader, id, why_message_bytes(&entry, THREAD_NAME));
        }
    }
}

/* The kernel's id for a thread that its process calls `inner_id`, or WHY_SCHED_NOBODY. */
static int32_t translate_tid(const WhyPerfettoReader *reader, int32_t pid, int64_t inner_id)
{
    if (inner_id <= 0 || inner_id > INT32_MAX)
        return WHY_SCHED_NOBODY;
    return (int32_t)why_map_get(&reader->processes.tid_of_inner_id,
                                why_pair(pid, (uint32_t)inner_id));
}

/* Only the writer's own pid is translated. The pids of other processes that it describes are
 * kept. */
int32_t why_perfetto_translate_pid(const WhyPerfettoReader *reader, int32_t writer, int32_t pid)
{
    return writer > 0 && translate_tid(reader, writer, pid) == writer ? writer : pid;
}

static void resolve_thread(WhyPerfettoReader *reader, WhyPerfettoTrack *track)
{
    const int32_t pid = why_perfetto_translate_pid(reader, track->writer, track->pid);
    const bool in_container = pid != track->pid;
    int32_t system_tid = 0;
    if (reader->has_kernel && reader->kernel_machine != track->machine)
        system_tid = WHY_SCHED_NOBODY;
    /* In a pid namespace, tid 1 is always the main thread of its process. */
    else if (track->is_sandboxed || in_container)
        system_tid = track->tid == 1 ? pid : translate_tid(reader, pid, track->tid);
    track->pid = pid;
    if (in_container && system_tid > 0)
        track->tid = system_tid;

    const WhyTrackId thread = why_perfetto_thread(reader, track->pid, track->tid);
    if (thread == WHY_NONE)
        return;
    if (track->name != WHY_STR_EMPTY)
        why_builder_name_track(reader->builder, thread, track->name);
    if (system_tid != 0)
        why_builder_set_system_tid(reader->builder, thread, system_tid);
    if (system_tid > 0)
        why_perfetto_set(reader, &reader->processes.sandboxed_tracks, why_pair(pid, system_tid),
                         thread);
}

void why_perfetto_resolve_ids(WhyPerfettoReader *reader)
{
    for (size_t i = 0; i < reader->processes.deferred_descriptions.len; i++)
        name_process(reader, &reader->processes.deferred_descriptions.at[i]);
    for (size_t i = 0; i < reader->tracks.len && !reader->failed; i++) {
        WhyPerfettoTrack *track = &reader->tracks.at[i];
        if (track->kind == WHY_PERFETTO_THREAD)
            resolve_thread(reader, track);
        else if (track->kind == WHY_PERFETTO_PROCESS)
            track->pid = why_perfetto_translate_pid(reader, track->writer, track->pid);
    }
}
