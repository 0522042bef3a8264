/* Converts times to the trace's clock. A snapshot gives the readings of several clocks at one
 * instant, and a conversion takes up to two steps:
 *
 *     a sequence's private clock  --latest snapshot-->  a shared clock, such as MONOTONIC
 *     a shared clock  --last snapshot before that time-->  the trace's clock */
#include "why-perfetto-sequences.h"
#include "why-sort.h"

#define FIRST_PRIVATE_CLOCK 64
#define LAST_PRIVATE_CLOCK 127
#define MAX_READINGS 32
/* A snapshot that comes out of order is sorted in, unless it belongs further back than this
 * many. */
#define MAX_DISPLACEMENT 256

/* One instant, as read on a clock and on the clock that it converts to. Arithmetic on these may
 * wrap around, so why_perfetto_convert() checks the range of the result. */
typedef struct {
    uint64_t own;
    uint64_t other;
} ClockAnchor;

typedef struct {
    uint64_t unit;
    bool is_incremental;
    uint64_t latest;
    /* For a private clock: the id of the shared clock that `tie` converts to, or 0. */
    uint32_t base;
    ClockAnchor tie;
    /* For a shared clock: its readings with those of the trace's clock, in order. */
    WHY_COLUMN(ClockAnchor) anchors;
} TraceClock;

typedef struct WhyPerfettoClocks {
    uint32_t trace_clock;
    /* Times have been put on the trace's clock, so the choice of that clock is final. */
    bool is_final;
    /* Whether the builder has been told how real time, and the monotonic clock, relate to the
     * trace's. */
    bool has_realtime;
    bool has_monotonic;
    WHY_COLUMN(TraceClock) list;
    WhyMap clock_of_key;
    uint64_t recent_key;
    TraceClock *recent;
} WhyPerfettoClocks;

typedef struct {
    uint64_t time;
    uint64_t unit;
    uint32_t id;
    bool is_incremental;
} ClockReading;

WhyPerfettoClocks *why_perfetto_clocks_new(WhyPerfettoReader *reader)
{
    WhyPerfettoClocks *clocks = why_memory_array(reader->memory, WhyPerfettoClocks, 1);
    if (clocks)
        clocks->trace_clock = WHY_PERFETTO_BOOTTIME;
    return clocks;
}

static inline bool is_private(uint32_t id)
{
    return id >= FIRST_PRIVATE_CLOCK && id <= LAST_PRIVATE_CLOCK;
}

static inline uint64_t key_of(const WhyPerfettoReader *reader, uint32_t id)
{
    return why_pair(is_private(id) ? reader->sequence->id : 0, id);
}

static inline TraceClock *find_clock(const WhyPerfettoReader *reader, uint32_t id)
{
    WhyPerfettoClocks *clocks = reader->clocks;
    const uint64_t key = key_of(reader, id);
    if (!clocks->recent || key != clocks->recent_key) {
        const uint32_t row = why_map_get(&clocks->clock_of_key, key);
        clocks->recent_key = key;
        clocks->recent = row < clocks->list.len ? &clocks->list.at[row] : NULL;
    }
    return clocks->recent;
}

/* False if no snapshot has tied that shared clock to the trace's. */
static inline bool convert_shared(const WhyPerfettoReader *reader, uint32_t id, uint64_t *time)
{
    if (id == reader->clocks->trace_clock)
        return true;
    const TraceClock *clock = find_clock(reader, id);
    if (!clock || clock->anchors.len == 0)
        return false;
    const ClockAnchor *anchors = clock->anchors.at;
    const uint32_t after = WHY_BISECT(i, 1, (uint32_t)clock->anchors.len, anchors[i].own > *time);
    *time += anchors[after - 1].other - anchors[after - 1].own;
    return true;
}

static void add_anchor(WhyPerfettoReader *reader, TraceClock *clock, ClockAnchor anchor)
{
    size_t at = clock->anchors.len;
    if ((at > MAX_DISPLACEMENT && clock->anchors.at[at - MAX_DISPLACEMENT].own > anchor.own) ||
        !why_perfetto_push(reader, &clock->anchors, anchor))
        return;
    for (; at > 0 && clock->anchors.at[at - 1].own > anchor.own; at--)
        clock->anchors.at[at] = clock->anchors.at[at - 1];
    clock->anchors.at[at] = anchor;
}

/* Tells the builder of a reading by which other files can be lined up with this file. For the
 * monotonic clock the last snapshot before the events is used, because that clock stops while the
 * machine sleeps, and a ring buffer's events may be much later than the first snapshot. */
static void share_reading(WhyPerfettoReader *reader, const ClockReading *reading, uint64_t on_trace)
{
    WhyPerfettoClocks *clocks = reader->clocks;
    if (reading->time >= WHY_TIME_LIMIT || on_trace >= WHY_TIME_LIMIT)
        return;
    if (reading->id == WHY_PERFETTO_REALTIME && !clocks->has_realtime) {
        clocks->has_realtime = true;
        why_builder_set_clock_base(reader->builder, (WhyTime)reading->time - (WhyTime)on_trace);
    } else if (reading->id == WHY_PERFETTO_MONOTONIC &&
               (!clocks->has_monotonic || reader->event_count == 0)) {
        clocks->has_monotonic = true;
        why_builder_set_monotonic_time(reader->builder, (WhyTime)on_trace, (WhyTime)reading->time);
    }
}

static void tie_readings(WhyPerfettoReader *reader, const ClockReading *readings, size_t len)
{
    WhyPerfettoClocks *clocks = reader->clocks;
    /* Chooses `base`, to which private clocks are tied. It is the reading of the trace's clock, or
     * else the first that can be converted to the trace's clock, or else the first of any shared
     * clock. */
    const ClockReading *base = NULL;
    uint64_t on_trace = 0;
    bool base_converts = false;
    for (const ClockReading *reading = readings; reading < readings + len; reading++) {
        uint64_t time = reading->time;
        const bool is_trace_clock = reading->id == clocks->trace_clock;
        if (is_private(reading->id) && !is_trace_clock)
            continue;
        if ((!base_converts || is_trace_clock) && convert_shared(reader, reading->id, &time)) {
            base = reading;
            on_trace = time;
            base_converts = true;
        }
        base = base ? base : reading;
    }
    clocks->is_final |= base_converts;

    for (const ClockReading *reading = readings; reading < readings + len; reading++) {
        TraceClock *clock =
            why_perfetto_row(reader, &clocks->clock_of_key, key_of(reader, reading->id),
                             &clocks->list, (TraceClock){0});
        clocks->recent = NULL;
        if (!clock)
            return;
        clock->unit = reading->unit;
        clock->is_incremental = reading->is_incremental;
        clock->latest = reading->time;
        if (is_private(reading->id) && base) {
            clock->base = base->id;
            clock->tie = (ClockAnchor){reading->time, base->time};
        } else if (base_converts && reading != base) {
            add_anchor(reader, clock, (ClockAnchor){reading->time, on_trace});
        }
        if (base_converts)
            share_reading(reader, reading, on_trace);
        reader->sequence->has_deltas |= reading->is_incremental;
        reader->sequence->lacks_time &= !reading->is_incremental;
    }
}

void why_perfetto_read_snapshot(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { CLOCKS = 1, PRIMARY_CLOCK = 2 };
    enum { ID = 1, TIMESTAMP = 2, IS_INCREMENTAL = 3, UNIT = 4 };
    WhyPerfettoClocks *clocks = reader->clocks;
    ClockReading readings[MAX_READINGS];
    size_t len = 0;
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number == CLOCKS && len < MAX_READINGS) {
            const WhyMessage clock = why_perfetto_decode(reader, field.bytes);
            const uint64_t unit = MAX(clock.values[UNIT], 1);
            readings[len++] =
                (ClockReading){clock.values[TIMESTAMP] * unit, unit, (uint32_t)clock.values[ID],
                               clock.values[IS_INCREMENTAL] != 0};
        } else if (field.number == PRIMARY_CLOCK && field.value != 0 && !clocks->is_final) {
            clocks->trace_clock = (uint32_t)field.value;
        }
    }
    tie_readings(reader, readings, len);
}

bool why_perfetto_stamp_packet(WhyPerfettoReader *reader, uint32_t id, uint64_t timestamp)
{
    TraceClock *clock = find_clock(reader, id);
    reader->clock = id;
    reader->reading = timestamp;
    if (!clock)
        return false;
    if (__builtin_mul_overflow(timestamp, clock->unit, &reader->reading))
        reader->reading = INT64_MAX;
    else if (clock->is_incremental)
        reader->reading = clock->latest += reader->reading;
    return clock->is_incremental;
}

WhyTime why_perfetto_convert(WhyPerfettoReader *reader, uint32_t id, uint64_t reading)
{
    WhyPerfettoClocks *clocks = reader->clocks;
    if (reading >= WHY_TIME_LIMIT)
        return WHY_TIME_NONE;
    const TraceClock *clock = is_private(id) ? find_clock(reader, id) : NULL;
    if (clock && clock->base != 0) {
        reading += clock->tie.other - clock->tie.own;
        id = clock->base;
    }
    /* If no snapshot has settled the trace's clock, the first clock in use becomes the trace's. */
    if (G_UNLIKELY(!clocks->is_final)) {
        clocks->trace_clock = id;
        clocks->is_final = true;
    }
    if (G_UNLIKELY(!convert_shared(reader, id, &reading)))
        why_perfetto_report(reader, WHY_PROBLEM_UNRELATED_CLOCK);
    const WhyTime time = (WhyTime)reading;
    return time > -WHY_TIME_LIMIT && time < WHY_TIME_LIMIT ? time : WHY_TIME_NONE;
}

bool why_perfetto_cover(WhyPerfettoReader *reader, WhyTime time)
{
    if (G_UNLIKELY(time == WHY_TIME_NONE || !why_builder_cover(reader->builder, time, 0))) {
        why_perfetto_report(reader, why_builder_blame_time(reader->builder, WHY_PROBLEM_BAD_TIME));
        return false;
    }
    reader->event_count++;
    return true;
}

bool why_perfetto_packet_time(WhyPerfettoReader *reader, WhyTime *time)
{
    *time = reader->has_time ? why_perfetto_convert(reader, reader->clock, reader->reading)
                             : WHY_TIME_NONE;
    return why_perfetto_cover(reader, *time);
}
