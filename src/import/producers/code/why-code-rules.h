/* Tells a program's own code from what surrounds it. Each file that is named after a platform is a
 * table of what is known of it; why-code-rules-private.h says how to read them. */
#pragma once

#include "why-capture.h"

/* Sets the WhyCode of every label and function. False when memory is refused. */
bool why_code_rules_apply(WhyCapture *capture);
