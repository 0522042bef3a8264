/* Infers frames from the rhythm in which a thread sleeps and wakes. A frame lasts from one wake-up
 * out of the loop's own sleep to the next. Any other rest, as for a lock or a pipe, is inside it:
 *
 *     work [...sleep...] work [...sleep...] w [.......lock.......] ork [sleep] work
 *     |----- frame -----|----- frame ------|------------- frame --------------|
 *
 * The loop's own sleep is known by its stack where there is one, and otherwise by its timing. */
#include "why-inference-private.h"
#include "why-map.h"
#include "why-percentile.h"
#include "why-samples.h"
#include "why-sched.h"

#define SHORTEST_PERIOD WHY_MILLISECOND
#define LONGEST_PERIOD (2 * WHY_SECOND)
/* A thread that wakes to do less than this is serving a timer, and has no frames. */
#define LEAST_WORK (100 * WHY_MICROSECOND)
/* Almost any thread wakes in a rhythm for a while, so it takes more frames than with slices. */
#define MIN_FRAMES 16
/* Time in a wait for a timer or the display counts this many times, in choosing the sleep. */
#define BEAT_WEIGHT 20
/* Samples place a wake-up to within one interval, so a period must be several of them. */
#define MIN_SAMPLES_PER_PERIOD 4

/* Samples that find a thread at rest may miss this many short frames in a row. */
#define MAX_MISSED_FRAMES 4

typedef enum {
    /* The scheduler shows it, or a profiler that takes no samples during a rest. */
    CERTAIN,
    SAMPLED,
    /* For most of it no samples were taken, where they usually are. */
    UNSAMPLED,
} RestEvidence;

/* A time in which the thread could have been waiting for its next frame. */
typedef struct {
    WhyRange range;
    /* Where it rested, and the thread that woke it; each may be WHY_NONE. */
    WhyStackId stack;
    WhyTrackId waker;
    RestEvidence evidence;
} Rest;

typedef WHY_COLUMN(Rest) Rests;

/* What the loop's own sleep is like. */
typedef struct {
    /* Its stack, or WHY_NONE if rests cannot be told apart by theirs. */
    WhyStackId stack;
    /* No thread ends it, as far as the capture shows. */
    bool is_timed;
    /* A thread ends it nearly always. */
    bool is_driven;
    /* A rest shorter than this does not show the rhythm. */
    WhyTime shortest;
    WhyRhythm periods;
    /* The usual time from a wake-up to the next sleep. */
    WhyTime work;
    /* It lasts until a deadline, and is not of a fixed length. */
    bool has_deadline;
} Pace;

static WhyTime length_of(const Rest *rest)
{
    return rest->range.end - rest->range.start;
}

static bool list_sleeps(WhyMemory *memory, const WhyCapture *capture, WhySliceRun states,
                        Rests *rests)
{
    for (WhySliceId slice = states.first; slice < states.end; slice++) {
        const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
        const bool may_sleep =
            span->state == WHY_THREAD_SLEEPING || span->state == WHY_THREAD_UNKNOWN;
        if (may_sleep && !why_slice_is_unfinished(capture, slice) &&
            !why_column_push(
                memory, rests,
                (Rest){why_slice_range(capture, slice), span->stack, span->waker, CERTAIN}))
            return false;
    }
    return true;
}

/* Some profilers go on sampling a thread at rest. With those, a gap in the samples is no rest, but
 * a time in which the profiler itself did not run. */
static void discount_gaps(Rests *rests)
{
    size_t seen = 0;
    size_t unsampled = 0;
    for (size_t i = 0; i < rests->len; i++) {
        seen += rests->at[i].stack != WHY_NONE;
        unsampled += rests->at[i].stack != WHY_NONE && rests->at[i].evidence == UNSAMPLED;
    }
    size_t kept = 0;
    for (size_t i = 0; i < rests->len; i++) {
        /* Others sample only a rest's two ends. */
        if (unsampled >= seen / 2)
            rests->at[i].evidence = CERTAIN;
        if (seen < MIN_FRAMES || rests->at[i].stack != WHY_NONE)
            rests->at[kept++] = rests->at[i];
    }
    rests->len = kept;
}

/* Lists the times between samples of work. */
static bool list_lulls(WhyMemory *memory, const WhyCapture *capture, const WhyTrack *track,
                       Rests *rests)
{
    const WhySamples *samples = &track->samples;
    const WhySliceId first = why_tier_top(track, WHY_TIER_CPU_USE).first;
    uint32_t last_busy = WHY_NONE;
    for (uint32_t i = 0; i < samples->len; i++) {
        if (why_sample_is_resting(capture, &samples->at[i]))
            continue;
        const WhyTime end = samples->at[i].time;
        const WhyTime start = last_busy == WHY_NONE ? end : capture->slices.end[first + last_busy];
        const uint32_t resting = i - last_busy - 1;
        const bool is_sampled = resting > 0 && (end - start) / 3 * 2 / resting <= samples->interval;
        if (start < end &&
            !why_column_push(memory, rests,
                             (Rest){{start, end},
                                    resting > 0 ? samples->at[i - 1 - resting / 2].stack : WHY_NONE,
                                    WHY_NONE,
                                    is_sampled ? SAMPLED : UNSAMPLED}))
            return false;
        last_busy = i;
    }
    discount_gaps(rests);
    return true;
}

static bool waits_for_a_beat(const WhyCapture *capture, WhyStackId stack)
{
    WhyAwaited outermost = WHY_AWAITS_NOTHING;
    /* The calls that say what is waited for are near the top of a stack. */
    for (int depth = 0; stack != WHY_NONE && depth < 32; depth++) {
        const WhyAwaited awaits = why_stack_function(capture, stack)->code.awaits;
        outermost = awaits != WHY_AWAITS_NOTHING ? awaits : outermost;
        stack = capture->stacks.at[stack].parent;
    }
    return outermost == WHY_AWAITS_TIMER || outermost == WHY_AWAITS_DISPLAY;
}

/* Rests of one kind. */
typedef struct {
    uint32_t count;
    WhyTime total;
} Tally;

typedef struct {
    WhyStackId stack;
    Tally rests;
} Site;

static void count_rest(Tally *tally, const Rest *rest)
{
    tally->count++;
    tally->total += MIN(length_of(rest), LONGEST_PERIOD);
}

/* Of the stacks at which the thread rests again and again, chooses the one with the most time. A
 * timer or the display counts for more than a wait for other work, which a frame may also have. */
static bool find_sleep_stack(WhyMemory *memory, const WhyCapture *capture, const Rests *rests,
                             WhyStackId *best)
{
    WHY_COLUMN(Site) sites = {0};
    WhyMap site_of_stack = {0};
    for (const Rest *rest = rests->at; rest < rests->at + rests->len; rest++) {
        const uint32_t index = why_map_number(memory, &site_of_stack, rest->stack);
        if (index == WHY_NONE ||
            (index >= sites.len && !why_column_push(memory, &sites, (Site){.stack = rest->stack})))
            return false;
        count_rest(&sites.at[index].rests, rest);
    }
    double most = 0;
    *best = WHY_NONE;
    for (size_t i = 0; i < sites.len; i++) {
        const Site *site = &sites.at[i];
        if (site->rests.count < WHY_MIN_ITERATIONS)
            continue;
        const double weight =
            (double)site->rests.total * (waits_for_a_beat(capture, site->stack) ? BEAT_WEIGHT : 1);
        *best = weight > most ? site->stack : *best;
        most = MAX(most, weight);
    }
    return true;
}

static bool is_at(const Rest *rest, WhyStackId stack)
{
    return stack == WHY_NONE || rest->stack == stack;
}

/* Half the usual length of the rests at `stack`, where the usual ones are those with the most time
 * among lengths that are common. Lengths are grouped by their power of two. */
static WhyTime find_half_sleep(const Rests *rests, WhyStackId stack)
{
    Tally octaves[65] = {0};
    for (const Rest *rest = rests->at; rest < rests->at + rests->len; rest++)
        if (is_at(rest, stack))
            count_rest(&octaves[g_bit_storage((gulong)length_of(rest))], rest);
    Tally best = {0};
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(octaves); i++) {
        const Tally pair = {octaves[i].count + octaves[i + 1].count,
                            octaves[i].total + octaves[i + 1].total};
        if (pair.count >= WHY_MIN_ITERATIONS && pair.total > best.total)
            best = pair;
    }
    return best.count > 0 ? best.total / best.count / 2 : 0;
}

static bool sets_pace(const Rest *rest, const Pace *pace)
{
    return is_at(rest, pace->stack) && length_of(rest) >= pace->shortest;
}

/* Fills in the rest of a pace, given its `stack` and `shortest`. `room` holds three times a rest.
 */
static Pace measure_pace(const Rests *rests, Pace pace, const WhyTimes *room)
{
    WhyTimes periods = {.at = room->at};
    WhyTimes works = {.at = room->at + rests->len};
    WhyTimes sleeps = {.at = room->at + 2 * rests->len};
    const Rest *previous = NULL;
    size_t timed = 0;
    for (const Rest *rest = rests->at; rest < rests->at + rests->len; rest++) {
        if (!sets_pace(rest, &pace))
            continue;
        if (previous) {
            periods.at[periods.len++] = rest->range.end - previous->range.end;
            works.at[works.len++] = rest->range.start - previous->range.end;
            sleeps.at[sleeps.len++] = length_of(rest);
            timed += rest->waker == WHY_NONE;
        }
        previous = rest;
    }
    pace.is_timed = timed >= periods.len - periods.len / 20;
    pace.is_driven = timed < periods.len / 4;
    pace.periods = why_rhythm_measure(&periods);
    pace.work = why_rhythm_measure(&works).usual;
    pace.has_deadline = pace.periods.exact >= 0.5 && why_quartile_spread(periods.at, periods.len) <
                                                         why_quartile_spread(sleeps.at, sleeps.len);
    return pace;
}

static bool find_pace(WhyMemory *memory, const WhyCapture *capture, const Rests *rests, Pace *pace)
{
    WhyStackId stack;
    WhyTimes room = {0};
    if (!why_column_reserve(memory, &room, 3 * rests->len) ||
        !find_sleep_stack(memory, capture, rests, &stack))
        return false;
    /* Short rests are mostly waits within a frame. But where the work varies, so does the sleep. */
    const WhyTime half = find_half_sleep(rests, stack);
    const Pace by_long = measure_pace(rests, (Pace){.stack = stack, .shortest = half}, &room);
    const Pace by_all = measure_pace(rests, (Pace){.stack = stack, .shortest = half / 8}, &room);
    *pace = by_all.periods.close > by_long.periods.close + 0.05 ? by_all : by_long;
    why_column_clear(memory, &room);
    return true;
}

static bool is_one_period(const Pace *pace, WhyTime time)
{
    return ABS(time - pace->periods.usual) <= pace->periods.usual / 6;
}

/* Whether a usual frame follows the rest at `index`: work, a sleep, and a wake-up on the beat. */
static bool precedes_usual_frame(const Rests *rests, size_t index, const Pace *pace)
{
    const WhyTime woken = rests->at[index].range.end;
    const uint32_t next =
        WHY_GALLOP(i, (uint32_t)index + 1, (uint32_t)rests->len,
                   rests->at[i].range.end - woken >= pace->periods.usual - pace->periods.usual / 6);
    return next < rests->len && sets_pace(&rests->at[next], pace) &&
           is_one_period(pace, rests->at[next].range.end - woken) &&
           rests->at[next].range.start - woken >= pace->work / 2;
}

/* Whether the rest at `index` ends the frame that began at `start` and has been awake for `work`.
 */
static bool ends_frame(const Rests *rests, size_t index, const Pace *pace, WhyTime start,
                       WhyTime work)
{
    const Rest *rest = &rests->at[index];
    const WhyTime period = pace->periods.usual;
    const bool is_long = length_of(rest) >= pace->shortest;
    if (rest->range.end - start < period / 2)
        return false;
    if (is_long && is_one_period(pace, rest->range.end - start))
        return true;
    if (pace->stack != WHY_NONE && rest->stack != WHY_NONE)
        return rest->stack == pace->stack;
    if ((pace->is_timed && rest->waker != WHY_NONE) || work < pace->work / 3)
        return false;
    /* One of a run of short rests is a read or a retry, whatever follows it. */
    if (!is_long && length_of(rest - 1) < pace->shortest &&
        rest->range.start - rest[-1].range.end < pace->work / 3)
        return false;
    return (is_long && length_of(rest) <= period + period / 4) ||
           precedes_usual_frame(rests, index, pace);
}

/* A loop that has missed its deadline may go straight on, and count its beats anew from there. The
 * sleep then ends the frame after the late one. It shows by ending off the old beat. */
static bool follows_skipped_sleep(const Rest *rest, const Pace *pace, WhyTime start)
{
    const WhyTime period = pace->periods.usual;
    const WhyTime off_beat = (rest->range.end - start) % period;
    return pace->has_deadline && rest->range.end - start > 2 * period &&
           MIN(off_beat, period - off_beat) > period / 16 && sets_pace(rest, pace) &&
           length_of(rest) <= period - pace->work / 2;
}

/* A rest that is longer than a period is no part of a frame if it may hide others. */
static WhyTime find_frame_end(const Rest *rest, WhyTime start, WhyTime period)
{
    const WhyTime length = length_of(rest);
    if (why_rhythm_is_pause(length, period))
        return rest->range.start;
    const bool may_hide_frames =
        rest->evidence == UNSAMPLED ||
        (rest->evidence == SAMPLED && length / (MAX_MISSED_FRAMES + 1) < period);
    return may_hide_frames && length > period ? MAX(rest->range.start, start + period)
                                              : rest->range.end;
}

static bool add_frame(WhyMemory *memory, WhyFrameColumn *frames, WhyTrackId thread, WhyRange range)
{
    return range.end <= range.start ||
           why_column_push(memory, frames, why_inferred_frame(range, thread, WHY_NONE));
}

static bool add_frames(WhyMemory *memory, const Rests *rests, const Pace *pace, WhyTrackId thread,
                       WhyFrameColumn *frames)
{
    /* What comes before the first usual frame is the program's start, not its loop. */
    size_t index = 0;
    while (index < rests->len &&
           !(is_at(&rests->at[index], pace->stack) && precedes_usual_frame(rests, index, pace)))
        index++;
    WhyTime start = index < rests->len ? rests->at[index].range.end : 0;
    WhyTime work = 0;
    while (++index < rests->len) {
        const Rest *rest = &rests->at[index];
        work += rest->range.start - rest[-1].range.end;
        if (!ends_frame(rests, index, pace, start, work))
            continue;
        const WhyTime end = find_frame_end(rest, start, pace->periods.usual);
        const WhyTime cut =
            follows_skipped_sleep(rest, pace, start) ? end - pace->periods.usual : start;
        if (!add_frame(memory, frames, thread, (WhyRange){start, cut}) ||
            !add_frame(memory, frames, thread, (WhyRange){cut, end}))
            return false;
        start = rest->range.end;
        work = 0;
    }
    return true;
}

bool why_find_cadence(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                      WhyLoop *loop)
{
    const WhyTrack *track = &capture->tracks.at[thread];
    WhyTime shortest_period = SHORTEST_PERIOD;
    Rests rests = {0};
    Pace pace;
    if (!list_sleeps(memory, capture, why_tier_top(track, WHY_TIER_STATES), &rests))
        return false;
    if (rests.len == 0) {
        shortest_period = MAX(shortest_period, MIN_SAMPLES_PER_PERIOD *
                                                   MIN(track->samples.interval, LONGEST_PERIOD));
        if (!list_lulls(memory, capture, track, &rests))
            return false;
    }
    if (rests.len < MIN_FRAMES)
        return true;
    if (!find_pace(memory, capture, &rests, &pace))
        return false;
    if (pace.periods.close < 0.6 || pace.periods.usual < shortest_period ||
        pace.periods.usual > LONGEST_PERIOD || pace.work < LEAST_WORK)
        return true;
    *loop = (WhyLoop){
        .name = track->name, .origin = WHY_FRAMES_FROM_CADENCE, .is_driven = pace.is_driven};
    if (!add_frames(memory, &rests, &pace, thread, &loop->frames))
        return false;
    if (loop->frames.len < MIN_FRAMES)
        loop->frames.len = 0;
    why_rhythm_set_budget(&loop->frames, pace.periods, true);
    return true;
}
