/* All that is kept of a user's view of some captures, and its file, which docs/views.md defines. */
#pragma once

#include "why-arrangement.h"
#include "why-notes.h"
#include "why-place.h"

#define WHY_VERSION_KEY "whylate-view"
#define WHY_VIEW_VERSION 1
#define WHY_VIEW_SUFFIX ".whylate"

/* In place of a budget: use that of the frame series, or the default from the preferences. */
#define WHY_BUDGET_FROM_CAPTURE ((WhyTime)-1)
#define WHY_BUDGET_UNCHOSEN ((WhyTime)-2)

typedef struct {
    GFile *file;
    /* See why-fingerprint.h; may be NULL. */
    char *fingerprint;
    WhyTime offset;
} WhyViewedCapture;

/* Which frames a view shows, and their budget. */
typedef struct {
    /* The name of one of the capture's series, or of the slices that were made frames
     * (why-stored-name.h). NULL if there are no frames. */
    char *name;
    /* The key of the track that the first frame belongs to. */
    char *track;
    /* The index among the capture's series; WHY_NONE for frames that the user made. */
    uint32_t series;
    WhyTime budget;
} WhyFrameSource;

typedef struct {
    /* Of WhyViewedCapture; at least one. Times are on the clock of the first. */
    GArray *captures;
    /* The time of the first capture's first event. It stays the same when the file grows, and
     * differs for a new recording, which is how the two are told apart. */
    WhyTime origin;
    WhyPlace *place;
    WhyArrangement arrangement;
    WhyFrameSource frames;
    /* Whether the selected frame's critical path is shown. */
    bool shows_path;
    /* See why_session_shows_cause(). */
    bool shows_cause;
    bool folds_tracks;
    WhyNotes *notes;
} WhySavedView;

/* The words of the file, by WhyArranged and by WhySelected. The second list ends with NULL. */
extern const char *const why_arranged_keys[WHY_ARRANGED_LISTS];
extern const char *const why_selected_words[];

/* The view has no captures, place or notes yet. */
WhySavedView *why_saved_view_new(void);
void why_saved_view_free(WhySavedView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySavedView, why_saved_view_free)
void why_saved_view_add_capture(WhySavedView *view, GFile *file, const char *fingerprint,
                                WhyTime offset);

static inline WhyViewedCapture *why_saved_view_capture(const WhySavedView *view, unsigned index)
{
    return &g_array_index(view->captures, WhyViewedCapture, index);
}

/* Returns the view's JSON. Captures below `folder`, which may be NULL, get paths relative to it. */
char *why_saved_view_dup_text(const WhySavedView *view, GFile *folder);
/* Writes through why_save(), so errors do not name the file. */
bool why_saved_view_write(const WhySavedView *view, const char *path, GCancellable *cancellable,
                          GError **error);

/* Whether a file is meant as a view, by its name or its content. */
bool why_is_view_file(GFile *file);
/* Errors name the file. A newer version gives G_IO_ERROR_NOT_SUPPORTED. */
WhySavedView *why_saved_view_read(GFile *file, GError **error);
/* Relative paths of captures start from `folder`. */
WhySavedView *why_saved_view_parse(const char *text, size_t len, GFile *folder, GError **error);
