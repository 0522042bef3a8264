/* Walks the order of why-ranking.h. A step is one pass over the frames, so nothing is stored. */
#include "why-ranking.h"

#include "why-sort.h"

typedef struct {
    bool is_chosen;
    WhyTime duration;
    uint32_t frame;
} Rank;

bool why_ranking_is_chosen(WhyRanking ranking, uint32_t frame)
{
    const GArray *chosen = ranking.chosen;
    if (!chosen)
        return false;
    const uint32_t at = WHY_BISECT(i, 0, chosen->len, g_array_index(chosen, uint32_t, i) >= frame);
    return at < chosen->len && g_array_index(chosen, uint32_t, at) == frame;
}

static Rank rank_of(WhyRanking ranking, uint32_t frame)
{
    return (Rank){why_ranking_is_chosen(ranking, frame),
                  why_frame_duration(&ranking.series->frames[frame]), frame};
}

static bool precedes(Rank a, Rank b)
{
    if (a.is_chosen != b.is_chosen)
        return a.is_chosen;
    return a.duration != b.duration ? a.duration > b.duration : a.frame < b.frame;
}

uint32_t why_ranking_step(WhyRanking ranking, uint32_t from, int direction)
{
    const Rank start = from == WHY_NONE ? (Rank){true, INT64_MAX, 0} : rank_of(ranking, from);
    const bool goes_on = direction > 0;
    Rank nearest = {.frame = WHY_NONE};
    for (uint32_t frame = 0; frame < ranking.series->len; frame++) {
        const Rank rank = rank_of(ranking, frame);
        if (frame != from && precedes(start, rank) == goes_on &&
            (nearest.frame == WHY_NONE || precedes(rank, nearest) == goes_on))
            nearest = rank;
    }
    return nearest.frame;
}

uint32_t why_ranking_count_before(WhyRanking ranking, uint32_t frame)
{
    const Rank rank = rank_of(ranking, frame);
    uint32_t count = 0;
    for (uint32_t other = 0; other < ranking.series->len; other++)
        count += precedes(rank_of(ranking, other), rank);
    return count;
}
