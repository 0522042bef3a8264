/* Makes and filters the lists of why-list.h. Sorting is in why-list-sort.c. */
#include "why-list.h"

WhyList *why_list_new(void)
{
    return why_result_new(sizeof(WhyList));
}

WhyList *why_list_filter(uint32_t count, WhyListTest passes, const void *data,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyList) list = why_list_new();
    bool ok = true;
    for (uint32_t row = 0; ok && row < count; row++)
        ok = (!passes(row, data) || why_column_push(list->memory, &list->items, row)) &&
             !g_cancellable_is_cancelled(cancellable);
    if (ok)
        return g_steal_pointer(&list);
    why_memory_explain_failure(list->memory, cancellable, error);
    return NULL;
}
