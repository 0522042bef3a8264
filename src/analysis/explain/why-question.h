/* What an explanation is asked about: a frame, a span, a slice, a task or a range of time. */
#pragma once

#include "why-path.h"

typedef enum {
    WHY_ABOUT_FRAME,
    WHY_ABOUT_SPAN,
    WHY_ABOUT_SLICE,
    WHY_ABOUT_TASK,
    WHY_ABOUT_RANGE,
} WhyTopic;

typedef struct {
    WhyTopic topic;
    WhySubject subject;
    /* The number of the frame, span, slice or task; WHY_NONE for a range. */
    uint32_t number;
    /* A frame's series, and otherwise NULL. It must outlast the question. */
    const WhyFrameSeries *series;
} WhyQuestion;

typedef WHY_COLUMN(WhySubject) WhySubjects;

WhyQuestion why_question_of_frame(const WhyFrameSeries *series, uint32_t frame);
WhyQuestion why_question_of_span(const WhyCapture *capture, uint32_t span);
/* A task's slice gives the question of that task. */
WhyQuestion why_question_of_slice(const WhyCapture *capture, WhySliceId slice);
WhyQuestion why_question_of_task(const WhyCapture *capture, WhyTaskId task);
WhyQuestion why_question_of_range(WhyTrackId track, WhyRange range);
/* What the recording was made for: a span that outranks the frames, or the worst frame of
 * `series`, or else the first span. `series` may be NULL. False if the capture has none of them. */
bool why_question_find_default(const WhyCapture *capture, const WhyFrameSeries *series,
                               WhyQuestion *question);

static inline bool why_question_equal(const WhyQuestion *a, const WhyQuestion *b)
{
    return a->topic == b->topic && a->number == b->number && a->series == b->series &&
           why_subject_equal(a->subject, b->subject);
}

static inline WhyTime why_subject_duration(WhySubject subject)
{
    return subject.window.end - subject.window.start;
}

/* Appends what the question's subject is compared with, in time order and without itself: the other
 * frames, the tasks of its name, or the slices of its name in its process. False when memory is
 * refused. */
bool why_question_list_others(WhyMemory *memory, const WhyCapture *capture,
                              const WhyQuestion *question, WhySubjects *others);

/* For scripts: "marked-frame", "inferred-frame", "launch", "slice" and so on. */
const char *why_question_get_id(const WhyCapture *capture, const WhyQuestion *question);
/* Only for a slice or a task. */
const WhyLabel *why_question_get_label(const WhyCapture *capture, const WhyQuestion *question);
/* The subject of a sentence, such as "Frame 12" or "The launch of Clock". It is printable. */
char *why_question_dup_title(const WhyCapture *capture, const WhyQuestion *question);
/* A sentence on how the frames were inferred, or NULL if they are marked. */
char *why_series_dup_inference_note(const WhyCapture *capture, const WhyFrameSeries *series);
