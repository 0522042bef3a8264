/* Whylate's own events for tasks, waits, locks, frames and GPU queues, which other formats carry as
 * instants of the category "whylate". docs/instrumenting.md defines them. */
#pragma once

#include "why-task-builder.h"

#define WHY_CONVENTION_NAMES 24
#define WHY_CONVENTION_KEYS 18

/* The convention's words as this capture's strings. */
typedef struct {
    WhyBuilder *builder;
    WhyStr category;
    /* The category of the slices that an export adds to show tasks in other viewers. Readers skip
     * them. */
    WhyStr copy_category;
    WhyStr names[WHY_CONVENTION_NAMES];
    WhyStr keys[WHY_CONVENTION_KEYS];
} WhyConvention;

/* This and why_convention_apply() are false when memory is refused. */
bool why_convention_init(WhyConvention *convention, WhyBuilder *builder);
/* Whether an event of that name is a declaration, whose time means nothing. */
bool why_convention_is_timeless(const WhyConvention *convention, WhyStr name);
/* Tells the builder what one instant of the category says. */
bool why_convention_apply(const WhyConvention *convention, WhyGroupId process, WhyTimePoint point,
                          WhyStr name, WhyArgReader args, bool *is_malformed);
