/* Carries the user's view over to a capture that was built anew from other files or offsets. */
#pragma once

#include "why-document.h"

/* Call it before any widget shows `document`. */
void why_hand_over(WhyDocument *old, WhyDocument *document);
