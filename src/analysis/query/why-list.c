#include "why-list.h"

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
