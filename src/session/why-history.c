#include "why-history.h"

#define MAX_PLACES 200

/* Two stacks of WhyPlace, each with the nearest place at its head. */
struct WhyHistory {
    GQueue back;
    GQueue forward;
};

WhyHistory *why_history_new(void)
{
    return g_new0(WhyHistory, 1);
}

void why_history_free(WhyHistory *history)
{
    g_queue_clear_full(&history->back, (GDestroyNotify)why_place_free);
    g_queue_clear_full(&history->forward, (GDestroyNotify)why_place_free);
    g_free(history);
}

void why_history_push(WhyHistory *history, WhyPlace *place)
{
    if (history->back.length > 0 && why_place_equal(place, g_queue_peek_head(&history->back)))
        why_place_free(place);
    else
        g_queue_push_head(&history->back, place);
    if (history->back.length > MAX_PLACES)
        why_place_free(g_queue_pop_tail(&history->back));
    g_queue_clear_full(&history->forward, (GDestroyNotify)why_place_free);
}

bool why_history_can_travel(const WhyHistory *history, int direction)
{
    return (direction < 0 ? history->back : history->forward).length > 0;
}

WhyPlace *why_history_travel(WhyHistory *history, WhyPlace *here, int direction)
{
    GQueue *ahead = direction < 0 ? &history->back : &history->forward;
    /* A move that ran into the capture's edge pushed a place that it never left. */
    while (ahead->length > 1 && why_place_equal(here, g_queue_peek_head(ahead)))
        why_place_free(g_queue_pop_head(ahead));
    g_queue_push_head(direction < 0 ? &history->forward : &history->back, here);
    return g_queue_pop_head(ahead);
}
