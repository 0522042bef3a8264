/* Whylate's own events for tasks, waits, frames and GPU queues, which ride in another format as
 * instants of the category "whylate". docs/instrumenting.md defines them. */
#pragma once

#include "why-task-builder.h"

#define WHY_CONVENTION_NAMES 20
#define WHY_CONVENTION_KEYS 15

/* The convention's words as this capture's strings. */
typedef struct {
    WhyBuilder *builder;
    WhyStr category;
    WhyStr names[WHY_CONVENTION_NAMES];
    WhyStr keys[WHY_CONVENTION_KEYS];
} WhyConvention;

typedef enum {
    WHY_CONVENTION_NO_MEMORY,
    WHY_CONVENTION_DONE,
    WHY_CONVENTION_MALFORMED
} WhyConventionResult;

/* False when memory is refused. */
bool why_convention_init(WhyConvention *convention, WhyBuilder *builder);
/* Whether an event of that name is a declaration, whose time means nothing. */
bool why_convention_is_timeless(const WhyConvention *convention, WhyStr name);
WhyConventionResult why_convention_apply(const WhyConvention *convention, WhyGroupId process,
                                         WhyTimePoint moment, WhyStr name, WhyArgReader args);
