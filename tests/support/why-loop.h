/* A made-up loop on thread 1, for the tests of explanations. Times are in microseconds. */
#pragma once

#include "why-script.h"

#include "why-findings.h"

typedef struct {
    GString *script;
    /* The start of the frame being written. */
    int start;
} WhyLoop;

/* Adds a frame. Its events are as in a script, with times from the frame's start. */
G_GNUC_PRINTF(3, 4)
static inline void why_loop_add(WhyLoop *loop, int length, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *body = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!loop->script)
        loop->script = g_string_new(NULL);
    g_string_append_printf(loop->script, "%d 1 frame.begin; %d 1 frame.end;", loop->start,
                           loop->start + length);
    g_auto(GStrv) events = g_strsplit(body, ";", -1);
    for (char **event = events; *event && *g_strstrip(*event); event++) {
        char *rest;
        const gint64 time = g_ascii_strtoll(*event, &rest, 10);
        g_string_append_printf(loop->script, "%d%s;", loop->start + (int)time, rest);
    }
    loop->start += length;
}

/* Ends the loop. */
static inline WhyCapture *why_loop_load(WhyLoop *loop)
{
    g_autofree char *script = g_string_free(g_steal_pointer(&loop->script), FALSE);
    return why_script_load(script);
}

/* Events for samples of thread 1, one every 100 from `start` up to `end`. `stack` is as in
 * "'main','tick'". The text lasts for the test. */
static inline const char *why_loop_samples(int start, int end, const char *stack)
{
    GString *events = g_string_new(NULL);
    for (int time = start; time < end; time += 100)
        g_string_append_printf(events, "%d 1 sample ph=P stack=[%s];", time, stack);
    g_test_queue_free(events->str);
    return g_string_free(events, FALSE);
}

static inline WhyExplanation *why_test_explain(const WhyCapture *capture, uint32_t frame)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    const WhyQuestion question =
        why_question_of_frame(series, frame == WHY_NONE ? series->worst : frame);
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    return why_explanation_new(capture, &question, usual, NULL, NULL);
}
