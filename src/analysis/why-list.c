#include "why-list.h"

#include "why-sort.h"

#define CANCEL_CHECK_INTERVAL (1U << 16)

WhyList *why_list_new(void)
{
    WhyList *list = g_atomic_rc_box_new0(WhyList);
    list->memory = why_memory_new(0);
    return list;
}

WhyList *why_list_ref(WhyList *list)
{
    return g_atomic_rc_box_acquire(list);
}

static void clear_list(void *data)
{
    why_memory_free(((WhyList *)data)->memory);
}

void why_list_unref(WhyList *list)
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

WhyList *why_list_filter(uint32_t count, WhyListTest passes, const void *data,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_list_new();
    bool ok = true;
    for (uint32_t row = 0; ok && row < count; row++)
        ok = (!passes(row, data) || why_column_push(list->memory, &list->items, row)) &&
             (row % CANCEL_CHECK_INTERVAL != 0 || !g_cancellable_is_cancelled(cancellable));
    if (ok)
        return g_steal_pointer(&list);
    why_memory_explain_failure(list->memory, cancellable, error);
    return NULL;
}

WhyList *why_list_sort(const WhyCapture *capture, const WhyList *list, WhyListOrder order,
                       GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) sorted = why_list_new();
    g_autoptr(WhyMemory) scratch = why_memory_new(0);
    const size_t len = list->items.len;
    const uint32_t *label_ranks = order.by_name ? rank_labels(scratch, capture) : NULL;
    WhyKeyed *keyed = why_memory_array(scratch, WhyKeyed, len);
    bool ok = keyed && (label_ranks || !order.by_name) &&
              why_column_reserve(sorted->memory, &sorted->items, len);
    for (size_t i = 0; ok && i < len; i++) {
        int64_t key = order.key(capture, list->items.at[i], order.field, order.data);
        key = label_ranks ? label_ranks[key] : key;
        keyed[i] = (WhyKeyed){key == WHY_TIME_NONE ? INT64_MAX
                              : order.descending   ? -key
                                                   : key,
                              list->items.at[i]};
        ok = i % CANCEL_CHECK_INTERVAL != 0 || !g_cancellable_is_cancelled(cancellable);
    }
    if (!ok || !why_sort_keyed(scratch, keyed, len, sorted->items.at)) {
        why_memory_explain_failure(scratch, cancellable, error);
        return NULL;
    }
    sorted->items.len = len;
    return g_steal_pointer(&sorted);
}
