/* The step of making a WhyFrameTasks that has a file of its own. */
#pragma once

#include "why-frame-tasks.h"

/* Call it last, when all tasks are linked. False when memory is refused. */
bool why_frame_tasks_add_interludes(WhyFrameTasks *tasks, WhyMemory *scratch);
