/* Finds the tasks that a pool runs only when it has nothing more urgent. A name is such background
 * work if its tasks are overtaken time and again, and hardly ever start while others queue. */
#include "why-draft.h"

#define LEAST_OVERTAKEN 3
/* One in this many may start ahead of urgent tasks, as happens when two workers race. */
#define MOST_OUT_OF_TURN 20
/* Each round leaves out the names that were not background to the rest. */
#define ROUNDS 4

typedef struct {
    uint32_t tasks;
    uint32_t overtaken;
    uint32_t out_of_turn;
    bool is_background;
} Record;

typedef struct {
    WhyDraft *draft;
    /* For each claim, the row of its pool and name; WHY_NONE for one that no worker took. */
    uint32_t *rows;
    WHY_COLUMN(Record) records;
    /* For each pool. */
    WhyTime *times;
} Finder;

/* Stamps on different threads can be out of order by this much. */
static WhyTime margin_of(const WhyDraftClaim *claim)
{
    return (claim->range.end - claim->range.start) / 8;
}

static bool count_overtaken(Finder *finder, WhyMemory *memory)
{
    const WhyDraft *draft = finder->draft;
    WhyMap numbers = {0};
    /* When the latest task to be ready became so, of those that have started. */
    WhyTime *newest = finder->times;
    for (size_t id = 0, begun = 0; id < draft->claims.len; id++) {
        const WhyDraftClaim *claim = &draft->claims.at[id];
        const uint32_t pool = claim->lines[0];
        finder->rows[id] = WHY_NONE;
        if (claim->task == WHY_NONE || draft->network->slots.at[claim->slot].line != pool)
            continue;
        for (; begun < id; begun++) {
            const WhyDraftClaim *other = &draft->claims.at[begun];
            if (other->range.start >= claim->range.start - margin_of(claim))
                break;
            if (finder->rows[begun] != WHY_NONE)
                newest[other->lines[0]] = MAX(newest[other->lines[0]], other->ready);
        }
        const WhyLabelId label = why_task(draft->capture, claim->task)->label;
        const uint32_t row = finder->rows[id] =
            why_map_number(memory, &numbers, why_pair(pool, draft->capture->labels.at[label].key));
        if (row == WHY_NONE ||
            (row == finder->records.len && !why_column_push(memory, &finder->records, (Record){0})))
            return false;
        Record *record = &finder->records.at[row];
        record->tasks++;
        record->overtaken += newest[pool] > claim->ready;
        record->is_background =
            record->overtaken >= LEAST_OVERTAKEN && record->overtaken >= record->tasks / 10;
    }
    return true;
}

/* Returns whether any name was left out. */
static bool leave_out_those_out_of_turn(const Finder *finder)
{
    const WhyDraft *draft = finder->draft;
    /* When the oldest urgent task that starts later became ready. */
    WhyTime *oldest = finder->times;
    for (size_t pool = 0; pool < draft->network->pools.len; pool++)
        oldest[pool] = INT64_MAX;
    for (size_t id = draft->claims.len, later = id; id-- > 0;) {
        const WhyDraftClaim *claim = &draft->claims.at[id];
        if (finder->rows[id] == WHY_NONE || !finder->records.at[finder->rows[id]].is_background)
            continue;
        for (; later > id + 1; later--) {
            const WhyDraftClaim *other = &draft->claims.at[later - 1];
            const uint32_t row = finder->rows[later - 1];
            if (other->range.start <= claim->range.start + margin_of(claim))
                break;
            if (row != WHY_NONE && !finder->records.at[row].is_background)
                oldest[other->lines[0]] = MIN(oldest[other->lines[0]], other->ready);
        }
        finder->records.at[finder->rows[id]].out_of_turn +=
            oldest[claim->lines[0]] < claim->range.start - margin_of(claim);
    }
    bool has_changed = false;
    for (size_t i = 0; i < finder->records.len; i++) {
        Record *record = &finder->records.at[i];
        const bool is_left_out = record->out_of_turn > record->tasks / MOST_OUT_OF_TURN;
        record->is_background &= !is_left_out;
        record->out_of_turn = 0;
        has_changed |= is_left_out;
    }
    return has_changed;
}

bool why_draft_find_background(WhyDraft *draft)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(draft->scratch);
    Finder finder = {draft, why_memory_array(memory, uint32_t, draft->claims.len),
                     .times = why_memory_array(memory, WhyTime, draft->network->pools.len)};
    if (!finder.rows || !finder.times || !count_overtaken(&finder, memory))
        return false;
    bool is_settled = false;
    for (int round = 0; !is_settled && round < ROUNDS; round++)
        is_settled = !leave_out_those_out_of_turn(&finder);
    for (size_t id = 0; is_settled && id < draft->claims.len; id++)
        draft->network->claims.at[id].is_background =
            finder.rows[id] != WHY_NONE && finder.records.at[finder.rows[id]].is_background;
    return true;
}
