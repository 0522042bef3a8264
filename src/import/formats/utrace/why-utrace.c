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
#include "why-utrace-backlog.h"
#include "why-utrace-private.h"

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
    /* Set when the clock is the only definition that threads can hold, and when it is found. */
    bool wants_only_clock;
    bool found_all;
    /* Streams by falling size, so that no core is left with a long one at the end. */
    uint32_t *order;
    const WhyUtraceVisitor *visitor;

    WhyProgress *progress;
    /* The progress that the stream held back, which is added as packets are walked. */
    uint64_t held_progress;
    _Atomic uint64_t bytes_walked;
} Load;

/* What the visitor of one stream is given. */
typedef struct {
    Load *load;
    uint32_t stream;
} StreamContext;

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

/* Types */

static bool declare(void *data, WhyUtraceBytes declaration, uint32_t packet)
{
    const StreamContext *context = data;
    WhyUtrace *reader = &context->load->reader;
    const WhyUtraceDeclared result = why_utrace_declare(
        &reader->types, reader->memory, reader->strings, reader->file.protocol, declaration);
    if (result == WHY_DECLARATION_BAD)
        why_utrace_report(reader, &(WhyUtraceEvent){.stream = context->stream, .packet = packet},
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

static bool read_types(Load *load)
{
    static const WhyUtraceVisitor visitor = {.declaration = declare};
    WhyUtrace *reader = &load->reader;
    StreamContext context = {load, why_map_get(&reader->file.stream_of_id, WHY_UTRACE_TYPE_STREAM)};
    if (context.stream == WHY_NONE)
        return true;
    WhyUtraceWalked *walked = &reader->threads[context.stream].walked;
    *walked = why_utrace_walk(&reader->file, &reader->types, context.stream, &visitor, &context);
    for (size_t uid = 0; uid < reader->types.of_uid.len; uid++)
        if (reader->types.of_uid.at[uid])
            bind_type(reader->types.of_uid.at[uid]);
    return walked->end != WHY_WALK_STOPPED;
}

/* Definitions */

static bool is_read_in(const WhyUtraceType *type, WhyUtraceStage stage)
{
    return type && type->kind && type->kind->stage == stage && !type->unusable;
}

static bool define(void *data, const WhyUtraceEvent *event)
{
    Load *load = ((StreamContext *)data)->load;
    if (is_read_in(event->type, WHY_STAGE_DEFINITIONS) && !handle(load, event))
        return false;
    load->found_all = load->wants_only_clock && load->reader.clock.frequency != 0;
    return !load->found_all;
}

static bool search_stream(Load *load, uint32_t stream)
{
    static const WhyUtraceVisitor visitor = {.event = define};
    WhyUtrace *reader = &load->reader;
    StreamContext context = {load, stream};
    return why_utrace_walk(&reader->file, &reader->types, stream, &visitor, &context).end !=
               WHY_WALK_STOPPED ||
           load->found_all;
}

/* Definitions are usually in the important stream. The threads' streams are searched only for the
 * clock, and for types of definition that are not declared important. */
static bool read_definitions(Load *load)
{
    WhyUtrace *reader = &load->reader;
    const uint32_t important = why_map_get(&reader->file.stream_of_id, WHY_UTRACE_IMPORTANT_STREAM);
    if (important != WHY_NONE && !search_stream(load, important))
        return false;
    load->wants_only_clock = true;
    for (size_t uid = 0; uid < reader->types.of_uid.len; uid++) {
        const WhyUtraceType *type = reader->types.of_uid.at[uid];
        if (is_read_in(type, WHY_STAGE_DEFINITIONS) && !(type->flags & WHY_TYPE_IMPORTANT) &&
            strcmp(type->name, "NewTrace") != 0)
            load->wants_only_clock = false;
    }
    load->found_all = load->wants_only_clock && reader->clock.frequency != 0;
    for (uint32_t stream = 0; !load->found_all && stream < reader->file.streams.len; stream++)
        if (reader->file.streams.at[stream].id > WHY_UTRACE_IMPORTANT_STREAM &&
            !search_stream(load, stream))
            return false;
    return true;
}

/* The walks of all streams */

static bool on_instance(void *data, const WhyUtraceEvent *event)
{
    return !is_read_in(event->type, WHY_STAGE_INSTANCES) ||
           handle(((StreamContext *)data)->load, event);
}

/* Adds the share of the held progress that these bytes of the file stand for. */
static void add_progress(Load *load, uint64_t bytes)
{
    const uint64_t total = load->reader.file.bytes.len;
    if (load->held_progress == 0 || total == 0)
        return;
    const unsigned __int128 before = atomic_fetch_add(&load->bytes_walked, bytes);
    load->progress->bytes_read += (uint64_t)((before + bytes) * load->held_progress / total -
                                             before * load->held_progress / total);
}

static void on_packet(void *data, uint32_t packet)
{
    Load *load = ((StreamContext *)data)->load;
    add_progress(load, why_utrace_packet_size(&load->reader.file, packet));
}

static bool on_marker(void *data, const WhyUtraceMarker *marker)
{
    const StreamContext *context = data;
    WhyUtrace *reader = &context->load->reader;
    return why_utrace_read_marker(reader, &reader->threads[context->stream], marker);
}

static bool on_event(void *data, const WhyUtraceEvent *event)
{
    Load *load = ((StreamContext *)data)->load;
    WhyUtrace *reader = &load->reader;
    const WhyUtraceKind *kind = event->type->kind;
    bool wanted = kind != NULL;
    if (kind && !kind->name && !why_utrace_keep_scope(reader, event, &wanted))
        return false;
    if (!kind || !wanted)
        return why_utrace_report(reader, event, WHY_PROBLEM_UNREAD_EVENT);
    if (event->type->unusable)
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
    if (!kind->handle || kind->stage < WHY_STAGE_SCOPES)
        return true;
    return kind->stage == WHY_STAGE_SCOPES
               ? handle(load, event)
               : why_utrace_backlog_add(
                     reader->memory, &reader->threads[event->stream].backlog[kind->stage], event);
}

static bool walk_stream(size_t index, void *data)
{
    Load *load = data;
    WhyUtrace *reader = &load->reader;
    StreamContext context = {load, load->order[index]};
    if (reader->file.streams.at[context.stream].id == WHY_UTRACE_TYPE_STREAM)
        return true;
    WhyUtraceWalked *walked = &reader->threads[context.stream].walked;
    *walked =
        why_utrace_walk(&reader->file, &reader->types, context.stream, load->visitor, &context);
    return walked->end != WHY_WALK_STOPPED;
}

static bool order_streams(Load *load)
{
    WhyUtraceFile *file = &load->reader.file;
    const size_t count = file->streams.len;
    WhyKeyed *sizes = why_memory_array(file->memory, WhyKeyed, count);
    load->order = why_memory_array(file->memory, uint32_t, count);
    if (!sizes || !load->order)
        return false;
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (WhyKeyed){-(int64_t)file->streams.at[i].size, i};
    return why_sort_keyed(file->memory, sizes, count, load->order);
}

static bool walk_streams(Load *load, const WhyUtraceVisitor *visitor)
{
    load->visitor = visitor;
    return why_parallel_run(why_parallel_width(), load->reader.file.streams.len, walk_stream, load,
                            load->cancellable);
}

/* Most captures declare no scopes with values, and are spared this walk. */
static bool read_instances(Load *load)
{
    static const WhyUtraceVisitor visitor = {.event = on_instance};
    const WhyUtraceTypes *types = &load->reader.types;
    bool declared = false;
    for (size_t uid = 0; uid < types->of_uid.len; uid++)
        declared |= is_read_in(types->of_uid.at[uid], WHY_STAGE_INSTANCES);
    return (!declared || walk_streams(load, &visitor)) && finish_stage(load, WHY_STAGE_INSTANCES);
}

static bool read_scopes(Load *load)
{
    static const WhyUtraceVisitor visitor = {
        .packet = on_packet, .marker = on_marker, .event = on_event};
    WhyUtraceFile *file = &load->reader.file;
    if (!walk_streams(load, &visitor))
        return false;
    add_progress(load, file->bytes.len - load->bytes_walked);
    why_column_clear(file->memory, &file->bytes);
    return finish_stage(load, WHY_STAGE_SCOPES);
}

/* The backlogs */

static size_t read_backlog(const WhyUtrace *reader, WhyUtraceStage stage, uint32_t stream,
                           size_t offset, WhyUtraceEvent *event)
{
    event->stream = stream;
    return why_utrace_backlog_read(&reader->threads[stream].backlog[stage], offset, &reader->types,
                                   event);
}

static bool replay(Load *load, const WhyUtraceEvent *event)
{
    return !g_cancellable_is_cancelled(load->cancellable) && handle(load, event);
}

static bool replay_by_stream(Load *load, WhyUtraceStage stage)
{
    WhyUtrace *reader = &load->reader;
    WhyUtraceEvent event;
    for (uint32_t stream = 0; stream < reader->file.streams.len; stream++) {
        WhyBytes *backlog = &reader->threads[stream].backlog[stage];
        for (size_t offset = 0; offset < backlog->len;) {
            offset = read_backlog(reader, stage, stream, offset, &event);
            if (!replay(load, &event))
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
    bool ok = true;
    why_utrace_unwrap_serials(&reader->file);
    for (uint32_t stream = 0; stream < reader->file.streams.len; stream++) {
        /* An event without a serial goes along with the one before it. */
        BacklogEntry entry = {WHY_UTRACE_NO_SERIAL, 0, stream};
        while (ok && entry.offset < reader->threads[stream].backlog[stage].len) {
            const size_t next = read_backlog(reader, stage, stream, entry.offset, &event);
            if (event.serial != WHY_NONE)
                entry.serial = why_utrace_serial_near(reader->file.packets.at[event.packet].serial,
                                                      event.serial);
            ok = why_column_push(reader->memory, &entries, entry);
            entry.offset = next;
        }
    }
    ok = ok && sort_entries(reader->memory, entries.at, entries.len, NULL);
    for (size_t i = 0; ok && i < entries.len; i++) {
        read_backlog(reader, stage, entries.at[i].stream, entries.at[i].offset, &event);
        ok = replay(load, &event);
    }
    why_column_clear(reader->memory, &entries);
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
    if (!read_types(load) || !read_definitions(load))
        return false;
    if (reader->clock.frequency == 0)
        return true;
    return finish_stage(load, WHY_STAGE_DEFINITIONS) && order_streams(load) &&
           read_instances(load) && read_scopes(load) && replay_by_stream(load, WHY_STAGE_THREADS) &&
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
    g_autofree Load *load = g_new0(Load, 1);
    WhyUtrace *reader = &load->reader;
    reader->builder = builder;
    reader->memory = reader->file.memory = memory;
    reader->strings = why_builder_get_strings(builder);
    reader->text = text;
    why_builder_trust_clock(builder);
    why_builder_set_one_buffer(builder);
    load->cancellable = why_builder_get_cancellable(builder);
    load->progress = options->progress;

    why_stream_hold_progress(stream);
    const bool ok = why_utrace_file_read(&reader->file, stream, options->block_size,
                                         why_builder_get_report(builder), load->cancellable, error);
    load->held_progress = why_stream_take_held_progress(stream);
    if (!ok || !read_events(load))
        return false;
    why_utrace_write_report(reader);
    if (!reader->has_events)
        why_utrace_explain_no_events(reader, error);
    return reader->has_events;
}
