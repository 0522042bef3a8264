#include "why-strays.h"

#include "why-builder-private.h"

#include <stdlib.h>

/* A silence sets events apart if it is longer than this, and this many times the rest's length. */
#define FAR_GAP (WHY_SECOND * 60)
#define FAR_RATIO 100
/* A program may well be idle, or hang, for this long. */
#define LONGEST_PAUSE (WHY_SECOND * 3600)
/* Events at exactly 0 are suspect in themselves, so less is asked of them. */
#define ZERO_RATIO 10
#define LONGEST_PAUSE_AFTER_ZERO (WHY_SECOND * 5 * 60)
/* Nothing that is recorded lasts longer, so its two ends are on different clocks. */
#define LONGEST_SLICE (WHY_SECOND * 3600 * 24 * 30)

static WhyTime distance(WhyRange a, WhyRange b)
{
    return MAX(a.start, b.start) - MIN(a.end, b.end);
}

static void absorb(WhyCluster *into, WhyCluster other)
{
    *into = (WhyCluster){
        {MIN(into->range.start, other.range.start), MAX(into->range.end, other.range.end)},
        into->count + other.count};
}

static int compare_starts(const void *first, const void *second)
{
    const WhyCluster *a = first;
    const WhyCluster *b = second;
    return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

/* Sorts them, and joins those that are nearer than `gap`. */
static void join_near(WhyClusters *clusters, WhyTime gap)
{
    qsort(clusters->at, clusters->len, sizeof *clusters->at, compare_starts);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clusters->len; i++) {
        if (kept > 0 && distance(clusters->at[kept - 1].range, clusters->at[i].range) <= gap)
            absorb(&clusters->at[kept - 1], clusters->at[i]);
        else
            clusters->at[kept++] = clusters->at[i];
    }
    clusters->len = kept;
}

static void add(WhyClusters *clusters, WhyRange event)
{
    for (WhyTime gap = WHY_CLUSTER_GAP; clusters->len == WHY_MAX_CLUSTERS; gap *= 2)
        join_near(clusters, gap);
    uint32_t near = 0;
    while (near < clusters->len && distance(clusters->at[near].range, event) > WHY_CLUSTER_GAP)
        near++;
    if (near == clusters->len)
        clusters->at[clusters->len++] = (WhyCluster){event, 0};
    absorb(&clusters->at[near], (WhyCluster){event, 1});
    clusters->current = near;
}

bool why_strays_admit(WhyBuilder *builder, WhyRange event)
{
    const size_t source = builder->sources.len - 1;
    if (builder->kept_ranges && source < builder->kept_ranges->len) {
        const WhyRange kept = g_array_index(builder->kept_ranges, WhyRange, source);
        builder->refused_stray = event.start < kept.start || event.end > kept.end;
        if (builder->refused_stray)
            return false;
    }
    WhyClusters *clusters = &builder->sources.at[source].clusters;
    clusters->zeroes += event.start == 0;
    if (event.end - event.start > LONGEST_SLICE) {
        add(clusters, (WhyRange){event.start, event.start});
        event.start = event.end;
    }
    add(clusters, event);
    return true;
}

void why_builder_trust_clock(WhyBuilder *builder)
{
    builder->sources.at[builder->sources.len - 1].clusters.trusted = true;
}

WhyProblem why_builder_blame_time(WhyBuilder *builder, WhyProblem otherwise)
{
    const bool is_stray = builder->refused_stray;
    builder->refused_stray = false;
    return is_stray ? WHY_PROBLEM_STRAY_TIME : otherwise;
}

/* A source, and a range of its times as they are staged. */
typedef struct {
    const WhyBuilder *builder;
    uint32_t source;
    WhyRange range;
} Part;

static Part part_of(const WhyBuilder *builder, uint32_t source, WhyRange own)
{
    const WhyTime offset = builder->capture->sources.at[source].offset;
    return (Part){builder, source, {own.start + offset, own.end + offset}};
}

static bool is_in(const Part *part, WhyTrackId track, WhyTime time)
{
    return time >= part->range.start && time <= part->range.end &&
           why_builder_source_of(part->builder, track) == part->source;
}

/* What a part holds. What is open are the begins less the ends. */
typedef struct {
    bool has_thread_events;
    bool has_frames;
    int64_t open_frames;
    int64_t open_slices;
    int64_t open_async;
} Contents;

static Contents survey(const Part *part)
{
    const WhyBuilder *builder = part->builder;
    Contents found = {0};
    for (size_t i = 0; i < builder->frame_marks.len; i++) {
        const WhyMark *mark = &builder->frame_marks.at[i];
        if (is_in(part, builder->marked_series.at[mark->owner].thread, mark->time)) {
            found.has_frames = true;
            found.open_frames += mark->subject == WHY_NONE ? -1 : 1;
        }
    }
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        const WhyStagedTrack *track = &builder->tracks.at[id];
        for (size_t i = 0; i < track->slices.len; i++) {
            const bool inside = is_in(part, id, track->slices.at[i].start);
            found.has_thread_events |= inside;
            found.open_slices += inside && track->slices.at[i].awaits_end;
        }
        for (size_t i = 0; i < track->ends.len; i++)
            found.open_slices -= is_in(part, id, track->ends.at[i].time);
    }
    for (size_t i = 0; i < builder->async_events.len; i++) {
        const WhyAsyncEvent *event = &builder->async_events.at[i];
        if (is_in(part, event->thread, event->time))
            found.open_async += event->role == WHY_ASYNC_END ? -1 : event->role < WHY_ASYNC_END;
    }
    return found;
}

/* Whether a thread has slices of one name in both. One place in a program reads one clock. */
static bool share_a_call(const Part *near, const Part *far)
{
    const WhyBuilder *builder = near->builder;
    const WhyLabel *labels = builder->capture->labels.at;
    g_autoptr(GHashTable) far_keys = g_hash_table_new(NULL, NULL);
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        const WhyStagedSlices *slices = &builder->tracks.at[id].slices;
        g_hash_table_remove_all(far_keys);
        for (size_t i = 0; i < slices->len; i++)
            if (is_in(far, id, slices->at[i].start))
                g_hash_table_add(far_keys, GUINT_TO_POINTER(labels[slices->at[i].label].key));
        for (size_t i = 0; g_hash_table_size(far_keys) > 0 && i < slices->len; i++)
            if (is_in(near, id, slices->at[i].start) &&
                g_hash_table_contains(far_keys, GUINT_TO_POINTER(labels[slices->at[i].label].key)))
                return true;
    }
    return false;
}

/* Whether a neighbour of the rest may be on the same clock. Leaving out a real event is the worse
 * mistake, as it may be the slow frame or the proof of a hang. */
static bool belongs(const WhyBuilder *builder, uint32_t source, WhyRange rest, WhyCluster cluster)
{
    const WhyTime gap = distance(rest, cluster.range);
    const bool at_zero =
        cluster.range.start == 0 && cluster.count == builder->sources.at[source].clusters.zeroes;
    if (gap <= FAR_GAP || gap / (at_zero ? ZERO_RATIO : FAR_RATIO) <= rest.end - rest.start)
        return true;
    const bool is_pause = gap <= (at_zero ? LONGEST_PAUSE_AFTER_ZERO : LONGEST_PAUSE);
    if (gap > LONGEST_SLICE || (at_zero && !is_pause))
        return false;

    const Part near_part = part_of(builder, source, rest);
    const Part far_part = part_of(builder, source, cluster.range);
    const Contents near = survey(&near_part);
    const Contents far = survey(&far_part);
    const bool is_later = cluster.range.start > rest.start;
    const int64_t far_open = far.open_slices + far.open_async;
    const bool spans_gap = is_later ? far_open < 0 : far_open > 0;
    const bool hangs = is_later && (is_pause ? near.open_frames + near.open_slices > 0
                                             : near.open_frames > 0 && far.has_thread_events);
    return far.has_frames || spans_gap || hangs || (is_pause && far.has_thread_events) ||
           share_a_call(&near_part, &far_part);
}

static bool are_few(const WhyCluster *clusters, uint32_t len, uint64_t all)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < len; i++)
        count += clusters[i].count;
    return count <= all / 100 || (count <= 100 && count <= all / 4);
}

/* Grows the largest cluster by its neighbours, until only a few far ones are left on each side. */
static bool find_kept_range(const WhyBuilder *builder, uint32_t source, WhyRange *kept)
{
    WhyClusters clusters = builder->sources.at[source].clusters;
    *kept = (WhyRange){INT64_MIN, INT64_MAX};
    join_near(&clusters, WHY_CLUSTER_GAP);
    if (clusters.trusted || clusters.len < 2)
        return false;
    const WhyCluster *at = clusters.at;
    uint64_t all = 0;
    uint32_t first = 0;
    for (uint32_t i = 0; i < clusters.len; i++) {
        all += at[i].count;
        first = at[i].count > at[first].count ? i : first;
    }
    for (uint32_t end = first + 1;;) {
        *kept = (WhyRange){at[first].range.start, at[end - 1].range.end};
        if (first > 0 &&
            (!are_few(at, first, all) || belongs(builder, source, *kept, at[first - 1])))
            first--;
        else if (end < clusters.len && (!are_few(at + end, clusters.len - end, all) ||
                                        belongs(builder, source, *kept, at[end])))
            end++;
        else
            return first > 0 || end < clusters.len;
    }
}

GArray *why_builder_dup_kept_ranges(const WhyBuilder *builder)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(WhyRange));
    bool has_strays = false;
    for (uint32_t source = 0; source < builder->sources.len; source++) {
        WhyRange kept;
        has_strays |= find_kept_range(builder, source, &kept);
        g_array_append_val(ranges, kept);
    }
    return has_strays ? g_steal_pointer(&ranges) : NULL;
}

void why_builder_set_kept_ranges(WhyBuilder *builder, const GArray *ranges)
{
    builder->kept_ranges = ranges;
}
