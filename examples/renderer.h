/* Feeds the simulated GPU, one frame in flight. Its whylate_ calls are all that a renderer needs
 * to be traced. One thread at a time may use it. */
#pragma once

#include <stdbool.h>

void renderer_start(void);
/* `redraw_shadows` makes one pass very slow. */
void renderer_submit(unsigned frame, bool redraw_shadows);
/* Waits until the GPU has finished the frame last submitted, and reports its timings. */
void renderer_finish_frame(void);
