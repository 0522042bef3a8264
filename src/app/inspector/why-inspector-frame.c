/* The details of a frame: why it took as long as it did, and then its times. */
#include "why-inspector-private.h"

#include "why-sched.h"

#define MAX_LINES 8
/* A cause whose excess is under 1/LEAST_SHARE of the frame goes into "All the rest". */
#define LEAST_SHARE 400

void why_inspect_sentence(WhyDetails *details, WhySession *session)
{
    WhyFrameAnalysis *analysis = why_session_get_frame_analysis(session);
    const WhyExplanation *explanation = why_frame_analysis_get_explanation(analysis);
    const char *failure = why_frame_analysis_get_failure(analysis);
    g_autofree char *sentence = explanation ? why_explanation_dup_sentence(explanation) : NULL;
    why_details_add_banner(details, sentence  ? sentence
                                    : failure ? failure
                                              : _("Comparing it with the other frames…"));
    g_autofree char *caveat = explanation ? why_explanation_dup_caveat(explanation) : NULL;
    if (caveat)
        why_details_add_note(details, caveat);
}

static void add_line(WhyDetails *details, const WhyCapture *capture,
                     const WhyExplanation *explanation, uint32_t index)
{
    const WhyExplanationLine *line = &explanation->lines.at[index];
    g_autofree char *title = why_node_name_dup_text(capture, line->name);
    g_autofree char *subtitle = why_explanation_dup_line_times(explanation, line);
    why_details_add_link(details, title, subtitle, why_time_signed(line->time - line->typical).text,
                         "session.go-to-evidence", g_variant_new_uint32(index));

    const WhyLineDetail *detail = &explanation->details[index];
    WhyDetails inner = why_details_add_expander(details, index == 0);
    if (detail->occupants.len > 0) {
        why_details_add_note(&inner, _("Held up by"));
        why_inspect_occupants(&inner, capture, &detail->occupants);
    }
    if (detail->part_count > 0)
        why_details_add_note(&inner, detail->parts_are_callers ? _("Called from") : _("Inside it"));
    for (const WhyExplanationLine *part = detail->parts; part < detail->parts + detail->part_count;
         part++) {
        g_autofree char *name = why_node_name_dup_text(capture, part->name);
        why_details_add_link(
            &inner, name, NULL, why_time_signed(part->time - part->typical).text,
            "session.go-to-slice",
            g_variant_new_uint32(
                explanation->diagnosis->path->segments.at[part->longest.segment].slice));
    }
    if (!gtk_widget_get_first_child(GTK_WIDGET(inner.box)))
        why_details_add_note(&inner, _("The capture has nothing finer."));
}

static void add_lines(WhyDetails *details, WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyExplanation *explanation =
        why_frame_analysis_get_explanation(why_session_get_frame_analysis(session));
    if (!explanation || explanation->lines.len == 0)
        return;
    const WhyTime duration = why_explanation_duration(explanation);
    WhyTime rest = duration - why_tree_duration(explanation->typical);
    why_details_add_heading(details, _("Against a Typical Frame"));
    for (uint32_t index = 0; index < MIN(explanation->lines.len, MAX_LINES); index++) {
        const WhyExplanationLine *line = &explanation->lines.at[index];
        if (index > 0 && line->time - line->typical < duration / LEAST_SHARE)
            break;
        add_line(details, capture, explanation, index);
        rest -= line->time - line->typical;
    }
    why_details_add_remainder(details, _("All the rest"), why_time_signed(rest).text);
}

static void add_comparison(WhyDetails *details, const char *key, WhyTime duration,
                           WhyTime reference)
{
    /* Translators: the median or budget, and how much longer or shorter this frame is. */
    why_details_add_fact_printf(
        details, key, duration > reference ? _("%s (%s over)") : _("%s (%s under)"),
        why_time_brief(reference).text, why_time_brief(ABS(duration - reference)).text);
}

void why_inspect_frame(WhyDetails *details, WhySession *session, uint32_t index)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyFrameSeries *series = why_session_get_frames(session);
    const WhyFrame *frame = &series->frames[index];
    g_autofree char *title = g_strdup_printf(_("Frame %u"), index);
    g_autofree char *subject = why_inspect_dup_track_title(capture, frame->subject);
    why_details_add_title(details, title, subject);
    why_inspect_sentence(details, session);
    why_details_add_buttons(details, (const char *[]){_("Path"), "session.path", _("Copy as Text"),
                                                      "session.copy-why", NULL});
    add_lines(details, session);
    why_details_add_heading(details, _("Times"));
    why_inspect_range(details, (WhyRange){frame->start, frame->end});
    add_comparison(details, _("Median"), why_frame_duration(frame), series->median);
    if (why_session_get_budget(session) > 0)
        add_comparison(details, _("Budget"), why_frame_duration(frame),
                       why_session_get_budget(session));
    static const char *const statuses[] = {NULL, N_("Late"), N_("Dropped"), N_("Unfinished")};
    if (frame->status != WHY_FRAME_NORMAL)
        why_details_add_fact(details, _("Status"), _(statuses[frame->status]));
    why_inspect_gpu_frame(details, capture, series, index);
    if (frame->slice == WHY_NONE)
        return;

    why_details_add_heading(details, _("Marked By"));
    why_inspect_slice_link(details, capture, frame->slice);

    why_inspect_children(details, _("Its Children"), capture, frame->slice);
}
