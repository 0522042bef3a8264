/* Processes and threads: the kernel's tree of them, and the ids that programs know themselves by,
 * which differ from the kernel's in a container or a sandbox. */
#include "why-perfetto-private.h"

typedef struct {
    int32_t pid;
    int32_t writer;
    WhyStr name;
    WhyStr label;
} Description;

struct WhyPfProcesses {
    WhyMap process_of_tid;
    /* By the kernel's pid and an id in that process's own namespace. */
    WhyMap tid_of_inner_id;
    /* Of the threads that keep a sandbox's id, by the kernel's pid and tid. */
    WhyMap track_of_ids;
    /* Those whose pid may turn out to be a namespace's. */
    WHY_COLUMN(Description) doubtful;
};

WhyPfProcesses *why_pf_processes_new(WhyPf *pf)
{
    return why_memory_array(pf->memory, WhyPfProcesses, 1);
}

void why_pf_processes_free(WhyPf *pf)
{
    WhyPfProcesses *processes = pf->processes;
    if (!processes)
        return;
    why_map_clear(pf->memory, &processes->process_of_tid);
    why_map_clear(pf->memory, &processes->tid_of_inner_id);
    why_map_clear(pf->memory, &processes->track_of_ids);
    why_column_clear(pf->memory, &processes->doubtful);
    why_memory_release(pf->memory, processes);
}

WhyGroupId why_pf_process(WhyPf *pf, int32_t pid)
{
    const WhyGroupId process = why_builder_process(pf->builder, why_id_of_number(pid));
    why_pf_check(pf, process != WHY_NONE);
    return process;
}

WhyTrackId why_pf_thread(WhyPf *pf, int32_t pid, int64_t tid)
{
    const WhyTrackId thread =
        why_builder_thread(pf->builder, why_pf_process(pf, pid), why_id_of_number(tid));
    why_pf_check(pf, thread != WHY_NONE);
    return thread;
}

static void name_process(WhyPf *pf, const Description *description)
{
    const WhyGroupId process =
        why_pf_process(pf, why_pf_translate_pid(pf, description->writer, description->pid));
    if (process != WHY_NONE && description->name != WHY_STR_EMPTY)
        why_builder_name_process(pf->builder, process, description->name);
    if (process != WHY_NONE && description->label != WHY_STR_EMPTY)
        why_builder_label_process(pf->builder, process, description->label);
}

int32_t why_pf_read_process(WhyPf *pf, WhyWire wire)
{
    enum { PID = 1, NAME = 6, LABELS = 8 };
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    const Description description = {why_message_int32(&fields, PID), pf->writer,
                                     why_pf_string(pf, why_message_bytes(&fields, NAME)),
                                     why_pf_string(pf, why_message_bytes(&fields, LABELS))};
    if (pf->writer == 0 || pf->writer == description.pid)
        name_process(pf, &description);
    else
        why_pf_push(pf, &pf->processes->doubtful, description);
    return description.pid;
}

void why_pf_set_process_of_tid(WhyPf *pf, int32_t tid, int32_t pid)
{
    if (tid <= 0 || pid <= 0)
        return;
    why_pf_set(pf, &pf->processes->process_of_tid, tid, pid);
    why_pf_check(pf, why_builder_set_process_of_tid(pf->builder, tid, pid));
}

int32_t why_pf_get_process_of_tid(const WhyPf *pf, int32_t tid)
{
    return (int32_t)why_map_get(&pf->processes->process_of_tid, tid);
}

void why_pf_suggest_name(WhyPf *pf, int32_t tid, WhyWire name)
{
    if (tid > 0 && why_wire_len(name) > 0)
        why_pf_check(pf,
                     why_builder_suggest_name_of_tid(pf->builder, tid, why_pf_string(pf, name)));
}

/* The list has an id for each namespace around the thread. It sees only the last. */
static void add_to_tree(WhyPf *pf, int32_t tid, int32_t pid, WhyVarints inner_ids)
{
    why_pf_set_process_of_tid(pf, tid, pid);
    uint64_t innermost = 0;
    for (uint64_t id; why_varints_next(&inner_ids, &id);)
        innermost = id;
    if (innermost != 0 && tid > 0 && pid > 0)
        why_pf_set(pf, &pf->processes->tid_of_inner_id, why_pair(pid, (uint32_t)innermost), tid);
}

static void read_tree_process(WhyPf *pf, WhyWire wire, int32_t pid)
{
    enum { COMMAND_LINE = 3, INNER_PIDS = 6 };
    WhyField program;
    add_to_tree(pf, pid, pid, why_wire_varints(wire, INNER_PIDS));
    const WhyGroupId process = why_pf_process(pf, pid);
    if (process != WHY_NONE && why_wire_find(&wire, COMMAND_LINE, &program))
        why_builder_name_process(pf->builder, process, why_pf_string(pf, program.bytes));
}

void why_pf_read_process_tree(WhyPf *pf, WhyWire wire)
{
    enum { PROCESSES = 1, THREADS = 2 };
    enum { ID = 1, THREAD_NAME = 2, PROCESS_OF_THREAD = 3, INNER_TIDS = 4 };
    if (!why_pf_use_kernel(pf))
        return;
    for (WhyField field; why_wire_next(&wire, &field);) {
        WhyMessage entry;
        why_pf_read(pf, &entry, field.bytes);
        const int32_t id = why_message_int32(&entry, ID);
        if (field.number == PROCESSES) {
            read_tree_process(pf, field.bytes, id);
        } else if (field.number == THREADS) {
            add_to_tree(pf, id, why_message_int32(&entry, PROCESS_OF_THREAD),
                        why_wire_varints(field.bytes, INNER_TIDS));
            why_pf_suggest_name(pf, id, why_message_bytes(&entry, THREAD_NAME));
        }
    }
    why_pf_expect_end(pf, wire);
}

/* WHY_SCHED_NOBODY if the tree does not say. */
static int32_t translate_tid(const WhyPf *pf, int32_t pid, int64_t inner_id)
{
    if (inner_id <= 0 || inner_id > INT32_MAX)
        return WHY_SCHED_NOBODY;
    return (int32_t)why_map_get(&pf->processes->tid_of_inner_id, why_pair(pid, (uint32_t)inner_id));
}

/* A writer may also describe other processes, and those ids stay as they are. */
int32_t why_pf_translate_pid(const WhyPf *pf, int32_t writer, int32_t pid)
{
    return writer > 0 && translate_tid(pf, writer, pid) == writer ? writer : pid;
}

static void settle_thread(WhyPf *pf, WhyPfTrack *track)
{
    const int32_t pid = why_pf_translate_pid(pf, track->writer, track->pid);
    const bool is_contained = pid != track->pid;
    int32_t system_tid = 0;
    if (why_pf_is_other_machine(pf, track->machine))
        system_tid = WHY_SCHED_NOBODY;
    /* Number 1 of a namespace is always the first thread of its process. */
    else if (track->is_sandboxed || is_contained)
        system_tid = track->tid == 1 ? pid : translate_tid(pf, pid, track->tid);
    track->pid = pid;
    if (is_contained && system_tid > 0)
        track->tid = system_tid;

    const WhyTrackId thread = why_pf_thread(pf, track->pid, track->tid);
    if (thread == WHY_NONE)
        return;
    if (track->name != WHY_STR_EMPTY)
        why_builder_name_thread(pf->builder, thread, track->name);
    if (system_tid != 0)
        why_builder_set_system_tid(pf->builder, thread, system_tid);
    if (system_tid > 0)
        why_pf_set(pf, &pf->processes->track_of_ids, why_pair(pid, system_tid), thread);
}

void why_pf_settle_ids(WhyPf *pf)
{
    for (size_t i = 0; i < pf->processes->doubtful.len; i++)
        name_process(pf, &pf->processes->doubtful.at[i]);
    for (size_t i = 0; i < pf->tracks.len && !pf->failed; i++) {
        WhyPfTrack *track = &pf->tracks.at[i];
        if (track->kind == WHY_PF_THREAD)
            settle_thread(pf, track);
        else if (track->kind == WHY_PF_PROCESS)
            track->pid = why_pf_translate_pid(pf, track->writer, track->pid);
    }
}

WhyTrackId why_pf_system_thread(WhyPf *pf, int32_t pid, int32_t tid)
{
    const WhyTrackId sandboxed = why_map_get(&pf->processes->track_of_ids, why_pair(pid, tid));
    return sandboxed != WHY_NONE ? sandboxed : why_pf_thread(pf, pid, tid);
}
