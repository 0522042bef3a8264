/* The collective tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-builder.h"

/* Leads the waits for collectives to the rank that arrived last, and adds those of GPU queues. */
void why_collective_tracker_resolve(WhyBuilder *builder);
