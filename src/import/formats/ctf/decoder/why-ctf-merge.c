/* Implements the merge of streams by time that why-ctf-merge.h explains. */
#include "why-ctf-merge.h"

#include "why-ctf-events.h"
#include "why-ctf-fields.h"
#include "why-ctf-output.h"

typedef struct {
    WhyCtfReader *reader;
    size_t port;
    /* NULL until the stream has begun. */
    const bt_stream *handle;
    /* The path of the stream's first file. `bad_file` is set if that file is cut off or damaged. */
    const char *path;
    WhyCtfStreamFile *bad_file;
    uint64_t packets_ended;
    /* The stream's next event, and its time. */
    const bt_event *event;
    WhyTime time;
    /* What the tracer discarded. The gap is written only with the next event, because the library
     * announces it before the packet that names the CPU. */
    WhyCtfGap gap;
    WhyTime gap_end;
    bool is_broken;
} Stream;

typedef struct {
    const GPtrArray *bad_files;
    GHashTable *plan_of_class;
    bool has_origin;
    bool from_kernel;
    WhyTime end;
} Merge;

static bool get_time(const bt_clock_snapshot *snapshot, WhyTime *time)
{
    if (bt_clock_snapshot_get_ns_from_origin(snapshot, time) ==
        BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
        return *time > -WHY_TIME_LIMIT && *time < WHY_TIME_LIMIT;
    bt_current_thread_clear_error();
    return false;
}

static const char *get_environment(const bt_trace *trace, const char *name)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
    return value && bt_value_is_string(value) ? bt_value_string_get(value) : NULL;
}

static void write_origin(Merge *merge, const bt_trace *trace, const bt_clock_class *clock)
{
    const char *host = get_environment(trace, "hostname");
    /* perf calls it "host". */
    if (!host)
        host = get_environment(trace, "host");
    merge->has_origin = true;
    merge->from_kernel = g_strcmp0(get_environment(trace, "domain"), "kernel") == 0;
    const uint32_t origin = (merge->from_kernel ? WHY_CTF_FROM_KERNEL : 0) |
                            (bt_clock_class_origin_is_unix_epoch(clock) ? WHY_CTF_UNIX_CLOCK : 0);
    why_ctf_record_write(WHY_CTF_ORIGIN, origin, 0, host ? host : "");
}

static void write_loss(WhyCtfLoss loss, const char *path, const char *error_text)
{
    why_ctf_record_begin(WHY_CTF_LOSS, loss, 0);
    why_ctf_record_add_text(path);
    why_ctf_record_add_text(error_text);
    why_ctf_record_end();
}

/* `error_text` is NULL if the stream came to its end without an error. */
static void end_stream(Stream *stream, const char *error_text)
{
    WhyCtfStreamFile *bad_file = stream->bad_file;
    stream->is_broken = bad_file || error_text;
    if (bad_file) {
        bad_file->is_reported = true;
        const bool is_cut =
            error_text ? stream->packets_ended + 1 == bad_file->packets : !bad_file->error_text;
        write_loss(is_cut ? WHY_CTF_CUT : WHY_CTF_BROKEN, bad_file->path,
                   error_text ? error_text : bad_file->error_text);
    } else if (error_text) {
        write_loss(WHY_CTF_BROKEN, stream->path, error_text);
    }
}

static bool begin_stream(Merge *merge, Stream *stream, const bt_stream *handle)
{
    const char *name = bt_stream_get_name(handle);
    for (unsigned i = 0; i < merge->bad_files->len; i++) {
        WhyCtfStreamFile *bad_file = merge->bad_files->pdata[i];
        if (g_strcmp0(bad_file->links[WHY_CTF_BAD], name) == 0)
            stream->bad_file = bad_file;
    }
    stream->path = stream->bad_file ? stream->bad_file->path : name;
    stream->handle = handle;
    const bt_clock_class *clock =
        bt_stream_class_borrow_default_clock_class_const(bt_stream_borrow_class_const(handle));
    if (!clock)
        write_loss(WHY_CTF_NO_CLOCK, stream->path, NULL);
    else if (!merge->has_origin)
        write_origin(merge, bt_stream_borrow_trace_const(handle), clock);
    return clock;
}

static void write_gap(Stream *stream)
{
    why_ctf_record_begin(WHY_CTF_GAP, 0, stream->gap_end);
    why_ctf_record_add(&stream->gap, sizeof stream->gap);
    why_ctf_record_end();
    stream->gap = (WhyCtfGap){.cpu = stream->gap.cpu};
    stream->gap_end = WHY_TIME_NONE;
}

static bool has_gap(const Stream *stream)
{
    return stream->gap.events > 0 || stream->gap.packets > 0;
}

static void begin_packet(Stream *stream, const bt_packet *packet)
{
    const bt_field *context = bt_packet_borrow_context_field_const(packet);
    why_ctf_read_member(context, "cpu_id", (uint32_t *)&stream->gap.cpu);
}

static void extend_gap(Stream *stream, const bt_clock_snapshot *end)
{
    WhyTime time;
    if (get_time(end, &time))
        stream->gap_end = MAX(stream->gap_end, time);
}

static void discard_events(Stream *stream, const bt_message *message)
{
    uint64_t count;
    stream->gap.events += bt_message_discarded_events_get_count(message, &count) ? count : 1;
    if (bt_stream_class_discarded_events_have_default_clock_snapshots(
            bt_stream_borrow_class_const(stream->handle)))
        extend_gap(stream,
                   bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message));
}

static void discard_packets(Stream *stream, const bt_message *message)
{
    uint64_t count;
    stream->gap.packets += bt_message_discarded_packets_get_count(message, &count) ? count : 1;
    if (bt_stream_class_discarded_packets_have_default_clock_snapshots(
            bt_stream_borrow_class_const(stream->handle)))
        extend_gap(stream,
                   bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message));
}

/* False if the event is out of range, or before the stream's last one. */
static bool set_next_event(Stream *stream, const bt_message *message)
{
    WhyTime time;
    if (!get_time(bt_message_event_borrow_default_clock_snapshot_const(message), &time) ||
        time < stream->time) {
        write_loss(WHY_CTF_BAD_TIME, stream->path, NULL);
        return false;
    }
    stream->event = bt_message_event_borrow_event_const(message);
    stream->time = time;
    return true;
}

/* Reads on to the stream's next event. False if it has no more. */
static bool advance(Merge *merge, Stream *stream)
{
    g_autofree char *error_text = NULL;
    for (const bt_message *message;
         (message = why_ctf_reader_next(stream->reader, stream->port, &error_text));) {
        switch (bt_message_get_type(message)) {
        case BT_MESSAGE_TYPE_EVENT:
            if (set_next_event(stream, message))
                return true;
            break;
        case BT_MESSAGE_TYPE_STREAM_BEGINNING:
            if (!begin_stream(merge, stream,
                              bt_message_stream_beginning_borrow_stream_const(message)))
                return false;
            break;
        case BT_MESSAGE_TYPE_PACKET_BEGINNING:
            begin_packet(stream, bt_message_packet_beginning_borrow_packet_const(message));
            break;
        case BT_MESSAGE_TYPE_PACKET_END:
            stream->packets_ended++;
            break;
        case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
            discard_events(stream, message);
            break;
        case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
            discard_packets(stream, message);
            break;
        default:
            break;
        }
    }
    end_stream(stream, error_text);
    return false;
}

static void write_event(Merge *merge, Stream *stream)
{
    if (has_gap(stream))
        write_gap(stream);
    const bt_event_class *class = bt_event_borrow_class_const(stream->event);
    WhyCtfPlan *plan = g_hash_table_lookup(merge->plan_of_class, class);
    if (!plan) {
        plan = why_ctf_plan_new(class, merge->from_kernel);
        g_hash_table_insert(merge->plan_of_class, (void *)class, plan);
    }
    if (!why_ctf_write_event(plan, stream->event, stream->time))
        write_loss(WHY_CTF_BAD_VALUES, stream->path, bt_event_class_get_name(class));
    merge->end = stream->time;
}

/* Ties must not depend on the order in which a folder lists its files. */
static bool comes_first(const Stream *a, const Stream *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->gap.cpu != b->gap.cpu)
        return a->gap.cpu < b->gap.cpu;
    return bt_stream_get_id(a->handle) < bt_stream_get_id(b->handle);
}

static void sift_down(Stream **heap, size_t len, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < len; at = child) {
        if (child + 1 < len && comes_first(heap[child + 1], heap[child]))
            child++;
        if (!comes_first(heap[child], heap[at]))
            return;
        Stream *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

static void write_events(Merge *merge, Stream *streams, size_t count)
{
    g_autofree Stream **heap = g_new(Stream *, count);
    size_t len = 0;
    for (size_t i = 0; i < count; i++)
        if (advance(merge, &streams[i]))
            heap[len++] = &streams[i];
    for (size_t i = len / 2; i-- > 0;)
        sift_down(heap, len, i);
    while (len > 0) {
        write_event(merge, heap[0]);
        if (!advance(merge, heap[0]))
            heap[0] = heap[--len];
        sift_down(heap, len, 0);
    }
}

static void write_last_losses(const Merge *merge, Stream *streams, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Stream *stream = &streams[i];
        /* If other streams go on after this stream broke, its CPU's state is unknown to the end. */
        const bool broke_early = stream->is_broken && stream->time < merge->end;
        if (broke_early)
            stream->gap_end = merge->end;
        if (broke_early || has_gap(stream))
            write_gap(stream);
    }
    for (unsigned i = 0; i < merge->bad_files->len; i++) {
        const WhyCtfStreamFile *bad_file = merge->bad_files->pdata[i];
        if (bad_file->is_reported)
            continue;
        write_loss(bad_file->error_text ? WHY_CTF_BROKEN : WHY_CTF_CUT, bad_file->path,
                   bad_file->error_text);
        /* The file gave no event, so a CPU is missing from the start, and nothing says which. */
        write_gap(&(Stream){.gap.cpu = WHY_SCHED_NOBODY, .gap_end = merge->end});
    }
}

void why_ctf_merge(const WhyCtfOpened *opened)
{
    g_autoptr(GArray) streams = g_array_new(FALSE, FALSE, sizeof(Stream));
    for (unsigned i = 0; i < opened->readers->len; i++) {
        Stream stream = {opened->readers->pdata[i], .time = WHY_TIME_NONE,
                         .gap.cpu = WHY_SCHED_NOBODY, .gap_end = WHY_TIME_NONE};
        for (; stream.port < stream.reader->count; stream.port++)
            g_array_append_val(streams, stream);
    }
    g_autoptr(GHashTable) plans = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Merge merge = {opened->bad_files, plans, .end = WHY_TIME_NONE};
    write_events(&merge, (Stream *)streams->data, streams->len);
    write_last_losses(&merge, (Stream *)streams->data, streams->len);
}
