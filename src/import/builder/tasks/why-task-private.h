/* The task tracker's state. Tasks, relations and waits are staged in the capture's own tables. */
#pragma once

#include "why-marks.h"
#include "why-task-builder.h"

typedef struct WhyTaskTracker {
    /* The rows of the task ids of one source, which is the latest that named a task. */
    WhyMap task_of_id[WHY_ID_FORMS];
    size_t source;
    WhyMarks wait_marks;
} WhyTaskTracker;

/* The task's row, which is added if the id is new. WHY_NONE when memory is refused. */
WhyTaskId why_task_tracker_intern(WhyBuilder *builder, WhyId id);
