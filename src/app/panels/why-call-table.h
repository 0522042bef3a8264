/* A call view as a table whose rows open. Its "chosen" signal gives the node that the user
 * selected. */
#pragma once

#include "why-call-view.h"

#include <adwaita.h>

#define WHY_TYPE_CALL_TABLE (why_call_table_get_type())
G_DECLARE_FINAL_TYPE(WhyCallTable, why_call_table, WHY, CALL_TABLE, AdwBin)

/* Both are lent until the next call. `view` may be NULL. */
void why_call_table_set(WhyCallTable *self, const WhyCapture *capture, WhyCallView *view);
