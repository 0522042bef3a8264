/* Creates and frees a WhySavedView, and defines the words that its reader and writer share. */
#include "why-saved-view.h"

const char *const why_arranged_keys[WHY_ARRANGED_LISTS] = {
    [WHY_ARRANGED_PINNED] = "pinned",        [WHY_ARRANGED_HIDDEN] = "hidden",
    [WHY_ARRANGED_COLLAPSED] = "collapsed",  [WHY_ARRANGED_EXPANDED] = "expanded",
    [WHY_ARRANGED_SHALLOW] = "short_stacks", [WHY_ARRANGED_DEEP] = "whole_stacks",
    [WHY_ARRANGED_ORDER] = "order",
};

const char *const why_selected_words[] = {
    [WHY_SELECTED_NOTHING] = "nothing", [WHY_SELECTED_SLICE] = "slice",
    [WHY_SELECTED_SAMPLE] = "value",    [WHY_SELECTED_TASK] = "task",
    [WHY_SELECTED_LOG_LINE] = "log",    NULL,
};

static void clear_capture(void *data)
{
    WhyViewedCapture *capture = data;
    g_object_unref(capture->file);
    g_free(capture->fingerprint);
}

WhySavedView *why_saved_view_new(void)
{
    WhySavedView *view = g_new0(WhySavedView, 1);
    view->captures = g_array_new(FALSE, FALSE, sizeof(WhyViewedCapture));
    g_array_set_clear_func(view->captures, clear_capture);
    view->frames.budget = WHY_BUDGET_UNCHOSEN;
    return view;
}

void why_saved_view_free(WhySavedView *view)
{
    g_array_unref(view->captures);
    g_clear_pointer(&view->place, why_place_free);
    why_arrangement_clear(&view->arrangement);
    g_free(view->frames.name);
    g_free(view->frames.track);
    g_clear_pointer(&view->notes, why_notes_unref);
    g_free(view);
}

void why_saved_view_add_capture(WhySavedView *view, GFile *file, const char *fingerprint,
                                WhyTime offset)
{
    const WhyViewedCapture capture = {g_object_ref(file), g_strdup(fingerprint), offset};
    g_array_append_val(view->captures, capture);
}
