#include "why-arrangement.h"

#include "why-inputs.h"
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

static const char *track_key(const WhyCapture *capture, WhyTrackId track)
{
    return why_capture_text(capture, capture->tracks.at[track].key);
}

static const char *group_key(const WhyCapture *capture, WhyGroupId group)
{
    return why_capture_text(capture, capture->groups.at[group].key);
}

static void list_flags(GStrvBuilder *const *lists, const char *key, unsigned flags,
                       unsigned defaults)
{
    for (size_t i = 0; i < G_N_ELEMENTS(flag_lists); i++)
        if ((flags ^ defaults) & flag_lists[i].flag &&
            (bool)(flags & flag_lists[i].flag) == flag_lists[i].on)
            g_strv_builder_add(lists[flag_lists[i].list], key);
}

static void list_order(GStrvBuilder *keys, const WhyCapture *capture, const uint32_t *order,
                       const uint32_t *defaults, size_t len,
                       const char *(*key_of)(const WhyCapture *, uint32_t))
{
    if (len == 0 || memcmp(order, defaults, len * sizeof *order) == 0)
        return;
    for (size_t i = 0; i < len; i++)
        g_strv_builder_add(keys, key_of(capture, order[i]));
}

WhyArrangement why_arrangement_of(const WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    g_autoptr(WhyTrackList) defaults = why_track_list_new(capture);
    GStrvBuilder *lists[WHY_ARRANGED_LISTS];
    for (WhyArranged i = 0; i < WHY_ARRANGED_LISTS; i++)
        lists[i] = g_strv_builder_new();

    for (unsigned i = 0; i < list->pinned->len; i++)
        g_strv_builder_add(lists[WHY_ARRANGED_PINNED],
                           track_key(capture, g_array_index(list->pinned, WhyTrackId, i)));
    list_order(lists[WHY_ARRANGED_ORDER], capture, list->group_order, defaults->group_order,
               capture->groups.len, group_key);
    for (WhyGroupId group = 0; group < capture->groups.len; group++) {
        list_flags(lists, group_key(capture, group), list->groups[group].flags,
                   defaults->groups[group].flags);
        list_order(lists[WHY_ARRANGED_ORDER], capture, why_track_list_get_order(list, group),
                   why_track_list_get_order(defaults, group), capture->groups.at[group].track_count,
                   track_key);
    }
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        list_flags(lists, track_key(capture, track), list->tracks[track].flags,
                   defaults->tracks[track].flags);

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

/* A table from key to WhyItem. */
static GHashTable *index_items(const WhyCapture *capture, uint32_t sources)
{
    GHashTable *items = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (WhyGroupId group = 0; group < capture->groups.len; group++)
        if (capture->groups.at[group].source < sources)
            g_hash_table_insert(items, (char *)group_key(capture, group),
                                g_memdup2(&(WhyItem){group, WHY_NONE}, sizeof(WhyItem)));
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyItem item = why_item_of_track(capture, track);
        if (why_track_source(capture, track) < sources)
            g_hash_table_insert(items, (char *)track_key(capture, track),
                                g_memdup2(&item, sizeof item));
    }
    return items;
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

/* Items that `keys` does not list go last, in the order that they had. */
static void apply_order(const char *const *keys, GHashTable *items, WhyTrackList *list)
{
    const WhyCapture *capture = list->capture;
    const size_t len = capture->groups.len + capture->tracks.len;
    g_autofree uint32_t *group_ranks = g_new(uint32_t, len + 1);
    uint32_t *track_ranks = group_ranks + capture->groups.len;
    memset(group_ranks, 0xff, len * sizeof *group_ranks);
    for (uint32_t rank = 0; keys[rank]; rank++) {
        const WhyItem *item = g_hash_table_lookup(items, keys[rank]);
        if (item)
            *(item->track == WHY_NONE ? &group_ranks[item->group] : &track_ranks[item->track]) =
                rank;
    }
    sort_by_rank(list->group_order, (uint32_t)capture->groups.len, group_ranks);
    for (WhyGroupId group = 0; group < capture->groups.len; group++)
        sort_by_rank(list->track_order + capture->groups.at[group].first_track,
                     capture->groups.at[group].track_count, track_ranks);
}

static void apply_pins(const char *const *keys, GHashTable *items, WhyTrackList *list)
{
    for (unsigned i = 0; i < list->pinned->len; i++)
        list->tracks[g_array_index(list->pinned, WhyTrackId, i)].flags &= ~WHY_ITEM_PINNED & 0xff;
    g_array_set_size(list->pinned, 0);
    for (; *keys; keys++) {
        const WhyItem *item = g_hash_table_lookup(items, *keys);
        if (!item || item->track == WHY_NONE ||
            list->tracks[item->track].flags & (WHY_ITEM_PINNED | WHY_ITEM_HIDDEN))
            continue;
        list->tracks[item->track].flags |= WHY_ITEM_PINNED;
        g_array_append_val(list->pinned, item->track);
    }
}

void why_arrangement_apply(const WhyArrangement *arrangement, uint32_t sources, WhyTrackList *list)
{
    g_autoptr(GHashTable) items = index_items(list->capture, sources);
    /* Swaps in a new list's contents, as the caller's pointer must stay valid. */
    g_autoptr(WhyTrackList) former = why_track_list_new(list->capture);
    const WhyTrackList fresh = *former;
    *former = *list;
    *list = fresh;
    for (size_t i = 0; i < G_N_ELEMENTS(flag_lists); i++) {
        for (char **key = arrangement->keys[flag_lists[i].list]; *key; key++) {
            const WhyItem *item = g_hash_table_lookup(items, *key);
            if (item)
                why_item_state_set(why_track_list_state(list, *item), flag_lists[i].flag,
                                   flag_lists[i].on);
        }
    }
    apply_pins((const char *const *)arrangement->keys[WHY_ARRANGED_PINNED], items, list);
    apply_order((const char *const *)arrangement->keys[WHY_ARRANGED_ORDER], items, list);
    why_track_list_lay_out(list);
}
