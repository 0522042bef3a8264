/* Decodes track events, and stages them until their tracks are known. */
#include "why-perfetto-private.h"

#include "why-chromium.h"
#include "why-perfetto-tracks.h"

#define MAX_CATEGORIES 16

typedef enum {
    TIME_DELTA = 1,
    CPU_TIME_DELTA = 2,
    CATEGORY_IIDS = 3,
    ANNOTATIONS = 4,
    TASK_EXECUTION = 5,
    LEGACY_EVENT = 6,
    TYPE = 9,
    NAME_IID = 10,
    TRACK_UUID = 11,
    EXTRA_INTEGERS = 12,
    TIME_ABSOLUTE = 16,
    CPU_TIME_ABSOLUTE = 17,
    LOG_MESSAGE = 21,
    CATEGORIES = 22,
    NAME = 23,
    INTEGER_VALUE = 30,
    EXTRA_INTEGER_TRACKS = 31,
    LOCATION = 33,
    LOCATION_IID = 34,
    OLD_FLOW_IDS = 36,
    OLD_FLOW_END_IDS = 42,
    DOUBLE_VALUE = 44,
    EXTRA_DOUBLE_TRACKS = 45,
    EXTRA_DOUBLES = 46,
    FLOW_IDS = 47,
    FLOW_END_IDS = 48,
    GPU_CORRELATION = 3000,
} TrackEventField;

typedef enum {
    LEGACY_NAME_IID = 1,
    PHASE = 2,
    DURATION = 3,
    CPU_DURATION = 4,
    UNSCOPED_ID = 6,
    ID_SCOPE = 7,
    BIND_ID = 8,
    LOCAL_ID = 10,
    GLOBAL_ID = 11,
    BINDS_TO_ENCLOSING = 12,
    FLOW_DIRECTION = 13,
    INSTANT_SCOPE = 14,
    PID_OVERRIDE = 18,
    TID_OVERRIDE = 19,
} LegacyField;

typedef enum { FLOWS_IN = 1, FLOWS_OUT = 2 } FlowDirection;

typedef struct {
    uint64_t type;
    uint32_t track;
    WhyStr name;
    WhyStr category;
    unsigned category_count;
    double value;
    WhyTime cpu_clock;
    WhyWire legacy;
    bool awaits_gpu;
    bool has_delta;
    /* The extra counter values, and their tracks if the event names any: integers first, then
     * doubles. */
    struct {
        WhyPerfettoExtraTracks tracks;
        uint32_t len;
        double values[WHY_PERFETTO_MAX_EXTRA_COUNTERS];
    } extras[2];
} DecodedEvent;

static WhyTime from_microseconds(uint64_t count)
{
    return count < WHY_TIME_LIMIT / WHY_MICROSECOND ? (WhyTime)count * WHY_MICROSECOND
                                                    : WHY_TIME_NONE;
}

/* Several categories are joined by commas, as in JSON. */
static inline void add_category(WhyPerfettoReader *reader, DecodedEvent *event, WhyStr category)
{
    if (event->category_count++ == 0) {
        event->category = category;
        return;
    }
    if (event->category_count > MAX_CATEGORIES)
        return;
    uint32_t *joined = why_map_slot(reader->memory, &reader->staged.joined_categories,
                                    why_pair(event->category, category));
    if (!why_perfetto_check(reader, joined != NULL))
        return;
    if (*joined == WHY_NONE)
        *joined =
            why_perfetto_printf(reader, "%s,%s", why_strings_get(reader->strings, event->category),
                                why_strings_get(reader->strings, category));
    event->category = *joined;
}

static inline void add_links(WhyPerfettoReader *reader, WhyWireField field, WhyWireType packed_as,
                             WhyPerfettoLinkKind kind)
{
    for (uint64_t id; why_wire_field_next(&field, packed_as, &id);)
        why_perfetto_push(reader, &reader->staged.links, (WhyPerfettoLink){.id = id, .kind = kind});
}

static void read_log_message(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { ORIGIN_IID = 1, BODY_IID = 2, PRIORITY = 3 };
    enum { FILE_NAME = 2, LINE = 4 };
    const WhyMessage message = why_perfetto_decode(reader, wire);
    WhyStr origin = WHY_STR_EMPTY;
    if (why_message_has(&message, ORIGIN_IID)) {
        const WhyMessage location = why_perfetto_decode(
            reader, why_perfetto_interned_message(reader, WHY_PERFETTO_LOCATIONS,
                                                  message.values[ORIGIN_IID]));
        const WhyStr file = why_perfetto_text(reader, &location, FILE_NAME);
        if (file != WHY_STR_EMPTY)
            origin = why_perfetto_printf(reader, "%s:%d", why_strings_get(reader->strings, file),
                                         (int32_t)location.values[LINE]);
    }
    const WhyStr body =
        why_perfetto_interned_string(reader, WHY_PERFETTO_LOG_BODIES, message.values[BODY_IID]);
    const WhyPerfettoLink line = {why_pair(body, origin), WHY_PERFETTO_LOGS,
                                  .priority = (uint8_t)message.values[PRIORITY]};
    why_perfetto_push(reader, &reader->staged.links, line);
}

static inline void add_extra_values(DecodedEvent *event, WhyWireField field, bool are_doubles)
{
    const WhyWireType packing = are_doubles ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT;
    uint32_t *len = &event->extras[are_doubles].len;
    for (uint64_t value;
         *len < WHY_PERFETTO_MAX_EXTRA_COUNTERS && why_wire_field_next(&field, packing, &value);)
        event->extras[are_doubles].values[(*len)++] =
            are_doubles ? why_wire_double(value) : (double)(int64_t)value;
}

/* False for a field that only a schema can name. */
static inline bool read_field(WhyPerfettoReader *reader, DecodedEvent *event, WhyWireField field)
{
    enum { POSTED_FROM_IID = 1 };
    enum { SUBMITTED = 1, AWAITED = 2 };
    WhyWire payload = field.bytes;
    switch (field.number) {
    case TYPE:
        event->type = field.value;
        break;
    case TRACK_UUID:
        event->track = why_perfetto_track(reader, field.value);
        break;
    case NAME_IID:
        event->name = why_perfetto_interned_string(reader, WHY_PERFETTO_EVENT_NAMES, field.value);
        break;
    case NAME:
        event->name = why_perfetto_string(reader, field.bytes);
        break;
    case CATEGORY_IIDS:
        for (uint64_t iid; why_wire_field_next(&field, WHY_WIRE_VARINT, &iid);)
            add_category(reader, event,
                         why_perfetto_interned_string(reader, WHY_PERFETTO_CATEGORIES, iid));
        break;
    case CATEGORIES:
        add_category(reader, event, why_perfetto_string(reader, field.bytes));
        break;
    case ANNOTATIONS:
        why_perfetto_put_annotation(reader, field.bytes, 0);
        break;
    case TASK_EXECUTION:
    case LOCATION_IID:
        if (field.number == LOCATION_IID || why_wire_find(&payload, POSTED_FROM_IID, &field))
            why_perfetto_put_location(
                reader, why_perfetto_interned_message(reader, WHY_PERFETTO_LOCATIONS, field.value));
        break;
    case LOCATION:
        why_perfetto_put_location(reader, field.bytes);
        break;
    case LEGACY_EVENT:
        event->legacy = field.bytes;
        break;
    case INTEGER_VALUE:
        event->value = (double)(int64_t)field.value;
        break;
    case DOUBLE_VALUE:
        event->value = why_wire_double(field.value);
        break;
    case EXTRA_INTEGERS:
    case EXTRA_DOUBLES:
        add_extra_values(event, field, field.number == EXTRA_DOUBLES);
        break;
    case EXTRA_INTEGER_TRACKS:
    case EXTRA_DOUBLE_TRACKS:
        why_perfetto_add_extra_tracks(reader, field,
                                      &event->extras[field.number == EXTRA_DOUBLE_TRACKS].tracks);
        break;
    case FLOW_IDS:
    case OLD_FLOW_IDS:
        add_links(reader, field, field.number == FLOW_IDS ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT,
                  WHY_PERFETTO_FLOW);
        break;
    case FLOW_END_IDS:
    case OLD_FLOW_END_IDS:
        add_links(reader, field, field.number == FLOW_END_IDS ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT,
                  WHY_PERFETTO_FLOW_END);
        break;
    case GPU_CORRELATION:
        while (why_wire_next(&payload, &field)) {
            if (field.number == SUBMITTED || field.number == AWAITED)
                add_links(reader, field, WHY_WIRE_VARINT,
                          field.number == AWAITED ? WHY_PERFETTO_AWAITS : WHY_PERFETTO_SUBMITS);
            event->awaits_gpu |= field.number == AWAITED;
        }
        break;
    case LOG_MESSAGE:
        read_log_message(reader, field.bytes);
        break;
    case TIME_DELTA:
        field.value = reader->sequence->old_time += field.value;
        event->has_delta = true;
        G_GNUC_FALLTHROUGH;
    case TIME_ABSOLUTE:
        reader->has_time = true;
        reader->clock = WHY_PERFETTO_MONOTONIC;
        reader->reading = from_microseconds(field.value);
        break;
    case CPU_TIME_DELTA:
        event->cpu_clock = from_microseconds(reader->sequence->old_cpu_time += field.value);
        break;
    case CPU_TIME_ABSOLUTE:
        event->cpu_clock = from_microseconds(field.value);
        break;
    default:
        return false;
    }
    return true;
}

/* The sum of a track's values on this sequence since its last clear. */
static inline double accumulate(WhyPerfettoReader *reader, uint32_t track, double value)
{
    WhyPerfettoSequence *sequence = reader->sequence;
    WhyPerfettoTrack *counter = &reader->tracks.at[track];
    if (G_UNLIKELY(counter->sum == WHY_NONE || counter->summed_by != sequence->id)) {
        sequence->has_deltas |= counter->is_incremental;
        counter->summed_by = sequence->id;
        counter->sum = why_map_number(reader->memory, &reader->staged.sum_of_track,
                                      why_pair(sequence->id, track));
    }
    const uint32_t row = counter->sum;
    if (row == reader->staged.sums.len)
        why_perfetto_push(reader, &reader->staged.sums, (WhyPerfettoSum){sequence->epoch, 0});
    if (!why_perfetto_check(reader, row < reader->staged.sums.len))
        return 0;
    WhyPerfettoSum *sum = &reader->staged.sums.at[row];
    *sum =
        (WhyPerfettoSum){sequence->epoch, (sum->epoch == sequence->epoch ? sum->sum : 0) + value};
    return sum->sum;
}

static void stage_value(WhyPerfettoReader *reader, WhyPerfettoEventKind kind, uint32_t track,
                        WhyTime time, double value)
{
    const WhyPerfettoEvent event = {.time = time,
                                    .value = value,
                                    .sum = accumulate(reader, track, value),
                                    .track = track & WHY_PERFETTO_TRACK_MASK,
                                    .link = WHY_NONE,
                                    .kind = kind & WHY_PERFETTO_KIND_MASK};
    /* A track that gets values is a counter, even if its descriptor was lost. */
    if (reader->tracks.at[track].kind == WHY_PERFETTO_PLAIN && track != 0)
        reader->tracks.at[track].kind = WHY_PERFETTO_COUNTER;
    why_perfetto_push(reader, &reader->staged.events, event);
}

/* Stages the counter values that come with an event. The thread's CPU time is not staged as a
 * counter, but becomes the event's `cpu_clock`. */
static inline void stage_extra_values(WhyPerfettoReader *reader, DecodedEvent *event,
                                      bool are_doubles, WhyTime time)
{
    const WhyPerfettoExtraTracks *event_tracks = &event->extras[are_doubles].tracks;
    const WhyPerfettoExtraTracks *list =
        event_tracks->len > 0 ? event_tracks : &reader->sequence->extra_tracks[are_doubles];
    if (G_UNLIKELY(event->extras[are_doubles].len > list->len))
        reader->faults |= WHY_PERFETTO_MALFORMED;
    for (uint32_t i = 0; i < MIN(event->extras[are_doubles].len, list->len); i++) {
        const WhyPerfettoTrack *track = &reader->tracks.at[list->tracks[i]];
        double value = event->extras[are_doubles].values[i];
        if (!track->is_cpu_time) {
            stage_value(reader, WHY_PERFETTO_EXTRA_VALUE, list->tracks[i], time, value);
            continue;
        }
        if (track->is_incremental)
            value = accumulate(reader, list->tracks[i], value);
        value *= track->multiplier;
        if (value >= 0 && value < (double)WHY_TIME_LIMIT)
            event->cpu_clock = (WhyTime)value;
    }
}

static WhyId id_of_field(const WhyMessage *legacy, LegacyField field)
{
    return (WhyId){legacy->values[field],
                   why_message_has(legacy, field) ? WHY_ID_HEX : WHY_ID_ABSENT};
}

static WhyTime duration_of_field(const WhyMessage *legacy, LegacyField field)
{
    return why_message_has(legacy, field) ? from_microseconds(legacy->values[field])
                                          : WHY_TIME_NONE;
}

/* Stages a legacy event as the Trace Event that it stands for. Unless the event overrides its pid
 * and tid, commit_legacy() takes them from the track. */
static void stage_legacy(WhyPerfettoReader *reader, const DecodedEvent *event,
                         const WhyMessage *legacy, WhyTime time)
{
    static const char scopes[] = "tgpt";
    const uint64_t direction = legacy->values[FLOW_DIRECTION];
    const uint64_t phase = legacy->values[PHASE];
    const LegacyField id = why_message_has(legacy, LOCAL_ID)    ? LOCAL_ID
                           : why_message_has(legacy, GLOBAL_ID) ? GLOBAL_ID
                                                                : UNSCOPED_ID;
    WhyTraceEvent parsed = {
        .ts = time,
        .dur = duration_of_field(legacy, DURATION),
        .tts = event->cpu_clock,
        .tdur = duration_of_field(legacy, CPU_DURATION),
        .id = id_of_field(legacy, id),
        .bind_id = id_of_field(legacy, BIND_ID),
        .name = event->name,
        .category = event->category,
        .id_scope = why_perfetto_text(reader, legacy, ID_SCOPE),
        .flags =
            (uint16_t)((id == LOCAL_ID ? WHY_TRACE_LOCAL_ID : 0) |
                       (direction & FLOWS_IN ? WHY_TRACE_FLOW_IN : 0) |
                       (direction & FLOWS_OUT ? WHY_TRACE_FLOW_OUT : 0) |
                       (legacy->values[BINDS_TO_ENCLOSING] ? WHY_TRACE_BINDS_TO_ENCLOSING : 0)),
        .phase = (char)(phase < 0x80 ? phase : '?'),
        .instant_scope = scopes[legacy->values[INSTANT_SCOPE] % 4],
    };
    if (why_message_has(legacy, PID_OVERRIDE))
        parsed.pid = why_id_of_number((int32_t)legacy->values[PID_OVERRIDE]);
    if (why_message_has(legacy, TID_OVERRIDE))
        parsed.tid = why_id_of_number((int32_t)legacy->values[TID_OVERRIDE]);
    why_perfetto_push(reader, &reader->staged.legacy, parsed);
}

static void stage_rest(WhyPerfettoReader *reader, WhyPerfettoEvent *event, WhyStr name)
{
    WhyPerfettoStaged *staged = &reader->staged;
    WhyBytes *bytes = &staged->rest_bytes;
    event->has_rest = true;
    event->args = (uint32_t)staged->rests.len;
    why_perfetto_push(reader, &staged->rests,
                      (WhyPerfettoRest){bytes->len, reader->args.len, staged->typed.len,
                                        reader->offset, name, (uint32_t)staged->legacy.len - 1});
    why_perfetto_check(
        reader, why_bytes_append(reader->memory, bytes, reader->args.at, reader->args.len) &&
                    why_bytes_append(reader->memory, bytes, staged->typed.at, staged->typed.len));
}

/* Finds the function name of Chromium's "FunctionCall". More arguments can still be added
 * afterwards. */
static WhyStr find_function_name(WhyPerfettoReader *reader)
{
    const size_t len = reader->args.len;
    const char *name =
        why_args_find_text(why_perfetto_close_args(reader), WHY_CHROMIUM_FUNCTION_ARG);
    reader->args.len = MIN(len, reader->args.len);
    return name ? why_perfetto_intern(reader, name) : WHY_STR_EMPTY;
}

/* Returns the event's kind, or 0 for a type that is not read. Also stages a legacy bind_id flow. */
static inline WhyPerfettoEventKind find_kind(WhyPerfettoReader *reader, DecodedEvent *event,
                                             const WhyMessage *legacy)
{
    const uint64_t direction = legacy->values[FLOW_DIRECTION] % 4;
    if (why_message_has(legacy, LEGACY_NAME_IID) && event->name == WHY_STR_EMPTY)
        event->name = why_perfetto_interned_string(reader, WHY_PERFETTO_EVENT_NAMES,
                                                   legacy->values[LEGACY_NAME_IID]);
    if (event->type == 0 && legacy->values[PHASE] != 0)
        return WHY_PERFETTO_LEGACY;
    if (direction != 0 && why_message_has(legacy, BIND_ID))
        why_perfetto_push(reader, &reader->staged.links,
                          (WhyPerfettoLink){.id = legacy->values[BIND_ID],
                                            .kind = (WhyPerfettoLinkKind)(WHY_PERFETTO_BOUND_IN +
                                                                          direction - FLOWS_IN)});
    if (event->type == WHY_PERFETTO_INSTANT &&
        event->category == reader->staged.convention.category)
        return WHY_PERFETTO_CONVENTION;
    return (WhyPerfettoEventKind)(event->type <= WHY_PERFETTO_VALUE ? event->type : 0);
}

static inline void stage_event(WhyPerfettoReader *reader, DecodedEvent *event,
                               const WhyMessage *legacy, size_t first_link)
{
    WhyPerfettoEvent staged = {.kind = find_kind(reader, event, legacy) & WHY_PERFETTO_KIND_MASK,
                               .link = WHY_NONE};
    const bool is_timeless =
        event->category == reader->staged.convention.category &&
        (staged.kind == WHY_PERFETTO_CONVENTION || staged.kind == WHY_PERFETTO_LEGACY) &&
        why_convention_is_timeless(&reader->staged.convention, event->name);
    if (is_timeless)
        staged.time = WHY_TIME_NONE;
    else if (!why_perfetto_packet_time(reader, &staged.time))
        return;
    for (int are_doubles = 0; are_doubles < 2 && !is_timeless; are_doubles++)
        stage_extra_values(reader, event, are_doubles, staged.time);

    /* Legacy events name the global track, but belong to the thread that wrote them. */
    if (event->track == WHY_NONE || (event->track == 0 && staged.kind == WHY_PERFETTO_LEGACY))
        event->track = why_perfetto_sequence_track(reader);
    staged.track = event->track & WHY_PERFETTO_TRACK_MASK;
    if (staged.kind == WHY_PERFETTO_VALUE) {
        stage_value(reader, WHY_PERFETTO_VALUE, staged.track, staged.time, event->value);
        return;
    }
    if (staged.kind == 0) {
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (reader->staged.links.len > first_link && !is_timeless) {
        staged.link = (uint32_t)first_link;
        reader->staged.links.at[reader->staged.links.len - 1].is_last = true;
        reader->tracks.at[staged.track].has_linked_ends |= staged.kind == WHY_PERFETTO_END;
    }
    reader->tracks.at[staged.track].is_worker |= staged.kind == WHY_PERFETTO_CONVENTION;
    reader->tracks.at[staged.track].has_waits |= event->awaits_gpu;
    staged.cpu_clock = event->cpu_clock;
    /* A shortcut for ends without a name or category, which are about 40% of all events. */
    const bool is_bare = event->name == WHY_STR_EMPTY && event->category == WHY_STR_EMPTY;
    staged.label = is_bare ? reader->staged.bare_label
                           : why_builder_label(reader->builder, event->name, event->category,
                                               event->name == reader->staged.function_call
                                                   ? find_function_name(reader)
                                                   : WHY_STR_EMPTY);
    why_perfetto_check(reader, staged.label != WHY_NONE);
    if (staged.kind == WHY_PERFETTO_LEGACY)
        stage_legacy(reader, event, legacy, staged.time);
    if (staged.kind >= WHY_PERFETTO_CONVENTION || reader->staged.typed.len > 0)
        stage_rest(reader, &staged, event->name);
    else if (reader->args.len > 0)
        staged.args = why_perfetto_store_args(reader);
    why_perfetto_push(reader, &reader->staged.events, staged);
}

void why_perfetto_read_event(WhyPerfettoReader *reader, WhyWire wire)
{
    /* The arrays of `extras` are not zeroed, as this runs for every event. */
    DecodedEvent event;
    memset(&event, 0, offsetof(DecodedEvent, extras));
    event.track = WHY_NONE;
    event.cpu_clock = WHY_TIME_NONE;
    for (int i = 0; i < 2; i++)
        event.extras[i].len = event.extras[i].tracks.len = 0;

    const size_t first_link = reader->staged.links.len;
    const uint8_t *start = wire.at;
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field); start = wire.at)
        if (!read_field(reader, &event, field))
            why_perfetto_check(reader, why_bytes_append(reader->memory, &reader->staged.typed,
                                                        start, wire.at - start));
    if (G_UNLIKELY(event.has_delta && reader->sequence->lacks_time)) {
        why_perfetto_skip_stateless(reader);
    } else if (!reader->failed) {
        static const WhyMessage no_fields;
        WhyMessage legacy;
        if (event.legacy.at)
            why_perfetto_decode_into(reader, &legacy, event.legacy);
        stage_event(reader, &event, event.legacy.at ? &legacy : &no_fields, first_link);
    }
    reader->args.len = reader->staged.typed.len = 0;
}
