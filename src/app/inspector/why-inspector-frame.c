/* The details of a frame: why it took as long as it did, and then its times. */
#include "why-inspector-private.h"

#include "why-session-findings.h"

/* A frame within 1/LEAST_MARGIN of its budget is neither over nor under it. */
#define LEAST_MARGIN 1000

static void add_budget(WhyDetails *details, WhyTime duration, WhyTime budget)
{
    const WhyTime margin = ABS(duration - budget);
    if (margin <= budget / LEAST_MARGIN)
        why_details_add_fact(details, _("Budget"), why_time_brief(budget).text);
    else
        /* Translators: the budget, and how much longer or shorter this frame is. */
        why_details_add_fact_printf(details, _("Budget"),
                                    duration > budget ? _("%s (%s over)") : _("%s (%s under)"),
                                    why_time_brief(budget).text, why_time_brief(margin).text);
}

void why_inspect_frame(WhyDetails *details, WhySession *session, uint32_t index)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyFrameSeries *series = why_session_get_frames(session);
    const WhyFrame *frame = &series->frames[index];
    const WhyQuestion question = why_question_of_frame(series, index);
    g_autofree char *title = why_question_dup_title(capture, &question);
    g_autofree char *subject = why_inspect_dup_track_title(capture, frame->subject);
    why_details_add_title(details, title, subject);
    g_autofree char *rank = why_session_dup_frame_rank(session, index);
    why_details_add_link(details, _("Next Worst Frame (J)"), rank, "›", "session.next-worst", NULL);
    why_inspect_explanation(details, session);
    why_details_add_heading(details, _("Times"));
    why_inspect_range(details, (WhyRange){frame->start, frame->end});
    if (why_session_get_budget(session) > 0)
        add_budget(details, why_frame_duration(frame), why_session_get_budget(session));
    const WhyNorm norm = why_session_get_norm(session);
    const char *lateness = why_lateness_get_title(
        why_norm_judge(&norm, series, why_session_get_budget(session), index));
    static const char *const statuses[] = {NULL, N_("Shown late"), N_("Dropped"), N_("Unfinished")};
    if (frame->status > WHY_FRAME_LATE || (frame->status == WHY_FRAME_LATE && !lateness))
        why_details_add_fact(details, _("Status"), _(statuses[frame->status]));
    else if (lateness)
        why_details_add_fact(details, _("Status"), lateness);
    why_inspect_gpu_frame(details, capture, series, index);
    if (frame->slice == WHY_NONE)
        return;

    why_details_add_heading(details, series->origin == WHY_FRAMES_MARKED ? _("Marked By")
                                                                         : _("Inferred From"));
    why_inspect_slice_link(details, capture, frame->slice);

    why_inspect_children(details, _("Its Children"), capture, frame->slice);
}
