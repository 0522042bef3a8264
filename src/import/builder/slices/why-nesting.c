/* Nests one track's slices by their times and lays them out in rows.
 *
 * A lane is a stack of rows in which everything nests properly. A slice goes under the tightest
 * slice that contains it in one of its tree's two lanes. If there is none, it is a root, and takes
 * the lowest free lane. A thread is a single tree, so there only a partial overlap leaves lane 0.
 */
#include "why-builder-private.h"

#include "why-sort.h"
#include "why-summary.h"
#include "why-tier-index.h"

/* A long track gives up its staged slices as it is written, or it would be held twice. */
#define DISCARDED_AT_ONCE ((size_t)1 << 20)

/* A row in the making. Its last slice is that level of the lane's stack. */
typedef struct {
    WhyRange last;
    uint32_t above;
    uint32_t below;
    uint32_t depth;
    uint32_t len;
    WhySliceId next_slice;
} Row;

typedef struct {
    uint32_t root;
    /* The deepest row that is still open, or WHY_NONE. */
    uint32_t top;
    uint32_t tree;
} Lane;

/* The lane of a tree's root, and that of its latest overlap. */
typedef struct {
    uint32_t lanes[2];
} Tree;

typedef struct {
    WhyMemory *memory;
    WhyStagedTrack *staged;
    WhyTier tier;
    WhyStagedSlices *slices;
    WhyTime origin;
    WhyTime capture_end;
    WHY_COLUMN(Row) rows;
    WHY_COLUMN(Lane) lanes;
    WHY_COLUMN(Tree) trees;
    /* A tournament over the lanes: each node is the earliest time that a lane below it is free. */
    WhyTime *free_at;
    size_t leaves;
} Nester;

static inline bool nests_earlier(const WhyStagedSlice *a, const WhyStagedSlice *b,
                                 const void *context)
{
    return a->start != b->start ? a->start < b->start : a->end > b->end;
}

WHY_DEFINE_SORT(sort_slices, WhyStagedSlice, nests_earlier)

static void reverse_twins(WhyStagedSlice *slices, size_t len)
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
        free_at[leaves + lane] = nester->free_at && lane < nester->leaves
                                     ? nester->free_at[nester->leaves + lane]
                                     : INT64_MIN;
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
    const Row row = {.above = above, .below = WHY_NONE, .depth = depth};
    return why_column_push(nester->memory, &nester->rows, row) ? (uint32_t)nester->rows.len - 1
                                                               : WHY_NONE;
}

static uint32_t take_lowest_free_lane(Nester *nester, WhyRange span)
{
    if ((!nester->free_at || nester->free_at[1] > span.start) && !double_tournament(nester))
        return WHY_NONE;
    WhyTime *free_at = nester->free_at;
    size_t node = 1;
    while (node < nester->leaves)
        node = 2 * node + (free_at[2 * node] > span.start);
    const uint32_t lane = (uint32_t)(node - nester->leaves);
    for (free_at[node] = span.end; (node /= 2) > 0;)
        free_at[node] = MIN(free_at[2 * node], free_at[2 * node + 1]);

    if (lane < nester->lanes.len)
        return lane;
    const Lane added = {add_row(nester, WHY_NONE), WHY_NONE, WHY_NONE};
    return added.root != WHY_NONE && why_column_push(nester->memory, &nester->lanes, added)
               ? lane
               : WHY_NONE;
}

/* Pops what has ended when `slice` starts, and gives the row of what is then on top. */
static inline const Row *unwind(const Nester *nester, Lane *lane, const WhyStagedSlice *slice)
{
    while (lane->top != WHY_NONE) {
        const Row *row = &nester->rows.at[lane->top];
        if (row->last.end > slice->start || (G_UNLIKELY(row->last.end == slice->start) &&
                                             slice->collapsed && row->depth < slice->open_count))
            return row;
        lane->top = row->above;
    }
    return NULL;
}

static inline uint32_t place_below(Nester *nester, Lane *lane)
{
    if (nester->rows.at[lane->top].below == WHY_NONE) {
        const uint32_t added = add_row(nester, lane->top);
        nester->rows.at[lane->top].below = added;
    }
    return lane->top = nester->rows.at[lane->top].below;
}

/* The slice's row, or WHY_NONE when memory is refused. */
static inline uint32_t place(Nester *nester, const WhyStagedSlice *slice, WhyRange span)
{
    const uint32_t tree_number = nester->staged->kind == WHY_TRACK_ASYNC ? slice->tree : 0;
    while (tree_number >= nester->trees.len)
        if (!why_column_push(nester->memory, &nester->trees, (Tree){{WHY_NONE, WHY_NONE}}))
            return WHY_NONE;
    Tree *tree = &nester->trees.at[tree_number];

    Lane *tightest = NULL;
    bool open[2] = {false, false};
    for (int i = 0; i < 2; i++) {
        Lane *lane = tree->lanes[i] == WHY_NONE ? NULL : &nester->lanes.at[tree->lanes[i]];
        const Row *top = lane && lane->tree == tree_number ? unwind(nester, lane, slice) : NULL;
        open[i] = top != NULL;
        if (top && span.end <= top->last.end &&
            (!tightest || top->last.start > nester->rows.at[tightest->top].last.start))
            tightest = lane;
    }
    if (tightest)
        return place_below(nester, tightest);

    if ((open[0] || open[1]) && nester->staged->kind != WHY_TRACK_ASYNC &&
        nester->tier == WHY_TIER_STACK && span.end != WHY_TIME_OPEN)
        why_tally_add(&nester->staged->overlaps, span.start);
    const uint32_t taken = take_lowest_free_lane(nester, span);
    if (taken == WHY_NONE)
        return WHY_NONE;
    tree->lanes[open[0]] = taken;
    Lane *lane = &nester->lanes.at[taken];
    lane->tree = tree_number;
    return lane->top = lane->root;
}

static bool assign_rows(Nester *nester, uint32_t *row_of_slice)
{
    const WhyStagedSlices slices = *nester->slices;
    const bool is_one_tree = nester->staged->kind != WHY_TRACK_ASYNC;
    for (size_t i = 0; i < slices.len; i++) {
        const WhyStagedSlice *slice = &slices.at[i];
        const WhyRange span = {slice->start, true_end(slice)};
        /* Until a thread has an overlap, there is only one lane to look in. */
        const Row *top =
            is_one_tree && nester->lanes.len == 1 ? unwind(nester, nester->lanes.at, slice) : NULL;
        const uint32_t row = top && span.end <= top->last.end
                                 ? place_below(nester, nester->lanes.at)
                                 : place(nester, slice, span);
        if (row == WHY_NONE)
            return false;
        row_of_slice[i] = row;
        nester->rows.at[row].last = span;
        nester->rows.at[row].len++;
    }
    return true;
}

static void number_rows(Nester *nester, WhySliceId first, WhyRow *finished)
{
    for (size_t lane = 0; lane < nester->lanes.len; lane++) {
        for (uint32_t at = nester->lanes.at[lane].root; at != WHY_NONE;
             at = nester->rows.at[at].below) {
            Row *row = &nester->rows.at[at];
            *finished++ = (WhyRow){first, row->len, row->depth, NULL};
            row->next_slice = first;
            first += row->len;
        }
    }
}

static void write_slices(WhyBuilder *builder, Nester *nester, const uint32_t *row_of_slice)
{
    WhyStagedTrack *staged = nester->staged;
    /* Copies, as a store to `flags` could change anything for all that the compiler knows. */
    const WhySlices out = builder->capture->slices;
    const WhyStagedSlices slices = *nester->slices;
    const WhyTime origin = nester->origin;
    const WhyTime capture_end = nester->capture_end;
    const bool is_async = staged->kind == WHY_TRACK_ASYNC;
    Row *const rows = nester->rows.at;
    for (size_t i = 0; i < slices.len; i++) {
        if (i % DISCARDED_AT_ONCE == 0 && i > 0)
            why_memory_discard(&slices.at[i - DISCARDED_AT_ONCE],
                               DISCARDED_AT_ONCE * sizeof(WhyStagedSlice));
        const WhyStagedSlice slice = slices.at[i];
        Row *row = &rows[row_of_slice[i]];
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
            builder->async_events.at[slice.event].slice = id;
        if (!unfinished)
            staged->finished_by_kind[slice.kind]++;
        else if (nester->tier == WHY_TIER_STACK)
            why_tally_add(&staged->unfinished, slice.start);
    }
}

/* Appends a tier's rows to those of its track. */
static bool nest_tier(WhyBuilder *builder, WhyStagedTrack *staged, WhyTier tier, WhySliceId first)
{
    WhyMemory *memory = builder->memory;
    WhyCapture *capture = builder->capture;
    WhyTrack *track = &capture->tracks.at[staged->finished];
    WhyStagedSlices *slices = why_staged_tier(staged, tier);
    if (!sort_slices(memory, slices->at, slices->len, NULL))
        return false;
    if (builder->sources.at[builder->groups.at[staged->group].source].parents_come_last)
        reverse_twins(slices->at, slices->len);

    Nester nester = {.memory = memory,
                     .staged = staged,
                     .tier = tier,
                     .slices = slices,
                     .origin = capture->origin,
                     .capture_end = capture->origin + capture->duration};
    uint32_t *row_of_slice = why_memory_array(memory, uint32_t, slices->len);
    if (!row_of_slice || !assign_rows(&nester, row_of_slice))
        return false;
    WhyRow *rows = why_memory_resize(memory, (void *)track->rows,
                                     track->row_count + nester.rows.len, sizeof *rows);
    if (!rows)
        return false;
    number_rows(&nester, first, rows + track->row_count);
    write_slices(builder, &nester, row_of_slice);
    track->rows = rows;
    track->row_count += (uint32_t)nester.rows.len;

    why_column_clear(memory, slices);
    void *const spent[] = {row_of_slice, nester.rows.at, nester.lanes.at, nester.trees.at,
                           nester.free_at};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(memory, spent[i]);
    for (uint32_t row = track->tier_rows[tier]; row < track->row_count; row++)
        if (!why_summarize_row(memory, &capture->slices, &rows[row]))
            return false;
    return true;
}

bool why_nest_track(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyTrack *track = &builder->capture->tracks.at[staged->finished];
    WhySliceId first = track->first_slice;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        const uint32_t len = (uint32_t)why_staged_tier(staged, tier)->len;
        if (len > 0 && !nest_tier(builder, staged, tier, first))
            return false;
        const uint32_t sampled = (uint32_t)why_sample_rows_count(staged, tier);
        if (sampled > 0 && !why_sample_rows_write(builder, staged, tier, first))
            return false;
        first += len + sampled;
        track->tier_rows[tier + 1] = track->row_count;
        if (len > 0 && !why_tier_index_build(builder->memory, builder->capture, track, tier))
            return false;
    }
    return true;
}
