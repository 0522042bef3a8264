/* What the timeline shows of an explanation: the culprits to outline, the tracks that matter, and a
 * typical frame to compare with. It never changes once made. */
#pragma once

#include "why-explanation.h"

#define WHY_MAX_CULPRITS 4

typedef struct {
    WhyTrackId track;
    /* The slice in whose row the outline is drawn, or WHY_NONE for the track's first row. */
    WhySliceId slice;
    WhyRange range;
    /* The other calls of this name stand out too. The key is WHY_NONE where the timeline has no
     * call to show, and an empty detail stands for all details. */
    WhyNodeName name;
    /* Such as "Animation · Queued · +28 ms". It is translated. */
    char *label;
} WhyCulprit;

typedef struct {
    WhyCulprit culprits[WHY_MAX_CULPRITS];
    uint32_t culprit_count;
    /* The sleep in which a thread waited for the first culprit. Its label is NULL if there is none.
     */
    WhyCulprit waiter;
    /* The culprits are to blame for a delay. Otherwise they are only the largest parts. */
    bool blames;
    WhyPath *path;
    /* The path of the one that is nearest to the usual, or NULL. */
    WhyPath *typical;
    /* Its number if it is a frame, or else WHY_NONE. */
    uint32_t typical_frame;
    /* Of WhyTrackId: the subject's track, the culprits', and the others by their time on a path. */
    GArray *tracks;
} WhySpotlight;

WhySpotlight *why_spotlight_new(const WhyExplanation *explanation, GCancellable *cancellable,
                                GError **error);
WhySpotlight *why_spotlight_ref(WhySpotlight *spotlight);
void why_spotlight_unref(WhySpotlight *spotlight);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySpotlight, why_spotlight_unref)

/* What a legend calls the culprits. It is translated. */
const char *why_spotlight_get_title(const WhySpotlight *spotlight);

static inline bool why_culprit_has_name(const WhyCulprit *culprit, const WhyLabel *label)
{
    return label->key == culprit->name.key &&
           (culprit->name.detail == WHY_STR_EMPTY || label->detail == culprit->name.detail);
}

/* What to add to a time in the subject for the same time in the typical one. */
static inline WhyTime why_spotlight_shift(const WhySpotlight *spotlight)
{
    return spotlight->typical->subject.window.start - spotlight->path->subject.window.start;
}

/* Of WhyTrackId: the subject's track, and then all that a path visits, by their time on it. NULL
 * when memory is refused. */
GArray *why_path_list_tracks(const WhyPath *path, const WhyCapture *capture);
