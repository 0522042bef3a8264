#include "why-ctf-sink.h"

#include "why-ctf-events.h"
#include "why-ctf-fields.h"
#include "why-ctf-output.h"

/* A stream names its CPU only in its packets, and a loss is announced before the packet. */
typedef struct {
    WhyCtfGap gap;
    WhyTime gap_end;
} Stream;

typedef struct {
    GHashTable *plan_of_class;
    GHashTable *streams;
    bool from_kernel;
} Sink;

static bool get_time(const bt_clock_snapshot *snapshot, WhyTime *time)
{
    return bt_clock_snapshot_get_ns_from_origin(snapshot, time) ==
               BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK &&
           *time > -WHY_TIME_LIMIT && *time < WHY_TIME_LIMIT;
}

static bool fail(WhyCtfFailure failure)
{
    why_ctf_record_write(WHY_CTF_FAILURE, failure, 0, "");
    return false;
}

static const char *get_environment(const bt_trace *trace, const char *name)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
    return value && bt_value_is_string(value) ? bt_value_string_get(value) : NULL;
}

static bool begin_stream(Sink *sink, const bt_stream *stream)
{
    const bt_clock_class *clock =
        bt_stream_class_borrow_default_clock_class_const(bt_stream_borrow_class_const(stream));
    if (!clock)
        return fail(WHY_CTF_NO_CLOCK);
    if (g_hash_table_size(sink->streams) == 0) {
        const bt_trace *trace = bt_stream_borrow_trace_const(stream);
        const char *host = get_environment(trace, "hostname");
        /* perf's name for it. */
        if (!host)
            host = get_environment(trace, "host");
        sink->from_kernel = g_strcmp0(get_environment(trace, "domain"), "kernel") == 0;
        const uint32_t origin =
            (sink->from_kernel ? WHY_CTF_FROM_KERNEL : 0) |
            (bt_clock_class_origin_is_unix_epoch(clock) ? WHY_CTF_UNIX_CLOCK : 0);
        why_ctf_record_write(WHY_CTF_ORIGIN, origin, 0, host ? host : "");
    }
    Stream *state = g_new0(Stream, 1);
    *state = (Stream){.gap.cpu = WHY_SCHED_NOBODY, .gap_end = WHY_TIME_NONE};
    g_hash_table_insert(sink->streams, (void *)stream, state);
    return true;
}

static void write_gap(Stream *stream)
{
    if (stream->gap.events == 0 && stream->gap.packets == 0)
        return;
    why_ctf_record_begin(WHY_CTF_GAP, 0, stream->gap_end);
    why_ctf_record_add(&stream->gap, sizeof stream->gap);
    why_ctf_record_end();
    *stream = (Stream){.gap.cpu = stream->gap.cpu, .gap_end = WHY_TIME_NONE};
}

static void begin_packet(Sink *sink, const bt_packet *packet)
{
    Stream *stream = g_hash_table_lookup(sink->streams, bt_packet_borrow_stream_const(packet));
    uint32_t cpu;
    if (why_ctf_read_integer(
            why_ctf_get_member(bt_packet_borrow_context_field_const(packet), "cpu_id"), &cpu))
        stream->gap.cpu = (int32_t)cpu;
    write_gap(stream);
}

static void extend_gap(Stream *stream, const bt_clock_snapshot *end)
{
    WhyTime time;
    if (get_time(end, &time))
        stream->gap_end = MAX(stream->gap_end, time);
}

static void discard_events(Sink *sink, const bt_message *message)
{
    const bt_stream *handle = bt_message_discarded_events_borrow_stream_const(message);
    Stream *stream = g_hash_table_lookup(sink->streams, handle);
    uint64_t count;
    stream->gap.events += bt_message_discarded_events_get_count(message, &count) ? count : 1;
    if (bt_stream_class_discarded_events_have_default_clock_snapshots(
            bt_stream_borrow_class_const(handle)))
        extend_gap(stream,
                   bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message));
}

static void discard_packets(Sink *sink, const bt_message *message)
{
    const bt_stream *handle = bt_message_discarded_packets_borrow_stream_const(message);
    Stream *stream = g_hash_table_lookup(sink->streams, handle);
    uint64_t count;
    stream->gap.packets += bt_message_discarded_packets_get_count(message, &count) ? count : 1;
    if (bt_stream_class_discarded_packets_have_default_clock_snapshots(
            bt_stream_borrow_class_const(handle)))
        extend_gap(stream,
                   bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message));
}

static bool take_event(Sink *sink, const bt_message *message)
{
    WhyTime time;
    if (!get_time(bt_message_event_borrow_default_clock_snapshot_const(message), &time))
        return fail(WHY_CTF_BAD_TIME);
    const bt_event *event = bt_message_event_borrow_event_const(message);
    const bt_event_class *class = bt_event_borrow_class_const(event);
    WhyCtfPlan *plan = g_hash_table_lookup(sink->plan_of_class, class);
    if (!plan) {
        plan = why_ctf_plan_new(class, sink->from_kernel);
        g_hash_table_insert(sink->plan_of_class, (void *)class, plan);
    }
    why_ctf_write_event(plan, event, time);
    return true;
}

static bool take_message(Sink *sink, const bt_message *message)
{
    switch (bt_message_get_type(message)) {
    case BT_MESSAGE_TYPE_EVENT:
        return take_event(sink, message);
    case BT_MESSAGE_TYPE_STREAM_BEGINNING:
        return begin_stream(sink, bt_message_stream_beginning_borrow_stream_const(message));
    case BT_MESSAGE_TYPE_PACKET_BEGINNING:
        begin_packet(sink, bt_message_packet_beginning_borrow_packet_const(message));
        return true;
    case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
        discard_events(sink, message);
        return true;
    case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
        discard_packets(sink, message);
        return true;
    case BT_MESSAGE_TYPE_STREAM_END:
        write_gap(
            g_hash_table_lookup(sink->streams, bt_message_stream_end_borrow_stream_const(message)));
        return true;
    default:
        return true;
    }
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
                                                                  void *sink)
{
    bt_message_array_const messages;
    uint64_t count;
    switch (bt_message_iterator_next(iterator, &messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        break;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    default:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    }
    bool going = true;
    for (uint64_t i = 0; i < count; i++) {
        going = going && take_message(sink, messages[i]);
        bt_message_put_ref(messages[i]);
    }
    return going ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
                 : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static void free_sink(void *data)
{
    Sink *sink = data;
    g_hash_table_unref(sink->plan_of_class);
    g_hash_table_unref(sink->streams);
    g_free(sink);
}

const bt_component_sink *why_ctf_add_sink(bt_graph *graph)
{
    Sink *sink = g_new0(Sink, 1);
    sink->plan_of_class = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    sink->streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const bt_component_sink *component = NULL;
    bt_graph_add_simple_sink_component(graph, "sink", NULL, consume, free_sink, sink, &component);
    return component;
}
