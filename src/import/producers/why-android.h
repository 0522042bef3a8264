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
    /* The cookie pairs a start with its end, and the token actual with expected frames. */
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

/* Start with zeroes, the builder, and `memory`, which keeps the tables until it is freed. */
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
/* After the last of them: gives the builder the slices. */
bool why_android_add_slices(WhyAndroidTimeline *timeline);

/* Adds a series for each process that has the marker. */
bool why_android_add_frames(const WhyFrameSearch *search);
