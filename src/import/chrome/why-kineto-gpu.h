/* PyTorch's GPU records. API calls, GPU work and syncs come in any order and are joined by their
 * "correlation", so they are gathered first. What returns bool is false when memory is refused. */
#pragma once

#include "why-builder.h"

typedef struct WhyKineto WhyKineto;

/* It lives in the builder's memory. NULL when that is refused. */
WhyKineto *why_kineto_new(WhyBuilder *builder);
/* Looks at a finished slice, which need not be PyTorch's. */
bool why_kineto_note_slice(WhyKineto *kineto, WhyGroupId process, const WhyEvent *event,
                           WhyTime duration, WhyStr name, WhyStr category, WhyArgReader args);
/* Whether flows of that category must go through why_kineto_hold_flow(). */
bool why_kineto_is_launch_flow(const WhyKineto *kineto, WhyStr category);
/* Keeps a point until it is known whether a submit edge takes its flow's place. */
bool why_kineto_hold_flow(WhyKineto *kineto, const WhyEvent *event, WhyLink link, WhyFlowRole role);
/* Gives the builder the queues, and frees `kineto`. */
bool why_kineto_finish(WhyKineto *kineto);
