/* Reads a thread's markers and pairs starts with ends. Intervals whose schema says that they nest
 * become slices on the thread's track. The others go on a side track for their category. */
#include "why-firefox-table.h"

#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

/* The values are those of the file's "phase" column. */
typedef enum __attribute__((packed)) {
    PHASE_INSTANT,
    PHASE_INTERVAL,
    PHASE_START,
    PHASE_END,
    PHASES
} MarkerPhase;

enum { NAME, START_TIME, END_TIME, TIME, PHASE, CATEGORY, DATA, COLUMNS };

typedef struct {
    WhyRange range;
    WhyStr name;
    WhyStr category;
    WhyStr detail;
    WhyArgsRef args;
    union {
        /* While a start awaits its end: the start of the same name that was open before it. */
        uint32_t outer;
        /* Otherwise: the marker's row. Of two equal intervals, the later row is the parent. */
        uint32_t order;
    };
    MarkerPhase phase;
    bool stack_based;
} Marker;

typedef WHY_COLUMN(Marker) Markers;

typedef struct {
    WhyFirefox *reader;
    /* Freed, with the lists and maps below, when the thread is done. */
    WhyMemory *memory;
    /* Complete markers, and the starts and ends that are still to be paired. */
    Markers whole;
    Markers halves;
    /* From a network request's id to the row of its first interval, until the second comes. */
    WhyMap requests;
    WhyMap side_tracks;
    WhyMap name_numbers;
} MarkerLists;

WHY_DEFINE_SORT_BY(sort_halves, Marker, range.start)

static inline bool nests_earlier(const Marker *a, const Marker *b, const void *context)
{
    if (a->range.start != b->range.start)
        return a->range.start < b->range.start;
    if (a->range.end != b->range.end)
        return a->range.end > b->range.end;
    return a->range.start < a->range.end && a->order > b->order;
}

WHY_DEFINE_SORT(sort_markers, Marker, nests_earlier)

/* In old versions, which have no phases, the payload says what a marker is. */
static MarkerPhase find_old_phase(const WhyFirefox *reader, WhyTime time, WhyRange *times)
{
    const WhyPayloadField *half = why_firefox_field(reader, "interval");
    const WhyRange own = {why_payload_number(why_firefox_field(reader, "startTime"), WHY_MS_SCALE),
                          why_payload_number(why_firefox_field(reader, "endTime"), WHY_MS_SCALE)};
    *times = (WhyRange){time, time};
    if (why_payload_is(half, "start"))
        return PHASE_START;
    if (why_payload_is(half, "end"))
        return PHASE_END;
    if (own.start == WHY_ABSENT || own.end == WHY_ABSENT)
        return PHASE_INSTANT;
    *times = own;
    return own.start == own.end ? PHASE_INSTANT : PHASE_INTERVAL;
}

/* Returns PHASES for an unknown phase. `times` has start == end, except for an interval. */
static MarkerPhase find_phase(const WhyFirefoxTable *table, WhyRange *times)
{
    const int64_t *cells = table->cells;
    if (table->present[TIME] && !table->present[PHASE])
        return find_old_phase(table->reader, cells[TIME], times);
    const MarkerPhase phase = (uint64_t)cells[PHASE] < PHASES ? (MarkerPhase)cells[PHASE] : PHASES;
    times->start = cells[phase == PHASE_END ? END_TIME : START_TIME];
    times->end = phase == PHASE_INTERVAL ? cells[END_TIME] : times->start;
    return phase;
}

static WhyTrackId side_track(MarkerLists *lists, const Marker *marker)
{
    WhyBuilder *builder = lists->reader->builder;
    /* Awake markers get a track of their own, as they would fill a row by themselves. */
    const WhyStr name = marker->name == lists->reader->awake ? marker->name : marker->category;
    uint32_t *slot = why_map_slot(lists->memory, &lists->side_tracks, name);
    if (slot && *slot == WHY_NONE) {
        const WhyOwnName own = name == WHY_STR_EMPTY ? why_builder_own_name(builder, N_("Markers"))
                                                     : (WhyOwnName){name, name};
        *slot = why_builder_show_as(
            builder, why_builder_side_track(builder, lists->reader->thread, own.english), own);
    }
    return slot ? *slot : WHY_NONE;
}

/* A network request is two interval markers. This extends the first to enclose the second. */
static bool join_request(MarkerLists *lists, const Marker *marker)
{
    const WhyFirefox *reader = lists->reader;
    const bool is_request = why_json_text_is(reader->payload.type_name, "Network");
    const WhyPayloadField *id = is_request ? why_firefox_field(reader, "id") : NULL;
    if (!id || id->type != WHY_ARG_INTEGER)
        return true;
    uint32_t *first = why_map_slot(lists->memory, &lists->requests, id->number);
    if (!first)
        return false;
    if (why_payload_is(why_firefox_field(reader, "status"), "STATUS_START")) {
        *first = (uint32_t)lists->whole.len;
    } else if (*first != WHY_NONE) {
        Marker *request = &lists->whole.at[*first];
        request->range.end = MAX(request->range.end, marker->range.end);
        *first = WHY_NONE;
    }
    return true;
}

static bool collect_links(MarkerLists *lists, const Marker *marker)
{
    WhyLinkPoint point = {.time = marker->range.start, .thread = lists->reader->thread};
    const bool on_thread = marker->phase == PHASE_INSTANT || marker->stack_based;
    point.track = on_thread ? point.thread : side_track(lists, marker);
    return point.track != WHY_NONE &&
           why_firefox_collect_links(lists->reader, point, marker->name, marker->category);
}

static bool read_row(MarkerLists *lists, const WhyFirefoxTable *table, uint32_t order)
{
    WhyFirefox *reader = lists->reader;
    WhyRange times;
    Marker marker = {.phase = find_phase(table, &times), .order = order};
    marker.range = times;
    if (marker.phase == PHASES || times.end < times.start) {
        why_firefox_report(reader,
                           marker.phase == PHASES ? WHY_PROBLEM_BAD_EVENT : WHY_PROBLEM_BAD_TIME,
                           table->at);
        return true;
    }
    if (!why_firefox_cover(reader, &marker.range.start, table->at) ||
        !why_firefox_cover(reader, &marker.range.end, table->at))
        return true;

    why_firefox_resolve_payload(reader);
    marker.name = why_firefox_string(reader, table->cells[NAME], table->at);
    /* A marker without a name, as in a file cut before its strings, gets its payload's type. */
    if (marker.name == WHY_STR_EMPTY)
        marker.name = reader->payload.type;
    marker.category = why_firefox_category(reader, table->cells[CATEGORY]).name;
    marker.detail = why_firefox_describe(reader, marker.name);
    marker.args = why_firefox_store_payload(reader, times);
    marker.stack_based = marker.phase != PHASE_INSTANT && why_firefox_is_stack_based(reader);
    reader->event_count++;
    if (marker.phase == PHASE_INTERVAL && !join_request(lists, &marker))
        return false;
    Markers *list = marker.phase >= PHASE_START ? &lists->halves : &lists->whole;
    return marker.detail != WHY_NONE && marker.args != WHY_NONE && collect_links(lists, &marker) &&
           why_column_push(lists->memory, list, marker);
}

/* Pairs starts with ends by name. One without a partner keeps its phase, and is stretched to the
 * thread's last or first event. */
static bool pair_halves(MarkerLists *lists)
{
    const WhyRange extent = lists->reader->extent;
    Markers *halves = &lists->halves;
    WhyMap latest_of_name = {0};
    if (!sort_halves(lists->memory, halves->at, halves->len, NULL))
        return false;
    for (uint32_t i = 0; i < halves->len; i++) {
        Marker *half = &halves->at[i];
        uint32_t *latest = why_map_slot(lists->memory, &latest_of_name, half->name);
        if (!latest)
            return false;
        if (half->phase == PHASE_START) {
            half->range.end = extent.end;
            half->outer = *latest;
            *latest = i;
        } else if (*latest == WHY_NONE) {
            half->range.start = extent.start;
        } else {
            Marker *start = &halves->at[*latest];
            *latest = start->outer;
            start->range.end = half->range.end;
            start->phase = PHASE_INTERVAL;
            start->order = half->order;
            start->stack_based |= half->stack_based;
            start->detail = half->detail != WHY_STR_EMPTY ? half->detail : start->detail;
            start->args = why_builder_merge_args(lists->reader->builder, start->args, half->args);
            /* This end is now merged into its start, and PHASES marks it to be dropped. */
            half->phase = PHASES;
            if (start->args == WHY_NONE)
                return false;
        }
    }
    for (size_t i = 0; i < halves->len; i++)
        if (halves->at[i].phase != PHASES &&
            !why_column_push(lists->memory, &lists->whole, halves->at[i]))
            return false;
    return true;
}

static bool add_to_side(MarkerLists *lists, const Marker *marker, WhyEvent event)
{
    static const WhyLack lacks[PHASES] = {
        [PHASE_START] = WHY_LACKS_END, [PHASE_END] = WHY_LACKS_START};
    event.thread = side_track(lists, marker);
    return why_builder_add_side_slice(
        lists->reader->builder, &event, marker->range.end - marker->range.start,
        why_map_number(lists->memory, &lists->name_numbers, marker->name), lacks[marker->phase]);
}

/* Records the time since the previous Awake marker as a sleep. During an Awake marker the thread
 * counts as running, even where it has no slice. */
static bool add_awake(WhyFirefox *reader, WhyRange awake, WhyTime *awake_until)
{
    const WhySleep sleep = {reader->thread, {*awake_until, awake.start}, {WHY_NONE, 0}};
    *awake_until = MAX(*awake_until, awake.end);
    why_builder_set_runs_in_gaps(reader->builder, sleep.thread);
    return sleep.range.start >= sleep.range.end ||
           why_column_push(reader->memory, &reader->sleeps, sleep);
}

static bool add_markers(MarkerLists *lists)
{
    WhyFirefox *reader = lists->reader;
    WhyBuilder *builder = reader->builder;
    const WhyRange extent = reader->extent;
    WHY_COLUMN(WhyTime) open_ends = {0};
    WhyTime awake_until = extent.start;
    bool has_awake_markers = false;
    bool ok = true;
    for (size_t i = 0; ok && i < lists->whole.len; i++) {
        const Marker *marker = &lists->whole.at[i];
        const WhyRange range = marker->range;
        const WhyEvent event = {
            reader->thread, range.start,
            why_builder_label(builder, marker->name, marker->category, marker->detail),
            marker->args};
        while (open_ends.len > 0 && open_ends.at[open_ends.len - 1] <= range.start)
            open_ends.len--;
        const bool fits = open_ends.len == 0 || range.end <= open_ends.at[open_ends.len - 1];
        if (marker->phase == PHASE_INSTANT)
            ok = why_builder_add_instant(builder, &event, WHY_SCOPE_THREAD);
        else if (marker->phase == PHASE_INTERVAL && marker->stack_based && fits)
            ok = why_builder_add_slice(builder, &event, range.end - range.start, WHY_TIME_NONE) &&
                 why_column_push(lists->memory, &open_ends, range.end);
        else
            ok = add_to_side(lists, marker, event);
        if (marker->phase != PHASE_INSTANT && marker->name == reader->awake) {
            has_awake_markers = true;
            ok = ok && add_awake(reader, range, &awake_until);
        }
    }
    return ok && (!has_awake_markers ||
                  add_awake(reader, (WhyRange){extent.end, extent.end}, &awake_until));
}

bool why_firefox_read_markers(WhyFirefox *reader, const WhyOutlineNode *node)
{
    static const WhyFirefoxColumn columns[COLUMNS] = {{"name", 0},
                                                      {"startTime", WHY_MS_SCALE},
                                                      {"endTime", WHY_MS_SCALE},
                                                      {"time", WHY_MS_SCALE},
                                                      {"phase", 0},
                                                      {"category", 0},
                                                      {"data", WHY_FIREFOX_PAYLOAD}};
    g_autoptr(WhyMemory) memory = why_memory_new_child(reader->memory);
    MarkerLists lists = {.reader = reader, .memory = memory};
    WhyFirefoxTable table = why_firefox_open_table(reader, node, columns, COLUMNS);
    for (uint32_t row = 0; why_firefox_next_row(&table); row++)
        if (!read_row(&lists, &table, row))
            return false;
    return pair_halves(&lists) && sort_markers(memory, lists.whole.at, lists.whole.len, NULL) &&
           add_markers(&lists);
}
