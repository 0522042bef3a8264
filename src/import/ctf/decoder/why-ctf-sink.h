/* The end of a libbabeltrace2 graph: turns one trace's messages into records. */
#pragma once

#include <babeltrace2/babeltrace.h>

/* NULL if it cannot be added. The graph ends early, after a failure record, at a time that cannot
 * be used. */
const bt_component_sink *why_ctf_add_sink(bt_graph *graph);
