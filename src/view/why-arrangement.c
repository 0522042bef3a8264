/* Converts between a track list and its stored form (see why-arrangement.h). This file numbers all
 * items in one sequence, the groups first and then the tracks. The list keeps their states in one
 * array in that order, so `list->groups[item]` also reaches a track's state. */
#include "why-arrangement.h"

#include "why-track-list-private.h"

/* Each of these lists holds the keys of the items whose `flag` was changed to `on`. */
static const struct {
    WhyArranged list;
    WhyItemFlag flag;
    bool on;
} flag_lists[] = {
    {WHY_ARRANGED_HIDDEN, WHY_ITEM_HIDDEN, true},
    {WHY_ARRANGED_COLLAPSED, WHY_ITEM_COLLAPSED, true},
    {WHY_ARRANGED_EXPANDED, WHY_ITEM_COLLAPSED, false},
    {WHY_ARRANGED_SHALLOW, WHY_ITEM_SHALLOW, true},
    {WHY_ARRANGED_DEEP, WHY_ITEM_SHALLOW, false},
};

static const char *key_of(const WhyCapture *capture, size_t item)
{
    const size_t groups = capture->groups.len;
    return why_capture_text(capture, item < groups ? capture->groups.at[item].key
                                                   : capture->tracks.at[item - groups].key);
}

/* Appends the keys of the ids in `order`, unless that is the default order. `first_item` turns an
 * id into an item number: it is 0 for groups, and the number of groups for tracks. */
static void list_order(GStrvBuilder *keys, const WhyCapture *capture, const uint32_t *order,
                       const uint32_t *defaults, size_t len, size_t first_item)
{
    if (memcmp(order, defaults, len * sizeof *order) != 0)
        for (size_t i = 0; i < len; i++)
            g_strv_builder_add(keys, key_of(capture, first_item + order[i]));
}

WhyArrangement why_arrangement_of(const WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    const size_t groups = capture->groups.len;
    g_autoptr(WhyTrackList) defaults = why_track_list_new(capture);
    GStrvBuilder *lists[WHY_ARRANGED_LISTS];
    for (WhyArranged i = 0; i < WHY_ARRANGED_LISTS; i++)
        lists[i] = g_strv_builder_new();

    for (uint32_t i = 0; i < list->pinned_count; i++)
        g_strv_builder_add(lists[WHY_ARRANGED_PINNED], key_of(capture, groups + list->pinned[i]));
    GStrvBuilder *order = lists[WHY_ARRANGED_ORDER];
    list_order(order, capture, list->group_order, defaults->group_order, groups, 0);
    for (WhyGroupId id = 0; id < groups; id++) {
        const WhyGroup *group = &capture->groups.at[id];
        list_order(order, capture, list->track_order + group->first_track,
                   defaults->track_order + group->first_track, group->track_count, groups);
    }
    for (size_t item = 0; item < groups + capture->tracks.len; item++) {
        const unsigned flags = list->groups[item].flags;
        for (size_t i = 0; i < G_N_ELEMENTS(flag_lists); i++)
            if ((flags ^ defaults->groups[item].flags) & flag_lists[i].flag &&
                (bool)(flags & flag_lists[i].flag) == flag_lists[i].on)
                g_strv_builder_add(lists[flag_lists[i].list], key_of(capture, item));
    }

    WhyArrangement arrangement;
    for (WhyArranged i = 0; i < WHY_ARRANGED_LISTS; i++) {
        arrangement.keys[i] = g_strv_builder_end(lists[i]);
        g_strv_builder_unref(lists[i]);
    }
    return arrangement;
}

void why_arrangement_clear(WhyArrangement *arrangement)
{
    for (WhyArranged i = 0; i < WHY_ARRANGED_LISTS; i++)
        g_clear_pointer(&arrangement->keys[i], g_strfreev);
}

static int compare_ranks(const void *a, const void *b, void *data)
{
    const uint32_t *ranks = data;
    const uint32_t first = ranks[*(const uint32_t *)a];
    const uint32_t second = ranks[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

static void sort_by_rank(uint32_t *order, uint32_t len, uint32_t *ranks)
{
    g_autoptr(GArray) sorted =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *order), order, len);
    g_array_sort_with_data(sorted, compare_ranks, ranks);
    for (uint32_t i = 0; i < len; i++)
        order[i] = g_array_index(sorted, uint32_t, i);
}

/* `states` maps keys to their items' WhyItemState. Unlisted items go last, in their old order. */
static void apply_order(char **keys, GHashTable *states, WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    const size_t len = capture->groups.len + capture->tracks.len;
    g_autofree uint32_t *ranks = g_new(uint32_t, len + 1);
    memset(ranks, 0xff, len * sizeof *ranks);
    for (uint32_t rank = 0; keys[rank]; rank++) {
        const WhyItemState *state = g_hash_table_lookup(states, keys[rank]);
        if (state)
            ranks[state - list->groups] = rank;
    }
    sort_by_rank(list->group_order, (uint32_t)capture->groups.len, ranks);
    for (WhyGroupId group = 0; group < capture->groups.len; group++)
        sort_by_rank(list->track_order + capture->groups.at[group].first_track,
                     capture->groups.at[group].track_count, ranks + capture->groups.len);
}

void why_arrangement_apply(const WhyArrangement *arrangement, uint32_t sources, WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    const size_t groups = capture->groups.len;
    g_autoptr(GHashTable) states = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t item = 0; item < groups + capture->tracks.len; item++) {
        const size_t group = item < groups ? item : capture->tracks.at[item - groups].group;
        if (capture->groups.at[group].source < sources)
            g_hash_table_insert(states, (char *)key_of(capture, item), &list->groups[item]);
    }

    why_track_list_reset(list);
    for (size_t i = 0; i < G_N_ELEMENTS(flag_lists); i++) {
        for (char **key = arrangement->keys[flag_lists[i].list]; *key; key++) {
            WhyItemState *state = g_hash_table_lookup(states, *key);
            if (state)
                why_item_state_set(state, flag_lists[i].flag, flag_lists[i].on);
        }
    }
    while (list->pinned_count > 0)
        why_item_state_set(&list->tracks[list->pinned[--list->pinned_count]], WHY_ITEM_PINNED,
                           false);
    for (char **key = arrangement->keys[WHY_ARRANGED_PINNED]; *key; key++) {
        WhyItemState *state = g_hash_table_lookup(states, *key);
        if (!state || state < list->tracks || state->flags & (WHY_ITEM_PINNED | WHY_ITEM_HIDDEN))
            continue;
        state->flags |= WHY_ITEM_PINNED;
        list->pinned[list->pinned_count++] = (WhyTrackId)(state - list->tracks);
    }
    apply_order(arrangement->keys[WHY_ARRANGED_ORDER], states, list);
    why_track_list_lay_out(list);
}
