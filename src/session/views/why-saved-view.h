/* All that is kept of a user's view of some captures, and its file. docs/views.md has the format.
 */
#pragma once

#include "why-arrangement.h"
#include "why-notes.h"
#include "why-view-state.h"

#define WHY_VIEW_VERSION 1
#define WHY_VIEW_SUFFIX ".whylate"

/* Whatever the frames themselves say, and whatever the preferences do. */
#define WHY_BUDGET_FROM_CAPTURE ((WhyTime)-1)
#define WHY_BUDGET_UNCHOSEN ((WhyTime)-2)

typedef struct {
    GFile *file;
    /* See why-fingerprint.h; may be NULL. */
    char *fingerprint;
    WhyTime offset;
} WhyViewedCapture;

typedef struct {
    /* Of one of the capture's series, or of the slices that were made frames (why-stored-name.h).
     * NULL for none. */
    char *name;
    /* The key of the first frame's subject. */
    char *track;
    /* Among the capture's series; WHY_NONE for frames that the user made. */
    uint32_t series;
    WhyTime budget;
} WhyFrameSource;

typedef struct {
    /* Of WhyViewedCapture; at least one. Times are on the clock of the first. */
    GArray *captures;
    /* Tells a capture that has grown from one that was recorded anew. */
    WhyTime origin;
    WhyPlace *place;
    WhyArrangement arrangement;
    WhyFrameSource frames;
    /* Of the selected frame. */
    bool shows_path;
    WhyNotes *notes;
} WhySavedView;

/* With an empty list of captures, and nothing else. */
WhySavedView *why_saved_view_new(void);
void why_saved_view_free(WhySavedView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySavedView, why_saved_view_free)
void why_saved_view_add_capture(WhySavedView *view, GFile *file, const char *fingerprint,
                                WhyTime offset);

static inline WhyViewedCapture *why_saved_view_capture(const WhySavedView *view, unsigned index)
{
    return &g_array_index(view->captures, WhyViewedCapture, index);
}

/* Captures below `folder`, which may be NULL, are named from there. */
char *why_saved_view_dup_text(const WhySavedView *view, GFile *folder);
/* Through why_save(), whose errors do not name the file. */
bool why_saved_view_write(const WhySavedView *view, const char *path, GCancellable *cancellable,
                          GError **error);

/* Whether a file is meant as a view, by its name or its content. */
bool why_is_view_file(GFile *file);
/* Errors name the file. A newer version gives G_IO_ERROR_NOT_SUPPORTED. */
WhySavedView *why_saved_view_read(GFile *file, GError **error);
/* `folder` is where relative names start. */
WhySavedView *why_saved_view_parse(const char *text, size_t len, GFile *folder, GError **error);
