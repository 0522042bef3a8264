/* Android's frame timeline. SurfaceFlinger reports each frame of an app or the display twice: as
 * expected, and as it actually came. Both become async slices, and the actual ones become frames
 * once the capture is built. False means that memory was refused. */
#pragma once

#include "why-frame-search.h"

#define WHY_ANDROID_FRAME_CATEGORY "frame_timeline"
#define WHY_ANDROID_APP_FRAME "App frame"
#define WHY_ANDROID_DISPLAY_FRAME "Display frame"

typedef struct {
    WhyTime time;
    /* The cookie pairs a start with its end. The token pairs an actual frame with its expected
     * one. */
    uint64_t cookie;
    uint64_t token;
    int32_t pid;
    bool is_app;
    bool is_actual;
    /* Only for an app's frame. */
    uint64_t display_token;
    WhyStr layer;
    /* Only for an actual frame: Android's PresentType, and its mask of JankType bits. */
    uint32_t present_type;
    uint32_t jank_type;
} WhyAndroidFrameStart;

/* To initialize, set `builder` and `memory`, which owns the tables, and zero the rest. */
typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WHY_COLUMN(WhyAndroidFrameStart) starts;
    WhyTimes ends;
    WhyMap end_of_cookie;
    WhyMap expected_of_token;
    WhyBytes args;
} WhyAndroidTimeline;

/* Starts and ends may come in any order. */
bool why_android_start_frame(WhyAndroidTimeline *timeline, const WhyAndroidFrameStart *start);
bool why_android_end_frame(WhyAndroidTimeline *timeline, uint64_t cookie, WhyTime time);
/* Gives the builder the slices. Call it after the last start and end. */
bool why_android_add_slices(WhyAndroidTimeline *timeline);

/* Whether a process draws the system's own UI. */
bool why_android_is_system(const WhyCapture *capture, const WhyGroup *process);
/* An app's main thread has the name of its package, or the end of that. */
void why_android_mark_main_threads(WhyCapture *capture);
/* Adds a series for each process that has the marker. */
bool why_android_add_frames(const WhyFrameSearch *search);
