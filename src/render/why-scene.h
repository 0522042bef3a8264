/* Everything that one picture of the timeline depends on, and where things are in it. Layout and
 * hit testing both ask here, so they agree. Positions are logical pixels from the top left corner.
 *
 *     | names         | time ->                     |
 *     +---------------+-----------------------------+
 *     | Frames        | bands: ruler, marks, frames,|
 *     | Critical path | selected task and path      |
 *     +---------------+-----------------------------+
 *     | Bookmarks     | the pinned pane             |
 *     +---------------+-----------------------------+
 *     | Main thread   | the main pane, with a row   |
 *     |               | for each depth of slices    |
 *     +---------------+-----------------------------+
 *     | Typical frame | perhaps a second scene, of  |
 *     | Main thread   | the same tracks at its time |
 */
#pragma once

#include "why-arrows.h"
#include "why-draw-list.h"
#include "why-lateness.h"
#include "why-list.h"
#include "why-notes.h"
#include "why-spotlight.h"
#include "why-track-list.h"
#include "why-viewport.h"

#define WHY_NAMES_WIDTH 230
#define WHY_RULER_HEIGHT 24
#define WHY_BAND_HEIGHT 20
#define WHY_PATH_BAND_HEIGHT 21
/* Off-screen x is kept within this of the view, as cairo misdraws huge numbers. */
#define WHY_OVERHANG 4096
/* The pin and hide buttons, at the right end of a track's name. */
#define WHY_BUTTON_WIDTH 20

typedef enum {
    WHY_HIT_NOTHING,
    WHY_HIT_BAND,
    WHY_HIT_NAME,
    WHY_HIT_PIN_BUTTON,
    WHY_HIT_HIDE_BUTTON,
    WHY_HIT_TRACK,
    /* The line that stands for the tracks which are folded away. */
    WHY_HIT_FOLD,
} WhyHitArea;

/* What is at a point. Each number is WHY_NONE where there is no such thing. */
typedef struct {
    WhyHitArea area;
    WhyItem item;
    WhySliceId slice;
    uint32_t sample;
    uint32_t frame;
    /* An index into the scene's `arrows`. */
    uint32_t arrow;
    /* A state of the selected task, or WHY_STAMPS for none. */
    WhyStamp state;
    /* A segment of the scene's path. */
    uint32_t segment;
    uint32_t note;
} WhyHit;

#define WHY_NO_HIT                                                                                 \
    ((WhyHit){WHY_HIT_NOTHING, WHY_NO_ITEM, WHY_NONE, WHY_NONE, WHY_NONE, WHY_NONE, WHY_STAMPS,    \
              WHY_NONE, WHY_NONE})

typedef struct {
    const WhyCapture *capture;
    const WhyTrackList *tracks;
    const WhyPalette *palette;
    WhyViewport viewport;
    int64_t scroll[WHY_PANES];
    int width;
    int height;
    /* Device pixels to a logical one. */
    int scale;

    /* These may be NULL. */
    const WhyFrameSeries *frames;
    const WhyScope *selected_range;
    const WhyArrows *arrows;
    const WhyPath *path;
    const WhySpotlight *spotlight;
    const WhyNotes *notes;
    const WhyLogLine *selected_log_line;
    /* The slices that a search matched, in ascending order. All others are dimmed. */
    const WhyList *highlighted;

    /* The spotlight's typical frame is shown below. */
    bool shows_typical;
    /* It is for a file, where no key does anything. */
    bool is_exported;
    /* This is the lower scene, which why_scene_at() has made. */
    bool is_typical;
    /* Where the scene begins. It ends at why_scene_bottom(). */
    int top;

    /* The time that a frame may take; 0 for no limit. */
    WhyTime budget;
    WhyNorm norm;
    WhySliceId selected_slice;
    WhyTaskId selected_task;
    uint32_t selected_interval;
    /* A sample of the counter that is `current`. */
    uint32_t selected_sample;
    /* The track that the keyboard acts on. */
    WhyItem current;
    WhyHit hover;
    WhyArrowChoice arrow_choice;
} WhyScene;

/* The whole capture with its default frames, and nothing selected. */
WhyScene why_scene_make(const WhyCapture *capture, const WhyTrackList *tracks,
                        const WhyPalette *palette, int width, int height);

static inline WhyColor why_culprit_color(const WhyPalette *palette, const WhySpotlight *spotlight)
{
    return spotlight->blames ? palette->culprit : palette->accent;
}

/* Sets the height for a picture that cannot be scrolled: what the raised tracks and the typical
 * frame need, up to `most`. Without raised tracks it only loses blank room. */
void why_scene_fit_height(WhyScene *scene, int most);

/* A range of y. */
typedef struct {
    int top;
    int bottom;
} WhyExtent;

/* The scene that is at a height: this one, or that of the typical frame below it. */
WhyScene why_scene_at(const WhyScene *scene, double y);
int why_scene_bottom(const WhyScene *scene);

/* A band is one of the horizontal lanes above the tracks, which do not scroll. From the top: */
typedef enum {
    WHY_BAND_RULER,
    WHY_BAND_NOTES,
    WHY_BAND_FRAMES,
    WHY_BAND_TASK,
    WHY_BAND_PATH,
    WHY_BANDS
} WhyBand;

/* The extent is empty if the band is not shown, such as the frames band without frames. */
WhyExtent why_scene_band_extent(const WhyScene *scene, WhyBand band);
WhyExtent why_scene_pane_extent(const WhyScene *scene, WhyPaneId pane);
/* The header of the process at the top of a pane, which stays in sight over its tracks as they
 * scroll. Its height is 0 if none is needed. */
WhyEntry why_scene_sticky_header(const WhyScene *scene, WhyPaneId pane);
/* The pane's extent without its sticky header. */
WhyExtent why_scene_uncovered_extent(const WhyScene *scene, WhyPaneId pane);
/* Turns a position across the width (see WhyViewport) into x, and back. */
double why_scene_x(const WhyScene *scene, double position);
double why_scene_position(const WhyScene *scene, double x);
static inline double why_scene_time_x(const WhyScene *scene, WhyTime time)
{
    return why_scene_x(scene, why_viewport_position(&scene->viewport, time));
}

/* Sets `top` to the y of a track's row, which may be far out of sight. If the row is collapsed,
 * `top` is the y of its track or of its process's header. Returns false if the track is hidden. */
bool why_scene_row_top(const WhyScene *scene, WhyTrackId track, uint32_t row, WhyPaneId *pane,
                       int64_t *top);
/* The same for a slice, wherever it hangs. WHY_NONE stands for the track's first row. */
bool why_scene_slice_top(const WhyScene *scene, WhyTrackId track, WhySliceId slice, WhyPaneId *pane,
                         int64_t *top);
/* Sets `ends` to an arrow's tail (left, top) and tip (right, bottom). An end on a row that is
 * scrolled out of sight goes to the edge of its pane. Returns how many ends are on rows in sight,
 * or -1 if there is nothing to draw. */
int why_scene_place_arrow(const WhyScene *scene, const WhyArrow *arrow, WhyBox *ends);

/* A stretch of time in which a track's sampled stacks hang from one line; see why-hanging.c. */
typedef struct {
    WhyRange range;
    /* From the top it has this many rows of slices, and then this many of samples. */
    uint32_t callers;
    uint32_t samples;
    /* The other rows of slices follow below those. Otherwise they are empty here. */
    bool has_callees;
} WhyStretch;

/* How many lines further down than without samples a stretch has a row of slices. */
static inline uint32_t why_stretch_drop(const WhyStretch *stretch, uint32_t depth)
{
    return stretch->has_callees && depth >= stretch->callers ? stretch->samples : 0;
}

/* The stretch that begins at `from`, which is in view. It ends after that. */
WhyStretch why_stretch_from(const WhyScene *scene, WhyTrackId track, WhyTime from);
/* The stretch at a time, or the nearest one in view. */
WhyStretch why_stretch_at(const WhyScene *scene, WhyTrackId track, WhyTime time);

WhyHit why_scene_hit(const WhyScene *scene, double x, double y);
/* The frames band's height, and the frame at a point of that band or WHY_NONE. */
int why_scene_frames_height(const WhyScene *scene);
uint32_t why_scene_hit_frame(const WhyScene *scene, double x, double y);
/* Gives the x of a mark's edges in the marks band. A mark that is too narrow for its text is
 * widened to the right, at most up to the next mark. */
void why_scene_place_note(const WhyScene *scene, uint32_t note, double *left, double *right);
