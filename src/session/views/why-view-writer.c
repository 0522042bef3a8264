/* Writes a view file. */
#include "why-saved-view.h"

#include "why-save.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <json-glib/json-glib.h>
#include <math.h>

/* A longer name from a capture is cut, or it could make the file too large to be read back. */
#define MAX_NAME_SIZE 65536

static JsonObject *add_object(JsonObject *parent, const char *key)
{
    JsonObject *object = json_object_new();
    json_object_set_object_member(parent, key, object);
    return object;
}

static JsonArray *add_array(JsonObject *parent, const char *key)
{
    JsonArray *array = json_array_new();
    json_object_set_array_member(parent, key, array);
    return array;
}

static JsonObject *append_object(JsonArray *array)
{
    JsonObject *object = json_object_new();
    json_array_add_object_element(array, object);
    return object;
}

static void add_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *cut =
        text ? g_utf8_make_valid(text, (gssize)MIN(strlen(text), MAX_NAME_SIZE)) : NULL;
    if (cut)
        json_object_set_string_member(object, key, cut);
}

/* Times are written as text, since most JSON tools round numbers of more than 53 bits. */
static void add_time(JsonObject *object, const char *key, WhyTime time)
{
    WhyShortText digits;
    g_snprintf(digits.text, sizeof digits.text, "%" PRId64,
               CLAMP(time, 1 - WHY_TIME_LIMIT, WHY_TIME_LIMIT - 1));
    add_text(object, key, time == WHY_TIME_NONE ? NULL : digits.text);
}

static void add_range(JsonObject *object, WhyRange range)
{
    add_time(object, "start_ns", range.start);
    add_time(object, "end_ns", range.end);
}

static void add_texts(JsonObject *object, const char *key, char **texts)
{
    JsonArray *array = add_array(object, key);
    for (; *texts; texts++)
        json_array_add_string_element(array, *texts);
}

/* A path need not be UTF-8, so it is escaped as in a URI. */
static void add_capture(JsonObject *object, const WhyViewedCapture *capture, GFile *folder)
{
    g_autofree char *relative = folder ? g_file_get_relative_path(folder, capture->file) : NULL;
    g_autofree char *path = relative ? g_steal_pointer(&relative) : g_file_get_path(capture->file);
    g_autofree char *name = path ? g_steal_pointer(&path) : g_file_get_basename(capture->file);
    g_autofree char *escaped =
        g_uri_escape_string(name, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " ", TRUE);
    add_text(object, "file", escaped);
    add_text(object, "fingerprint", capture->fingerprint);
    add_time(object, "offset_ns", capture->offset);
}

static void add_place(JsonObject *root, const WhyPlace *place)
{
    JsonObject *in_view = add_object(root, "in_view");
    add_time(in_view, "start_ns", place->viewport.start);
    add_time(in_view, "span_ns", llround(MIN(place->viewport.span, (double)WHY_TIME_LIMIT)));
    add_text(in_view, "top_track", place->top_track);
    json_object_set_int_member(in_view, "top_offset", place->top_offset);
    if (place->selected != WHY_SELECTED_NOTHING) {
        JsonObject *selection = add_object(root, "selection");
        add_text(selection, "kind", why_selected_words[place->selected]);
        add_time(selection, "time_ns", place->time);
        add_text(selection, "track", place->track);
        add_text(selection, "task", place->task_id);
        json_object_set_int_member(selection, "row", place->row);
        json_object_set_int_member(selection, "twins_before", place->index_at_time);
    }
    if (!place->has_range)
        return;
    JsonObject *range = add_object(root, "range");
    add_range(range, place->range);
    json_object_set_boolean_member(range, "is_frame", place->range_is_frame);
    json_object_set_boolean_member(range, "with_async", place->range_with_async);
    if (place->range_tracks)
        add_texts(range, "tracks", place->range_tracks);
}

static void add_frames(JsonObject *object, const WhySavedView *view)
{
    add_text(object, "name", view->frames.name);
    add_text(object, "track", view->frames.track);
    if (view->frames.name && view->frames.series != WHY_NONE)
        json_object_set_int_member(object, "series", view->frames.series);
    if (view->frames.budget != WHY_BUDGET_UNCHOSEN)
        add_time(object, "budget_ns", view->frames.budget);
    json_object_set_boolean_member(object, "shows_path", view->shows_path);
    if (!view->shows_cause)
        return;
    json_object_set_boolean_member(object, "shows_cause", TRUE);
    json_object_set_boolean_member(object, "folds_tracks", view->folds_tracks);
}

char *why_saved_view_dup_text(const WhySavedView *view, GFile *folder)
{
    g_autoptr(JsonObject) root = json_object_new();
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
    json_object_set_int_member(root, WHY_VERSION_KEY, WHY_VIEW_VERSION);
    JsonArray *captures = add_array(root, "captures");
    for (unsigned i = 0; i < view->captures->len; i++)
        add_capture(append_object(captures), why_saved_view_capture(view, i), folder);
    add_time(root, "origin_ns", view->origin);

    JsonArray *marks = add_array(root, "marks");
    for (uint32_t i = 0; i < view->notes->len; i++) {
        JsonObject *mark = append_object(marks);
        add_range(mark, view->notes->at[i].range);
        if (view->notes->at[i].text)
            json_object_set_string_member(mark, "note", view->notes->at[i].text);
    }
    add_place(root, view->place);
    add_frames(add_object(root, "frames"), view);
    JsonObject *tracks = add_object(root, "tracks");
    for (WhyArranged list = 0; list < WHY_ARRANGED_LISTS; list++)
        if (view->arrangement.keys[list][0])
            add_texts(tracks, why_arranged_keys[list], view->arrangement.keys[list]);
    g_autofree char *text = json_to_string(node, TRUE);
    return g_strconcat(text, "\n", NULL);
}

bool why_saved_view_write(const WhySavedView *view, const char *path, GCancellable *cancellable,
                          GError **error)
{
    if (why_save_compresses(path)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                            _("A view cannot be compressed. End its name in .whylate."));
        return false;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFile) folder = g_file_get_parent(file);
    g_autofree char *text = why_saved_view_dup_text(view, folder);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return why_save(path, why_content_of_bytes, bytes, cancellable, error);
}
