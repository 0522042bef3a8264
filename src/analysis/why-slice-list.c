#include "why-slice-list.h"

#include "why-sort.h"

#include <math.h>

#define CANCEL_CHECK_INTERVAL (1U << 16)

WhySliceList *why_slice_list_new(void)
{
    WhySliceList *list = g_atomic_rc_box_new0(WhySliceList);
    list->memory = why_memory_new(0);
    return list;
}

WhySliceList *why_slice_list_ref(WhySliceList *list)
{
    return g_atomic_rc_box_acquire(list);
}

static void clear_list(void *data)
{
    why_memory_free(((WhySliceList *)data)->memory);
}

void why_slice_list_unref(WhySliceList *list)
{
    g_atomic_rc_box_release_full(list, clear_list);
}

static int compare_labels(const WhyCapture *capture, WhyLabelId a, WhyLabelId b)
{
    return strverscmp(why_capture_text(capture, capture->labels.at[a].name),
                      why_capture_text(capture, capture->labels.at[b].name));
}

static bool named_earlier(const WhyLabelId *a, const WhyLabelId *b, const void *capture)
{
    return compare_labels(capture, *a, *b) < 0;
}

WHY_DEFINE_SORT(sort_labels, WhyLabelId, named_earlier)

/* Each label's place among the names. */
static uint32_t *rank_labels(WhyMemory *memory, const WhyCapture *capture)
{
    WhyLabelId *order = why_memory_array(memory, WhyLabelId, capture->labels.len);
    uint32_t *ranks = why_memory_array(memory, uint32_t, capture->labels.len);
    if (!order || !ranks)
        return NULL;
    for (WhyLabelId label = 0; label < capture->labels.len; label++)
        order[label] = label;
    if (!sort_labels(memory, order, capture->labels.len, capture))
        return NULL;
    for (size_t i = 1; i < capture->labels.len; i++)
        ranks[order[i]] =
            ranks[order[i - 1]] + (compare_labels(capture, order[i - 1], order[i]) != 0);
    return ranks;
}

static int64_t sort_key(const WhyCapture *capture, WhySliceId slice, WhySliceOrder order,
                        const uint32_t *label_ranks)
{
    switch (order) {
    case WHY_BY_DURATION:
        return why_slice_duration(capture, slice);
    case WHY_BY_SELF_TIME:
        return why_slice_self_time(capture, slice);
    case WHY_BY_NAME:
        return label_ranks[capture->slices.label[slice]];
    case WHY_BY_TRACK:
        return why_slice_track(capture, slice);
    case WHY_BY_START:
        break;
    }
    return capture->slices.start[slice];
}

WhySliceList *why_slice_list_sort(const WhyCapture *capture, const WhySliceList *list,
                                  WhySliceOrder order, bool descending, GCancellable *cancellable,
                                  GError **error)
{
    g_autoptr(WhySliceList) sorted = why_slice_list_new();
    g_autoptr(WhyMemory) scratch = why_memory_new(0);
    const size_t len = list->slices.len;
    const uint32_t *label_ranks = order == WHY_BY_NAME ? rank_labels(scratch, capture) : NULL;
    WhyKeyed *keyed = why_memory_array(scratch, WhyKeyed, len);
    bool ok = keyed && (label_ranks || order != WHY_BY_NAME) &&
              why_column_reserve(sorted->memory, &sorted->slices, len);
    for (size_t i = 0; ok && i < len; i++) {
        const int64_t key = sort_key(capture, list->slices.at[i], order, label_ranks);
        keyed[i] = (WhyKeyed){descending ? -key : key, list->slices.at[i]};
        ok = i % CANCEL_CHECK_INTERVAL != 0 || !g_cancellable_is_cancelled(cancellable);
    }
    if (!ok || !why_sort_keyed(scratch, keyed, len, sorted->slices.at)) {
        why_memory_explain_failure(scratch, cancellable, error);
        return NULL;
    }
    sorted->slices.len = len;
    return g_steal_pointer(&sorted);
}

static double log_span(const WhyHistogram *histogram, WhyTime duration)
{
    return log1p((double)duration) - log1p((double)histogram->shortest);
}

unsigned why_histogram_bin(const WhyHistogram *histogram, WhyTime duration)
{
    const double whole = log_span(histogram, histogram->longest);
    const double share = whole > 0 ? log_span(histogram, duration) / whole : 0;
    return (unsigned)CLAMP(share * WHY_HISTOGRAM_BINS, 0, WHY_HISTOGRAM_BINS - 1);
}

WhyTime why_histogram_edge(const WhyHistogram *histogram, unsigned bin)
{
    if (bin >= WHY_HISTOGRAM_BINS)
        return histogram->longest;
    const double part = log_span(histogram, histogram->longest) * bin / WHY_HISTOGRAM_BINS;
    return llround(expm1(log1p((double)histogram->shortest) + part));
}

WhyHistogram why_histogram_make(const WhyCapture *capture, const WhySliceList *list)
{
    WhyHistogram histogram = {.shortest = list->slices.len > 0 ? INT64_MAX : 0};
    for (size_t i = 0; i < list->slices.len; i++) {
        const WhyTime duration = why_slice_duration(capture, list->slices.at[i]);
        histogram.shortest = MIN(histogram.shortest, duration);
        histogram.longest = MAX(histogram.longest, duration);
    }
    for (size_t i = 0; i < list->slices.len; i++) {
        const WhyTime duration = why_slice_duration(capture, list->slices.at[i]);
        const unsigned bin = why_histogram_bin(&histogram, duration);
        if (histogram.counts[bin]++ == 0 ||
            duration > why_slice_duration(capture, histogram.examples[bin]))
            histogram.examples[bin] = list->slices.at[i];
    }
    return histogram;
}
