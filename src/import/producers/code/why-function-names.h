/* A page or a script has many anonymous functions, and an `update` in several files. An explanation
 * must not take them for one. */
#pragma once

#include "why-capture.h"

/* Sets every function's `distinct_name`, once it has its code. False when memory is refused. */
bool why_functions_name_apart(WhyCapture *capture);
