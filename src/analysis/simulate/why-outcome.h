/* What a simulation's last run did to frames. `frame` is one frame, or WHY_NONE for the mean of
 * all.
 */
#pragma once

#include "why-changes.h"

WhyTime why_simulation_frame_time(const WhySimulation *simulation, uint32_t frame);
/* Sets each name's work on the simulated critical path. Where a task queued, that path goes on to
 * the task that held its worker. */
void why_simulation_sum_path(const WhySimulation *simulation, const WhyNames *names, uint32_t frame,
                             WhyTime *by_name);
