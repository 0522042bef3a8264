/* Matches the names of two captures by their texts, for why-shared-names.h. */
#include "why-shared-names.h"

/* "thread 3316 (python)" gives "thread (python)", and "pool-1-worker-3" gives "pool-worker". */
static char *dup_without_numbers(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *at = name; *at;) {
        const size_t digits = strchr(" #:_-/", *at) ? strspn(at + 1, "0123456789") : 0;
        if (digits > 0 && at > name && !g_ascii_isalpha(at[1 + digits]))
            at += 1 + digits;
        else
            g_string_append_c(text, *at++);
    }
    return g_string_free(text, FALSE);
}

/* "train.py(171): step" gives "train.py(#): step". Digits that are part of a word stay. */
static char *dup_pattern(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *at = name; *at;) {
        size_t len = 0;
        while (g_ascii_isalnum(at[len]))
            len++;
        if (len > 0 && (strspn(at, "0123456789") == len || g_str_has_prefix(at, "0x")))
            g_string_append_c(text, '#');
        else
            g_string_append_len(text, at, (gssize)MAX(len, 1));
        at += MAX(len, 1);
    }
    return g_string_free(text, FALSE);
}

/* Whether a name says more than its numbers, and the other capture lacks it. */
static bool goes_by_pattern(const WhySharedNames *names, WhySide side, WhyNodeName name)
{
    const WhyCapture *capture = names->captures[side];
    WhyStrings *others = names->captures[why_other_side(side)]->strings;
    const char *key = why_capture_text(capture, name.key);
    return !g_str_has_prefix(key, "0x") && !strstr(key, "+0x") &&
           (why_strings_find(others, key) == WHY_NONE ||
            why_strings_find(others, why_capture_text(capture, name.detail)) == WHY_NONE);
}

bool why_track_names_match(const char *a, const char *b)
{
    g_autofree char *first = dup_without_numbers(a);
    g_autofree char *second = dup_without_numbers(b);
    return strcmp(first, second) == 0;
}

static bool remember(WhySharedNames *names, WhySide side, WhyNodeName name, WhySharedId id)
{
    if (names->list.at[id].in[side].key == WHY_NONE)
        names->list.at[id].in[side] = name;
    return why_map_set(names->memory, &names->id_of_name[side], why_pair(name.key, name.detail),
                       id);
}

WhySharedId why_shared_names_add(WhySharedNames *names, WhySide side, WhyNodeName name)
{
    WhySharedId id = why_map_get(&names->id_of_name[side], why_pair(name.key, name.detail));
    if (id != WHY_NONE)
        return id;
    const WhyCapture *capture = names->captures[side];
    const bool is_track = name.detail == WHY_NONE;
    g_autofree char *whole = is_track ? dup_without_numbers(why_capture_text(capture, name.key))
                                      : why_node_name_dup_text(capture, name);
    g_autofree char *pattern =
        !is_track && goes_by_pattern(names, side, name) ? dup_pattern(whole) : NULL;
    const WhyStr text = why_strings_add_text(names->strings, whole);
    const WhyStr key = pattern ? why_strings_add_text(names->strings, pattern) : text;
    if (text == WHY_NONE || key == WHY_NONE)
        return WHY_NONE;
    const uint32_t form = is_track ? 2 : why_node_name_has_detail(name);
    const WhySharedName added = {why_strings_get(names->strings, text),
                                 {{WHY_NONE, WHY_NONE}, {WHY_NONE, WHY_NONE}}};
    id = why_map_number(names->memory, &names->id_of_text, why_pair(key, form));
    if (id == WHY_NONE ||
        (id == names->list.len && !why_column_push(names->memory, &names->list, added)))
        return WHY_NONE;
    /* It shows as the new capture has it or, if it stands for several names there, as the pattern.
     */
    WhySharedName *shared = &names->list.at[id];
    if (pattern && (side == WHY_NEW || shared->in[WHY_NEW].key == WHY_NONE))
        shared->text =
            why_strings_get(names->strings, shared->in[side].key == WHY_NONE ? text : key);
    return remember(names, side, name, id) ? id : WHY_NONE;
}

bool why_shared_names_join_tracks(WhySharedNames *names, const WhyTrackId tracks[WHY_SIDES])
{
    if (tracks[WHY_OLD] == WHY_NONE || tracks[WHY_NEW] == WHY_NONE)
        return true;
    const WhyNodeName old = {names->captures[WHY_OLD]->tracks.at[tracks[WHY_OLD]].name, WHY_NONE};
    const WhyNodeName new = {names->captures[WHY_NEW]->tracks.at[tracks[WHY_NEW]].name, WHY_NONE};
    const WhySharedId id = why_shared_names_add(names, WHY_NEW, new);
    return id != WHY_NONE && remember(names, WHY_OLD, old, id);
}

WhySharedId *why_shared_names_of_totals(WhySharedNames *names, WhySide side, const WhyTree *tree)
{
    WhySharedId *ids = why_memory_array(names->memory, WhySharedId, tree->totals.len);
    for (size_t total = 0; ids && total < tree->totals.len; total++) {
        ids[total] = why_shared_names_add(names, side, tree->totals.at[total].name);
        if (ids[total] == WHY_NONE)
            return NULL;
    }
    return ids;
}
