/* Finds the rows of statistics that slices belong to, for why-groups.h. */
#include "why-groups.h"

#include "why-search.h"
#include "why-slices.h"
#include "why-sort.h"
#include "why-text.h"

/* So many of a key's values show whether they repeat. */
#define PROBED_VALUES 1024

bool why_grouper_init(WhyGrouper *grouper, WhyMemory *memory, WhyMemory *scratch,
                      const WhyCapture *capture, const WhyGrouping *grouping,
                      GCancellable *cancellable, GError **error)
{
    *grouper = (WhyGrouper){.capture = capture,
                            .grouping = grouping ? *grouping : (WhyGrouping){0},
                            .texts = why_strings_new(memory),
                            .titles = why_memory_array(scratch, WhyStr, capture->tracks.len),
                            .value = g_string_new(NULL)};
    const char *filter = grouper->grouping.filter;
    return grouper->texts && grouper->titles &&
           (!filter || !*filter ||
            (grouper->passes = why_search_as_filter(scratch, capture, filter, cancellable, error)));
}

void why_grouper_clear(WhyGrouper *grouper)
{
    if (grouper->value)
        g_string_free(grouper->value, TRUE);
}

static bool passes(const WhyGrouper *grouper, WhySliceId slice)
{
    return !grouper->passes || why_search_has(grouper->passes, slice);
}

/* Writes the value that `reader` has just read, such as "[[8, 3], []]". */
static void format_value(WhyArgReader reader, WhyArg arg, GString *text)
{
    const uint32_t top = arg.depth;
    char closers[WHY_ARGS_MAX_DEPTH + 2];
    uint32_t open = 0;
    bool is_first = true;
    do {
        for (; open > arg.depth - top; is_first = false)
            g_string_append_c(text, closers[--open]);
        g_string_append(text, is_first ? "" : ", ");
        if (open > 0 && closers[open - 1] == '}')
            g_string_append_printf(text, "%s: ", why_strings_get(reader.strings, arg.key));
        char buffer[WHY_ARG_TEXT_SIZE];
        const char *value = why_arg_format(&arg, buffer);
        is_first = arg.type == WHY_ARG_ARRAY || arg.type == WHY_ARG_OBJECT;
        g_string_append_len(text, value,
                            is_first ? 1 : (gssize)strnlen(value, WHY_TEXT_EXAMINED_LEN));
        if (is_first)
            closers[open++] = value[1];
    } while (text->len < WHY_TEXT_EXAMINED_LEN && why_args_next(&reader, &arg) && arg.depth > top);
    while (open > 0)
        g_string_append_c(text, closers[--open]);
    /* A text that was cut may end inside a character. */
    const char *valid_end;
    g_utf8_validate_len(text->str, text->len, &valid_end);
    g_string_truncate(text, valid_end - text->str);
}

/* Unlike why_args_find(), this takes a key with a dot in it too. */
static bool find_value(WhyArgReader reader, const char *path, GString *text)
{
    uint32_t depth = 0;
    for (WhyArg arg; why_args_next(&reader, &arg) && arg.depth >= depth;) {
        const char *key = why_strings_get(reader.strings, arg.key);
        if (arg.depth > depth || !g_str_has_prefix(path, key))
            continue;
        const char *rest = path + strlen(key);
        if (*rest == '\0') {
            format_value(reader, arg, g_string_truncate(text, 0));
            return true;
        }
        if (*rest == '.' && arg.type == WHY_ARG_OBJECT) {
            path = rest + 1;
            depth++;
        }
    }
    return false;
}

/* The ids are in the title, as threads often share a name. */
static char *dup_title(const WhyCapture *capture, WhyTrackId id, bool is_brief)
{
    const WhyTrack *track = &capture->tracks.at[id];
    const char *name = why_track_name(capture, id);
    const char *tid = why_capture_text(capture, track->tid);
    g_autofree char *own_id = g_strconcat(" ", tid, NULL);
    g_autofree char *inner_id = g_strconcat(own_id, " (", NULL);
    const bool adds_tid =
        tid && !g_str_has_suffix(name, tid) && !(is_brief && strstr(name, inner_id));
    g_autofree char *process = why_group_dup_title(capture, track->group);
    if (is_brief && tid && g_str_has_suffix(process, own_id))
        process[strlen(process) - strlen(own_id)] = '\0';
    const bool has_rank =
        capture->sources.at[capture->groups.at[track->group].source].rank != WHY_NONE;
    /* A process's title begins with its rank, and a narrow column cuts the end. */
    const char *rank_end = is_brief && has_rank ? strstr(process, " · ") : NULL;
    const int rank_len = rank_end ? (int)(rank_end - process) + (int)strlen(" · ") : 0;
    return g_strdup_printf("%.*s%s%s · %s", rank_len, process, name, adds_tid ? own_id : "",
                           process + rank_len);
}

static WhyStr find_title(WhyGrouper *grouper, WhyTrackId id)
{
    if (grouper->titles[id] == WHY_STR_EMPTY) {
        g_autofree char *title =
            dup_title(grouper->capture, id, grouper->grouping.has_brief_titles);
        grouper->titles[id] = why_strings_add_text(grouper->texts, title);
    }
    return grouper->titles[id];
}

bool why_grouper_find_key(WhyGrouper *grouper, WhyTrackId track, WhySliceId slice, WhyGroupKey *key)
{
    const WhyGroupBy by = grouper->grouping.by;
    if (!passes(grouper, slice))
        return false;
    key->name = by == WHY_BY_THREAD ? WHY_NONE : why_slice_label(grouper->capture, slice)->name;
    if (by == WHY_BY_NAME)
        key->group = WHY_STR_EMPTY;
    else if (by != WHY_BY_NAME_AND_ARGUMENT)
        key->group = find_title(grouper, track);
    else if (find_value(why_slice_args(grouper->capture, slice), grouper->grouping.argument,
                        grouper->value))
        key->group = why_strings_add(grouper->texts, grouper->value->str, grouper->value->len);
    else
        return false;
    grouper->refused |= key->group == WHY_NONE;
    return key->group != WHY_NONE;
}

typedef struct {
    WhyStr key;
    /* The path of the object that has the key, or WHY_NONE. */
    uint32_t parent;
    /* How many slices have a value here that is no object. */
    uint32_t uses;
    /* How many of the probed values are new to their track. */
    uint32_t novel;
} KeyPath;

typedef struct {
    WhyGrouper *grouper;
    const WhyScope *scope;
    WhyMemory *scratch;
    WhyMap path_of_key;
    /* By a path, and a hash of a value and its track. */
    WhyMap seen;
    WHY_COLUMN(KeyPath) paths;
} KeyCensus;

/* Ranks and threads may each number their events from 0, so a value must repeat on one track. */
static bool count_value(KeyCensus *census, WhyTrackId track, uint32_t path, WhyArgReader reader,
                        WhyArg arg)
{
    if (census->paths.at[path].uses++ >= PROBED_VALUES)
        return true;
    GString *value = g_string_truncate(census->grouper->value, 0);
    format_value(reader, arg, value);
    g_string_append_printf(value, "@%u", track);
    uint32_t *slot =
        why_map_slot(census->scratch, &census->seen, why_pair(path, why_text_hash(value->str)));
    if (!slot)
        return false;
    census->paths.at[path].novel += *slot == WHY_NONE;
    *slot = 0;
    return true;
}

static bool has_repeats(const KeyPath *path)
{
    return 2 * path->novel <= MIN(path->uses, PROBED_VALUES);
}

static bool count_keys(KeyCensus *census, WhyTrackId track, WhyArgReader reader)
{
    /* The paths of the objects that are open. What is deeper than `depth` is inside an array. */
    uint32_t objects[WHY_ARGS_MAX_DEPTH + 2];
    objects[0] = WHY_NONE;
    uint32_t depth = 0;
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        if (arg.depth > depth)
            continue;
        depth = arg.depth;
        const uint32_t path = why_map_number(census->scratch, &census->path_of_key,
                                             why_pair(objects[depth], arg.key));
        if (path == WHY_NONE || (path == census->paths.len &&
                                 !why_column_push(census->scratch, &census->paths,
                                                  (KeyPath){arg.key, objects[depth], 0, 0})))
            return false;
        if (arg.type == WHY_ARG_OBJECT)
            objects[++depth] = path;
        else if (!count_value(census, track, path, reader, arg))
            return false;
    }
    return true;
}

static bool count_keys_of_run(WhyTrackId track, WhySliceRun run, void *data)
{
    KeyCensus *census = data;
    const WhyCapture *capture = census->grouper->capture;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhySliceKind kind = why_slice_kind(capture, slice);
        if ((kind == WHY_SLICE_SYNC || (kind == WHY_SLICE_ASYNC && census->scope->with_async)) &&
            capture->slices.args[slice] != WHY_ARGS_NONE &&
            !why_slice_is_unfinished(capture, slice) && passes(census->grouper, slice) &&
            !count_keys(census, track, why_slice_args(capture, slice)))
            return false;
    }
    return true;
}

static bool is_commoner(const uint32_t *a, const uint32_t *b, const void *data)
{
    const KeyCensus *census = data;
    return census->paths.at[*a].uses > census->paths.at[*b].uses;
}

WHY_DEFINE_SORT(sort_by_use, uint32_t, is_commoner)

/* NULL if the path is too long to be offered. */
static char *dup_path(const KeyCensus *census, uint32_t path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; path != WHY_NONE; path = census->paths.at[path].parent) {
        const char *key = why_capture_text(census->grouper->capture, census->paths.at[path].key);
        if (text->len + strnlen(key, WHY_TEXT_EXAMINED_LEN) >= WHY_TEXT_EXAMINED_LEN)
            return NULL;
        g_string_prepend_c(g_string_prepend(text, key), '.');
    }
    return g_strdup(text->str + 1);
}

static int compare_paths(const void *a, const void *b)
{
    return g_ascii_strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv why_list_arguments(const WhyCapture *capture, const WhyScope *scope, const char *filter,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    g_auto(WhyGrouper) grouper = {0};
    g_autoptr(GError) cause = NULL;
    KeyCensus census = {&grouper, scope, .scratch = scratch};
    WhyIndexes used = {0};
    bool ok = why_grouper_init(&grouper, scratch, scratch, capture,
                               &(WhyGrouping){.filter = filter}, cancellable, &cause) &&
              why_scope_visit(capture, scope, count_keys_of_run, &census, cancellable);
    for (uint32_t path = 0; ok && path < census.paths.len; path++)
        ok = census.paths.at[path].uses == 0 || why_column_push(scratch, &used, path);
    if (!ok || !sort_by_use(scratch, used.at, used.len, &census)) {
        why_search_explain_failure(g_steal_pointer(&cause), scratch, cancellable, error);
        return NULL;
    }
    GPtrArray *texts = g_ptr_array_new();
    for (int repeats = 1; repeats >= 0; repeats--) {
        GPtrArray *kind = g_ptr_array_new();
        for (size_t i = 0; i < MIN(used.len, WHY_MAX_LISTED_ARGUMENTS); i++) {
            char *text = has_repeats(&census.paths.at[used.at[i]]) == repeats
                             ? dup_path(&census, used.at[i])
                             : NULL;
            if (text)
                g_ptr_array_add(kind, text);
        }
        g_ptr_array_sort(kind, compare_paths);
        g_ptr_array_extend_and_steal(texts, kind);
    }
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, FALSE);
}
