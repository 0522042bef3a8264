/* The steps of a PyTorch program, as frames. Each rank gets two series: its steps on the CPU, and
 * up to the end of their GPU work. */
#pragma once

#include "why-frame-search.h"

/* Adds the steps that the search's row marks. */
bool why_pytorch_add_steps(const WhyFrameSearch *search);
/* Adds those of a profile without a schedule: an inference server's, or an optimizer's. */
bool why_pytorch_add_unscheduled_steps(const WhyFrameSearch *search);
/* Servers put a batch's sizes into their steps' names. This gives all such labels one key, so that
 * one step can be compared with another. False when memory is refused. */
bool why_pytorch_unite_steps(WhyBuilder *builder, WhyCapture *capture);
