#include "why-perfetto-processes.h"

#include "why-sched-builder.h"

typedef struct {
    int32_t pid;
    int32_t writer;
    WhyStr name;
    WhyStr label;
} ProcessDescription;

typedef struct WhyPerfettoProcesses {
    WhyMap process_of_tid;
    /* By the kernel's pid and an id in that process's own namespace. */
    WhyMap tid_of_inner_id;
    /* Descriptions whose pid may be a namespace's. They wait for the whole tree. */
    WHY_COLUMN(ProcessDescription) doubtful;
} WhyPerfettoProcesses;

WhyPerfettoProcesses *why_perfetto_processes_new(WhyPerfettoReader *reader)
{
    return why_memory_array(reader->memory, WhyPerfettoProcesses, 1);
}

WhyGroupId why_perfetto_process(WhyPerfettoReader *reader, int32_t pid)
{
    const WhyGroupId process = why_builder_process(reader->builder, why_id_of_number(pid));
    why_perfetto_check(reader, process != WHY_NONE);
    return process;
}

WhyTrackId why_perfetto_thread(WhyPerfettoReader *reader, int32_t pid, int64_t tid)
{
    const WhyTrackId thread = why_builder_thread(reader->builder, why_perfetto_process(reader, pid),
                                                 why_id_of_number(tid));
    why_perfetto_check(reader, thread != WHY_NONE);
    return thread;
}

static void name_process(WhyPerfettoReader *reader, const ProcessDescription *description)
{
    const WhyGroupId process = why_perfetto_process(
        reader, why_perfetto_translate_pid(reader, description->writer, description->pid));
    if (process != WHY_NONE && description->name != WHY_STR_EMPTY)
        why_builder_name_process(reader->builder, process, description->name);
    if (process != WHY_NONE && description->label != WHY_STR_EMPTY)
        why_builder_label_process(reader->builder, process, description->label);
}

int32_t why_perfetto_read_process(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PID = 1, NAME = 6, LABELS = 8 };
    WhyMessage fields;
    why_perfetto_decode(reader, &fields, wire);
    const ProcessDescription description = {why_message_int32(&fields, PID), reader->writer,
                                            why_perfetto_text(reader, &fields, NAME),
                                            why_perfetto_text(reader, &fields, LABELS)};
    if (reader->writer == 0 || reader->writer == description.pid)
        name_process(reader, &description);
    else
        why_perfetto_push(reader, &reader->processes->doubtful, description);
    return description.pid;
}

void why_perfetto_set_process_of_tid(WhyPerfettoReader *reader, int32_t tid, int32_t pid)
{
    if (tid <= 0 || pid <= 0)
        return;
    why_perfetto_set(reader, &reader->processes->process_of_tid, tid, pid);
    why_perfetto_check(reader, why_builder_set_process_of_tid(reader->builder, tid, pid));
}

int32_t why_perfetto_get_process_of_tid(const WhyPerfettoReader *reader, int32_t tid)
{
    return (int32_t)why_map_get(&reader->processes->process_of_tid, tid);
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
        why_perfetto_set(reader, &reader->processes->tid_of_inner_id,
                         why_pair(pid, (uint32_t)innermost), tid);
}

static void read_tree_process(WhyPerfettoReader *reader, WhyWire wire, int32_t pid)
{
    enum { COMMAND_LINE = 3, INNER_PIDS = 6 };
    WhyWireField program;
    add_to_tree(reader, pid, pid, why_wire_varints(wire, INNER_PIDS));
    const WhyGroupId process = why_perfetto_process(reader, pid);
    if (process != WHY_NONE && why_wire_find(&wire, COMMAND_LINE, &program))
        why_builder_name_process(reader->builder, process,
                                 why_perfetto_string(reader, program.bytes));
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
    enum { ID = 1, THREAD_NAME = 2, PROCESS_OF_THREAD = 3, INNER_TIDS = 4 };
    if (!why_perfetto_use_kernel(reader))
        return;
    for (WhyWireField field; why_wire_next(&wire, &field);) {
        WhyMessage entry;
        why_perfetto_decode(reader, &entry, field.bytes);
        const int32_t id = why_message_int32(&entry, ID);
        if (field.number == PROCESSES) {
            read_tree_process(reader, field.bytes, id);
        } else if (field.number == THREADS) {
            add_to_tree(reader, id, why_message_int32(&entry, PROCESS_OF_THREAD),
                        why_wire_varints(field.bytes, INNER_TIDS));
            why_perfetto_suggest_name(reader, id, why_message_bytes(&entry, THREAD_NAME));
        }
    }
    why_perfetto_expect_end(reader, wire);
}

int32_t why_perfetto_translate_tid(const WhyPerfettoReader *reader, int32_t pid, int64_t inner_id)
{
    if (inner_id <= 0 || inner_id > INT32_MAX)
        return WHY_SCHED_NOBODY;
    return (int32_t)why_map_get(&reader->processes->tid_of_inner_id,
                                why_pair(pid, (uint32_t)inner_id));
}

/* A writer may also describe other processes, and those ids stay as they are. */
int32_t why_perfetto_translate_pid(const WhyPerfettoReader *reader, int32_t writer, int32_t pid)
{
    return writer > 0 && why_perfetto_translate_tid(reader, writer, pid) == writer ? writer : pid;
}

void why_perfetto_name_processes(WhyPerfettoReader *reader)
{
    for (size_t i = 0; i < reader->processes->doubtful.len; i++)
        name_process(reader, &reader->processes->doubtful.at[i]);
}
