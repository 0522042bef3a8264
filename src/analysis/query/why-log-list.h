/* Filtering the log. */
#pragma once

#include "why-list.h"
#include "why-scope.h"

/* The log lines in a scope, in time order, that are at least as severe as `level` and whose text or
 * category contains `text`. */
WhyList *why_log_list(const WhyCapture *capture, const WhyScope *scope, WhyLogLevel level,
                      const char *text, GCancellable *cancellable, GError **error);
