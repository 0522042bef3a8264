/* Puts times on the trace's clock. A sequence's own clock is tied to a shared one by its latest
 * snapshot, and a shared clock to the trace's by every snapshot that can tell. */
#include "why-perfetto-private.h"

#include "why-sort.h"

#define FIRST_PRIVATE_CLOCK 64
#define LAST_PRIVATE_CLOCK 127
#define MAX_READINGS 32
/* How far back a snapshot that comes out of order is sorted in. */
#define MAX_DISPLACEMENT 256

/* One instant on two clocks. Sums wrap, and the result's range is checked. */
typedef struct {
    uint64_t own;
    uint64_t other;
} Anchor;

typedef struct {
    uint64_t unit;
    bool is_incremental;
    uint64_t latest;
    /* For a private clock: the shared one that `tie` leads to, or 0. */
    uint32_t base;
    Anchor tie;
    /* For a shared clock, in order. */
    WHY_COLUMN(Anchor) anchors;
} Clock;

struct WhyPfClocks {
    uint32_t trace_clock;
    /* Something has been tied to the trace's clock, so it cannot change any more. */
    bool is_settled;
    /* The builder has been told how these two relate to the trace's clock. */
    bool has_base;
    bool has_monotonic;
    WHY_COLUMN(Clock) list;
    WhyMap clock_of_key;
    uint64_t recent_key;
    Clock *recent;
};

typedef struct {
    uint64_t time;
    uint64_t unit;
    uint32_t id;
    bool is_incremental;
} Reading;

WhyPfClocks *why_pf_clocks_new(WhyPf *pf)
{
    WhyPfClocks *clocks = why_memory_array(pf->memory, WhyPfClocks, 1);
    if (clocks)
        clocks->trace_clock = WHY_PF_BOOTTIME;
    return clocks;
}

void why_pf_clocks_free(WhyPf *pf)
{
    WhyPfClocks *clocks = pf->clocks;
    if (!clocks)
        return;
    for (size_t i = 0; i < clocks->list.len; i++)
        why_column_clear(pf->memory, &clocks->list.at[i].anchors);
    why_column_clear(pf->memory, &clocks->list);
    why_map_clear(pf->memory, &clocks->clock_of_key);
    why_memory_release(pf->memory, clocks);
}

static inline bool is_private(uint32_t id)
{
    return id >= FIRST_PRIVATE_CLOCK && id <= LAST_PRIVATE_CLOCK;
}

static inline uint64_t key_of(const WhyPf *pf, uint32_t id)
{
    return why_pair(is_private(id) ? pf->sequence->id : 0, id);
}

static inline Clock *find_clock(const WhyPf *pf, uint32_t id)
{
    WhyPfClocks *clocks = pf->clocks;
    const uint64_t key = key_of(pf, id);
    if (!clocks->recent || key != clocks->recent_key) {
        const uint32_t row = why_map_get(&clocks->clock_of_key, key);
        clocks->recent_key = key;
        clocks->recent = row < clocks->list.len ? &clocks->list.at[row] : NULL;
    }
    return clocks->recent;
}

static Clock *make_clock(WhyPf *pf, uint32_t id)
{
    WhyPfClocks *clocks = pf->clocks;
    const uint32_t row = why_map_number(pf->memory, &clocks->clock_of_key, key_of(pf, id));
    clocks->recent = NULL;
    if (row == clocks->list.len)
        why_pf_push(pf, &clocks->list, (Clock){0});
    return why_pf_check(pf, row < clocks->list.len) ? &clocks->list.at[row] : NULL;
}

/* False if no snapshot has tied that shared clock to the trace's. */
static inline bool convert_shared(const WhyPf *pf, uint32_t id, uint64_t *time)
{
    if (id == pf->clocks->trace_clock)
        return true;
    const Clock *clock = find_clock(pf, id);
    if (!clock || clock->anchors.len == 0)
        return false;
    const Anchor *anchors = clock->anchors.at;
    const uint32_t after = WHY_BISECT(i, 1, (uint32_t)clock->anchors.len, anchors[i].own > *time);
    *time += anchors[after - 1].other - anchors[after - 1].own;
    return true;
}

static void add_anchor(WhyPf *pf, Clock *clock, Anchor anchor)
{
    size_t at = clock->anchors.len;
    if ((at > MAX_DISPLACEMENT && clock->anchors.at[at - MAX_DISPLACEMENT].own > anchor.own) ||
        !why_pf_push(pf, &clock->anchors, anchor))
        return;
    for (; at > 0 && clock->anchors.at[at - 1].own > anchor.own; at--)
        clock->anchors.at[at] = clock->anchors.at[at - 1];
    clock->anchors.at[at] = anchor;
}

/* The reading that the others are best tied to, or NULL. `*on_trace` is set if it converts. */
static const Reading *choose_base(const WhyPf *pf, const Reading *readings, size_t len,
                                  uint64_t *on_trace, bool *converts)
{
    const Reading *base = NULL;
    for (const Reading *reading = readings; reading < readings + len; reading++) {
        uint64_t time = reading->time;
        const bool is_trace_clock = reading->id == pf->clocks->trace_clock;
        if (is_private(reading->id) && !is_trace_clock)
            continue;
        if ((!*converts || is_trace_clock) && convert_shared(pf, reading->id, &time)) {
            base = reading;
            *on_trace = time;
            *converts = true;
        }
        base = base ? base : reading;
    }
    return base;
}

/* For other files to be lined up with. The monotonic clock stops while the machine sleeps, and a
 * ring buffer holds the end of a recording, so for that the last snapshot before the events counts.
 */
static void share_reading(WhyPf *pf, const Reading *reading, uint64_t on_trace)
{
    WhyPfClocks *clocks = pf->clocks;
    if (reading->time >= WHY_TIME_LIMIT || on_trace >= WHY_TIME_LIMIT)
        return;
    if (reading->id == WHY_PF_REALTIME && !clocks->has_base) {
        clocks->has_base = true;
        why_builder_set_clock_base(pf->builder, (WhyTime)reading->time - (WhyTime)on_trace);
    } else if (reading->id == WHY_PF_MONOTONIC &&
               (!clocks->has_monotonic || pf->event_count == 0)) {
        clocks->has_monotonic = true;
        why_builder_set_monotonic_time(pf->builder, (WhyTime)on_trace, (WhyTime)reading->time);
    }
}

static Reading read_reading(WhyPf *pf, WhyWire wire)
{
    enum { ID = 1, TIMESTAMP = 2, IS_INCREMENTAL = 3, UNIT = 4 };
    WhyMessage clock;
    why_pf_read(pf, &clock, wire);
    const uint64_t unit = MAX(why_message_number(&clock, UNIT), 1);
    return (Reading){why_message_number(&clock, TIMESTAMP) * unit, unit,
                     (uint32_t)why_message_number(&clock, ID),
                     why_message_number(&clock, IS_INCREMENTAL) != 0};
}

void why_pf_read_snapshot(WhyPf *pf, WhyWire wire)
{
    enum { CLOCKS = 1, PRIMARY_CLOCK = 2 };
    Reading readings[MAX_READINGS];
    size_t len = 0;
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == CLOCKS && len < MAX_READINGS)
            readings[len++] = read_reading(pf, field.bytes);
        else if (field.number == PRIMARY_CLOCK && field.value != 0 && !pf->clocks->is_settled)
            pf->clocks->trace_clock = (uint32_t)field.value;
    }
    why_pf_expect_end(pf, wire);

    uint64_t on_trace = 0;
    bool converts = false;
    const Reading *base = choose_base(pf, readings, len, &on_trace, &converts);
    pf->clocks->is_settled |= converts;
    for (const Reading *reading = readings; reading < readings + len; reading++) {
        Clock *clock = make_clock(pf, reading->id);
        if (!clock)
            return;
        clock->unit = reading->unit;
        clock->is_incremental = reading->is_incremental;
        clock->latest = reading->time;
        if (is_private(reading->id) && base) {
            clock->base = base->id;
            clock->tie = (Anchor){reading->time, base->time};
        } else if (converts && reading != base) {
            add_anchor(pf, clock, (Anchor){reading->time, on_trace});
        }
        if (converts)
            share_reading(pf, reading, on_trace);
        pf->sequence->has_deltas |= reading->is_incremental;
        pf->sequence->lacks_time &= !reading->is_incremental;
    }
}

bool why_pf_stamp_packet(WhyPf *pf, uint32_t id, uint64_t timestamp)
{
    Clock *clock = find_clock(pf, id);
    pf->clock = id;
    pf->reading = timestamp;
    if (!clock)
        return false;
    if (__builtin_mul_overflow(timestamp, clock->unit, &pf->reading))
        pf->reading = INT64_MAX;
    else if (clock->is_incremental)
        pf->reading = clock->latest += pf->reading;
    return clock->is_incremental;
}

WhyTime why_pf_convert(WhyPf *pf, uint32_t id, uint64_t reading)
{
    WhyPfClocks *clocks = pf->clocks;
    if (reading >= WHY_TIME_LIMIT)
        return WHY_TIME_NONE;
    const Clock *clock = is_private(id) ? find_clock(pf, id) : NULL;
    if (clock && clock->base != 0) {
        reading += clock->tie.other - clock->tie.own;
        id = clock->base;
    }
    /* A trace that never relates its clocks is on the one that it uses. */
    if (G_UNLIKELY(!clocks->is_settled)) {
        clocks->trace_clock = id;
        clocks->is_settled = true;
    }
    if (G_UNLIKELY(!convert_shared(pf, id, &reading)))
        why_pf_report(pf, WHY_PROBLEM_UNRELATED_CLOCK);
    const WhyTime time = (WhyTime)reading;
    return time > -WHY_TIME_LIMIT && time < WHY_TIME_LIMIT ? time : WHY_TIME_NONE;
}

bool why_pf_cover(WhyPf *pf, WhyTime time)
{
    if (G_UNLIKELY(time == WHY_TIME_NONE || !why_builder_cover(pf->builder, time, 0))) {
        why_pf_report(pf, why_builder_blame_time(pf->builder, WHY_PROBLEM_BAD_TIME));
        return false;
    }
    pf->event_count++;
    return true;
}

bool why_pf_packet_time(WhyPf *pf, WhyTime *time)
{
    *time = pf->has_time ? why_pf_convert(pf, pf->clock, pf->reading) : WHY_TIME_NONE;
    return why_pf_cover(pf, *time);
}
