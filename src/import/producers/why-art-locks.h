/* The slices in which Android's runtime, ART, says that a thread waits for a lock. */
#pragma once

#include "why-builder.h"

/* Tells the builder if a slice of this name is such a wait. False when memory is refused. */
bool why_art_describe_slice(WhyBuilder *builder, const WhyEvent *begin, WhyStr name);
