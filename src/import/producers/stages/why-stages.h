/* Finds the stages (WhyStage) of the frames that pass through a producer's pipeline. Each function
 * takes the frames of one series, and leaves those alone whose stages the capture does not show.
 * The stages come from `memory`, and false means that it refused. */
#pragma once

#include "why-frames.h"

/* The slice that follows one frame through Chromium's compositor. */
#define WHY_CHROMIUM_REPORTER "PipelineReporter"

/* The instant at which a page sends a request, and the argument that says for what. */
#define WHY_CHROMIUM_REQUEST "ResourceSendRequest"
#define WHY_CHROMIUM_URL_ARG "data.url"

/* For the frames of Android's timeline: an app's, and SurfaceFlinger's. */
bool why_android_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames);
/* For Chromium's reporters, which must come process by process. */
bool why_chromium_add_reporter_stages(WhyMemory *memory, const WhyCapture *capture,
                                      WhyFrameColumn *frames);
/* For the frames from one of a Chromium main thread's updates to the next. */
bool why_chromium_add_main_stages(WhyMemory *memory, const WhyCapture *capture,
                                  WhyFrameColumn *frames);
/* For a page's load, whose stages are the requests that it waits for. */
bool why_chromium_add_load_stages(WhyMemory *memory, const WhyCapture *capture, WhySpan *span);
/* For the slices of Flutter's UI thread. Each frame is made to last until it has been rastered. */
bool why_flutter_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames);
/* For the frames from one tick of Firefox's refresh driver to the next. */
bool why_gecko_add_stages(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames);
