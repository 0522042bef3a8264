/* Does with a capture what its user could, and aborts if a result breaks its promises. */
#pragma once

#include "why-saved-view.h"

/* Analyses, paints and exports it. */
void why_exercise_capture(const WhyCapture *capture);
/* Shows it as the view says, and saves that again. */
void why_exercise_view(const WhyCapture *capture, WhySavedView *view);
