/* Decodes track events, and stages them until their tracks are known. */
#include "why-perfetto-private.h"

#include <math.h>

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
} EventField;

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
    /* For integers, and for doubles. */
    struct {
        WhyPfExtraTracks own;
        uint32_t len;
        double values[WHY_PF_MAX_EXTRA_COUNTERS];
    } extras[2];
} Decoded;

static WhyTime from_microseconds(uint64_t count)
{
    return count < WHY_TIME_LIMIT / WHY_MICROSECOND ? (WhyTime)count * WHY_MICROSECOND
                                                    : WHY_TIME_NONE;
}

static void set_old_time(WhyPf *pf, uint64_t microseconds)
{
    pf->has_time = true;
    pf->clock = WHY_PF_MONOTONIC;
    pf->reading = from_microseconds(microseconds);
}

/* Several are joined by commas, as in JSON. */
static inline void add_category(WhyPf *pf, Decoded *event, WhyStr category)
{
    if (event->category_count++ == 0) {
        event->category = category;
        return;
    }
    if (event->category_count > MAX_CATEGORIES)
        return;
    uint32_t *joined =
        why_map_slot(pf->memory, &pf->joined_categories, why_pair(event->category, category));
    if (!why_pf_check(pf, joined != NULL))
        return;
    if (*joined == WHY_NONE)
        *joined = why_pf_printf(pf, "%s,%s", why_strings_get(pf->strings, event->category),
                                why_strings_get(pf->strings, category));
    event->category = *joined;
}

static inline void add_links(WhyPf *pf, WhyField field, WhyWireType packed_as, WhyPfLinkKind kind)
{
    for (uint64_t id; why_field_take(&field, packed_as, &id);)
        why_pf_push(pf, &pf->links, (WhyPfLink){.id = id, .kind = kind});
}

static void read_gpu_correlation(WhyPf *pf, Decoded *event, WhyWire wire)
{
    enum { SUBMITTED = 1, AWAITED = 2 };
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == SUBMITTED || field.number == AWAITED)
            add_links(pf, field, WHY_WIRE_VARINT,
                      field.number == AWAITED ? WHY_PF_AWAITS : WHY_PF_SUBMITS);
        event->awaits_gpu |= field.number == AWAITED;
    }
}

static void read_log_message(WhyPf *pf, WhyWire wire)
{
    enum { ORIGIN_IID = 1, BODY_IID = 2, PRIORITY = 3 };
    enum { FILE_NAME = 2, LINE = 4 };
    WhyMessage message;
    why_pf_read(pf, &message, wire);
    WhyStr origin = WHY_STR_EMPTY;
    if (why_message_has(&message, ORIGIN_IID)) {
        WhyMessage location;
        why_pf_read(pf, &location,
                    why_pf_interned_message(pf, WHY_PF_LOCATIONS,
                                            why_message_number(&message, ORIGIN_IID)));
        const WhyStr file = why_pf_string(pf, why_message_bytes(&location, FILE_NAME));
        if (file != WHY_STR_EMPTY)
            origin = why_pf_printf(pf, "%s:%d", why_strings_get(pf->strings, file),
                                   why_message_int32(&location, LINE));
    }
    const WhyStr body =
        why_pf_interned_string(pf, WHY_PF_LOG_BODIES, why_message_number(&message, BODY_IID));
    why_pf_push(pf, &pf->links,
                (WhyPfLink){.id = why_pair(body, origin),
                            .kind = WHY_PF_LOGS,
                            .priority = (uint8_t)why_message_number(&message, PRIORITY)});
}

static inline void add_extra_values(Decoded *event, WhyField field, bool are_doubles)
{
    uint32_t *len = &event->extras[are_doubles].len;
    for (uint64_t value;
         *len < WHY_PF_MAX_EXTRA_COUNTERS &&
         why_field_take(&field, are_doubles ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT, &value);)
        event->extras[are_doubles].values[(*len)++] =
            are_doubles ? why_wire_double(value) : (double)(int64_t)value;
}

/* False for a field that only a schema can name. */
static inline bool read_field(WhyPf *pf, Decoded *event, WhyField field)
{
    const uint32_t posted_from_iid = 1;
    WhyField inner;
    switch (field.number) {
    case TYPE:
        event->type = field.value;
        break;
    case TRACK_UUID:
        event->track = why_pf_track(pf, field.value);
        break;
    case NAME_IID:
        event->name = why_pf_interned_string(pf, WHY_PF_EVENT_NAMES, field.value);
        break;
    case NAME:
        event->name = why_pf_string(pf, field.bytes);
        break;
    case CATEGORY_IIDS:
        for (uint64_t iid; why_field_take(&field, WHY_WIRE_VARINT, &iid);)
            add_category(pf, event, why_pf_interned_string(pf, WHY_PF_CATEGORIES, iid));
        break;
    case CATEGORIES:
        add_category(pf, event, why_pf_string(pf, field.bytes));
        break;
    case ANNOTATIONS:
        why_pf_put_annotation(pf, field.bytes);
        break;
    case TASK_EXECUTION:
        if (why_wire_find(&field.bytes, posted_from_iid, &inner))
            why_pf_put_location(pf, why_pf_interned_message(pf, WHY_PF_LOCATIONS, inner.value));
        break;
    case LOCATION_IID:
        why_pf_put_location(pf, why_pf_interned_message(pf, WHY_PF_LOCATIONS, field.value));
        break;
    case LOCATION:
        why_pf_put_location(pf, field.bytes);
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
        why_pf_add_extra_tracks(pf, field, &event->extras[field.number == EXTRA_DOUBLE_TRACKS].own);
        break;
    case FLOW_IDS:
    case OLD_FLOW_IDS:
        add_links(pf, field, field.number == FLOW_IDS ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT,
                  WHY_PF_FLOW);
        break;
    case FLOW_END_IDS:
    case OLD_FLOW_END_IDS:
        add_links(pf, field, field.number == FLOW_END_IDS ? WHY_WIRE_FIXED64 : WHY_WIRE_VARINT,
                  WHY_PF_FLOW_END);
        break;
    case GPU_CORRELATION:
        read_gpu_correlation(pf, event, field.bytes);
        break;
    case LOG_MESSAGE:
        read_log_message(pf, field.bytes);
        break;
    case TIME_DELTA:
        set_old_time(pf, pf->sequence->old_time += field.value);
        event->has_delta = true;
        break;
    case TIME_ABSOLUTE:
        set_old_time(pf, field.value);
        break;
    case CPU_TIME_DELTA:
        event->cpu_clock = from_microseconds(pf->sequence->old_cpu_time += field.value);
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
static inline double accumulate(WhyPf *pf, uint32_t track, double value)
{
    WhyPfSequence *sequence = pf->sequence;
    WhyPfTrack *counter = &pf->tracks.at[track];
    if (G_UNLIKELY(counter->sum == WHY_NONE || counter->summed_by != sequence->id)) {
        sequence->has_deltas |= counter->is_incremental;
        counter->summed_by = sequence->id;
        counter->sum = why_map_number(pf->memory, &pf->sum_of_track, why_pair(sequence->id, track));
    }
    const uint32_t row = counter->sum;
    if (row == pf->sums.len)
        why_pf_push(pf, &pf->sums, (WhyPfSum){sequence->epoch, 0});
    if (!why_pf_check(pf, row < pf->sums.len))
        return 0;
    WhyPfSum *sum = &pf->sums.at[row];
    *sum = (WhyPfSum){sequence->epoch, (sum->epoch == sequence->epoch ? sum->sum : 0) + value};
    return sum->sum;
}

static void stage_value(WhyPf *pf, WhyPfEventKind kind, uint32_t track, WhyTime time, double value)
{
    const WhyPfEvent event = {.time = time,
                              .value = value,
                              .sum = accumulate(pf, track, value),
                              .track = track & WHY_PF_TRACK_MASK,
                              .link = WHY_NONE,
                              .kind = kind & WHY_PF_KIND_MASK};
    /* Values show what a track is, should its descriptor be lost. */
    if (pf->tracks.at[track].kind == WHY_PF_PLAIN && track != 0)
        pf->tracks.at[track].kind = WHY_PF_COUNTER;
    why_pf_push(pf, &pf->events, event);
}

/* A thread's CPU clock goes to the slice, and not to a track. */
static inline void stage_extra_values(WhyPf *pf, Decoded *event, bool are_doubles, WhyTime time)
{
    const WhyPfExtraTracks *own = &event->extras[are_doubles].own;
    const WhyPfExtraTracks *list = own->len > 0 ? own : &pf->sequence->extra_tracks[are_doubles];
    if (G_UNLIKELY(event->extras[are_doubles].len > list->len))
        why_pf_fault(pf, WHY_PF_MALFORMED);
    for (uint32_t i = 0; i < MIN(event->extras[are_doubles].len, list->len); i++) {
        const WhyPfTrack *track = &pf->tracks.at[list->tracks[i]];
        double value = event->extras[are_doubles].values[i];
        if (!track->is_cpu_time) {
            stage_value(pf, WHY_PF_EXTRA_VALUE, list->tracks[i], time, value);
            continue;
        }
        if (track->is_incremental)
            value = accumulate(pf, list->tracks[i], value);
        value *= track->multiplier;
        if (value >= 0 && value < (double)WHY_TIME_LIMIT)
            event->cpu_clock = (WhyTime)value;
    }
}

static WhyId id_of_field(const WhyMessage *legacy, LegacyField field)
{
    return (WhyId){why_message_number(legacy, field),
                   why_message_has(legacy, field) ? WHY_ID_HEX : WHY_ID_ABSENT};
}

static WhyTime duration_of_field(const WhyMessage *legacy, LegacyField field)
{
    return why_message_has(legacy, field) ? from_microseconds(why_message_number(legacy, field))
                                          : WHY_TIME_NONE;
}

/* As the Trace Event that it stands for, less its thread unless it overrides that. */
static void stage_legacy(WhyPf *pf, const Decoded *event, const WhyMessage *legacy, WhyTime time)
{
    static const char scopes[] = "tgpt";
    const uint64_t direction = why_message_number(legacy, FLOW_DIRECTION);
    const uint64_t phase = why_message_number(legacy, PHASE);
    const LegacyField id = why_message_has(legacy, LOCAL_ID)    ? LOCAL_ID
                           : why_message_has(legacy, GLOBAL_ID) ? GLOBAL_ID
                                                                : UNSCOPED_ID;
    WhyChromeEvent parsed = {
        .ts = time,
        .dur = duration_of_field(legacy, DURATION),
        .tts = event->cpu_clock,
        .tdur = duration_of_field(legacy, CPU_DURATION),
        .id = id_of_field(legacy, id),
        .bind_id = id_of_field(legacy, BIND_ID),
        .name = event->name,
        .category = event->category,
        .id_scope = why_pf_string(pf, why_message_bytes(legacy, ID_SCOPE)),
        .flags = (uint16_t)((id == LOCAL_ID ? WHY_CHROME_LOCAL_ID : 0) |
                            (direction & FLOWS_IN ? WHY_CHROME_FLOW_IN : 0) |
                            (direction & FLOWS_OUT ? WHY_CHROME_FLOW_OUT : 0) |
                            (why_message_number(legacy, BINDS_TO_ENCLOSING)
                                 ? WHY_CHROME_BINDS_TO_ENCLOSING
                                 : 0)),
        .phase = (char)(phase < 0x80 ? phase : '?'),
        .instant_scope = scopes[why_message_number(legacy, INSTANT_SCOPE) % 4],
    };
    if (why_message_has(legacy, PID_OVERRIDE))
        parsed.pid = why_id_of_number(why_message_int32(legacy, PID_OVERRIDE));
    if (why_message_has(legacy, TID_OVERRIDE))
        parsed.tid = why_id_of_number(why_message_int32(legacy, TID_OVERRIDE));
    why_pf_push(pf, &pf->legacy, parsed);
}

static void stage_rest(WhyPf *pf, WhyPfEvent *staged, WhyStr name)
{
    const WhyPfRest rest = {pf->rest_bytes.len, pf->args.len, pf->typed.len,
                            pf->offset,         name,         (uint32_t)pf->legacy.len - 1};
    staged->has_rest = true;
    staged->args = (uint32_t)pf->rests.len;
    why_pf_push(pf, &pf->rests, rest);
    why_pf_check(pf,
                 why_bytes_append(pf->memory, &pf->rest_bytes, pf->args.at, pf->args.len) &&
                     why_bytes_append(pf->memory, &pf->rest_bytes, pf->typed.at, pf->typed.len));
}

/* Chromium's script function, as the reader of its JSON shows it. */
static WhyStr find_function_name(WhyPf *pf)
{
    const size_t len = pf->args.len;
    const char *name = why_args_find_text(why_pf_close_args(pf), WHY_CHROMIUM_FUNCTION_ARG);
    pf->args.len = MIN(len, pf->args.len);
    return name ? why_pf_word(pf, name) : WHY_STR_EMPTY;
}

/* 0 if it is of no kind that is shown. */
static inline WhyPfEventKind find_kind(WhyPf *pf, Decoded *event, const WhyMessage *legacy)
{
    const uint64_t direction = why_message_number(legacy, FLOW_DIRECTION) % 4;
    if (why_message_has(legacy, LEGACY_NAME_IID) && event->name == WHY_STR_EMPTY)
        event->name = why_pf_interned_string(pf, WHY_PF_EVENT_NAMES,
                                             why_message_number(legacy, LEGACY_NAME_IID));
    if (event->type == 0 && why_message_number(legacy, PHASE) != 0)
        return WHY_PF_LEGACY;
    if (direction != 0 && why_message_has(legacy, BIND_ID))
        why_pf_push(pf, &pf->links,
                    (WhyPfLink){.id = why_message_number(legacy, BIND_ID),
                                .kind = (WhyPfLinkKind)(WHY_PF_BOUND_IN + direction - FLOWS_IN)});
    if (event->type == WHY_PF_INSTANT && event->category == pf->convention.category)
        return WHY_PF_CONVENTION;
    return (WhyPfEventKind)(event->type <= WHY_PF_VALUE ? event->type : 0);
}

static inline void stage_event(WhyPf *pf, Decoded *event, size_t first_link)
{
    WhyMessage legacy;
    legacy.present = 0;
    if (event->legacy.at)
        why_pf_read(pf, &legacy, event->legacy);
    WhyPfEvent staged = {.kind = find_kind(pf, event, &legacy) & WHY_PF_KIND_MASK,
                         .link = WHY_NONE};
    const bool is_timeless = event->category == pf->convention.category &&
                             (staged.kind == WHY_PF_CONVENTION || staged.kind == WHY_PF_LEGACY) &&
                             why_convention_is_timeless(&pf->convention, event->name);
    if (is_timeless)
        staged.time = WHY_TIME_NONE;
    else if (!why_pf_packet_time(pf, &staged.time))
        return;
    for (int are_doubles = 0; are_doubles < 2 && !is_timeless; are_doubles++)
        stage_extra_values(pf, event, are_doubles, staged.time);

    /* Legacy events name the global track, but belong to the thread that wrote them. */
    const bool has_track = event->track != (staged.kind == WHY_PF_LEGACY ? 0 : WHY_NONE);
    staged.track =
        (has_track && event->track != WHY_NONE ? event->track : why_pf_sequence_track(pf)) &
        WHY_PF_TRACK_MASK;
    if (staged.kind == WHY_PF_VALUE) {
        stage_value(pf, WHY_PF_VALUE, staged.track, staged.time, event->value);
        return;
    }
    if (staged.kind == 0) {
        why_pf_report(pf, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (pf->links.len > first_link && !is_timeless) {
        staged.link = (uint32_t)first_link;
        pf->links.at[pf->links.len - 1].is_last = true;
        pf->tracks.at[staged.track].has_linked_ends |= staged.kind == WHY_PF_END;
    }
    pf->tracks.at[staged.track].is_worker |= staged.kind == WHY_PF_CONVENTION;
    pf->tracks.at[staged.track].has_waits |= event->awaits_gpu;
    staged.cpu_clock = event->cpu_clock;
    /* Two events in five are bare ends. */
    const bool is_bare = event->name == WHY_STR_EMPTY && event->category == WHY_STR_EMPTY;
    staged.label = is_bare
                       ? pf->bare_label
                       : why_builder_label(pf->builder, event->name, event->category,
                                           event->name == pf->function_call ? find_function_name(pf)
                                                                            : WHY_STR_EMPTY);
    why_pf_check(pf, staged.label != WHY_NONE);
    if (staged.kind == WHY_PF_LEGACY)
        stage_legacy(pf, event, &legacy, staged.time);
    if (staged.kind >= WHY_PF_CONVENTION || pf->typed.len > 0)
        stage_rest(pf, &staged, event->name);
    else if (pf->args.len > 0)
        staged.args = why_pf_store_args(pf);
    why_pf_push(pf, &pf->events, staged);
}

void why_pf_read_event(WhyPf *pf, WhyWire wire)
{
    /* The arrays are left as they are: this runs for every event. */
    Decoded event;
    memset(&event, 0, offsetof(Decoded, extras));
    event.track = WHY_NONE;
    event.cpu_clock = WHY_TIME_NONE;
    for (int i = 0; i < 2; i++)
        event.extras[i].len = event.extras[i].own.len = 0;

    const size_t first_link = pf->links.len;
    const uint8_t *start = wire.at;
    for (WhyField field; why_wire_next(&wire, &field); start = wire.at)
        if (!read_field(pf, &event, field))
            why_pf_check(pf, why_bytes_append(pf->memory, &pf->typed, start, wire.at - start));
    why_pf_expect_end(pf, wire);
    if (G_UNLIKELY(event.has_delta && pf->sequence->lacks_time))
        why_pf_skip_stateless(pf);
    else if (!pf->failed)
        stage_event(pf, &event, first_link);
    pf->args.len = pf->typed.len = 0;
}
