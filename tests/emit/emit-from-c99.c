/* The header must build as C99, beside a name that a system header has too. This records to
 * standard output. */
#define WHYLATE_TRACE_IMPLEMENTATION
#include "whylate-trace.h"

static void poll(void)
{
    whylate_frame_begin();
    whylate_frame_end();
}

int main(void)
{
    if (whylate_trace_start("/dev/stdout") != 0)
        return 1;
    poll();
    return whylate_trace_stop();
}
