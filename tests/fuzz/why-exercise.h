/* Does with a capture what its user could, and aborts if a result breaks its promises. */
#pragma once

#include "why-saved-view.h"

/* Analyses, paints and exports the capture. */
void why_exercise_capture(const WhyCapture *capture);
/* Shows the capture as the view says, and saves that view again. */
void why_exercise_view(const WhyCapture *capture, WhySavedView *view);
