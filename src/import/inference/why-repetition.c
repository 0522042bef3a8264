/* Infers frames from the outermost slice that repeats. It goes down a thread's rows until one has a
 * name that comes again and again under the same parent, at like intervals or with like lengths:
 *
 *     [Run.........................................................]     once
 *      [Load...] [Input][Update][Draw]  [Input][Update][Save...][Draw]   a loop
 *                |------- frame -------|---------- frame ----------
 *
 * Frames that come in a rhythm last from start to start, so that nothing between them is lost. */
#include "why-inference-private.h"
#include "why-map.h"

/* Something that repeats faster than this is an inner loop, and nobody's frame. */
#define SHORTEST_PERIOD (100 * WHY_MICROSECOND)
/* Samples place a call to within one interval, so a period must be several of them. */
#define MIN_SAMPLES_PER_PERIOD 5
/* Only this many of a row's names are tried, those with the most time. */
#define MAX_CANDIDATES 8
/* A loop's row has at least one part in this many of the thread's time in slices. */
#define MIN_SHARE_OF_THREAD 4
/* A name has at least one part in this many of the time of the row's greatest. */
#define MIN_SHARE_OF_GREATEST 20
/* A step that a frame takes several times, as with physics, is taken at most this often. */
#define MAX_SUBSTEPS 8
/* Recursion is looked for among this many ancestors. */
#define RECURSION_REACH 8

/* The slices of one row whose labels have one key. */
typedef struct {
    WhyStr key;
    uint32_t count;
    /* How many different parents they have. */
    uint32_t parents;
    WhySliceId first;
    WhySliceId last;
    WhyTime total;
    /* The time between each and the row's slice before it, and that of the last alone. */
    WhyTime idle_before;
    WhyTime last_idle;
} Repeat;

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTrackId thread;
    /* The time between samples, or 0 if the slices are the program's own. */
    WhyTime interval;
    WhyTime shortest_period;
    uint32_t least_count;
    /* The time in the thread's outermost slices. */
    WhyTime thread_time;
    WhySliceId row_end;
    /* The row's names that may make a loop, by falling time. */
    Repeat candidates[MAX_CANDIDATES];
    size_t candidate_count;
    WhyTimes times;
} Search;

/* What a candidate's slices are like. */
typedef struct {
    WhyRhythm periods;
    size_t periods_len;
    /* For samples: as `periods`, but counting only the time in the row's slices. */
    WhyRhythm busy_periods;
    WhyRhythm lengths;
    /* The time of all the row's slices, from the candidate's first to its last. */
    WhyTime row_time;
} Pattern;

typedef enum { NO_LOOP, RHYTHMIC, ON_DEMAND } Verdict;

/* The repeat's next slice after `slice`, or one past its last. The chart of samples breaks a call
 * up where its thread was off the CPU or a stack is wrong, so there something else must come
 * between. */
static WhySliceId find_next(const Search *search, const Repeat *repeat, WhySliceId slice)
{
    const WhyCapture *capture = search->capture;
    WhyTime between = 0;
    while (++slice <= repeat->last) {
        if (why_slice_label(capture, slice)->key != repeat->key)
            between += why_slice_duration(capture, slice);
        else if (between < search->interval + search->interval / 2)
            between = 0;
        else if (!why_slice_is_instant(capture, slice))
            break;
    }
    return slice;
}

static bool has_new_parent(const Search *search, WhySliceId slice, WhySliceId earlier)
{
    const WhySlices *slices = &search->capture->slices;
    const WhySliceId parent = slices->parent[slice];
    if (parent == slices->parent[earlier])
        return false;
    return search->interval == 0 || slices->label[parent] != slices->label[parent - 1];
}

static inline bool takes_longer(const Repeat *a, const Repeat *b, const void *context)
{
    return a->total > b->total;
}

WHY_DEFINE_SORT(sort_repeats, Repeat, takes_longer)

/* Whether the name of the slice or of its parent is also that of a near ancestor. */
static bool is_in_recursion(const WhyCapture *capture, WhySliceId slice)
{
    const WhySliceId parent = capture->slices.parent[slice];
    WhySliceId outer = parent;
    for (int i = 0; i < RECURSION_REACH && outer != WHY_NONE; i++) {
        const WhyStr key = why_slice_label(capture, outer)->key;
        if (key == why_slice_label(capture, slice)->key ||
            (outer != parent && key == why_slice_label(capture, parent)->key))
            return true;
        outer = capture->slices.parent[outer];
    }
    return false;
}

/* Whether the slices are the turns of a loop in their parent, and not each in a task of its own. */
static bool is_in_plain_loop(const Repeat *repeat)
{
    return repeat->count / repeat->parents >= WHY_MIN_ITERATIONS;
}

static bool may_be_loop(const Search *search, const Repeat *repeat)
{
    const WhyCapture *capture = search->capture;
    const WhyCodeKind kind = why_slice_label(capture, repeat->first)->code.kind;
    const WhyTime extent = capture->slices.end[repeat->last] - capture->slices.start[repeat->first];
    return repeat->count >= search->least_count &&
           extent / repeat->count >= search->shortest_period &&
           kind != WHY_CODE_GARBAGE_COLLECTION && kind != WHY_CODE_PAGE_FAULT &&
           kind != WHY_CODE_PROFILER &&
           (is_in_plain_loop(repeat) || !is_in_recursion(capture, repeat->first));
}

static bool list_candidates(Search *search, const WhyRow *row, WhyTime *row_time)
{
    const WhyCapture *capture = search->capture;
    WHY_COLUMN(Repeat) repeats = {0};
    WhyMap repeat_of_key = {0};
    /* A row has many slices of few names, so this saves most look-ups in the map. */
    uint32_t recent[128] = {0};
    *row_time = 0;
    search->row_end = row->first + row->len;
    for (WhySliceId slice = row->first; slice < row->first + row->len; slice++) {
        const WhyLabel *label = why_slice_label(capture, slice);
        if (why_slice_is_instant(capture, slice) || label->bookkeeping)
            continue;
        uint32_t *guess = &recent[label->key % G_N_ELEMENTS(recent)];
        if (*guess >= repeats.len || repeats.at[*guess].key != label->key)
            *guess = why_map_number(search->memory, &repeat_of_key, label->key);
        const uint32_t index = *guess;
        if (index == WHY_NONE ||
            (index >= repeats.len &&
             !why_column_push(search->memory, &repeats,
                              (Repeat){label->key, 0, 1, slice, slice, 0, 0, 0})))
            return false;
        Repeat *repeat = &repeats.at[index];
        repeat->count++;
        repeat->parents += has_new_parent(search, slice, repeat->last);
        const WhyTime idle =
            slice > row->first ? capture->slices.start[slice] - capture->slices.end[slice - 1] : 0;
        /* A gap that does not come twice in a row is a stall, and no rest. */
        repeat->idle_before += MIN(idle, repeat->last_idle);
        repeat->last_idle = idle;
        repeat->last = slice;
        repeat->total += why_slice_duration(capture, slice);
        *row_time += why_slice_duration(capture, slice);
    }
    size_t kept = 0;
    for (size_t i = 0; i < repeats.len; i++)
        if (may_be_loop(search, &repeats.at[i]))
            repeats.at[kept++] = repeats.at[i];
    if (!sort_repeats(search->memory, repeats.at, kept, NULL))
        return false;
    search->candidate_count = 0;
    for (size_t i = 0; i < MIN(kept, MAX_CANDIDATES); i++)
        if (repeats.at[i].total >= repeats.at[0].total / MIN_SHARE_OF_GREATEST)
            search->candidates[search->candidate_count++] = repeats.at[i];
    why_column_clear(search->memory, &repeats);
    why_map_clear(search->memory, &repeat_of_key);
    return true;
}

static bool measure(Search *search, const Repeat *repeat, Pattern *pattern)
{
    const WhyCapture *capture = search->capture;
    const size_t room = repeat->count;
    if (!why_column_reserve(search->memory, &search->times, 3 * room))
        return false;
    WhyTimes lengths = {.at = search->times.at};
    WhyTimes periods = {.at = lengths.at + room};
    WhyTimes busy_periods = {.at = periods.at + room};
    pattern->row_time = 0;
    for (WhySliceId slice = repeat->first, next; slice <= repeat->last && lengths.len < room;
         slice = next) {
        next = find_next(search, repeat, slice);
        WhyTime busy = 0;
        for (WhySliceId each = slice; each < next; each++)
            busy += why_slice_duration(capture, each);
        pattern->row_time += busy;
        lengths.at[lengths.len++] = why_slice_duration(capture, slice);
        if (next <= repeat->last) {
            periods.at[periods.len++] = capture->slices.start[next] - capture->slices.start[slice];
            busy_periods.at[busy_periods.len++] = busy;
        }
    }
    pattern->lengths = why_rhythm_measure(&lengths);
    pattern->periods_len = periods.len;
    pattern->periods = why_rhythm_measure(&periods);
    pattern->busy_periods =
        search->interval > 0 ? why_rhythm_measure(&busy_periods) : (WhyRhythm){0};
    return true;
}

/* Whether two names come about equally often, as the steps of one iteration do. */
static bool keep_step(const Repeat *a, const Repeat *b)
{
    return MAX(a->count, b->count) - MIN(a->count, b->count) <= 1 + a->count / 50;
}

static Verdict judge(const Search *search, const Repeat *repeat, const Pattern *pattern)
{
    if (pattern->periods.usual < search->shortest_period ||
        pattern->row_time < search->thread_time / MIN_SHARE_OF_THREAD)
        return NO_LOOP;
    if (pattern->periods_len + 1 < WHY_MIN_ITERATIONS)
        return search->least_count < WHY_MIN_ITERATIONS && repeat->parents == 1 &&
                       pattern->periods.exact >= 0.6 && pattern->row_time >= search->thread_time / 2
                   ? RHYTHMIC
                   : NO_LOOP;
    /* On a busy machine, only the time on the CPU may show the rhythm. */
    if (search->interval > 0)
        return pattern->periods.close >= 0.7 ||
                       (pattern->busy_periods.close >= 0.7 &&
                        pattern->busy_periods.usual >= search->shortest_period)
                   ? RHYTHMIC
                   : NO_LOOP;
    WhyTime steps_time = 0;
    for (size_t i = 0; i < search->candidate_count; i++)
        steps_time += keep_step(repeat, &search->candidates[i]) ? search->candidates[i].total : 0;
    /* A strict rhythm shows a loop even where stalls between its slices take most of the time. */
    if (steps_time < pattern->row_time / (pattern->periods.close >= 0.8 ? 10 : 2))
        return NO_LOOP;
    /* Only a rhythm makes frames of a lesser part of the work, or of a message loop's tasks. */
    if (pattern->row_time < search->thread_time / 2 || !is_in_plain_loop(repeat))
        return pattern->periods.close >= 0.7 ? RHYTHMIC : NO_LOOP;
    if (why_slice_label(search->capture, repeat->first)->code.kind == WHY_CODE_DISPATCH)
        return pattern->periods.close >= 0.5 ? RHYTHMIC : NO_LOOP;
    const bool is_back_to_back = pattern->lengths.usual >= pattern->periods.usual / 2;
    if (pattern->periods.close >= 0.5 || (is_back_to_back && pattern->periods.alike >= 0.7) ||
        (repeat->total < steps_time && pattern->periods.alike >= 0.7))
        return RHYTHMIC;
    return pattern->lengths.alike >= 0.7 && pattern->lengths.usual >= SHORTEST_PERIOD &&
                   repeat->total >= pattern->row_time / 2
               ? ON_DEMAND
               : NO_LOOP;
}

static size_t count_steps(const Search *search, const Repeat *repeat)
{
    size_t steps = 0;
    for (size_t i = 0; i < search->candidate_count; i++)
        steps += keep_step(repeat, &search->candidates[i]);
    return steps;
}

/* Whether `other` marks the iterations better: it is an earlier step of the same ones, or `repeat`
 * is a substep of a loop that has more steps. */
static bool marks_better(const Search *search, const Repeat *other, const Repeat *repeat)
{
    /* A recording may begin in the middle of a frame, so a step that ends a rest comes first. */
    if (keep_step(repeat, other))
        return MAX(other->idle_before, repeat->idle_before) > (other->total + repeat->total) / 10
                   ? other->idle_before > repeat->idle_before
                   : other->first < repeat->first;
    return other->count < repeat->count && other->count >= repeat->count / MAX_SUBSTEPS &&
           count_steps(search, other) > count_steps(search, repeat);
}

static bool is_step(const Search *search, WhySliceId slice)
{
    for (size_t i = 0; i < search->candidate_count; i++)
        if (search->candidates[i].key == why_slice_label(search->capture, slice)->key)
            return true;
    return false;
}

/* The last of the loop's steps in the turn that `slice` begins, which is over by `next`. */
static WhySliceId find_last_step(const Search *search, WhySliceId slice, WhySliceId next)
{
    const WhySliceId *parent = search->capture->slices.parent;
    WhySliceId last = next - 1;
    while (last > slice && !(is_step(search, last) && parent[last] == parent[slice]))
        last--;
    return last;
}

/* The end of the frame that `slice` begins. A loop stops only between its turns. */
static WhyTime find_end(const Search *search, WhySliceId slice, WhySliceId next, WhyTime period)
{
    const WhySlices *slices = &search->capture->slices;
    for (slice = find_last_step(search, slice, next); slice < next; slice++)
        if (why_rhythm_is_pause(slices->start[slice + 1] - slices->end[slice], period))
            return slices->end[slice];
    return slices->start[next];
}

static bool add_frames(const Search *search, const Repeat *repeat, const Pattern *pattern,
                       Verdict verdict, WhyFrameColumn *frames)
{
    const WhyCapture *capture = search->capture;
    const WhyTime period = pattern->periods.usual;
    for (WhySliceId slice = repeat->first, next; slice <= repeat->last; slice = next) {
        next = find_next(search, repeat, slice);
        WhyFrame frame = why_inferred_frame(why_slice_range(capture, slice), search->thread,
                                            search->interval > 0 ? WHY_NONE : slice);
        if (capture->slices.flags[slice] & WHY_SLICE_UNBEGUN)
            continue;
        if (next <= repeat->last && verdict == RHYTHMIC)
            frame.end = find_end(search, slice, next, period);
        if (next > repeat->last) {
            /* The last turn has no next, so it ends with its steps. */
            const WhySliceId last = verdict == RHYTHMIC && search->interval == 0
                                        ? find_last_step(search, slice, search->row_end)
                                        : slice;
            frame.end = capture->slices.end[last];
            if (why_slice_is_unfinished(capture, last))
                return why_frames_add_unfinished(search->memory, capture, frames, 0, frame);
            if (verdict == RHYTHMIC && why_frame_duration(&frame) < period / 2)
                break;
        }
        if (!why_column_push(search->memory, frames, frame))
            return false;
    }
    return true;
}

static bool search_row(Search *search, WhyLoop *loop)
{
    const Repeat *best = NULL;
    Pattern pattern = {0};
    Verdict verdict = NO_LOOP;
    for (size_t i = 0; i < search->candidate_count; i++) {
        const Repeat *repeat = &search->candidates[i];
        Pattern its_pattern;
        if (best && !marks_better(search, repeat, best))
            continue;
        if (!measure(search, repeat, &its_pattern))
            return false;
        const Verdict its_verdict = judge(search, repeat, &its_pattern);
        if (its_verdict == RHYTHMIC || (its_verdict == ON_DEMAND && !best)) {
            best = repeat;
            pattern = its_pattern;
            verdict = its_verdict;
        }
    }
    if (!best)
        return true;
    *loop = (WhyLoop){.name = best->key, .origin = WHY_FRAMES_FROM_REPETITION};
    if (!add_frames(search, best, &pattern, verdict, &loop->frames))
        return false;
    const WhyTime extent =
        search->capture->slices.end[best->last] - search->capture->slices.start[best->first];
    if (verdict == RHYTHMIC)
        why_rhythm_set_budget(&loop->frames, pattern.periods, pattern.row_time < extent / 10 * 9);
    return true;
}

static bool search_tier(Search *search, WhyTier tier, WhyLoop *loop)
{
    const WhyTrack *track = &search->capture->tracks.at[search->thread];
    const uint32_t top = track->tier_rows[tier];
    for (uint32_t row = top; row < track->tier_rows[tier + 1] && loop->frames.len == 0; row++) {
        WhyTime row_time;
        if (track->rows[row].depth != row - top)
            break;
        if (!list_candidates(search, &track->rows[row], &row_time))
            return false;
        if (row == top)
            search->thread_time = row_time;
        if (row_time < search->thread_time / MIN_SHARE_OF_THREAD)
            break;
        if (!search_row(search, loop))
            return false;
    }
    return true;
}

bool why_find_repeating_slice(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                              WhyLoop *loop)
{
    Search search = {memory, capture, thread, .shortest_period = SHORTEST_PERIOD,
                     .least_count = WHY_MIN_ITERATIONS};
    return search_tier(&search, WHY_TIER_STACK, loop);
}

bool why_find_short_loop(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                         WhyLoop *loop)
{
    Search search = {memory, capture, thread, .shortest_period = SHORTEST_PERIOD,
                     .least_count = WHY_MIN_STRICT_ITERATIONS};
    return search_tier(&search, WHY_TIER_STACK, loop);
}

/* A profile of a benchmark or a batch job has a loop too, but is about where all its time goes. */
static bool is_about_frames(const WhyFrameColumn *frames)
{
    WhyTime total = 0;
    WhyTime worst = 0;
    for (size_t i = 0; i < frames->len; i++) {
        total += why_frame_duration(&frames->at[i]);
        worst = MAX(worst, why_frame_duration(&frames->at[i]));
    }
    return frames->len > 0 && (frames->at[0].budget > 0 ||
                               (worst / 3 >= total / (WhyTime)frames->len && worst >= total / 200));
}

bool why_find_repeating_function(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                                 WhyLoop *loop)
{
    const WhyTime interval = CLAMP(capture->tracks.at[thread].samples.interval, 1, WHY_SECOND);
    Search search = {memory,
                     capture,
                     thread,
                     .interval = interval,
                     .shortest_period = MAX(SHORTEST_PERIOD, MIN_SAMPLES_PER_PERIOD * interval),
                     .least_count = WHY_MIN_ITERATIONS};
    if (!search_tier(&search, WHY_TIER_SAMPLED_STACK, loop))
        return false;
    if (!is_about_frames(&loop->frames))
        loop->frames.len = 0;
    return true;
}
