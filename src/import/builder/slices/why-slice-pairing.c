/* Matches a thread's begins with its ends, in time order. An end closes the innermost begun slice.
 * Some programs end their slices out of order, and name them to say so:
 *
 *     begin a, begin b, end a, end b       a  [------]
 *                                          b     [------]
 *
 * So on a thread where some end has another name than the innermost slice, a first pass finds each
 * end's partner by name. */
#include "why-slice-tracker.h"

#include "why-slices-private.h"

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStagedSlices slices;
    WhyTrackEnds *ends;
    /* The begins and ends in time order. A mark is the number of a begun slice, or that of an end
     * plus the number of slices. */
    WhyIndexes marks;
    /* The stack of begun slices. A slice that ends before those above it stays until they end
     * too. */
    WhyIndexes open;
    /* For each end, the slice that it ends. NULL if each ends the innermost. */
    uint32_t *partners;
} SlicePairing;

static inline WhyTime mark_time(const SlicePairing *pairing, uint32_t mark)
{
    return mark < pairing->slices.len ? pairing->slices.at[mark].start
                                      : pairing->ends->list.at[mark - pairing->slices.len].time;
}

static inline bool marked_earlier(const uint32_t *a, const uint32_t *b, const void *pairing)
{
    return mark_time(pairing, *a) < mark_time(pairing, *b);
}

WHY_DEFINE_SORT(sort_marks, uint32_t, marked_earlier)

static bool list_marks(SlicePairing *pairing)
{
    WhyIndexes *marks = &pairing->marks;
    const uint32_t slice_count = (uint32_t)pairing->slices.len;
    if (slice_count + pairing->ends->list.len >= WHY_NONE)
        return why_memory_refuse_rows(pairing->memory);
    uint32_t end = 0;
    for (uint32_t slice = 0; slice <= slice_count; slice++) {
        for (; end < pairing->ends->list.len && pairing->ends->list.at[end].slices_before == slice;
             end++)
            if (!why_column_push(pairing->memory, marks, slice_count + end))
                return false;
        if (slice < slice_count && pairing->slices.at[slice].awaits_end &&
            !why_column_push(pairing->memory, marks, slice))
            return false;
    }
    return sort_marks(pairing->memory, marks->at, marks->len, pairing);
}

static inline WhyStr mark_name(const SlicePairing *pairing, uint32_t mark)
{
    if (mark < pairing->slices.len)
        return pairing->builder->capture->labels.at[pairing->slices.at[mark].label].name;
    const size_t end = mark - pairing->slices.len;
    return end < pairing->ends->names.len ? pairing->ends->names.at[end] : WHY_STR_EMPTY;
}

/* Finds whether any end has another name than the innermost slice. That is rare, and cheaper to
 * rule out than to match by name. */
static bool find_misnamed_end(SlicePairing *pairing, bool *found)
{
    WhyIndexes *names = &pairing->open;
    for (size_t i = 0; pairing->ends->names.len > 0 && !*found && i < pairing->marks.len; i++) {
        const uint32_t mark = pairing->marks.at[i];
        const WhyStr name = mark_name(pairing, mark);
        if (mark < pairing->slices.len) {
            if (!why_column_push(pairing->memory, names, name))
                return false;
        } else if (names->len > 0) {
            *found = names->at[--names->len] != name && name != WHY_STR_EMPTY;
        }
    }
    names->len = 0;
    return true;
}

typedef struct {
    uint32_t slice;
    /* The stack index of the previous open slice of the same name, or WHY_NONE. */
    uint32_t previous_of_name;
} BegunSlice;

#define ALL_ENDED (WHY_NONE - 1)

typedef struct {
    /* The begun slices. `slice` is WHY_NONE for one that has ended before those above it. */
    WHY_COLUMN(BegunSlice) stack;
    /* From each name that was begun to the stack index of its latest open slice, or ALL_ENDED. */
    WhyMap latest;
    /* How many ends name an outer slice, and how many one that has ended already. */
    uint32_t out_of_order;
    uint32_t repeated;
} NameMatcher;

static bool match_begin(const SlicePairing *pairing, NameMatcher *matcher, uint32_t slice)
{
    uint32_t *latest = why_map_slot(pairing->memory, &matcher->latest, mark_name(pairing, slice));
    if (!latest)
        return false;
    const BegunSlice begun = {slice, *latest == ALL_ENDED ? WHY_NONE : *latest};
    *latest = (uint32_t)matcher->stack.len;
    return why_column_push(pairing->memory, &matcher->stack, begun);
}

static bool match_end(const SlicePairing *pairing, NameMatcher *matcher, WhyStr name,
                      uint32_t *partner)
{
    *partner = WHY_NONE;
    if (matcher->stack.len == 0)
        return true;
    const uint32_t top = (uint32_t)matcher->stack.len - 1;
    const uint32_t named = name == WHY_STR_EMPTY ? WHY_NONE : why_map_get(&matcher->latest, name);
    matcher->out_of_order += named < top;
    matcher->repeated += named == ALL_ENDED;
    BegunSlice *begun = &matcher->stack.at[MIN(named, top)];
    uint32_t *latest =
        why_map_slot(pairing->memory, &matcher->latest, mark_name(pairing, begun->slice));
    if (!latest)
        return false;
    *latest = begun->previous_of_name == WHY_NONE ? ALL_ENDED : begun->previous_of_name;
    *partner = begun->slice;
    begun->slice = WHY_NONE;
    while (matcher->stack.len > 0 && matcher->stack.at[matcher->stack.len - 1].slice == WHY_NONE)
        matcher->stack.len--;
    return true;
}

/* Fills `partners`. An end that names an open slice ends the latest slice of that name, and any
 * other end ends the innermost. The result is dropped if at least as many ends name an ended slice
 * as an outer one: the names then mean something else, such as the caller that is returned to. */
static bool match_by_name(SlicePairing *pairing)
{
    const size_t slice_count = pairing->slices.len;
    NameMatcher matcher = {0};
    pairing->partners = why_memory_array(pairing->memory, uint32_t, pairing->ends->list.len);
    bool ok = pairing->partners != NULL;
    for (size_t i = 0; ok && i < pairing->marks.len; i++) {
        const uint32_t mark = pairing->marks.at[i];
        ok = mark < slice_count ? match_begin(pairing, &matcher, mark)
                                : match_end(pairing, &matcher, mark_name(pairing, mark),
                                            &pairing->partners[mark - slice_count]);
    }
    if (matcher.repeated >= matcher.out_of_order)
        pairing->partners = NULL;
    return ok;
}

static bool apply_end(SlicePairing *pairing, size_t number, WhyTally *strays)
{
    WhyStagedSlice *slices = pairing->slices.at;
    const WhyStagedEnd *end = &pairing->ends->list.at[number];
    WhyIndexes *open = &pairing->open;
    if (open->len == 0) {
        why_tally_add(strays, end->time);
        return true;
    }
    const uint32_t innermost = open->at[open->len - 1];
    const uint32_t partner = pairing->partners ? pairing->partners[number] : innermost;
    WhyStagedSlice *slice = &slices[partner];
    const WhyTime began = slice->cpu;
    if (partner == innermost)
        why_staged_slice_close(slices, open, end->time);
    slice->end = end->time;
    if (!slice->collapsed)
        slice->cpu = began != WHY_TIME_NONE && end->cpu_clock >= began ? end->cpu_clock - began
                                                                       : WHY_TIME_NONE;
    slice->awaits_end = false;
    while (pairing->partners && open->len > 0 && !slices[open->at[open->len - 1]].awaits_end)
        open->len--;
    slice->args = why_builder_merge_args(pairing->builder, slice->args, end->args);
    return slice->args != WHY_NONE;
}

bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *track)
{
    WhyTrackEnds *ends = g_steal_pointer(&track->ends);
    if (!ends)
        return true;
    g_autoptr(WhyMemory) memory = why_memory_new_child(builder->memory);
    const WhyStagedSlices slices = track->tiers[WHY_TIER_STACK];
    SlicePairing pairing = {.builder = builder, .memory = memory, .slices = slices, .ends = ends};
    const WhyIndexes *marks = &pairing.marks;
    bool misnamed = false;
    bool ok = list_marks(&pairing) && find_misnamed_end(&pairing, &misnamed) &&
              (!misnamed || match_by_name(&pairing));
    for (size_t i = 0; ok && i < marks->len; i++)
        ok = marks->at[i] < slices.len
                 ? why_column_push(memory, &pairing.open, marks->at[i])
                 : apply_end(&pairing, marks->at[i] - slices.len, &track->stray_ends);
    /* The marks list parents first, so an opener that is itself collapsed gets its end in time. */
    for (size_t i = 0; i < marks->len; i++)
        if (marks->at[i] < slices.len)
            why_staged_slice_set_sort_end(slices.at, &slices.at[marks->at[i]]);
    why_column_clear(builder->memory, &ends->list);
    why_column_clear(builder->memory, &ends->names);
    return ok;
}
