/* What PyTorch's CPU threads do that its trace does not state. Between operators they run Python,
 * and the thread that calls backward() waits while the autograd threads do the work. */
#pragma once

#include "why-kineto-gpu.h"

/* Start with zeroes. */
typedef WHY_COLUMN(struct WhyOperator) WhyOperators;

/* Both are false when memory is refused. */
bool why_operators_add(WhyBuilder *builder, WhyOperators *operators, const WhyKinetoRecord *record);
/* Gives the builder the waits, and empties the column. */
bool why_operators_finish(WhyBuilder *builder, WhyOperators *operators);
