/* Carries the user's view over to a capture that was built anew from other files or offsets. */
#pragma once

#include "why-document.h"

/* `document` is new, and `old` loses its history. */
void why_hand_over(WhyDocument *old, WhyDocument *document);
