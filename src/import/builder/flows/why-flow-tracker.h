/* The flow tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-builder.h"

/* Binds the flow points to finished slices, and joins them into edges. */
void why_flow_tracker_link(WhyBuilder *builder);
