/* Reads a view file. It may come from anyone, so every member is checked. */
#include "why-saved-view.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#define MAX_SIZE ((goffset)16 << 20)
/* A larger file is taken for a view only by its name. */
#define MAX_SNIFFED_SIZE ((goffset)256 << 10)
/* json-glib parses by recursion, so deep nesting would overflow the stack. */
#define MAX_DEPTH 64

typedef struct {
    /* The key of the first member that is missing or wrong, or NULL. */
    const char *bad_key;
} Reader;

typedef enum { OPTIONAL, REQUIRED } Presence;

static void reject(Reader *reader, const char *key)
{
    reader->bad_key = reader->bad_key ? reader->bad_key : key;
}

static bool has_type(JsonNode *node, GType type)
{
    return json_node_get_value_type(node) == type &&
           (type != G_TYPE_STRING || g_utf8_validate(json_node_get_string(node), -1, NULL));
}

/* NULL if the member is absent or of another type. `object` may be NULL. */
static JsonNode *get_member(Reader *reader, JsonObject *object, const char *key, GType type,
                            Presence presence)
{
    JsonNode *node = object ? json_object_get_member(object, key) : NULL;
    if (node && has_type(node, type))
        return node;
    if (presence == REQUIRED || (node && !JSON_NODE_HOLDS_NULL(node)))
        reject(reader, key);
    return NULL;
}

static JsonObject *get_object(Reader *reader, JsonObject *object, const char *key,
                              Presence presence)
{
    JsonNode *node = get_member(reader, object, key, JSON_TYPE_OBJECT, presence);
    return node ? json_node_get_object(node) : NULL;
}

/* NULL unless all elements of the array are of that type. */
static JsonArray *get_array(Reader *reader, JsonObject *object, const char *key, GType type)
{
    JsonNode *node = get_member(reader, object, key, JSON_TYPE_ARRAY, OPTIONAL);
    JsonArray *array = node ? json_node_get_array(node) : NULL;
    for (unsigned i = 0; array && i < json_array_get_length(array); i++) {
        if (!has_type(json_array_get_element(array, i), type)) {
            reject(reader, key);
            return NULL;
        }
    }
    return array;
}

static unsigned length_of(JsonArray *array)
{
    return array ? json_array_get_length(array) : 0;
}

static const char *get_text(Reader *reader, JsonObject *object, const char *key, Presence presence)
{
    JsonNode *node = get_member(reader, object, key, G_TYPE_STRING, presence);
    return node ? json_node_get_string(node) : NULL;
}

static bool get_flag(Reader *reader, JsonObject *object, const char *key)
{
    JsonNode *node = get_member(reader, object, key, G_TYPE_BOOLEAN, OPTIONAL);
    return node && json_node_get_boolean(node);
}

static int64_t get_number(Reader *reader, JsonObject *object, const char *key, int64_t least,
                          int64_t absent)
{
    JsonNode *node = get_member(reader, object, key, G_TYPE_INT64, OPTIONAL);
    if (node && json_node_get_int(node) >= least && json_node_get_int(node) < WHY_NONE)
        return json_node_get_int(node);
    if (node)
        reject(reader, key);
    return absent;
}

/* `absent` is the default, or WHY_TIME_NONE if the member is required. */
static WhyTime get_time(Reader *reader, JsonObject *object, const char *key, WhyTime absent)
{
    const char *text = get_text(reader, object, key, absent == WHY_TIME_NONE ? REQUIRED : OPTIONAL);
    gint64 time = absent == WHY_TIME_NONE ? 0 : absent;
    if (text &&
        !g_ascii_string_to_signed(text, 10, 1 - WHY_TIME_LIMIT, WHY_TIME_LIMIT - 1, &time, NULL))
        reject(reader, key);
    return time;
}

static WhyRange get_range(Reader *reader, JsonObject *object)
{
    WhyRange range = {.start = get_time(reader, object, "start_ns", WHY_TIME_NONE)};
    range.end = get_time(reader, object, "end_ns", range.start);
    if (range.end < range.start)
        reject(reader, "end_ns");
    return range;
}

static GStrv dup_texts(JsonArray *array)
{
    GStrv texts = g_new0(char *, length_of(array) + 1);
    for (unsigned i = 0; i < length_of(array); i++)
        texts[i] = g_strdup(json_array_get_string_element(array, i));
    return texts;
}

static void read_captures(Reader *reader, JsonObject *root, GFile *folder, WhySavedView *view)
{
    JsonArray *captures = get_array(reader, root, "captures", JSON_TYPE_OBJECT);
    if (length_of(captures) == 0)
        reject(reader, "captures");
    for (unsigned i = 0; i < length_of(captures); i++) {
        JsonObject *capture = json_array_get_object_element(captures, i);
        g_autofree char *path =
            g_uri_unescape_string(get_text(reader, capture, "file", REQUIRED), NULL);
        if (!path || !*path) {
            reject(reader, "file");
            return;
        }
        g_autoptr(GFile) file = g_file_resolve_relative_path(folder, path);
        why_saved_view_add_capture(view, file, get_text(reader, capture, "fingerprint", OPTIONAL),
                                   get_time(reader, capture, "offset_ns", 0));
    }
}

static WhyNotes *read_notes(Reader *reader, JsonObject *root)
{
    JsonArray *marks = get_array(reader, root, "marks", JSON_TYPE_OBJECT);
    g_autofree WhyNote *notes = g_new(WhyNote, length_of(marks) + 1);
    for (unsigned i = 0; i < length_of(marks); i++) {
        JsonObject *mark = json_array_get_object_element(marks, i);
        const char *text = get_text(reader, mark, "note", OPTIONAL);
        notes[i] = (WhyNote){get_range(reader, mark), text ? text : ""};
    }
    return why_notes_new(notes, length_of(marks));
}

static void read_selection(Reader *reader, JsonObject *selection, WhyPlace *place)
{
    const char *kind = get_text(reader, selection, "kind", REQUIRED);
    for (WhySelected selected = 0; why_selected_words[selected]; selected++)
        if (g_strcmp0(kind, why_selected_words[selected]) == 0)
            place->selected = selected;
    if (place->selected == WHY_SELECTED_NOTHING)
        reject(reader, "kind");
    const bool is_task = place->selected == WHY_SELECTED_TASK;
    /* A task may have no stamp at all. */
    place->time = is_task && !json_object_has_member(selection, "time_ns")
                      ? WHY_TIME_NONE
                      : get_time(reader, selection, "time_ns", WHY_TIME_NONE);
    place->track = g_strdup(get_text(reader, selection, "track", OPTIONAL));
    place->task_id = g_strdup(get_text(reader, selection, "task", is_task ? REQUIRED : OPTIONAL));
    place->row = (uint32_t)get_number(reader, selection, "row", 0, 0);
    place->index_at_time = (uint32_t)get_number(reader, selection, "twins_before", 0, 0);
}

static WhyPlace *read_place(Reader *reader, JsonObject *root)
{
    WhyPlace *place = g_new0(WhyPlace, 1);
    JsonObject *in_view = get_object(reader, root, "in_view", REQUIRED);
    place->viewport.start = get_time(reader, in_view, "start_ns", WHY_TIME_NONE);
    place->viewport.span = (double)get_time(reader, in_view, "span_ns", WHY_TIME_NONE);
    place->top_track = g_strdup(get_text(reader, in_view, "top_track", OPTIONAL));
    place->top_offset = get_number(reader, in_view, "top_offset", INT32_MIN, 0);

    JsonObject *selection = get_object(reader, root, "selection", OPTIONAL);
    if (selection)
        read_selection(reader, selection, place);
    JsonObject *range = get_object(reader, root, "range", OPTIONAL);
    if (range) {
        JsonArray *tracks = get_array(reader, range, "tracks", G_TYPE_STRING);
        place->has_range = true;
        place->range = get_range(reader, range);
        place->range_is_frame = get_flag(reader, range, "is_frame");
        place->range_with_async = get_flag(reader, range, "with_async");
        place->range_tracks = tracks ? dup_texts(tracks) : NULL;
    }
    return place;
}

static WhySavedView *read_view(Reader *reader, JsonObject *root, GFile *folder)
{
    WhySavedView *view = why_saved_view_new();
    read_captures(reader, root, folder, view);
    view->origin = get_time(reader, root, "origin_ns", WHY_TIME_NONE);
    view->notes = read_notes(reader, root);
    view->place = read_place(reader, root);

    JsonObject *frames = get_object(reader, root, "frames", OPTIONAL);
    view->frames.name = g_strdup(get_text(reader, frames, "name", OPTIONAL));
    view->frames.track = g_strdup(get_text(reader, frames, "track", OPTIONAL));
    view->frames.series = (uint32_t)get_number(reader, frames, "series", 0, WHY_NONE);
    view->frames.budget = get_time(reader, frames, "budget_ns", WHY_BUDGET_UNCHOSEN);
    if (view->frames.budget < WHY_BUDGET_UNCHOSEN)
        reject(reader, "budget_ns");
    view->shows_path = get_flag(reader, frames, "shows_path");
    view->shows_cause = get_flag(reader, frames, "shows_cause");
    view->folds_tracks = get_flag(reader, frames, "folds_tracks");

    JsonObject *tracks = get_object(reader, root, "tracks", OPTIONAL);
    for (WhyArranged list = 0; list < WHY_ARRANGED_LISTS; list++)
        view->arrangement.keys[list] =
            dup_texts(get_array(reader, tracks, why_arranged_keys[list], G_TYPE_STRING));
    return view;
}

/* Whether the JSON nests no deeper than MAX_DEPTH. The comments and single quotes that json-glib
 * allows are refused, as they could hide brackets. */
static bool is_shallow(const char *text, size_t len)
{
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < len && depth >= 0 && depth <= MAX_DEPTH; i++) {
        if (!quoted && (text[i] == '\'' || text[i] == '/' || text[i] == '#'))
            return false;
        if (quoted && text[i] == '\\')
            i++;
        else if (text[i] == '"')
            quoted = !quoted;
        else if (!quoted && (text[i] == '[' || text[i] == '{'))
            depth++;
        else if (!quoted && (text[i] == ']' || text[i] == '}'))
            depth--;
    }
    return depth >= 0 && depth <= MAX_DEPTH;
}

static JsonObject *dup_root(const char *text, size_t len, GError **error)
{
    const size_t mark_len = sizeof WHY_BYTE_ORDER_MARK - 1;
    const size_t skipped =
        len >= mark_len && memcmp(text, WHY_BYTE_ORDER_MARK, mark_len) == 0 ? mark_len : 0;
    g_autoptr(JsonParser) parser = json_parser_new_immutable();
    g_autoptr(GError) failure = NULL;
    if (is_shallow(text, len) &&
        json_parser_load_from_data(parser, text + skipped, (gssize)(len - skipped), &failure) &&
        json_parser_get_root(parser) && JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser)))
        return json_node_dup_object(json_parser_get_root(parser));
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("The view is damaged: %s"),
                failure ? failure->message : _("it is not a plain JSON object"));
    return NULL;
}

WhySavedView *why_saved_view_parse(const char *text, size_t len, GFile *folder, GError **error)
{
    g_autoptr(JsonObject) root = dup_root(text, len, error);
    if (!root)
        return NULL;
    Reader reader = {0};
    const int64_t version = get_number(&reader, root, WHY_VERSION_KEY, 1, 0);
    if (version == 0)
        reject(&reader, WHY_VERSION_KEY);
    if (version > WHY_VIEW_VERSION) {
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
            _("The view is of version %u, from a newer Whylate. This one reads up to version %u."),
            (unsigned)version, WHY_VIEW_VERSION);
        return NULL;
    }
    g_autoptr(WhySavedView) view = read_view(&reader, root, folder);
    if (!reader.bad_key)
        return g_steal_pointer(&view);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("The view is damaged: “%s” is missing or wrong."), reader.bad_key);
    return NULL;
}

/* Reading anything but a regular file might never end. */
static char *load_small_file(GFile *file, goffset limit, size_t *len, GError **error)
{
    g_autoptr(GFileInfo) info = g_file_query_info(
        file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE, 0, NULL, error);
    if (!info)
        return NULL;
    char *text;
    if (g_file_info_get_file_type(info) == G_FILE_TYPE_REGULAR &&
        g_file_info_get_size(info) <= limit)
        return g_file_load_contents(file, NULL, &text, len, NULL, error) ? text : NULL;
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("A view is a plain file of at most %s."), size);
    return NULL;
}

bool why_is_view_file(GFile *file)
{
    g_autofree char *name = g_file_get_basename(file);
    if (name && g_str_has_suffix(name, WHY_VIEW_SUFFIX))
        return true;
    size_t len;
    g_autofree char *text = load_small_file(file, MAX_SNIFFED_SIZE, &len, NULL);
    if (!text || !memmem(text, len, WHY_VERSION_KEY, strlen(WHY_VERSION_KEY)))
        return false;
    g_autoptr(JsonObject) root = dup_root(text, len, NULL);
    return root && json_object_has_member(root, WHY_VERSION_KEY);
}

WhySavedView *why_saved_view_read(GFile *file, GError **error)
{
    g_autoptr(GFile) folder = g_file_get_parent(file);
    size_t len;
    g_autofree char *text = load_small_file(file, MAX_SIZE, &len, error);
    WhySavedView *view = text ? why_saved_view_parse(text, len, folder, error) : NULL;
    if (!view) {
        g_autofree char *name = g_file_get_parse_name(file);
        g_autofree char *printable = why_text_dup_printable(name, G_MAXSIZE);
        g_prefix_error(error, "%s: ", printable);
    }
    return view;
}
