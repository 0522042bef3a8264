/* Nests the slices of one tier of a track by their times, and lays them out in rows.
 *
 * Slices are taken in the order of their starts, the longer first. A lane is a stack of rows in
 * which everything nests properly. A slice goes under the tightest slice that contains it. If none
 * does, it is a root, and takes the lowest lane that is free:
 *
 *     lane 0   row 0   [------ a ------]       [-- e --]
 *              row 1     [- b -]
 *     lane 1   row 2              [---- c ----]           c starts inside a, and outlasts it
 *              row 3                     [ d ]
 *
 * Only slices of one tree nest in each other. A thread is a single tree, so there only a partial
 * overlap leaves lane 0; an async track has a tree for each root. A parent is looked for in just
 * two lanes of the tree, so the work for a slice does not grow with the number of lanes. */
#include "why-slice-tracker.h"

#include "why-slices-private.h"

/* A long track frees its staged slices as it is written, or they would be held twice. */
#define DISCARDED_AT_ONCE ((size_t)1 << 20)

/* A row while it is being filled. `last` is the range of its latest slice; those of a lane's rows
 * form the stack of open slices. `above` and `below` are the neighbouring rows, or WHY_NONE. */
typedef struct {
    WhyRange last;
    uint32_t above;
    uint32_t below;
    uint32_t depth;
    uint32_t len;
    WhySliceId next_slice;
} NestRow;

typedef struct {
    uint32_t root;
    /* The deepest row that is still open, or WHY_NONE. */
    uint32_t top;
    uint32_t tree;
} NestLane;

/* The two lanes in which a tree looks for parents: the lane of its root, and the lane of its latest
 * slice that overlapped another without nesting. */
typedef struct {
    uint32_t lanes[2];
} NestTree;

typedef struct {
    WhyMemory *memory;
    bool is_async;
    WhyTier tier;
    WhyStagedTrack *track;
    WHY_COLUMN(NestRow) rows;
    WHY_COLUMN(NestLane) lanes;
    WHY_COLUMN(NestTree) trees;
    /* A tournament tree over the lanes: each node is the earliest time at which a lane below it is
     * free. The leaves start at index `leaves`. */
    WhyTime *free_at;
    size_t leaves;
} Nester;

static inline bool nests_earlier(const WhyStagedSlice *a, const WhyStagedSlice *b,
                                 const void *context)
{
    return a->start != b->start ? a->start < b->start : a->end > b->end;
}

WHY_DEFINE_SORT(sort_slices, WhyStagedSlice, nests_earlier)

/* Reverses each run of sorted slices with the same start and end. */
static void reverse_ties(WhyStagedSlice *slices, size_t len)
{
    for (size_t first = 0, end; first < len; first = end) {
        for (end = first + 1; end < len && !nests_earlier(&slices[first], &slices[end], NULL);)
            end++;
        for (size_t a = first, b = end - 1; a < b; a++, b--) {
            const WhyStagedSlice kept = slices[a];
            slices[a] = slices[b];
            slices[b] = kept;
        }
    }
}

static inline WhyTime true_end(const WhyStagedSlice *slice)
{
    return slice->collapsed ? slice->start : slice->end;
}

static bool double_tournament(Nester *nester)
{
    const size_t leaves = MAX(nester->leaves * 2, 1);
    WhyTime *free_at = why_memory_array(nester->memory, WhyTime, 2 * leaves);
    if (!free_at)
        return false;
    for (size_t lane = 0; lane < leaves; lane++)
        free_at[leaves + lane] =
            lane < nester->leaves ? nester->free_at[nester->leaves + lane] : INT64_MIN;
    for (size_t node = leaves - 1; node > 0; node--)
        free_at[node] = MIN(free_at[2 * node], free_at[2 * node + 1]);
    why_memory_release(nester->memory, nester->free_at);
    nester->free_at = free_at;
    nester->leaves = leaves;
    return true;
}

static uint32_t add_row(Nester *nester, uint32_t above)
{
    const uint32_t depth = above == WHY_NONE ? 0 : nester->rows.at[above].depth + 1;
    const NestRow row = {.above = above, .below = WHY_NONE, .depth = depth};
    return why_column_push(nester->memory, &nester->rows, row) ? (uint32_t)nester->rows.len - 1
                                                               : WHY_NONE;
}

static uint32_t take_lowest_free_lane(Nester *nester, WhyRange range)
{
    if ((nester->leaves == 0 || nester->free_at[1] > range.start) && !double_tournament(nester))
        return WHY_NONE;
    WhyTime *free_at = nester->free_at;
    size_t node = 1;
    while (node < nester->leaves)
        node = free_at[2 * node] > range.start ? 2 * node + 1 : 2 * node;
    const uint32_t lane = (uint32_t)(node - nester->leaves);
    for (free_at[node] = range.end; (node /= 2) > 0;)
        free_at[node] = MIN(free_at[2 * node], free_at[2 * node + 1]);

    if (lane < nester->lanes.len)
        return lane;
    const NestLane added = {add_row(nester, WHY_NONE), WHY_NONE, WHY_NONE};
    return added.root != WHY_NONE && why_column_push(nester->memory, &nester->lanes, added)
               ? lane
               : WHY_NONE;
}

/* Pops the slices that have ended when `slice` starts, and gives the row then on top, or NULL. */
static inline const NestRow *unwind(const Nester *nester, NestLane *lane,
                                    const WhyStagedSlice *slice)
{
    while (lane->top != WHY_NONE) {
        const NestRow *row = &nester->rows.at[lane->top];
        if (row->last.end > slice->start || (G_UNLIKELY(row->last.end == slice->start) &&
                                             slice->collapsed && row->depth < slice->open_count))
            return row;
        lane->top = row->above;
    }
    return NULL;
}

static inline uint32_t place_below(Nester *nester, NestLane *lane)
{
    if (nester->rows.at[lane->top].below == WHY_NONE) {
        const uint32_t added = add_row(nester, lane->top);
        nester->rows.at[lane->top].below = added;
    }
    return lane->top = nester->rows.at[lane->top].below;
}

/* Finds a slice's row. WHY_NONE when memory is refused. */
static inline uint32_t place(Nester *nester, const WhyStagedSlice *slice, WhyRange range)
{
    const uint32_t tree_number = nester->is_async ? slice->tree : 0;
    while (tree_number >= nester->trees.len)
        if (!why_column_push(nester->memory, &nester->trees, (NestTree){{WHY_NONE, WHY_NONE}}))
            return WHY_NONE;
    NestTree *tree = &nester->trees.at[tree_number];

    NestLane *tightest = NULL;
    bool open[2] = {false, false};
    for (int i = 0; i < 2; i++) {
        NestLane *lane = tree->lanes[i] == WHY_NONE ? NULL : &nester->lanes.at[tree->lanes[i]];
        const NestRow *top = lane && lane->tree == tree_number ? unwind(nester, lane, slice) : NULL;
        open[i] = top != NULL;
        if (top && range.end <= top->last.end &&
            (!tightest || top->last.start > nester->rows.at[tightest->top].last.start))
            tightest = lane;
    }
    if (tightest)
        return place_below(nester, tightest);

    if ((open[0] || open[1]) && !nester->is_async && nester->tier == WHY_TIER_STACK &&
        range.end != WHY_TIME_OPEN)
        why_tally_add(&nester->track->overlaps, range.start);
    const uint32_t taken = take_lowest_free_lane(nester, range);
    if (taken == WHY_NONE)
        return WHY_NONE;
    tree->lanes[open[0] ? 1 : 0] = taken;
    NestLane *lane = &nester->lanes.at[taken];
    lane->tree = tree_number;
    return lane->top = lane->root;
}

static bool assign_rows(Nester *nester, uint32_t *row_of_slice)
{
    const WhyStagedSlices slices = nester->track->tiers[nester->tier];
    const bool is_one_tree = !nester->is_async;
    for (size_t i = 0; i < slices.len; i++) {
        const WhyStagedSlice *slice = &slices.at[i];
        const WhyRange range = {slice->start, true_end(slice)};
        /* Until a thread has an overlap, there is only one lane to look in. */
        const NestRow *top =
            is_one_tree && nester->lanes.len == 1 ? unwind(nester, nester->lanes.at, slice) : NULL;
        const uint32_t row = top && range.end <= top->last.end
                                 ? place_below(nester, nester->lanes.at)
                                 : place(nester, slice, range);
        if (row == WHY_NONE)
            return false;
        row_of_slice[i] = row;
        nester->rows.at[row].last = range;
        nester->rows.at[row].len++;
    }
    return true;
}

/* Lists the rows lane by lane, and gives each its run of the capture's slices. */
static void number_rows(Nester *nester, WhySliceId first, WhyRow *finished)
{
    for (size_t lane = 0; lane < nester->lanes.len; lane++) {
        for (uint32_t at = nester->lanes.at[lane].root; at != WHY_NONE;
             at = nester->rows.at[at].below) {
            NestRow *row = &nester->rows.at[at];
            *finished++ = (WhyRow){first, row->len, row->depth, NULL};
            row->next_slice = first;
            first += row->len;
        }
    }
}

static void write_slices(WhyBuilder *builder, Nester *nester, const uint32_t *row_of_slice)
{
    /* Local copies, as the compiler must assume that a store to `flags` changes anything. */
    const WhySlices out = builder->capture->slices;
    const WhyStagedSlices slices = nester->track->tiers[nester->tier];
    const WhyTime origin = builder->capture->origin;
    const WhyTime capture_end = origin + builder->capture->duration;
    const bool is_async = nester->is_async;
    NestRow *const rows = nester->rows.at;
    WhyStagedTrack *const track = nester->track;
    for (size_t i = 0; i < slices.len; i++) {
        if (i % DISCARDED_AT_ONCE == 0 && i > 0)
            why_memory_discard(&slices.at[i - DISCARDED_AT_ONCE],
                               DISCARDED_AT_ONCE * sizeof(WhyStagedSlice));
        const WhyStagedSlice slice = slices.at[i];
        NestRow *row = &rows[row_of_slice[i]];
        const WhySliceId id = row->next_slice++;
        const bool unbegun = is_async && slice.event == WHY_EVENT_LACKING(WHY_LACKS_START);
        const bool unfinished = (slice.end == WHY_TIME_OPEN && !slice.collapsed) || unbegun ||
                                (is_async && slice.event == WHY_EVENT_LACKING(WHY_LACKS_END));
        out.start[id] = slice.start - origin;
        out.end[id] = MIN(true_end(&slice), capture_end) - origin;
        out.label[id] = slice.label;
        out.args[id] = slice.args;
        out.flags[id] = (uint8_t)(slice.kind | (unfinished ? WHY_SLICE_UNFINISHED : 0) |
                                  (unbegun ? WHY_SLICE_UNBEGUN : 0));
        /* Parents come first, so the parent is the last slice written to the row above. */
        out.parent[id] = row->above == WHY_NONE ? WHY_NONE : rows[row->above].next_slice - 1;
        if (out.cpu)
            out.cpu[id] = is_async || slice.collapsed || unfinished ? WHY_TIME_NONE : slice.cpu;
        if (is_async && slice.event < WHY_EVENT_LACKING(WHY_LACKS_END))
            builder->trackers.slices->async_events.at[slice.event].slice = id;
        if (!unfinished)
            track->finished_slices[slice.kind]++;
        else if (nester->tier == WHY_TIER_STACK)
            why_tally_add(&track->unfinished, slice.start);
    }
}

bool why_nest_tier(WhyBuilder *builder, WhyStagedTrack *track, WhyTier tier, WhySliceId first)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(builder->memory);
    WhyStagedSlices *slices = &track->tiers[tier];
    if (!sort_slices(memory, slices->at, slices->len, NULL))
        return false;
    if (builder->sources.at[builder->groups.at[track->group].source].parents_come_last)
        reverse_ties(slices->at, slices->len);

    Nester nester = {
        .memory = memory, .is_async = track->kind == WHY_TRACK_ASYNC, .tier = tier, .track = track};
    uint32_t *row_of_slice = why_memory_array(memory, uint32_t, slices->len);
    if (!row_of_slice || !assign_rows(&nester, row_of_slice))
        return false;
    WhyRow *rows = why_track_add_rows(
        builder->memory, &builder->capture->tracks.at[track->finished], nester.rows.len);
    if (!rows)
        return false;
    number_rows(&nester, first, rows);
    write_slices(builder, &nester, row_of_slice);
    why_column_clear(memory, slices);
    return true;
}
