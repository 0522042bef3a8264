/* Filtering tasks, and the time that each spent in its states. */
#pragma once

#include "why-list.h"
#include "why-scope.h"

/* The scope's tasks that pass a filter over its range, and whose name contains `text` or whose id
 * is that. */
WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error);
