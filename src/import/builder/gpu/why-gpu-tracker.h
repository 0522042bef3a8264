/* The GPU tracker's part in finishing. why-finish.c gives the order. */
#pragma once

#include "why-builder.h"

/* Pairs the work of each queue, works out when fences fired, and stages the queues' slices. */
void why_gpu_tracker_resolve(WhyBuilder *builder);
/* Ties the queues to the finished tracks and slices, and adds the edges of submits and fences. */
void why_gpu_tracker_link(WhyBuilder *builder);
