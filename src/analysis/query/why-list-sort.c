/* Sorts a list without a key beside every row, which for 100 million rows would take gigabytes. It
 * is a sample sort. A sorted sample of the keys gives the buckets' lower bounds, each row goes into
 * its bucket, and the buckets are sorted on all cores. Only a bucket being sorted has its keys in
 * memory. Rows with equal keys keep their order.
 *
 *   keys of the rows   7 2 9 4 1 8 5 3       lower bounds at 4 and 7
 *   in buckets         2 1 3 | 4 5 | 7 9 8
 *   sorted             1 2 3 | 4 5 | 7 8 9
 */
#include "why-list.h"

#include "why-parallel.h"
#include "why-sort.h"

/* A bucket of about this many rows is sorted within the cache. */
#define BUCKET_LEN (1U << 14)
#define MAX_BUCKETS (1U << 12)
#define SAMPLES_PER_BUCKET 16

/* A row's key in the high half and its place in the list in the low half, so that many equal keys
 * spread over several buckets, in order. */
typedef __int128 Rank;

typedef struct {
    const WhyCapture *capture;
    const WhyIndexes *rows;
    WhyListOrder order;
    WhyMemory *scratch;
    const uint32_t *label_ranks;
    /* A power of two. */
    uint32_t bucket_count;
    Rank *lower_bounds;
    uint16_t *bucket_of_place;
    /* Where each bucket ends in `sorted`. */
    uint32_t *bucket_ends;
    uint32_t *sorted;
} Sorting;

static bool named_earlier(const WhyLabelId *a, const WhyLabelId *b, const void *context)
{
    const WhyCapture *capture = context;
    return strverscmp(why_capture_text(capture, capture->labels.at[*a].name),
                      why_capture_text(capture, capture->labels.at[*b].name)) < 0;
}

WHY_DEFINE_SORT(sort_labels, WhyLabelId, named_earlier)

/* Each label's rank in the order of the names. Equal names share one. */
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
        ranks[order[i]] = ranks[order[i - 1]] + named_earlier(&order[i - 1], &order[i], capture);
    return ranks;
}

static int64_t key_of(const Sorting *sorting, uint32_t row)
{
    const WhyListOrder *order = &sorting->order;
    int64_t key = order->key(sorting->capture, row, order->data);
    if (key == WHY_TIME_NONE)
        return INT64_MAX;
    key = sorting->label_ranks ? sorting->label_ranks[key] : key;
    return order->descending ? -key : key;
}

static Rank rank_at(const Sorting *sorting, size_t place)
{
    return (Rank)key_of(sorting, sorting->rows->at[place]) * ((Rank)1 << 64) + place;
}

static inline bool ranks_lower(const Rank *a, const Rank *b, const void *context)
{
    return *a < *b;
}

WHY_DEFINE_SORT(sort_ranks, Rank, ranks_lower)

static bool choose_buckets(Sorting *sorting)
{
    const size_t len = sorting->rows->len;
    sorting->bucket_count = 1;
    while (sorting->bucket_count < MIN(len / BUCKET_LEN, MAX_BUCKETS))
        sorting->bucket_count *= 2;
    const size_t sample_count = (size_t)sorting->bucket_count * SAMPLES_PER_BUCKET;
    Rank *samples = sorting->lower_bounds = why_memory_array(sorting->scratch, Rank, sample_count);
    if (!samples)
        return false;
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = rank_at(sorting, why_hash_mix(i, 0x9e3779b97f4a7c15) % len);
    if (!sort_ranks(sorting->scratch, samples, sample_count, NULL))
        return false;
    for (size_t bucket = 0; bucket < sorting->bucket_count; bucket++)
        samples[bucket] = samples[bucket * SAMPLES_PER_BUCKET];
    return true;
}

static bool assign_buckets(size_t part, void *data)
{
    const Sorting *sorting = data;
    const size_t end = MIN((part + 1) * BUCKET_LEN, sorting->rows->len);
    for (size_t place = part * BUCKET_LEN; place < end; place++) {
        const Rank rank = rank_at(sorting, place);
        uint32_t bucket = 0;
        /* A binary search without branches: the mask is all ones if the comparison holds. */
        for (uint32_t step = sorting->bucket_count / 2; step > 0; step /= 2)
            bucket += step & -(uint32_t)(sorting->lower_bounds[bucket + step] <= rank);
        sorting->bucket_of_place[place] = (uint16_t)bucket;
    }
    return true;
}

static bool fill_buckets(Sorting *sorting, GCancellable *cancellable)
{
    const size_t len = sorting->rows->len;
    const size_t parts = sorting->bucket_count > 1 ? (len - 1) / BUCKET_LEN + 1 : 0;
    sorting->bucket_of_place = why_memory_array(sorting->scratch, uint16_t, len);
    sorting->bucket_ends = why_memory_array(sorting->scratch, uint32_t, sorting->bucket_count + 1);
    if (!sorting->bucket_of_place || !sorting->bucket_ends ||
        !why_parallel_run(why_parallel_width(), parts, assign_buckets, sorting, cancellable))
        return false;
    /* A counting sort. `next[b]` is first set to where bucket b starts, and advances with each row
     * that is stored, so that it finally holds the bucket's end. */
    uint32_t *next = sorting->bucket_ends;
    for (size_t place = 0; place < len; place++)
        next[sorting->bucket_of_place[place] + 1]++;
    for (uint32_t bucket = 1; bucket < sorting->bucket_count; bucket++)
        next[bucket] += next[bucket - 1];
    for (size_t place = 0; place < len; place++) {
        if (g_cancellable_is_cancelled(cancellable))
            return false;
        sorting->sorted[next[sorting->bucket_of_place[place]]++] = sorting->rows->at[place];
    }
    why_memory_release(sorting->scratch, sorting->bucket_of_place);
    return true;
}

static bool sort_bucket(size_t bucket, void *data)
{
    const Sorting *sorting = data;
    const uint32_t start = bucket > 0 ? sorting->bucket_ends[bucket - 1] : 0;
    const uint32_t len = sorting->bucket_ends[bucket] - start;
    uint32_t *rows = sorting->sorted + start;
    WhyKeyed *keyed = why_memory_array(sorting->scratch, WhyKeyed, len);
    for (uint32_t i = 0; keyed && i < len; i++)
        keyed[i] = (WhyKeyed){key_of(sorting, rows[i]), rows[i]};
    return keyed && why_sort_keyed(sorting->scratch, keyed, len, rows);
}

WhyList *why_list_sort(const WhyCapture *capture, const WhyList *list, WhyListOrder order,
                       GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) sorted = why_list_new();
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    const size_t len = list->items.len;
    if (len == 0)
        return g_steal_pointer(&sorted);
    sorted->items = (WhyIndexes){why_memory_array(sorted->memory, uint32_t, len), len, len};
    Sorting sorting = {capture, &list->items, order, scratch, .sorted = sorted->items.at};
    if (order.by_name)
        sorting.label_ranks = rank_labels(scratch, capture);
    if (sorting.sorted && (!order.by_name || sorting.label_ranks) && choose_buckets(&sorting) &&
        fill_buckets(&sorting, cancellable) &&
        why_parallel_run(why_parallel_width(), sorting.bucket_count, sort_bucket, &sorting,
                         cancellable))
        return g_steal_pointer(&sorted);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}
