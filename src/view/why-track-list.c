/* Implements the track list that why-track-list.h describes. */
#include "why-track-list-private.h"

#include "why-sort.h"

/* A flag beside those of WhyItemFlag: the text filter leaves the track out. */
#define FILTERED_OUT (1 << 7)
/* In a capture of more than FEW_TRACKS tracks, a track is "quiet", and starts collapsed, if it has
 * under a tenth of the mean number of slices per track. */
#define FEW_TRACKS 16
#define QUIET_SHARE 10

static WhyItemState *state_of(const WhyTrackList *list, WhyItem item)
{
    return item.track == WHY_NONE ? &list->groups[item.group] : &list->tracks[item.track];
}

bool why_track_list_has(const WhyTrackList *list, WhyItem item, WhyItemFlag flag)
{
    return state_of(list, item)->flags & flag;
}

static void add_entry(WhyTrackList *list, WhyPaneId id, WhyItem item)
{
    WhyPane *pane = &list->panes[id];
    WhyEntry entry = {item, pane->height, WHY_GROUP_HEIGHT};
    if (item.track != WHY_NONE) {
        const int64_t rows = MAX(why_track_list_get_lines(list, item.track).first[WHY_TIERS], 1);
        const bool is_graph = list->capture->tracks.at[item.track].counter &&
                              !why_track_list_has(list, item, WHY_ITEM_COLLAPSED);
        entry.height =
            is_graph ? WHY_COUNTER_HEIGHT : rows * WHY_ROW_HEIGHT + (int64_t)2 * WHY_TRACK_PADDING;
    }
    state_of(list, item)->entry = pane->len;
    pane->entries[pane->len++] = entry;
    pane->height += entry.height;
}

static bool belongs_in_main_pane(const WhyTrackList *list, WhyTrackId track)
{
    return !(list->tracks[track].flags & (WHY_ITEM_HIDDEN | WHY_ITEM_PINNED | FILTERED_OUT));
}

static void add_group(WhyTrackList *list, WhyGroupId group)
{
    const WhyTrackId *order = why_track_list_get_order(list, group);
    WhyItemState *state = &list->groups[group];
    const bool is_bare = why_group_is_bare(list->capture, group);
    state->entry = WHY_NONE;
    for (uint32_t i = 0; i < list->capture->groups.at[group].track_count; i++) {
        if (state->flags & WHY_ITEM_HIDDEN || !belongs_in_main_pane(list, order[i]) ||
            list->tracks[order[i]].raised)
            continue;
        if (list->is_folded) {
            list->folded_count++;
            continue;
        }
        if (state->entry == WHY_NONE && !is_bare)
            add_entry(list, WHY_PANE_MAIN, (WhyItem){group, WHY_NONE});
        if (is_bare || !(state->flags & WHY_ITEM_COLLAPSED))
            add_entry(list, WHY_PANE_MAIN, (WhyItem){group, order[i]});
    }
}

void why_track_list_lay_out(WhyTrackList *list)
{
    for (WhyPaneId pane = 0; pane < WHY_PANES; pane++)
        list->panes[pane] = (WhyPane){.entries = list->panes[pane].entries};
    list->folded_count = 0;
    for (WhyTrackId track = 0; track < list->capture->tracks.len; track++)
        list->tracks[track].entry = WHY_NONE;
    for (unsigned i = 0; i < list->raised->len; i++) {
        const WhyTrackId track = g_array_index(list->raised, WhyRaisedTrack, i).track;
        if (belongs_in_main_pane(list, track))
            add_entry(list, WHY_PANE_MAIN, why_item_of_track(list->capture, track));
    }
    for (size_t i = 0; i < list->capture->groups.len; i++)
        add_group(list, list->group_order[i]);
    if (list->folded_count > 0)
        list->panes[WHY_PANE_MAIN].height += WHY_GROUP_HEIGHT;
    for (unsigned i = 0; i < list->pinned_count; i++)
        add_entry(list, WHY_PANE_PINNED, why_item_of_track(list->capture, list->pinned[i]));
}

/* Moves `id` to where `target` is. Both must be in `order`. */
static void reorder(uint32_t *order, uint32_t id, uint32_t target)
{
    size_t from = 0;
    size_t to = 0;
    while (order[from] != id)
        from++;
    while (order[to] != target)
        to++;
    for (; from < to; from++)
        order[from] = order[from + 1];
    for (; from > to; from--)
        order[from] = order[from - 1];
    order[to] = id;
}

static WhyTrackId *order_of(const WhyTrackList *list, WhyGroupId group)
{
    return list->track_order + list->capture->groups.at[group].first_track;
}

static WhyItemState *group_state_of(const WhyTrackList *list, WhyTrackId track)
{
    return &list->groups[list->capture->tracks.at[track].group];
}

const WhyTrackId *why_track_list_get_order(const WhyTrackList *list, WhyGroupId group)
{
    return order_of(list, group);
}

/* Moves a process's counters below its threads, so that a frame's work is seen together. */
static void put_threads_first(WhyTrackList *list, WhyGroupId id)
{
    const WhyGroup *group = &list->capture->groups.at[id];
    const WhyTrack *tracks = list->capture->tracks.at + group->first_track;
    const uint32_t counters =
        WHY_BISECT(i, 0, group->track_count, tracks[i].kind > WHY_TRACK_COUNTER);
    const uint32_t end = WHY_BISECT(i, 0, group->track_count, tracks[i].kind > WHY_TRACK_THREAD);
    for (uint32_t i = 0; i < end; i++)
        order_of(list, id)[i] = group->first_track + (i + counters) % end;
}

/* The track of what the recording was made for, or WHY_NONE. Being the busiest is not enough. */
static WhyTrackId find_explained_track(const WhyCapture *capture)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    if (capture->spans.len > 0 && capture->spans.at[0].outranks_frames)
        return capture->spans.at[0].subject;
    return capture->frame_series.len > 0 ? series->frames[series->worst].subject : WHY_NONE;
}

void why_track_list_reset(WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    for (WhyGroupId group = 0; group < capture->groups.len; group++) {
        list->group_order[group] = group;
        list->groups[group].flags = capture->groups.at[group].derived ? WHY_ITEM_COLLAPSED : 0;
    }
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyTrack *shown = &capture->tracks.at[track];
        list->track_order[track] = track;
        const bool is_quiet =
            capture->tracks.len > FEW_TRACKS && shown->row_count > 1 &&
            shown->slice_count < capture->slices.len / capture->tracks.len / QUIET_SHARE;
        list->tracks[track].flags = is_quiet ? WHY_ITEM_COLLAPSED : 0;
        /* If several threads have samples, show only the first rows of each thread's stacks. Whole
         * stacks would push the other threads out of sight. */
        if (shown->samples.len > 0 && shown->samples.len < capture->counts.samples)
            list->tracks[track].flags |= WHY_ITEM_SHALLOW;
    }
    const WhyTrackId explained = find_explained_track(capture);
    if (explained != WHY_NONE) {
        const WhyItem subject = why_item_of_track(capture, explained);
        list->tracks[subject.track].flags &= ~WHY_ITEM_COLLAPSED & 0xff;
        reorder(list->group_order, subject.group, 0);
        put_threads_first(list, subject.group);
        reorder(order_of(list, subject.group), subject.track, order_of(list, subject.group)[0]);
    }
    list->pinned_count = 0;
    if (capture->bookmarks != WHY_NONE) {
        list->pinned[list->pinned_count++] = capture->bookmarks;
        list->tracks[capture->bookmarks].flags = WHY_ITEM_PINNED;
    }
}

WhyTrackList *why_track_list_new(const WhyCapture *capture)
{
    const size_t items = capture->groups.len + capture->tracks.len + 1;
    WhyTrackList *list = g_new0(WhyTrackList, 1);
    list->capture = capture;
    list->groups = g_new0(WhyItemState, items);
    list->tracks = list->groups + capture->groups.len;
    list->group_order = g_new0(uint32_t, items);
    list->track_order = list->group_order + capture->groups.len;
    list->pinned = g_new(WhyTrackId, items);
    list->raised = g_array_new(FALSE, FALSE, sizeof(WhyRaisedTrack));
    for (WhyPaneId pane = 0; pane < WHY_PANES; pane++)
        list->panes[pane].entries = g_new(WhyEntry, items);
    why_track_list_reset(list);
    why_track_list_lay_out(list);
    return list;
}

void why_track_list_free(WhyTrackList *list)
{
    g_free(list->groups);
    g_free(list->group_order);
    g_free(list->pinned);
    g_array_unref(list->raised);
    for (WhyPaneId pane = 0; pane < WHY_PANES; pane++)
        g_free(list->panes[pane].entries);
    g_free(list);
}

const WhyPane *why_track_list_get_pane(const WhyTrackList *list, WhyPaneId pane)
{
    return &list->panes[pane];
}

uint32_t why_pane_find(const WhyPane *pane, int64_t y)
{
    return WHY_BISECT(i, 0, pane->len, pane->entries[i].top + pane->entries[i].height > y);
}

const WhyEntry *why_track_list_locate(const WhyTrackList *list, WhyItem item, WhyPaneId *pane)
{
    const WhyItemState *state = state_of(list, item);
    *pane = state->flags & WHY_ITEM_PINNED ? WHY_PANE_PINNED : WHY_PANE_MAIN;
    if (state->entry == WHY_NONE && !(state->flags & (WHY_ITEM_HIDDEN | FILTERED_OUT)))
        state = &list->groups[item.group];
    return state->entry == WHY_NONE ? NULL : &list->panes[*pane].entries[state->entry];
}

void why_track_list_set(WhyTrackList *list, WhyItem item, WhyItemFlag flag, bool on)
{
    WhyItemState *state = state_of(list, item);
    if (item.track == WHY_NONE && flag == WHY_ITEM_PINNED)
        return;
    /* A track is not both pinned and hidden. */
    if (flag == WHY_ITEM_PINNED || (flag == WHY_ITEM_HIDDEN && on)) {
        const bool was_pinned = state->flags & WHY_ITEM_PINNED;
        const bool pins = flag == WHY_ITEM_PINNED && on;
        if (pins && !was_pinned)
            list->pinned[list->pinned_count++] = item.track;
        else if (was_pinned && !pins)
            reorder(list->pinned, item.track, list->pinned[--list->pinned_count]);
        why_item_state_set(state, WHY_ITEM_PINNED | WHY_ITEM_HIDDEN, false);
    }
    why_item_state_set(state, flag, on);
    why_track_list_lay_out(list);
}

void why_track_list_collapse_groups(WhyTrackList *list, bool collapsed)
{
    for (WhyGroupId group = 0; group < list->capture->groups.len; group++)
        why_item_state_set(&list->groups[group], WHY_ITEM_COLLAPSED, collapsed);
    why_track_list_lay_out(list);
}

void why_track_list_show_only(WhyTrackList *list, const WhyScope *scope)
{
    for (WhyTrackId track = 0; track < list->capture->tracks.len; track++) {
        const bool stays =
            why_scope_has_track(scope, track) || list->tracks[track].flags & WHY_ITEM_PINNED;
        why_item_state_set(&list->tracks[track], WHY_ITEM_HIDDEN, !stays);
        why_item_state_set(group_state_of(list, track), WHY_ITEM_HIDDEN, false);
    }
    why_track_list_lay_out(list);
}

static void raise_track(WhyTrackList *list, WhyTrackId track)
{
    g_array_append_val(list->raised, ((WhyRaisedTrack){.track = track}));
    list->tracks[track].raised = list->raised->len;
}

void why_track_list_raise(WhyTrackList *list, const WhyTrackId *tracks, uint32_t len)
{
    for (unsigned i = 0; i < list->raised->len; i++)
        list->tracks[g_array_index(list->raised, WhyRaisedTrack, i).track].raised = 0;
    g_array_set_size(list->raised, 0);
    for (uint32_t i = 0; i < len; i++) {
        raise_track(list, tracks[i]);
        why_item_state_set(&list->tracks[tracks[i]],
                           WHY_ITEM_HIDDEN | WHY_ITEM_COLLAPSED | FILTERED_OUT, false);
    }
    list->is_folded = len > 0;
    why_track_list_lay_out(list);
}

bool why_track_list_is_raised(const WhyTrackList *list, WhyTrackId track)
{
    return track != WHY_NONE && list->tracks[track].raised;
}

void why_track_list_unfold(WhyTrackList *list)
{
    list->is_folded = false;
    why_track_list_lay_out(list);
}

uint32_t why_track_list_count_folded(const WhyTrackList *list)
{
    return list->folded_count;
}

uint32_t why_track_list_count_hidden(const WhyTrackList *list)
{
    uint32_t hidden = 0;
    for (WhyTrackId track = 0; track < list->capture->tracks.len; track++)
        if ((list->tracks[track].flags | group_state_of(list, track)->flags) & WHY_ITEM_HIDDEN)
            hidden++;
    return hidden;
}

void why_track_list_set_filter(WhyTrackList *list, const char *filter)
{
    g_autofree char *folded = g_utf8_casefold(filter, -1);
    g_auto(GStrv) choices = g_strsplit(folded, ",", -1);
    bool has_filter = false;
    for (char **choice = choices; *choice; choice++)
        has_filter |= *g_strstrip(*choice) != '\0';
    for (WhyTrackId track = 0; track < list->capture->tracks.len; track++) {
        bool matches = false;
        for (char **choice = choices; *choice && !matches; choice++)
            matches = **choice && why_track_matches(list->capture, track, *choice);
        why_item_state_set(&list->tracks[track], FILTERED_OUT, has_filter && !matches);
        if (matches)
            why_item_state_set(group_state_of(list, track), WHY_ITEM_COLLAPSED, false);
    }
    list->is_folded &= !has_filter;
    why_track_list_lay_out(list);
}

bool why_track_list_reveal(WhyTrackList *list, WhyTrackId track, WhySliceId slice)
{
    const uint32_t row =
        slice == WHY_NONE ? 0 : why_slice_row(&list->capture->tracks.at[track], slice);
    WhyItemState *state = &list->tracks[track];
    if (state->entry != WHY_NONE &&
        (row == 0 || why_track_list_find_line(list, track, row) != WHY_NONE))
        return false;
    if (list->is_folded && !state->raised)
        raise_track(list, track);
    why_track_list_keep_row(list, track, row);
    why_item_state_set(state, WHY_ITEM_HIDDEN | FILTERED_OUT | (row > 0 ? WHY_ITEM_COLLAPSED : 0),
                       false);
    if (!(state->flags & WHY_ITEM_PINNED) && !state->raised)
        why_item_state_set(group_state_of(list, track), WHY_ITEM_HIDDEN | WHY_ITEM_COLLAPSED,
                           false);
    why_track_list_lay_out(list);
    return true;
}

/* The arguments are as WhyItemState's `raised`. */
static bool move_raised(WhyTrackList *list, uint32_t from, uint32_t to)
{
    if (!from || !to)
        return false;
    const WhyRaisedTrack moved = g_array_index(list->raised, WhyRaisedTrack, from - 1);
    g_array_insert_val(g_array_remove_index(list->raised, from - 1), to - 1, moved);
    for (unsigned i = 0; i < list->raised->len; i++)
        list->tracks[g_array_index(list->raised, WhyRaisedTrack, i).track].raised = i + 1;
    why_track_list_lay_out(list);
    return true;
}

bool why_track_list_move(WhyTrackList *list, WhyItem item, WhyItem target)
{
    const bool pinned = why_track_list_has(list, item, WHY_ITEM_PINNED);
    if (why_item_equal(item, target) || pinned != why_track_list_has(list, target, WHY_ITEM_PINNED))
        return false;
    if (pinned)
        reorder(list->pinned, item.track, target.track);
    else if (why_track_list_is_raised(list, item.track) ||
             why_track_list_is_raised(list, target.track))
        return move_raised(list, state_of(list, item)->raised, state_of(list, target)->raised);
    else if ((item.track == WHY_NONE || why_group_is_bare(list->capture, item.group)) &&
             item.group != target.group)
        reorder(list->group_order, item.group, target.group);
    else if (item.track != WHY_NONE && target.track != WHY_NONE && item.group == target.group)
        reorder(order_of(list, item.group), item.track, target.track);
    else
        return false;
    why_track_list_lay_out(list);
    return true;
}

bool why_track_list_nudge(WhyTrackList *list, WhyItem item, int direction)
{
    const WhyItemState *state = state_of(list, item);
    const WhyPane *pane =
        &list->panes[state->flags & WHY_ITEM_PINNED ? WHY_PANE_PINNED : WHY_PANE_MAIN];
    if (state->entry == WHY_NONE)
        return false;
    /* A header skips its own tracks. Above the first entry, `index` wraps and ends the loop. */
    for (uint32_t index = state->entry + direction; index < pane->len; index += direction)
        if (item.track != WHY_NONE || pane->entries[index].item.group != item.group)
            return why_track_list_move(list, item, pane->entries[index].item);
    return false;
}
