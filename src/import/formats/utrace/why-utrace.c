/* Reads an Unreal trace in passes. The file holds interleaved streams: one declares the event
 * types, one has the "important" events such as names, and each other one is a thread's.
 *
 * Types and definitions come first, so that all threads can then be walked at once. That walk
 * writes the CPU scopes, which are nearly all of a capture. It copies the other events to a backlog
 * for each stage, since the builder takes events from only one thread.
 *
 *     one core     types -> DEFINITIONS ---+                +--> THREADS -> TIMELINE -> SERIAL
 *                                          v                | backlogs
 *     all cores                        INSTANCES -------> SCOPES --> a stack writer for each thread
 */
#include "why-utrace.h"

#include "why-parallel.h"
#include "why-sort.h"
#include "why-utrace-private.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

/* After each stage the topics finish in this order. */
static const WhyUtraceTopic *const topics[] = {
    &why_utrace_thread_topic,  &why_utrace_scope_topic, &why_utrace_landmark_topic,
    &why_utrace_counter_topic, &why_utrace_task_topic,  &why_utrace_gpu_topic,
    &why_utrace_switch_topic,
};

typedef struct {
    WhyUtrace reader;
    void *states[G_N_ELEMENTS(topics)];
    GCancellable *cancellable;
    /* The capture declares a type for scopes with values. */
    bool has_instances;
    /* The capture declares a type of definition, besides the clock, that threads' streams may
     * hold. */
    bool threads_define;
    /* The streams from largest to smallest, so that no core is left with a large one at the end. */
    uint32_t *order;
    const WhyUtraceVisitor *visitor;

    WhyProgress *progress;
    /* The progress that the stream held back, which is added as packets are walked. */
    uint64_t held_progress;
    _Atomic uint64_t bytes_walked;
} Load;

static bool handle(Load *load, const WhyUtraceEvent *event)
{
    return event->type->kind->handle(&load->reader, load->states[event->type->topic], event);
}

static bool finish_stage(Load *load, WhyUtraceStage stage)
{
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        if (topics[i]->after[stage] && !topics[i]->after[stage](&load->reader, load->states[i]))
            return false;
    return true;
}

/* Types and definitions */

static bool declare(void *data, WhyUtraceBytes declaration, uint32_t stream, uint32_t packet)
{
    WhyUtrace *reader = data;
    const WhyUtraceDeclared result = why_utrace_declare(
        &reader->types, reader->memory, reader->strings, reader->file.protocol, declaration);
    if (result == WHY_DECLARATION_BAD)
        why_utrace_report(reader, &(WhyUtraceEvent){.stream = stream, .packet = packet},
                          WHY_PROBLEM_BAD_EVENT);
    return result != WHY_DECLARATION_NO_MEMORY;
}

static void bind_type(WhyUtraceType *type)
{
    for (uint32_t topic = 0; topic < G_N_ELEMENTS(topics); topic++) {
        for (size_t i = 0; i < topics[topic]->kind_count; i++) {
            const WhyUtraceKind *kind = &topics[topic]->kinds[i];
            if (strcmp(kind->logger, type->logger) != 0 ||
                (kind->name && strcmp(kind->name, type->name) != 0))
                continue;
            type->kind = kind;
            type->topic = topic;
            for (size_t need = 0; need < WHY_UTRACE_MAX_NEEDS && kind->needs[need]; need++)
                type->unusable |= !why_utrace_field(type, kind->needs[need]);
            return;
        }
    }
}

static bool is_read_in(const WhyUtraceType *type, WhyUtraceStage stage)
{
    return type->kind && type->kind->stage == stage && !type->unusable;
}

static bool read_types(Load *load)
{
    static const WhyUtraceVisitor visitor = {.declaration = declare};
    WhyUtrace *reader = &load->reader;
    const uint32_t stream = why_map_get(&reader->file.stream_of_id, WHY_UTRACE_TYPE_STREAM);
    if (stream == WHY_NONE)
        return true;
    WhyUtraceWalked *walked = &reader->threads[stream].walked;
    *walked = why_utrace_walk(&reader->file, &reader->types, stream, &visitor, reader);
    for (size_t uid = 0; uid < reader->types.len; uid++) {
        WhyUtraceType *type = reader->types.at[uid];
        if (!type)
            continue;
        bind_type(type);
        load->has_instances |= is_read_in(type, WHY_STAGE_INSTANCES);
        if (is_read_in(type, WHY_STAGE_DEFINITIONS) && !(type->flags & WHY_TYPE_IMPORTANT))
            load->threads_define |= strcmp(type->name, "NewTrace") != 0;
    }
    return walked->end != WHY_WALK_STOPPED;
}

/* Definitions are usually in the important stream. The threads' streams are searched only for the
 * clock, and for types of definition that are not declared important. */
static bool may_define(const Load *load, uint32_t stream)
{
    return load->reader.file.streams.at[stream].id == WHY_UTRACE_IMPORTANT_STREAM ||
           load->threads_define || load->reader.clock.frequency == 0;
}

static bool define(void *data, const WhyUtraceEvent *event)
{
    return (!is_read_in(event->type, WHY_STAGE_DEFINITIONS) || handle(data, event)) &&
           may_define(data, event->stream);
}

/* A walk that stops because nothing more is wanted from its stream has not failed. */
static bool search_stream(Load *load, uint32_t stream)
{
    static const WhyUtraceVisitor visitor = {.event = define};
    WhyUtrace *reader = &load->reader;
    return why_utrace_walk(&reader->file, &reader->types, stream, &visitor, load).end !=
               WHY_WALK_STOPPED ||
           !may_define(load, stream);
}

static bool read_definitions(Load *load)
{
    const WhyUtraceFile *file = &load->reader.file;
    const uint32_t important = why_map_get(&file->stream_of_id, WHY_UTRACE_IMPORTANT_STREAM);
    bool ok = important == WHY_NONE || search_stream(load, important);
    for (uint32_t stream = 0; ok && stream < file->streams.len; stream++)
        if (file->streams.at[stream].id > WHY_UTRACE_IMPORTANT_STREAM && may_define(load, stream))
            ok = search_stream(load, stream);
    return ok;
}

/* Backlogs */

/* Heads an event in a backlog. Its fixed part follows, then each array's length and bytes. */
typedef struct {
    uint32_t uid;
    uint32_t packet;
    uint32_t serial;
    uint32_t present;
} BacklogHeader;

static bool add_to_backlog(WhyUtrace *reader, const WhyUtraceEvent *event)
{
    WhyBytes *backlog = &reader->threads[event->stream].backlog[event->type->kind->stage];
    const BacklogHeader header = {event->type->uid, event->packet, event->serial, event->present};
    bool ok = why_bytes_append(reader->memory, backlog, &header, sizeof header) &&
              why_bytes_append(reader->memory, backlog, event->fixed, event->type->fixed_size);
    for (uint32_t left = event->present; ok && left; left &= left - 1) {
        const WhyUtraceBytes *array = &event->arrays[__builtin_ctz(left)];
        ok = why_bytes_append(reader->memory, backlog, &array->len, sizeof array->len) &&
             why_bytes_append(reader->memory, backlog, array->at, array->len);
    }
    return ok;
}

/* Reads the event at an offset, and returns the offset of the next. */
static size_t read_backlog(const WhyUtrace *reader, WhyUtraceStage stage, uint32_t stream,
                           size_t offset, WhyUtraceEvent *event)
{
    const uint8_t *backlog = reader->threads[stream].backlog[stage].at;
    BacklogHeader header;
    memcpy(&header, backlog + offset, sizeof header);
    event->type = reader->types.at[header.uid];
    event->fixed = backlog + offset + sizeof header;
    event->stream = stream;
    event->packet = header.packet;
    event->serial = header.serial;
    event->names_scope = false;
    event->present = header.present;
    offset += sizeof header + event->type->fixed_size;
    for (uint32_t left = header.present; left; left &= left - 1) {
        WhyUtraceBytes *array = &event->arrays[__builtin_ctz(left)];
        memcpy(&array->len, backlog + offset, sizeof array->len);
        array->at = backlog + offset + sizeof array->len;
        offset += sizeof array->len + array->len;
    }
    return offset;
}

/* The walks of all streams */

static bool on_instance(void *data, const WhyUtraceEvent *event)
{
    return !is_read_in(event->type, WHY_STAGE_INSTANCES) || handle(data, event);
}

/* Adds the share of the held progress that these bytes of the file stand for. */
static void add_progress(void *data, uint64_t bytes)
{
    Load *load = data;
    const uint64_t total = load->reader.file.bytes.len;
    if (load->held_progress == 0 || total == 0)
        return;
    const unsigned __int128 before = atomic_fetch_add(&load->bytes_walked, bytes);
    load->progress->bytes_read += (uint64_t)((before + bytes) * load->held_progress / total -
                                             before * load->held_progress / total);
}

static bool on_marker(void *data, uint32_t stream, const WhyUtraceMarker *marker, uint64_t cycles)
{
    WhyUtrace *reader = &((Load *)data)->reader;
    return why_utrace_read_marker(reader, &reader->threads[stream], marker, cycles);
}

static bool on_event(void *data, const WhyUtraceEvent *event)
{
    WhyUtrace *reader = &((Load *)data)->reader;
    const WhyUtraceKind *kind = event->type->kind;
    bool wanted = true;
    if (kind && !kind->name && !why_utrace_keep_scope(reader, event, &wanted))
        return false;
    if (!kind || !wanted)
        return why_utrace_report(reader, event, WHY_PROBLEM_UNREAD_EVENT);
    if (event->type->unusable)
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
    if (!kind->handle || kind->stage < WHY_STAGE_SCOPES)
        return true;
    return kind->stage == WHY_STAGE_SCOPES ? handle(data, event) : add_to_backlog(reader, event);
}

static bool walk_stream(size_t index, void *data)
{
    Load *load = data;
    WhyUtrace *reader = &load->reader;
    const uint32_t stream = load->order[index];
    if (reader->file.streams.at[stream].id == WHY_UTRACE_TYPE_STREAM)
        return true;
    WhyUtraceWalked *walked = &reader->threads[stream].walked;
    *walked = why_utrace_walk(&reader->file, &reader->types, stream, load->visitor, load);
    return walked->end != WHY_WALK_STOPPED;
}

static bool walk_streams(Load *load, const WhyUtraceVisitor *visitor)
{
    load->visitor = visitor;
    return why_parallel_run(why_parallel_width(), load->reader.file.streams.len, walk_stream, load,
                            load->cancellable);
}

static bool read_in_parallel(Load *load)
{
    static const WhyUtraceVisitor instances = {.event = on_instance};
    static const WhyUtraceVisitor scopes = {add_progress, NULL, on_marker, on_event};
    WhyUtraceFile *file = &load->reader.file;
    WhyKeyed *sizes = why_memory_array(file->memory, WhyKeyed, file->streams.len);
    load->order = why_memory_array(file->memory, uint32_t, file->streams.len);
    if (!sizes || !load->order)
        return false;
    for (uint32_t i = 0; i < file->streams.len; i++)
        sizes[i] = (WhyKeyed){-(int64_t)file->streams.at[i].size, i};
    if (!why_sort_keyed(file->memory, sizes, file->streams.len, load->order))
        return false;

    /* Most captures declare no scopes with values, and are spared the first walk. */
    if (load->has_instances && !walk_streams(load, &instances))
        return false;
    if (!finish_stage(load, WHY_STAGE_INSTANCES) || !walk_streams(load, &scopes))
        return false;
    add_progress(load, file->bytes.len - load->bytes_walked);
    why_column_clear(file->memory, &file->bytes);
    return finish_stage(load, WHY_STAGE_SCOPES);
}

/* Replaying the backlogs */

static bool replay_by_stream(Load *load, WhyUtraceStage stage)
{
    WhyUtrace *reader = &load->reader;
    WhyUtraceEvent event;
    for (uint32_t stream = 0; stream < reader->file.streams.len; stream++) {
        WhyBytes *backlog = &reader->threads[stream].backlog[stage];
        for (size_t offset = 0; offset < backlog->len;) {
            offset = read_backlog(reader, stage, stream, offset, &event);
            if (g_cancellable_is_cancelled(load->cancellable) || !handle(load, &event))
                return false;
        }
        why_column_clear(reader->memory, backlog);
    }
    return finish_stage(load, stage);
}

typedef struct {
    int64_t serial;
    size_t offset;
    uint32_t stream;
} BacklogEntry;

WHY_DEFINE_SORT_BY(sort_entries, BacklogEntry, serial)

static bool replay_by_serial(Load *load, WhyUtraceStage stage)
{
    WhyUtrace *reader = &load->reader;
    WHY_COLUMN(BacklogEntry) entries = {0};
    WhyUtraceEvent event;
    why_utrace_unwrap_serials(&reader->file);
    for (uint32_t stream = 0; stream < reader->file.streams.len; stream++) {
        /* An event without a serial goes along with the one before it. */
        BacklogEntry entry = {WHY_UTRACE_NO_SERIAL, 0, stream};
        for (size_t next; entry.offset < reader->threads[stream].backlog[stage].len;
             entry.offset = next) {
            next = read_backlog(reader, stage, stream, entry.offset, &event);
            if (event.serial != WHY_NONE)
                entry.serial = why_utrace_serial_near(reader->file.packets.at[event.packet].serial,
                                                      event.serial);
            if (!why_column_push(reader->memory, &entries, entry))
                return false;
        }
    }
    bool ok = sort_entries(reader->memory, entries.at, entries.len, NULL);
    for (size_t i = 0; ok && i < entries.len; i++) {
        read_backlog(reader, stage, entries.at[i].stream, entries.at[i].offset, &event);
        ok = !g_cancellable_is_cancelled(load->cancellable) && handle(load, &event);
    }
    return ok && finish_stage(load, stage);
}

static bool read_events(Load *load)
{
    WhyUtrace *reader = &load->reader;
    reader->threads = why_memory_array(reader->memory, WhyUtraceThread, reader->file.streams.len);
    if (!reader->threads)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        if (!(load->states[i] = why_memory_alloc(reader->memory, 1, topics[i]->state_size)))
            return false;
    reader->nameless = why_utrace_own_label(reader, N_("(no name)"));
    if (reader->nameless == WHY_NONE || !read_types(load) || !read_definitions(load))
        return false;
    if (reader->clock.frequency == 0)
        return true;
    return finish_stage(load, WHY_STAGE_DEFINITIONS) && read_in_parallel(load) &&
           replay_by_stream(load, WHY_STAGE_THREADS) &&
           replay_by_stream(load, WHY_STAGE_TIMELINE) && replay_by_serial(load, WHY_STAGE_SERIAL);
}

bool why_utrace_recognize(const uint8_t *head, size_t len)
{
    return len >= WHY_UTRACE_MAGIC_SIZE &&
           (memcmp(head, WHY_UTRACE_MAGIC, WHY_UTRACE_MAGIC_SIZE) == 0 ||
            memcmp(head, WHY_UTRACE_OLD_MAGIC, WHY_UTRACE_MAGIC_SIZE) == 0);
}

bool why_utrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    Load load = {.reader = {builder, memory, why_builder_get_strings(builder),
                            .file.memory = memory, .text = text},
                 .cancellable = why_builder_get_cancellable(builder),
                 .progress = options->progress};
    WhyUtrace *reader = &load.reader;
    why_builder_trust_clock(builder);
    why_builder_set_one_buffer(builder);

    why_stream_hold_progress(stream);
    const bool ok = why_utrace_file_read(&reader->file, stream, options->block_size,
                                         why_builder_get_report(builder), error);
    load.held_progress = why_stream_take_held_progress(stream);
    return ok && read_events(&load) && why_utrace_finish_report(reader, error);
}
