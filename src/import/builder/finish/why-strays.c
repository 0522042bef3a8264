/* Decides which of a source's clusters of events are strays. The kept range starts as the cluster
 * with the most events, and grows over one neighbour at a time:
 *
 *     3 events           90,000 events    40 events            1 event
 *     [stray] . . . . .  [=== largest ===] . [near] . . . . . . [stray]
 *                        |------ kept range ------|
 *
 * It stops on a side where only a few events are left, and the next cluster is both far away and
 * shows no sign of being on the same clock. */
#include "why-strays.h"

#include "why-frame-tracker.h"
#include "why-slice-tracker.h"

/* A cluster is far away if the silence before it is longer than FAR_GAP, and also FAR_RATIO times
 * as long as the kept range. */
#define FAR_GAP (WHY_SECOND * 60)
#define FAR_RATIO 100
/* A program may well be idle, or hang, for this long. */
#define LONGEST_PAUSE (WHY_SECOND * 3600)
/* Events at exactly 0 are suspect in themselves, so a shorter silence sets them apart. */
#define ZERO_RATIO 10
#define LONGEST_PAUSE_AFTER_ZERO (WHY_SECOND * 5 * 60)

static WhySourceRange staged_range(const WhyBuilder *builder, uint32_t source, WhyRange own)
{
    const WhyTime offset = builder->capture->sources.at[source].offset;
    return (WhySourceRange){source, {own.start + offset, own.end + offset}};
}

/* Whether some thread has slices of the same name in both ranges. The ranges are then on the same
 * clock, because one place in a program always reads the same clock. */
static bool share_a_slice_name(const WhyBuilder *builder, WhySourceRange near, WhySourceRange far)
{
    const WhyLabel *labels = builder->capture->labels.at;
    g_autoptr(GHashTable) far_keys = g_hash_table_new(NULL, NULL);
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        const WhyStagedSlices *slices = why_builder_own_slices(builder, id);
        g_hash_table_remove_all(far_keys);
        for (size_t i = 0; i < slices->len; i++)
            if (why_source_range_has(builder, far, id, slices->at[i].start))
                g_hash_table_add(far_keys, GUINT_TO_POINTER(labels[slices->at[i].label].key));
        for (size_t i = 0; g_hash_table_size(far_keys) > 0 && i < slices->len; i++)
            if (why_source_range_has(builder, near, id, slices->at[i].start) &&
                g_hash_table_contains(far_keys, GUINT_TO_POINTER(labels[slices->at[i].label].key)))
                return true;
    }
    return false;
}

/* Whether a cluster next to the `kept` range may be on the same clock. Leaving out a real event is
 * the worse mistake, as it may be the slow frame or the proof of a hang. */
static bool may_share_clock(const WhyBuilder *builder, uint32_t source, WhyRange kept,
                            WhyCluster cluster)
{
    const WhyTime gap = why_silence_between(kept, cluster.range);
    const bool at_zero =
        cluster.range.start == 0 && cluster.count == builder->sources.at[source].clusters.zeroes;
    if (gap <= FAR_GAP || gap / (at_zero ? ZERO_RATIO : FAR_RATIO) <= kept.end - kept.start)
        return true;
    const bool is_pause = gap <= (at_zero ? LONGEST_PAUSE_AFTER_ZERO : LONGEST_PAUSE);
    if (gap > WHY_LONGEST_SLICE || (at_zero && !is_pause))
        return false;

    const WhySourceRange near = staged_range(builder, source, kept);
    const WhySourceRange far = staged_range(builder, source, cluster.range);
    const WhyCensus far_slices = why_slice_tracker_count(builder, far);
    const int64_t far_open = far_slices.open + far_slices.open_async;
    const int64_t open_frames = why_frame_tracker_count(builder, near).open;
    const bool is_later = cluster.range.start > kept.start;
    const bool slice_spans_gap = is_later ? far_open < 0 : far_open > 0;
    const bool may_have_hung =
        is_later && (is_pause ? open_frames + why_slice_tracker_count(builder, near).open > 0
                              : open_frames > 0 && far_slices.has_any);
    return why_frame_tracker_count(builder, far).has_any || slice_spans_gap || may_have_hung ||
           (is_pause && far_slices.has_any) || share_a_slice_name(builder, near, far);
}

/* Whether the clusters hold so few of `all` the source's events that they could be strays. */
static bool are_few(const WhyCluster *clusters, uint32_t len, uint64_t all)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < len; i++)
        count += clusters[i].count;
    return count <= all / 100 || (count <= 100 && count <= all / 4);
}

/* False if the source has no strays. */
static bool find_kept_range(const WhyBuilder *builder, uint32_t source, WhyRange *kept)
{
    WhyClusters clusters = builder->sources.at[source].clusters;
    *kept = (WhyRange){INT64_MIN, INT64_MAX};
    why_clusters_join(&clusters, WHY_CLUSTER_GAP);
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
            (!are_few(at, first, all) || may_share_clock(builder, source, *kept, at[first - 1])))
            first--;
        else if (end < clusters.len && (!are_few(at + end, clusters.len - end, all) ||
                                        may_share_clock(builder, source, *kept, at[end])))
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
