/* A depth-first search against the arcs, for why-depths.h. */
#include "why-depths.h"

typedef enum { UNSEEN, OPEN, DONE } Progress;

typedef struct {
    /* The next arc into the vertex to look at, counted from 1. */
    uint32_t arc;
    uint32_t caller;
    Progress progress;
} Visit;

bool why_depths_raise(WhyMemory *memory, WhyArcs *arcs, uint32_t *depths, uint32_t count)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    Visit *visits = why_memory_array(scratch, Visit, count);
    uint32_t *next = why_memory_array(scratch, uint32_t, arcs->len);
    if (!visits || !next)
        return false;
    for (uint32_t i = 0; i < arcs->len; i++) {
        next[i] = visits[arcs->at[i].to].arc;
        visits[arcs->at[i].to].arc = i + 1;
    }

    for (uint32_t root = 0; root < count; root++) {
        visits[root].caller = WHY_NONE;
        for (uint32_t at = root; at != WHY_NONE;) {
            Visit *visit = &visits[at];
            visit->progress = visit->arc > 0 ? OPEN : DONE;
            if (visit->progress == DONE) {
                at = visit->caller;
                continue;
            }
            const WhyArc *arc = &arcs->at[visit->arc - 1];
            if (visits[arc->from].progress == UNSEEN) {
                visits[arc->from].caller = at;
                at = arc->from;
                continue;
            }
            if (visits[arc->from].progress == DONE)
                depths[at] = MAX(depths[at], depths[arc->from] + arc->length);
            visit->arc = next[visit->arc - 1];
        }
    }
    arcs->len = 0;
    return true;
}
