/* Knows what LTTng's and perf's events mean, and writes the records for them. */
#pragma once

#include "why-time.h"

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/* How to read the events of one class. Freed with g_free(). */
typedef struct WhyCtfPlan WhyCtfPlan;

/* Writes the record that defines the class. */
WhyCtfPlan *why_ctf_plan_new(const bt_event_class *class, bool from_kernel);
/* False if some of the event's values had to be left out. */
bool why_ctf_write_event(const WhyCtfPlan *plan, const bt_event *event, WhyTime time);
