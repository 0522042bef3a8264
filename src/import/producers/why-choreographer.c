/* Implements why-choreographer.h. */
#include "why-choreographer.h"

#include "why-android.h"
#include "why-frame-builder.h"
#include "why-sort.h"

typedef struct {
    WhyFrameColumn frames;
    WhyTime worst;
    bool is_system;
} App;

static inline bool matters_more(const App *a, const App *b, const void *context)
{
    return a->is_system != b->is_system ? b->is_system : a->worst > b->worst;
}

WHY_DEFINE_SORT(sort_apps, App, matters_more)

bool why_choreographer_add_frames(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    WHY_COLUMN(App) apps = {0};
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        App app = {0};
        if (capture->tracks.at[track].kind != WHY_TRACK_THREAD ||
            !why_frame_search_has_track(search, track))
            continue;
        if (!why_frames_collect(search->memory, capture, track, &search->marker, &app.frames))
            return false;
        app.is_system =
            why_android_is_system(capture, &capture->groups.at[capture->tracks.at[track].group]);
        for (size_t i = 0; i < app.frames.len; i++)
            app.worst = MAX(app.worst, why_frame_duration(&app.frames.at[i]));
        if (app.frames.len > 0 && !why_column_push(search->scratch, &apps, app))
            return false;
    }
    if (!sort_apps(search->scratch, apps.at, apps.len, NULL))
        return false;
    const size_t first = capture->frame_series.len;
    for (size_t i = 0; i < apps.len; i++)
        if (!why_frame_search_add(search, &apps.at[i].frames))
            return false;
    return why_builder_tell_frames_apart(search->builder, first);
}
