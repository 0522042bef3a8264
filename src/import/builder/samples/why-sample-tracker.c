/* Stages samples, puts each thread's in order and works out their interval and CPU use. */
#include "why-sample-tracker.h"

#include "why-percentile.h"
#include "why-sample-private.h"
#include "why-sched-builder.h"

#include <math.h>

/* The sampling interval of a thread that declares none, and has no gap between samples to
 * measure. */
#define ASSUMED_INTERVAL WHY_MILLISECOND
#define UNKNOWN_SHARE (-1.0F)

static WhySampledThread *ensure_thread(WhyBuilder *builder, WhyTrackId track)
{
    if (track == WHY_NONE || !why_builder_ensure(builder, builder->trackers.samples))
        return NULL;
    return why_builder_ensure(builder, builder->tracks.at[track].sampled);
}

/* Whether `name` is that event's, with or without modifiers such as ":u". */
static bool is_event(const char *name, const char *event)
{
    const size_t len = strlen(event);
    return strncmp(name, event, len) == 0 && strchr(":/", name[len]);
}

static WhySampleMoment find_moment(const char *name)
{
    static const char *const switches[] = {"sched:sched_switch", "sched/sched_switch",
                                           "sched_switch", "context-switches", "cs"};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (is_event(name, switches[i]))
            return WHY_SAMPLED_ON_LEAVING;
    return is_event(name, "offcpu-time") ? WHY_SAMPLED_ON_RETURN : WHY_SAMPLED_WHILE_RUNNING;
}

WhyTrackId why_builder_sampled_event(WhyBuilder *builder, WhyTrackId thread, WhyStr name,
                                     WhyWeightUnit unit)
{
    if (name == WHY_STR_EMPTY)
        return thread;
    WhySampledThread *owner = name == WHY_NONE ? NULL : ensure_thread(builder, thread);
    WhyTrackId *track = owner ? why_map_slot(builder->scratch, &owner->track_of_event, name) : NULL;
    if (!track || *track != WHY_NONE)
        return track ? *track : WHY_NONE;
    const WhyTrackId side = why_builder_side_track(builder, thread, name);
    WhySampledThread *sampled = ensure_thread(builder, side);
    if (!sampled)
        return WHY_NONE;
    sampled->event_name = name;
    sampled->weight_unit = unit;
    sampled->moment = find_moment(why_capture_text(builder->capture, name));
    return *track = side;
}

WhyWeightUnit why_unit_of_event(const char *name)
{
    static const struct {
        const char *name;
        WhyWeightUnit unit;
    } known[] = {{"cpu-clock", WHY_WEIGHT_NANOSECONDS}, {"task-clock", WHY_WEIGHT_NANOSECONDS},
                 {"cycles", WHY_WEIGHT_CYCLES},         {"cpu-cycles", WHY_WEIGHT_CYCLES},
                 {"ref-cycles", WHY_WEIGHT_CYCLES},     {"bus-cycles", WHY_WEIGHT_CYCLES},
                 {"cpu_cycles", WHY_WEIGHT_CYCLES},     {WHY_EVENT_TIME, WHY_WEIGHT_NANOSECONDS},
                 {WHY_EVENT_BYTES, WHY_WEIGHT_BYTES}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (is_event(name, known[i].name))
            return known[i].unit;
    return WHY_WEIGHT_EVENTS;
}

bool why_builder_describe_samples(WhyBuilder *builder, WhyTrackId thread, WhyTime interval,
                                  WhyCpuUnit unit)
{
    WhySampledThread *sampled = ensure_thread(builder, thread);
    if (!sampled)
        return false;
    sampled->samples.interval = CLAMP(interval, 0, WHY_TIME_LIMIT);
    sampled->unit = unit;
    return true;
}

bool why_builder_pool_sample_interval(WhyBuilder *builder, WhyTrackId thread)
{
    WhySampledThread *sampled = ensure_thread(builder, thread);
    if (sampled)
        sampled->pools_interval = true;
    return sampled != NULL;
}

bool why_builder_add_sample(WhyBuilder *builder, WhyTrackId thread, WhyTime time, WhyStackId stack,
                            uint64_t weight, double cpu_used)
{
    WhySampledThread *sampled = ensure_thread(builder, thread);
    const WhyStagedSample sample = {time + builder->offset, isfinite(cpu_used) ? cpu_used : -1,
                                    MIN(weight, INT64_MAX),
                                    stack == WHY_NO_STACK ? WHY_NONE : stack};
    if (!sampled || stack == WHY_NONE ||
        !why_column_push(builder->scratch, &sampled->staged, sample))
        return false;
    if (sampled->moment == WHY_SAMPLED_WHILE_RUNNING || stack == WHY_NO_STACK)
        return true;
    const WhyTime away = sampled->moment == WHY_SAMPLED_ON_RETURN ? (WhyTime)sample.weight : 0;
    return why_builder_add_departure(
        builder,
        (WhyTimePoint){builder->tracks.at[thread].owner, why_time_add_saturating(time, -away)},
        stack);
}

WHY_DEFINE_SORT_BY(sort_samples, WhyStagedSample, time)

/* The samples of one event in one source. Sources are kept apart, as they may come from different
 * machines. */
typedef struct {
    WhySampleEvent event;
    uint32_t source;
    uint64_t sample_count;
    /* The thread with the most samples. */
    WhySampledThread *busiest;
    uint64_t first_weight;
    bool weights_differ;
    /* The event may move from its side track to a thread's own track. */
    bool leads;
    WhyTimes pooled_gaps;
    WhyTime pooled_interval;
    double highest_cycle_rate;
} EventProfile;

typedef struct {
    WHY_COLUMN(EventProfile) list;
    WhyMap row_of_event;
} EventProfiles;

static WhyTime take_median(WhyMemory *memory, WhyTimes *gaps)
{
    const WhyTime median =
        gaps->len > 0 ? why_percentile(gaps->at, gaps->len, 50) : ASSUMED_INTERVAL;
    why_column_clear(memory, gaps);
    return median;
}

/* Sorts a thread's samples. Unless an interval was declared, sets it to the median gap between them
 * or, if the thread pools its interval, adds the gaps to `pool` and leaves the interval 0. */
static void sort_and_measure_gaps(WhyBuilder *builder, WhySampledThread *thread, WhyTimes *pool)
{
    WhyStagedSample *samples = thread->staged.at;
    why_builder_check(builder, sort_samples(builder->memory, samples, thread->staged.len, NULL));
    if (thread->samples.interval > 0)
        return;
    WhyTimes own = {0};
    WhyTimes *gaps = thread->pools_interval ? pool : &own;
    for (size_t i = 1; i < thread->staged.len; i++)
        if (samples[i].time > samples[i - 1].time)
            why_builder_push(builder, builder->scratch, gaps,
                             samples[i].time - samples[i - 1].time);
    if (!thread->pools_interval)
        thread->samples.interval = take_median(builder->scratch, &own);
}

/* The CPU use per nanosecond between sample `i` and the one before; negative if it is not known. */
static double rate_at(const WhySampledThread *thread, size_t i)
{
    const WhyStagedSample *samples = thread->staged.at;
    const WhyTime elapsed =
        i == 0 ? thread->samples.interval : samples[i].time - samples[i - 1].time;
    return thread->unit == WHY_CPU_UNMEASURED || samples[i].cpu_used < 0 || elapsed == 0
               ? -1
               : samples[i].cpu_used / (double)elapsed;
}

static float share_of(double rate, double full_rate)
{
    if (rate <= 0)
        return rate < 0 ? UNKNOWN_SHARE : 0;
    return rate >= full_rate ? 1 : (float)(rate / full_rate);
}

/* A CPU share is the fraction of the time that the thread ran, from 0 to 1. This gives each sample
 * whose share is unknown that of the nearest sample with a known share. False if there is none. */
static bool fill_unknown_shares(WhySample *samples, size_t len)
{
    for (size_t first = 0, end; first < len; first = end + 1) {
        for (end = first; end < len && samples[end].cpu < 0;)
            end++;
        if (end - first == len)
            return false;
        for (size_t i = first; i < end; i++) {
            const bool earlier_is_nearer = first > 0 && (end == len || i - first + 1 < end - i);
            samples[i].cpu = samples[earlier_is_nearer ? first - 1 : end].cpu;
        }
    }
    return true;
}

static WhyTime interval_of(const WhySampledThread *thread, const EventProfile *profile)
{
    return thread->samples.interval > 0 ? thread->samples.interval : profile->pooled_interval;
}

static void finish_samples(WhyBuilder *builder, WhySampledThread *thread, const EventProfile *all)
{
    const EventProfile *profile = &all[thread->profile];
    WhyCapture *capture = builder->capture;
    const size_t len = thread->staged.len;
    WhySample *samples = why_memory_array(builder->memory, WhySample, len);
    double *cpu_before = why_memory_array(builder->memory, double, len + 1);
    if (!why_builder_check(builder, samples && cpu_before))
        return;
    thread->samples.interval = interval_of(thread, profile);
    const bool become_counts =
        thread->weight_unit != WHY_WEIGHT_SAMPLES && !profile->weights_differ;
    const double full_rate = thread->unit == WHY_CPU_CYCLES ? profile->highest_cycle_rate : 1;
    for (size_t i = 0; i < len; i++) {
        const WhyStagedSample *staged = &thread->staged.at[i];
        samples[i] = (WhySample){staged->time - capture->origin, become_counts ? 1 : staged->weight,
                                 staged->stack, share_of(rate_at(thread, i), full_rate)};
    }
    const bool measured = fill_unknown_shares(samples, len);
    for (size_t i = 0; i < len; i++) {
        const WhyStackId stack = samples[i].stack;
        if (!measured)
            samples[i].cpu = stack == WHY_NONE || capture->stacks.at[stack].idle ? 0 : 1;
        cpu_before[i + 1] = cpu_before[i] + (double)samples[i].cpu;
    }
    thread->samples = (WhySamples){.at = samples,
                                   .len = (uint32_t)len,
                                   .event = profile->event,
                                   .interval = thread->samples.interval,
                                   .measures_cpu = measured,
                                   .cpu_before = cpu_before};
    capture->counts.samples += len;
    why_column_clear(builder->memory, &thread->staged);
}

/* Adds a track's samples, of which there is at least one, to the profile of their event. */
static bool add_to_profile(WhyBuilder *builder, EventProfiles *profiles, WhyTrackId id)
{
    WhyMemory *memory = builder->scratch;
    WhySampledThread *thread = builder->tracks.at[id].sampled;
    const EventProfile fresh = {.event = {.name = thread->event_name, .unit = thread->weight_unit},
                                .source = why_builder_source_of(builder, id),
                                .busiest = thread,
                                .first_weight = thread->staged.at[0].weight};
    uint32_t *slot =
        why_map_slot(memory, &profiles->row_of_event, why_pair(fresh.source, fresh.event.name));
    thread->profile = why_column_intern(memory, &profiles->list, slot, fresh);
    if (thread->profile == WHY_NONE)
        return false;
    EventProfile *profile = &profiles->list.at[thread->profile];
    thread->weight_unit = profile->event.unit;
    sort_and_measure_gaps(builder, thread, &profile->pooled_gaps);
    /* The first sample is left out: nobody knows for how long its cycles were counted. */
    for (size_t i = 1; thread->unit == WHY_CPU_CYCLES && i < thread->staged.len; i++)
        profile->highest_cycle_rate = fmax(profile->highest_cycle_rate, rate_at(thread, i));
    profile->sample_count += thread->staged.len;
    if (thread->staged.len > profile->busiest->staged.len)
        profile->busiest = thread;
    for (size_t i = 0; i < thread->staged.len; i++)
        profile->weights_differ |= thread->staged.at[i].weight != profile->first_weight;
    return true;
}

/* Sets the event's period, if all its samples stand for the same amount, and the interval of the
 * threads that pool theirs. */
static void find_period(WhyMemory *memory, EventProfile *profile)
{
    WhySampleEvent *event = &profile->event;
    profile->pooled_interval = take_median(memory, &profile->pooled_gaps);
    const bool has_fixed_time_period =
        event->unit == WHY_WEIGHT_NANOSECONDS && !profile->weights_differ;
    if (has_fixed_time_period && profile->first_weight > 1)
        profile->pooled_interval = (WhyTime)MIN(profile->first_weight, WHY_TIME_LIMIT);
    if (event->unit == WHY_WEIGHT_SAMPLES ||
        (has_fixed_time_period && profile->first_weight <= 1)) {
        event->unit = WHY_WEIGHT_NANOSECONDS;
        event->period = (uint64_t)interval_of(profile->busiest, profile);
    } else if (!profile->weights_differ) {
        event->period = MAX(profile->first_weight, 1);
    }
}

static inline bool is_better(const uint32_t *first, const uint32_t *second, const void *context)
{
    const EventProfile *a = (const EventProfile *)context + *first;
    const EventProfile *b = (const EventProfile *)context + *second;
    if (a->event.unit != b->event.unit)
        return a->event.unit < b->event.unit;
    if ((a->event.name == WHY_STR_EMPTY) != (b->event.name == WHY_STR_EMPTY))
        return a->event.name == WHY_STR_EMPTY;
    return a->sample_count > b->sample_count;
}

WHY_DEFINE_SORT(sort_profiles, uint32_t, is_better)

/* Ranks the events by how well they measure time, which is the order of WhyWeightUnit. Each
 * source's best event `leads`, and so does every timer, as all timers measure the same thing. A
 * switch never does: its stack is where a thread stopped, and not where it spent its time. */
static void rank_profiles(WhyBuilder *builder, EventProfiles *profiles)
{
    EventProfile *list = profiles->list.at;
    uint32_t *order = why_memory_array(builder->scratch, uint32_t, profiles->list.len);
    bool *has_leader = why_memory_array(builder->scratch, bool, builder->sources.len);
    if (!why_builder_check(builder, order && has_leader))
        return;
    for (uint32_t i = 0; i < profiles->list.len; i++) {
        find_period(builder->memory, &list[i]);
        order[i] = i;
    }
    why_builder_check(builder, sort_profiles(builder->memory, order, profiles->list.len, list));
    for (uint32_t rank = 0; rank < profiles->list.len; rank++) {
        EventProfile *profile = &list[order[rank]];
        profile->event.rank = rank;
        if (profile->busiest->moment != WHY_SAMPLED_WHILE_RUNNING)
            continue;
        profile->leads =
            !has_leader[profile->source] || profile->event.unit == WHY_WEIGHT_NANOSECONDS;
        has_leader[profile->source] = true;
    }
}

/* Names a side track after its thread and event, as in "Render · page-faults". */
static void name_side_track(WhyBuilder *builder, WhyStagedTrack *side)
{
    const WhyStrings *strings = builder->capture->strings;
    const WhyStagedTrack *thread = &builder->tracks.at[side->owner];
    WhyShortText buffer;
    const char *name = thread->name == WHY_STR_EMPTY ? why_id_format(strings, thread->id, &buffer)
                                                     : why_strings_get(strings, thread->name);
    side->name = why_builder_printf(builder, "%s · %s", name,
                                    why_strings_get(strings, side->sampled->event_name));
    /* The thread may have moved to its process since. */
    side->group = thread->group;
}

/* Moves each thread's best leading event to the thread's own track, unless a timer's is there. */
static void place_events(WhyBuilder *builder, const EventProfile *profiles)
{
    WhyStagedTrack *tracks = builder->tracks.at;
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        WhySampledThread *side = tracks[id].sampled;
        if (!side || tracks[id].owner == WHY_NONE || !profiles[side->profile].leads)
            continue;
        WhySampledThread *own = tracks[tracks[id].owner].sampled;
        if (own && (own->event_name == WHY_STR_EMPTY ||
                    own->samples.event.rank <= side->samples.event.rank))
            continue;
        if (own)
            tracks[own->side_track].sampled = own;
        tracks[tracks[id].owner].sampled = g_steal_pointer(&tracks[id].sampled);
        side->side_track = id;
    }
    for (WhyTrackId id = 0; id < builder->tracks.len; id++)
        if (tracks[id].sampled && tracks[id].owner != WHY_NONE)
            name_side_track(builder, &tracks[id]);
}

void why_sample_tracker_resolve(WhyBuilder *builder)
{
    EventProfiles profiles = {0};
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        WhyStagedTrack *track = &builder->tracks.at[id];
        if (track->sampled && track->sampled->staged.len == 0)
            track->sampled = NULL;
        if (track->sampled)
            why_builder_check(builder, add_to_profile(builder, &profiles, id));
    }
    rank_profiles(builder, &profiles);
    for (WhyTrackId id = 0; !builder->failed && id < builder->tracks.len; id++)
        if (builder->tracks.at[id].sampled)
            finish_samples(builder, builder->tracks.at[id].sampled, profiles.list.at);
    if (profiles.list.len > 0 && !builder->failed) {
        place_events(builder, profiles.list.at);
        why_sample_rows_plan(builder);
    }
}
