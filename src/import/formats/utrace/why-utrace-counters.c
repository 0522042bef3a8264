/* Reads Unreal's counters and stats. A counter's event holds its value. A stat is changed by any
 * thread, so its changes are sorted by time and then summed. */
#include "why-utrace-private.h"

#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

typedef enum { COUNTERS, STATS, FAMILIES } CounterFamily;
typedef enum { STATS_RELATIVE, STATS_WITH_ABSOLUTE } StatsVersion;
typedef enum { INCREMENT, DECREMENT, ADD_INTEGER, SET_INTEGER, ADD_FLOAT, SET_FLOAT } StatOperation;

typedef struct {
    WhyStr name;
    WhyUnit unit;
    bool defined;
    bool cleared_each_frame;
    /* The track comes with the first value, since the engine defines even unrecorded counters. */
    bool has_track;
    WhyTrackId track;
    /* For a stat: its value, and the first game frame to begin after it last changed. */
    double value;
    uint32_t next_frame;
} CounterInfo;

typedef struct {
    WhyTime time;
    double amount;
    uint32_t stat;
    bool sets;
} Change;

typedef struct {
    WHY_UTRACE_TABLE(CounterInfo) of[FAMILIES];
    WHY_COLUMN(Change) changes;
    WhyMap track_uses;
} Counters;

static bool define_counter(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    enum { HINT_MEMORY = 1 };
    Counters *counters = state;
    const CounterFamily family = event->type->kind->variant;
    CounterInfo *info =
        why_utrace_ensure(reader->memory, &counters->of[family], why_utrace_number(event, "Id"));
    if (!info)
        return false;
    const bool is_memory = family == STATS ? why_utrace_number(event, "IsMemory") != 0
                                           : why_utrace_number(event, "DisplayHint") == HINT_MEMORY;
    *info = (CounterInfo){.name = why_utrace_string(reader, event, "Name"),
                          .unit = is_memory ? WHY_UNIT_BYTES : WHY_UNIT_PLAIN,
                          .defined = true,
                          .cleared_each_frame = why_utrace_number(event, "ShouldClearEveryFrame")};
    return info->name != WHY_NONE;
}

/* A counter track is identified by its name, so "#id" is appended to an empty or duplicate name. */
static WhyTrackId add_track(WhyUtrace *reader, Counters *counters, WhyGroupId group, WhyStr name,
                            uint64_t id)
{
    for (bool taken = name == WHY_STR_EMPTY;; taken = true) {
        if (taken)
            name = why_strings_add_printf(reader->strings, "%s%s#%" PRIu64,
                                          why_strings_get(reader->strings, name),
                                          name == WHY_STR_EMPTY ? "" : " ", id);
        const WhyTrackId track = why_builder_counter(reader->builder, group, name);
        const uint32_t uses = why_map_count(reader->memory, &counters->track_uses, track);
        if (track == WHY_NONE || uses <= 1)
            return uses == 1 ? track : WHY_NONE;
    }
}

/* Finds a counter, and gives it a track if it has none. NULL when memory is refused. */
static CounterInfo *use_counter(WhyUtrace *reader, Counters *counters, CounterFamily family,
                                uint64_t id, const WhyUtraceEvent *event)
{
    CounterInfo *info = why_utrace_ensure(reader->memory, &counters->of[family], id);
    if (info && !info->defined)
        why_utrace_report(reader, event, WHY_PROBLEM_UNDEFINED_ID);
    if (!info || info->has_track)
        return info;
    const WhyGroupId group = why_builder_own_part(reader->builder, reader->process,
                                                  family == STATS ? N_("Stats") : N_("Counters"));
    info->track = add_track(reader, counters, group, info->name, id);
    if (info->track == WHY_NONE)
        return NULL;
    /* There can be a thousand, so they come after the threads and GPUs. */
    why_builder_set_group_order(reader->builder, group, INT64_MAX);
    why_builder_set_counter_unit(reader->builder, info->track, info->unit);
    info->has_track = true;
    return info;
}

static bool set_counter(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Counters *counters = state;
    const double value = why_utrace_real(event, "Value");
    WhyTimePoint when;
    if (!isfinite(value))
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_COUNTER_VALUE);
    if (!why_utrace_time_point(reader, event, why_utrace_number(event, "Cycle"), &when))
        return true;
    const CounterInfo *info =
        use_counter(reader, counters, COUNTERS, why_utrace_number(event, "CounterId"), event);
    return info && why_builder_add_counter_sample(reader->builder, info->track, when.time, value);
}

/* False if the amount is malformed. */
static bool read_amount(WhyUtraceBytes *data, StatOperation operation, double *amount)
{
    uint64_t bits;
    if (operation <= DECREMENT)
        *amount = operation == INCREMENT ? 1 : -1;
    else if (operation <= SET_INTEGER && why_utrace_read_varint(data, &bits))
        *amount = (double)(int64_t)(bits >> 1 ^ -(bits & 1));
    else if ((operation == ADD_FLOAT || operation == SET_FLOAT) &&
             why_utrace_read_le(data, sizeof bits, &bits))
        *amount = why_float_from_bits(bits, sizeof bits);
    else
        return false;
    return true;
}

static bool read_stats(WhyUtrace *reader, void *state, const WhyUtraceEvent *event)
{
    Counters *counters = state;
    uint64_t *cycle = &reader->threads[event->stream].stats_cycle;
    for (WhyUtraceBytes data = why_utrace_bytes(event, "Data"); data.len > 0;) {
        uint64_t head;
        uint64_t cycles;
        double amount;
        /* The low 3 bits of `head` are a StatOperation, and the others are the stat's id. */
        if (!why_utrace_read_varint(&data, &head) || !why_utrace_read_varint(&data, &cycles) ||
            !read_amount(&data, head & 7, &amount))
            return why_utrace_report(reader, event, WHY_PROBLEM_BAD_EVENT);
        const bool absolute =
            event->type->kind->variant == STATS_WITH_ABSOLUTE && cycles >= reader->clock.start;
        *cycle = cycles + (absolute ? 0 : *cycle);

        WhyTimePoint when;
        if (!isfinite(amount)) {
            why_utrace_report(reader, event, WHY_PROBLEM_BAD_COUNTER_VALUE);
        } else if (*cycle < reader->clock.start) {
            /* A recording that began late lacks the cycle that these deltas count from. */
            why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
        } else if (why_utrace_time_point(reader, event, *cycle, &when)) {
            const CounterInfo *stat = use_counter(reader, counters, STATS, head >> 3, event);
            if (!stat)
                return false;
            const Change change = {when.time, amount,
                                   (uint32_t)(stat - counters->of[STATS].rows.at),
                                   (head & 7) == SET_INTEGER || (head & 7) == SET_FLOAT};
            if (!why_column_push(reader->memory, &counters->changes, change))
                return false;
        }
    }
    return true;
}

WHY_DEFINE_SORT_BY(sort_changes, Change, time)

/* Sets a stat back to 0 if a game frame, among the first `frames`, began since it last changed. */
static bool clear_stat(WhyUtrace *reader, CounterInfo *stat, uint32_t frames)
{
    if (!stat->cleared_each_frame || stat->value == 0 || stat->next_frame >= frames)
        return true;
    stat->value = 0;
    return why_builder_add_counter_sample(reader->builder, stat->track,
                                          reader->game_frames.at[stat->next_frame], 0);
}

static bool accumulate_stats(WhyUtrace *reader, void *state)
{
    Counters *counters = state;
    WhyTimes *frames = &reader->game_frames;
    uint32_t frames_begun = 0;
    bool ok = sort_changes(reader->memory, counters->changes.at, counters->changes.len, NULL) &&
              why_sort_times(reader->memory, frames->at, frames->len);
    for (size_t i = 0; ok && i < counters->changes.len; i++) {
        const Change *change = &counters->changes.at[i];
        CounterInfo *stat = &counters->of[STATS].rows.at[change->stat];
        while (frames_begun < frames->len && frames->at[frames_begun] <= change->time)
            frames_begun++;
        ok = clear_stat(reader, stat, frames_begun);
        const double value = change->amount + (change->sets ? 0 : stat->value);
        stat->value = CLAMP(value, -DBL_MAX, DBL_MAX);
        stat->next_frame = frames_begun;
        ok = ok && why_builder_add_counter_sample(reader->builder, stat->track, change->time,
                                                  stat->value);
    }
    for (size_t i = 0; ok && i < counters->of[STATS].rows.len; i++)
        ok = clear_stat(reader, &counters->of[STATS].rows.at[i], (uint32_t)frames->len);
    why_column_clear(reader->memory, &counters->changes);
    return ok;
}

static const WhyUtraceKind kinds[] = {
    {"Counters", "Spec", define_counter, {"Id"}, WHY_STAGE_DEFINITIONS, COUNTERS},
    {"Counters", "SetValueInt", set_counter, {"Cycle", "CounterId"}, WHY_STAGE_TIMELINE, 0},
    {"Counters", "SetValueFloat", set_counter, {"Cycle", "CounterId"}, WHY_STAGE_TIMELINE, 0},
    {"Stats", "Spec", define_counter, {"Id"}, WHY_STAGE_DEFINITIONS, STATS},
    {"Stats", "EventBatch", read_stats, {"Data"}, WHY_STAGE_TIMELINE, STATS_RELATIVE},
    {"Stats", "EventBatch2", read_stats, {"Data"}, WHY_STAGE_TIMELINE, STATS_WITH_ABSOLUTE},
};

const WhyUtraceTopic why_utrace_counter_topic = {
    kinds, G_N_ELEMENTS(kinds), sizeof(Counters),
    .after = {[WHY_STAGE_TIMELINE] = accumulate_stats}};
