/* The one copy of the implementation that the example, tests and benchmark link. */
#define WHYLATE_TRACE_IMPLEMENTATION
#include "whylate-trace.h"
