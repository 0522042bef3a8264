/* Chromium, which writes the same events as JSON and as Perfetto's protobuf. */
#pragma once

#include "why-frame-search.h"

/* A call into a script. The name says little, so the function in this argument is shown too. */
#define WHY_CHROMIUM_SCRIPT_CALL "FunctionCall"
#define WHY_CHROMIUM_FUNCTION_ARG "data.functionName"

/* Adds the compositor's frames, from vsync to presentation. They overlap, and so measure latency
 * and not frame rate. */
bool why_chromium_add_reporters(const WhyFrameSearch *search);
/* Marks the flows into tasks that were posted with a delay. */
void why_chromium_mark_delayed_tasks(WhyBuilder *builder, const WhyCapture *capture);
