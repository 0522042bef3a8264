/* Makes and names the questions of why-question.h, and finds their peers. */
#include "why-question.h"

#include "why-cause-text.h"
#include "why-frames.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_OWN_NAME_LEN 24

WhyQuestion why_question_of_frame(const WhyFrameSeries *series, uint32_t frame)
{
    return (WhyQuestion){WHY_ABOUT_FRAME, why_subject_of_frame(&series->frames[frame]), frame,
                         series};
}

WhyQuestion why_question_of_span(const WhyCapture *capture, uint32_t number)
{
    const WhySpan *span = &capture->spans.at[number];
    return (WhyQuestion){
        WHY_ABOUT_SPAN, {span->range, span->subject, WHY_NONE, span->stages}, number, NULL};
}

WhyQuestion why_question_of_slice(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_task(capture, slice) != WHY_NONE
               ? why_question_of_task(capture, why_slice_task(capture, slice))
               : (WhyQuestion){WHY_ABOUT_SLICE, why_subject_of_slice(capture, slice), slice, NULL};
}

WhyQuestion why_question_of_task(const WhyCapture *capture, WhyTaskId task)
{
    return (WhyQuestion){WHY_ABOUT_TASK, why_subject_of_task(capture, task), task, NULL};
}

WhyQuestion why_question_of_range(WhyTrackId track, WhyRange range)
{
    return (WhyQuestion){
        WHY_ABOUT_RANGE, {.window = range, .track = track, .task = WHY_NONE}, WHY_NONE, NULL};
}

/* The longest frame or, if that kept its budget, the first that was shown late all the same. */
static uint32_t find_worst_frame(const WhyFrameSeries *series)
{
    const WhyFrame *longest = &series->frames[series->worst];
    for (uint32_t i = 0; why_frame_duration(longest) <= longest->budget && i < series->len; i++)
        if (series->frames[i].late_stage != WHY_STR_EMPTY)
            return i;
    return series->worst;
}

bool why_question_find_default(const WhyCapture *capture, const WhyFrameSeries *series,
                               WhyQuestion *question)
{
    const bool has_frames = series && series->len > 0;
    if (capture->spans.len > 0 && (!has_frames || capture->spans.at[0].outranks_frames))
        *question = why_question_of_span(capture, 0);
    else if (has_frames)
        *question = why_question_of_frame(series, find_worst_frame(series));
    return has_frames || capture->spans.len > 0;
}

static bool list_other_tasks(WhyMemory *memory, const WhyCapture *capture, WhyTaskId own,
                             WhySubjects *others)
{
    const WhyLabel *labels = capture->labels.at;
    const WhyStr key = labels[why_task(capture, own)->label].key;
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        if (id != own && labels[task->label].key == key &&
            why_task_release_time(task) != WHY_TIME_NONE &&
            !why_column_push(memory, others, why_subject_of_task(capture, id)))
            return false;
    }
    return true;
}

static bool list_other_slices(WhyMemory *memory, const WhyCapture *capture, WhySliceId own,
                              WhySubjects *others)
{
    const WhyNodeName name = why_node_name_of_label(capture, why_slice_label(capture, own));
    const WhyGroup *process =
        &capture->groups.at[capture->tracks.at[why_slice_track(capture, own)].group];
    const WhyTrack *tracks = &capture->tracks.at[process->first_track];
    const WhySliceId end = why_track_slices(&tracks[process->track_count - 1]).end;
    const WhyRange range = why_slice_range(capture, own);
    for (WhySliceId slice = tracks->first_slice; slice < end; slice++) {
        const WhyLabel *label = why_slice_label(capture, slice);
        if (label->key != name.key ||
            why_slice_kind(capture, slice) != why_slice_kind(capture, own) ||
            why_slice_is_unfinished(capture, slice) ||
            !why_node_name_equal(why_node_name_of_label(capture, label), name))
            continue;
        /* Its own recursive calls are parts of it, and no others. */
        const bool is_nested =
            why_slice_track(capture, slice) == why_slice_track(capture, own) &&
            (slice == own ||
             why_range_overlaps(range, capture->slices.start[slice], capture->slices.end[slice]));
        if (!is_nested && !why_column_push(memory, others, why_subject_of_slice(capture, slice)))
            return false;
    }
    return true;
}

static bool starts_earlier(const WhySubject *a, const WhySubject *b, const void *context)
{
    return a->window.start < b->window.start;
}

WHY_DEFINE_SORT(sort_subjects, WhySubject, starts_earlier)

bool why_question_list_others(WhyMemory *memory, const WhyCapture *capture,
                              const WhyQuestion *question, WhySubjects *others)
{
    bool ok = true;
    if (question->topic == WHY_ABOUT_TASK)
        ok = list_other_tasks(memory, capture, question->number, others);
    if (question->topic == WHY_ABOUT_SLICE)
        ok = list_other_slices(memory, capture, question->number, others);
    for (uint32_t i = 0; ok && question->series && i < question->series->len; i++)
        ok = i == question->number ||
             why_column_push(memory, others, why_subject_of_frame(&question->series->frames[i]));
    return ok && sort_subjects(memory, others->at, others->len, NULL);
}

const char *why_question_get_id(const WhyCapture *capture, const WhyQuestion *question)
{
    static const char *const others[] = {
        [WHY_ABOUT_SLICE] = "slice", [WHY_ABOUT_TASK] = "task", [WHY_ABOUT_RANGE] = "range"};
    if (question->topic == WHY_ABOUT_FRAME)
        return question->series->origin == WHY_FRAMES_MARKED ? "marked-frame" : "inferred-frame";
    return question->topic == WHY_ABOUT_SPAN
               ? why_span_kind_get_id(capture->spans.at[question->number].kind)
               : others[question->topic];
}

static char *dup_span_title(const WhyCapture *capture, const WhySpan *span)
{
    const bool is_named = span->name != WHY_STR_EMPTY;
    g_autofree char *name =
        why_text_dup_printable(why_capture_text(capture, span->name), WHY_TEXT_NAME_CHARS);
    g_autofree char *thread = why_track_dup_short(capture, span->subject, span->subject);
    /* Translators: each of these is followed by "took 140 ms". */
    switch (span->kind) {
    case WHY_SPAN_LAUNCH:
        return is_named ? g_strdup_printf(_("The launch of %s"), name) : g_strdup(_("The launch"));
    case WHY_SPAN_PAGE_LOAD:
        return is_named ? g_strdup_printf(_("The load of %s"), name) : g_strdup(_("The page load"));
    case WHY_SPAN_BUILD:
        return is_named ? g_strdup_printf(_("The build of %s"), name) : g_strdup(_("The build"));
    case WHY_SPAN_COMPILATION:
        return is_named ? g_strdup_printf(_("The compilation of %s"), name)
                        : g_strdup(_("The compilation"));
    default:
        return g_strdup_printf(_("The busiest stretch of %s"), thread);
    }
}

const WhyLabel *why_question_get_label(const WhyCapture *capture, const WhyQuestion *question)
{
    return question->topic == WHY_ABOUT_TASK
               ? &capture->labels.at[why_task(capture, question->number)->label]
               : why_slice_label(capture, question->number);
}

/* The name of a frame's marker if that is short and ends in a number which is not ours, or NULL. */
static const char *find_own_name(const WhyCapture *capture, const WhyQuestion *question)
{
    const WhySliceId marker = question->series->frames[question->number].slice;
    if (marker == WHY_NONE || question->series->origin != WHY_FRAMES_MARKED)
        return NULL;
    const WhyLabel *label = why_slice_label(capture, marker);
    const char *name = why_capture_text(capture, label->name);
    const char *end = name + strnlen(name, MAX_OWN_NAME_LEN);
    const char *number = end;
    while (number > name && g_ascii_isdigit(number[-1]))
        number--;
    return label->name != label->key && *end == '\0' && number < end &&
                   g_ascii_strtoull(number, NULL, 10) != question->number
               ? name
               : NULL;
}

static char *dup_frame_title(const WhyCapture *capture, const WhyQuestion *question)
{
    const char *own = find_own_name(capture, question);
    g_autofree char *name = own ? why_text_dup_printable(own, MAX_OWN_NAME_LEN) : NULL;
    if (name && g_ascii_strncasecmp(name, "frame", strlen("frame")) == 0)
        /* Translators: Whylate's number of a frame, and the capture's own name for it. */
        return g_strdup_printf(_("Frame %u (marked “%s”)"), question->number, name);
    return name ? g_strdup_printf(_("Frame %u (%s)"), question->number, name)
                : g_strdup_printf(_("Frame %u"), question->number);
}

char *why_question_dup_title(const WhyCapture *capture, const WhyQuestion *question)
{
    if (question->topic == WHY_ABOUT_FRAME)
        return dup_frame_title(capture, question);
    if (question->topic == WHY_ABOUT_SPAN)
        return dup_span_title(capture, &capture->spans.at[question->number]);
    if (question->topic == WHY_ABOUT_RANGE) {
        g_autofree char *track =
            why_track_dup_short(capture, question->subject.track, question->subject.track);
        return g_strdup_printf(_("This range of %s"), track);
    }
    const WhyLabel *label = why_question_get_label(capture, question);
    return why_node_name_dup_short(capture, (WhyNodeName){label->name, label->detail});
}

char *why_series_dup_inference_note(const WhyCapture *capture, const WhyFrameSeries *series)
{
    if (series->origin == WHY_FRAMES_MARKED)
        return NULL;
    const WhyTrackId subject = series->frames[0].subject;
    g_autofree char *thread = why_track_dup_short(capture, subject, subject);
    g_autofree char *name = why_text_dup_printable(series->bare_name, WHY_TEXT_NAME_CHARS);
    return series->origin == WHY_FRAMES_FROM_REPETITION
               ? g_strdup_printf(_("The capture marks no frames. They are inferred from %s, which "
                                   "repeats on %s."),
                                 name, thread)
               : g_strdup_printf(_("The capture marks no frames. They are inferred from the rhythm "
                                   "in which %s sleeps and wakes."),
                                 thread);
}
