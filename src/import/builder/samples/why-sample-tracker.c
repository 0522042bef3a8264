/* Sampled stacks: interns them, puts each thread's samples in order and works out their CPU use. */
#include "why-sample-private.h"

#include "why-percentile.h"
#include "why-sort.h"

#include <math.h>

/* For a thread that declares no interval and has no two samples to tell it from. */
#define ASSUMED_INTERVAL WHY_MILLISECOND
#define UNKNOWN_SHARE (-1.0F)

/* One number for two, so that a key of any length fits a map. */
static uint32_t join(WhyBuilder *builder, uint32_t a, uint32_t b)
{
    return a == WHY_NONE ? WHY_NONE
                         : why_map_number(builder->memory, &builder->frame_parts, why_pair(a, b));
}

static WhyFunctionId intern_function(WhyBuilder *builder, const WhyStackFrame *frame,
                                     WhyStr category)
{
    WhyCapture *capture = builder->capture;
    const uint32_t line =
        join(builder, join(builder, frame->library, frame->file), frame->first_line);
    const uint32_t place = join(builder, line, frame->first_column);
    uint32_t *slot =
        place == WHY_NONE
            ? NULL
            : why_branches_slot(builder->memory, &builder->function_of_key, frame->name, place);
    if (slot && *slot == WHY_NONE) {
        const WhyFunction function = {
            why_builder_label(builder, frame->name, category, WHY_STR_EMPTY), frame->library,
            frame->file, frame->first_line, frame->first_column};
        if (function.label != WHY_NONE &&
            why_column_push(builder->memory, &capture->functions, function))
            *slot = (WhyFunctionId)capture->functions.len - 1;
    }
    return slot ? *slot : WHY_NONE;
}

/* A tinted copy, as slices that are not idle may share the label. */
static WhyLabelId idle_label(WhyBuilder *builder, WhyLabelId busy)
{
    WhyCapture *capture = builder->capture;
    uint32_t *slot = why_map_slot(builder->memory, &builder->idle_label_of_label, busy);
    if (slot && *slot == WHY_NONE && capture->labels.len <= WHY_LABEL_MASK) {
        WhyLabel label = capture->labels.at[busy];
        label.tint = WHY_TINT_WAITING;
        if (why_column_push(builder->memory, &capture->labels, label))
            *slot = (WhyLabelId)capture->labels.len - 1;
    }
    return slot ? *slot : WHY_NONE;
}

/* Two jumps of one length make a longer one, as the digits of a skew binary number do. */
static WhyStackId jump_below(const WhyBuilder *builder, WhyStackId parent)
{
    const WhyStack *stacks = builder->capture->stacks.at;
    const WhyStackId near = builder->stack_links.at[parent].jump;
    const WhyStackId far = builder->stack_links.at[near].jump;
    return stacks[parent].depth - stacks[near].depth == stacks[near].depth - stacks[far].depth
               ? far
               : parent;
}

static WhyStackId add_stack(WhyBuilder *builder, const WhyStack *stack)
{
    WhyCapture *capture = builder->capture;
    const WhyStackId id = (WhyStackId)capture->stacks.len;
    const bool is_root = stack->parent == WHY_NONE;
    const WhyLabelId label = capture->functions.at[stack->function].label;
    const uint32_t outer_chain = is_root ? WHY_NONE : builder->stack_links.at[stack->parent].chain;
    const WhyStackLinks links = {
        why_branches_number(builder->memory, &builder->chains, outer_chain, stack->function),
        is_root ? id : jump_below(builder, stack->parent),
        stack->idle ? idle_label(builder, label) : label};
    return id < WHY_NO_STACK && links.chain != WHY_NONE && links.label != WHY_NONE &&
                   why_column_reserve(builder->memory, &capture->stacks, 1) &&
                   why_column_push(builder->memory, &builder->stack_links, links) &&
                   why_column_push(builder->memory, &capture->stacks, *stack)
               ? id
               : WHY_NONE;
}

WhyStackId why_builder_stack(WhyBuilder *builder, WhyStackId parent, const WhyStackFrame *frame)
{
    if (parent == WHY_NONE || frame->name == WHY_NONE || frame->library == WHY_NONE ||
        frame->file == WHY_NONE || frame->category == WHY_NONE)
        return WHY_NONE;
    builder->described_frames++;
    WhyStack stack = {
        .parent = WHY_NONE, .line = frame->line, .category = frame->category, .idle = frame->idle};
    if (parent != WHY_NO_STACK) {
        const WhyStack *caller = &builder->capture->stacks.at[parent];
        stack.parent = parent;
        stack.depth = caller->depth + 1;
        if (stack.category == WHY_STR_EMPTY) {
            stack.category = caller->category;
            stack.idle |= caller->idle;
        }
    }
    stack.function = intern_function(builder, frame, stack.category);
    const uint32_t line = stack.function == WHY_NONE
                              ? WHY_NONE
                              : why_branches_number(builder->memory, &builder->lines_of_function,
                                                    stack.function, stack.line);
    const uint32_t key = line == WHY_NONE
                             ? WHY_NONE
                             : why_branches_number(builder->memory, &builder->keys_of_line, line,
                                                   stack.category << 1 | stack.idle);
    uint32_t *slot = key == WHY_NONE ? NULL
                                     : why_branches_slot(builder->memory, &builder->stack_of_key,
                                                         stack.parent, key);
    if (slot && *slot == WHY_NONE)
        *slot = add_stack(builder, &stack);
    return slot ? *slot : WHY_NONE;
}

static WhySampledThread *sampled_thread(WhyBuilder *builder, WhyTrackId thread)
{
    if (thread == WHY_NONE)
        return NULL;
    WhyStagedTrack *track = &builder->tracks.at[thread];
    if (!track->sampled)
        track->sampled = why_memory_array(builder->memory, WhySampledThread, 1);
    return track->sampled;
}

WhyTrackId why_builder_sampled_event(WhyBuilder *builder, WhyTrackId thread, WhyStr name,
                                     WhyWeightUnit unit)
{
    if (name == WHY_STR_EMPTY)
        return thread;
    WhySampledThread *owner = name == WHY_NONE ? NULL : sampled_thread(builder, thread);
    WhyTrackId *track = owner ? why_map_slot(builder->memory, &owner->track_of_event, name) : NULL;
    if (!track || *track != WHY_NONE)
        return track ? *track : WHY_NONE;
    const WhyTrackId side = why_builder_side_track(builder, thread, name);
    WhySampledThread *sampled = sampled_thread(builder, side);
    if (!sampled)
        return WHY_NONE;
    sampled->event_name = name;
    sampled->weight_unit = unit;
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
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        const size_t len = strlen(known[i].name);
        if (strncmp(name, known[i].name, len) == 0 && strchr(":/", name[len]))
            return known[i].unit;
    }
    return WHY_WEIGHT_EVENTS;
}

bool why_builder_describe_samples(WhyBuilder *builder, WhyTrackId thread, WhyTime interval,
                                  WhyCpuUnit unit)
{
    WhySampledThread *sampled = sampled_thread(builder, thread);
    if (!sampled)
        return false;
    sampled->declared_interval = CLAMP(interval, 0, WHY_TIME_LIMIT);
    sampled->unit = unit;
    return true;
}

bool why_builder_pool_sample_interval(WhyBuilder *builder, WhyTrackId thread)
{
    WhySampledThread *sampled = sampled_thread(builder, thread);
    if (sampled)
        sampled->pools_interval = true;
    return sampled != NULL;
}

bool why_builder_add_sample(WhyBuilder *builder, WhyTrackId thread, WhyTime time, WhyStackId stack,
                            uint64_t weight, double cpu_used)
{
    WhySampledThread *sampled = sampled_thread(builder, thread);
    const WhyStagedSample sample = {time + builder->offset, isfinite(cpu_used) ? cpu_used : -1,
                                    MIN(weight, INT64_MAX),
                                    stack == WHY_NO_STACK ? WHY_NONE : stack};
    return sampled && stack != WHY_NONE && sampled->staged.len < WHY_NONE - 1 &&
           why_column_push(builder->memory, &sampled->staged, sample);
}

static inline bool taken_earlier(const WhyStagedSample *a, const WhyStagedSample *b,
                                 const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_samples, WhyStagedSample, taken_earlier)

typedef WHY_COLUMN(WhyTime) Gaps;

/* The samples of one event in one source. Sources may come from different machines. */
typedef struct {
    WhySampleEvent event;
    uint32_t source;
    uint64_t sample_count;
    /* The track with the most of them. */
    WhySampledThread *busiest;
    uint64_t first_weight;
    bool weights_differ;
    /* It may take a thread's own track. */
    bool leads;
    Gaps pooled_gaps;
    WhyTime pooled_interval;
    double highest_cycle_rate;
} Profile;

typedef struct {
    WHY_COLUMN(Profile) list;
    WhyMap row_of_event;
} Profiles;

static WhyTime take_median(WhyMemory *memory, Gaps *gaps)
{
    const WhyTime median =
        gaps->len > 0 ? why_percentile(gaps->at, gaps->len, 50) : ASSUMED_INTERVAL;
    why_column_clear(memory, gaps);
    return median;
}

/* It leaves the interval 0 if that is to come from the pool. */
static bool put_in_order(WhyMemory *memory, WhySampledThread *thread, Gaps *pool)
{
    const WhyStagedSample *samples = thread->staged.at;
    if (!sort_samples(memory, thread->staged.at, thread->staged.len, NULL))
        return false;
    thread->samples.interval = thread->declared_interval;
    if (thread->declared_interval > 0)
        return true;
    Gaps own = {0};
    Gaps *gaps = thread->pools_interval ? pool : &own;
    for (size_t i = 1; i < thread->staged.len; i++)
        if (samples[i].time > samples[i - 1].time &&
            !why_column_push(memory, gaps, samples[i].time - samples[i - 1].time))
            return false;
    if (!thread->pools_interval)
        thread->samples.interval = take_median(memory, &own);
    return true;
}

/* What was used in each nanosecond before a sample; negative if that cannot be told. */
static double rate_at(const WhySampledThread *thread, size_t i)
{
    const WhyStagedSample *samples = thread->staged.at;
    const WhyTime elapsed =
        i == 0 ? thread->samples.interval : samples[i].time - samples[i - 1].time;
    return thread->unit == WHY_CPU_UNMEASURED || samples[i].cpu_used < 0 || elapsed == 0
               ? -1
               : samples[i].cpu_used / (double)elapsed;
}

/* The first sample is left out: nobody knows for how long its cycles were counted. */
static double highest_cycle_rate(const WhySampledThread *thread)
{
    double highest = 0;
    for (size_t i = 1; thread->unit == WHY_CPU_CYCLES && i < thread->staged.len; i++)
        highest = MAX(highest, rate_at(thread, i));
    return highest;
}

static float share_of(double rate, double full_rate)
{
    if (rate <= 0)
        return rate < 0 ? UNKNOWN_SHARE : 0;
    return rate >= full_rate ? 1 : (float)(rate / full_rate);
}

/* False if no share is known. */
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

static WhyTime interval_of(const WhySampledThread *thread, const Profile *profile)
{
    return thread->samples.interval > 0 ? thread->samples.interval : profile->pooled_interval;
}

static bool settle_thread(WhyBuilder *builder, WhySampledThread *thread, const Profile *profile)
{
    WhyCapture *capture = builder->capture;
    const size_t len = thread->staged.len;
    WhySample *samples = why_memory_array(builder->memory, WhySample, len);
    double *cpu_before = why_memory_array(builder->memory, double, len + 1);
    if (!samples || !cpu_before)
        return false;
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
    return true;
}

static bool gather_track(WhyBuilder *builder, Profiles *profiles, WhyTrackId id)
{
    WhyMemory *memory = builder->memory;
    WhySampledThread *thread = builder->tracks.at[id].sampled;
    if (thread)
        why_map_clear(memory, &thread->track_of_event);
    if (!thread || thread->staged.len == 0) {
        why_memory_release(memory, g_steal_pointer(&builder->tracks.at[id].sampled));
        return true;
    }
    const Profile fresh = {.event = {.name = thread->event_name, .unit = thread->weight_unit},
                           .source = why_builder_source_of(builder, id),
                           .busiest = thread,
                           .first_weight = thread->staged.at[0].weight};
    thread->profile =
        why_map_number(memory, &profiles->row_of_event, why_pair(fresh.source, fresh.event.name));
    if (thread->profile == WHY_NONE ||
        (thread->profile == profiles->list.len && !why_column_push(memory, &profiles->list, fresh)))
        return false;
    Profile *profile = &profiles->list.at[thread->profile];
    thread->weight_unit = profile->event.unit;
    if (!put_in_order(memory, thread, &profile->pooled_gaps))
        return false;
    const double rate = highest_cycle_rate(thread);
    profile->highest_cycle_rate = MAX(profile->highest_cycle_rate, rate);
    profile->sample_count += thread->staged.len;
    if (thread->staged.len > profile->busiest->staged.len)
        profile->busiest = thread;
    for (size_t i = 0; i < thread->staged.len; i++)
        profile->weights_differ |= thread->staged.at[i].weight != profile->first_weight;
    return true;
}

static void find_period(WhyMemory *memory, Profile *profile)
{
    WhySampleEvent *event = &profile->event;
    profile->pooled_interval = take_median(memory, &profile->pooled_gaps);
    const bool is_even_time = event->unit == WHY_WEIGHT_NANOSECONDS && !profile->weights_differ;
    if (is_even_time && profile->first_weight > 1)
        profile->pooled_interval = (WhyTime)MIN(profile->first_weight, WHY_TIME_LIMIT);
    if (event->unit == WHY_WEIGHT_SAMPLES || (is_even_time && profile->first_weight <= 1)) {
        event->unit = WHY_WEIGHT_NANOSECONDS;
        event->period = (uint64_t)interval_of(profile->busiest, profile);
    } else if (!profile->weights_differ) {
        event->period = MAX(profile->first_weight, 1);
    }
}

static inline bool is_better(const uint32_t *first, const uint32_t *second, const void *context)
{
    const Profile *a = (const Profile *)context + *first;
    const Profile *b = (const Profile *)context + *second;
    if (a->event.unit != b->event.unit)
        return a->event.unit < b->event.unit;
    if ((a->event.name == WHY_STR_EMPTY) != (b->event.name == WHY_STR_EMPTY))
        return a->event.name == WHY_STR_EMPTY;
    return a->sample_count > b->sample_count;
}

WHY_DEFINE_SORT(sort_profiles, uint32_t, is_better)

/* Timers lead, as all of them measure one thing, and so does each source's best event. */
static bool rank_profiles(WhyBuilder *builder, Profiles *profiles)
{
    Profile *list = profiles->list.at;
    uint32_t *order = why_memory_array(builder->memory, uint32_t, profiles->list.len + 1);
    bool *has_leader = why_memory_array(builder->memory, bool, builder->sources.len + 1);
    if (!order || !has_leader)
        return false;
    for (uint32_t i = 0; i < profiles->list.len; i++) {
        find_period(builder->memory, &list[i]);
        order[i] = i;
    }
    if (!sort_profiles(builder->memory, order, profiles->list.len, list))
        return false;
    for (uint32_t rank = 0; rank < profiles->list.len; rank++) {
        Profile *profile = &list[order[rank]];
        profile->event.rank = rank;
        profile->leads =
            !has_leader[profile->source] || profile->event.unit == WHY_WEIGHT_NANOSECONDS;
        has_leader[profile->source] = true;
    }
    why_memory_release(builder->memory, order);
    why_memory_release(builder->memory, has_leader);
    return true;
}

/* As in "Render · page-faults". */
static bool name_side_track(WhyBuilder *builder, WhyStagedTrack *side)
{
    WhyStrings *strings = builder->capture->strings;
    const WhyStagedTrack *thread = &builder->tracks.at[side->owner];
    WhyStr name = thread->name;
    if (name == WHY_STR_EMPTY)
        name = why_builder_id_text(builder, thread->id);
    if (name == WHY_NONE)
        return false;
    /* The thread may have moved to its process since. */
    side->group = thread->group;
    side->name = why_strings_add_printf(strings, "%s · %s", why_strings_get(strings, name),
                                        why_strings_get(strings, side->sampled->event_name));
    return side->name != WHY_NONE;
}

/* Gives each thread's own track the best of its events that lead, unless it has a timer's. */
static bool place_events(WhyBuilder *builder, const Profiles *profiles)
{
    WhyStagedTrack *tracks = builder->tracks.at;
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        WhyStagedTrack *side = &tracks[id];
        if (!side->sampled || side->owner == WHY_NONE)
            continue;
        WhySampledThread **own = &tracks[side->owner].sampled;
        if (profiles->list.at[side->sampled->profile].leads &&
            (!*own || ((*own)->event_name != WHY_STR_EMPTY &&
                       (*own)->samples.event.rank > side->sampled->samples.event.rank))) {
            if (*own)
                tracks[(*own)->side_track].sampled = *own;
            *own = g_steal_pointer(&side->sampled);
            (*own)->side_track = id;
        }
    }
    for (WhyTrackId id = 0; id < builder->tracks.len; id++)
        if (tracks[id].sampled && tracks[id].owner != WHY_NONE &&
            !name_side_track(builder, &tracks[id]))
            return false;
    return true;
}

bool why_sample_tracker_settle(WhyBuilder *builder)
{
    WhyMemory *memory = builder->memory;
    WhyBranches *const trees[] = {&builder->function_of_key, &builder->lines_of_function,
                                  &builder->keys_of_line, &builder->stack_of_key, &builder->chains};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        why_branches_clear(builder->memory, trees[i]);
    WhyMap *const spent[] = {&builder->frame_parts, &builder->idle_label_of_label};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_map_clear(memory, spent[i]);

    Profiles profiles = {0};
    bool ok = true;
    for (WhyTrackId id = 0; ok && id < builder->tracks.len; id++)
        ok = gather_track(builder, &profiles, id);
    ok = ok && rank_profiles(builder, &profiles);
    for (WhyTrackId id = 0; ok && id < builder->tracks.len; id++) {
        WhySampledThread *thread = builder->tracks.at[id].sampled;
        ok = !thread || settle_thread(builder, thread, &profiles.list.at[thread->profile]);
    }
    ok = ok && place_events(builder, &profiles);
    why_column_clear(memory, &profiles.list);
    why_map_clear(memory, &profiles.row_of_event);
    return ok && (builder->capture->counts.samples == 0 || why_sample_rows_plan(builder));
}
