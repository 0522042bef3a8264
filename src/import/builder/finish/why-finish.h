/* Turns what a builder has staged into a capture. */
#pragma once

#include "why-builder.h"

/* Nests, links and indexes everything. NULL when cancelled or refused memory. */
WhyCapture *why_builder_finish(WhyBuilder *builder);
