/* Why the selected frame took as long as it did. */
#include "why-inspector-private.h"

#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_LINES 8
/* A line that differs by less than this share of the frame is left to the rest. */
#define LEAST_SHARE 400

void why_inspect_sentence(WhyDetails *details, WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    WhyFrameAnalysis *analysis = why_session_get_frame_analysis(session);
    const WhyExplanation *explanation = why_frame_analysis_get_explanation(analysis);
    const char *failure = why_frame_analysis_get_failure(analysis);
    g_autofree char *sentence =
        explanation ? why_explanation_dup_sentence(capture, explanation) : NULL;
    why_details_add_banner(details, sentence  ? sentence
                                    : failure ? failure
                                              : _("Comparing it with the other frames…"));
    if (sentence && why_explanation_get_caveat(capture))
        why_details_add_note(details, why_explanation_get_caveat(capture));
}

static void add_details(WhyDetails *details, const WhyCapture *capture,
                        const WhyExplanation *explanation, uint32_t index)
{
    const WhyLineDetail *detail = &explanation->details[index];
    WhyDetails inner = why_details_add_expander(details, index == 0);
    if (detail->holders.len > 0) {
        why_details_add_note(&inner, _("Held up by"));
        why_inspect_occupants(&inner, capture, &detail->holders);
    }
    if (detail->part_count > 0)
        why_details_add_note(&inner, detail->parts_are_callers ? _("Called from") : _("Inside it"));
    for (const WhyPart *part = detail->parts; part < detail->parts + detail->part_count; part++) {
        g_autofree char *name =
            why_names_dup_text(capture, &explanation->breakdown->names, part->name);
        why_details_add_link(&inner, name, NULL, why_time_signed(part->time - part->typical).text,
                             "doc.go-to-slice", g_variant_new_uint32(part->example));
    }
    if (!gtk_widget_get_first_child(GTK_WIDGET(inner.box)))
        why_details_add_note(&inner, _("The capture has nothing finer."));
}

static void add_line(WhyDetails *details, const WhyCapture *capture,
                     const WhyExplanation *explanation, uint32_t index)
{
    const WhyLine *line = &explanation->lines.at[index];
    g_autofree char *name =
        why_names_dup_text(capture, &explanation->breakdown->names, why_cause_name(line->cause));
    /* Translators: a state such as "Queued", and two lengths of time. */
    g_autofree char *subtitle = g_strdup_printf(
        _("%s %s, usually %s"), why_path_state_get_title(why_cause_state(line->cause)),
        why_time_brief(line->time).text, why_time_brief(line->typical).text);
    why_details_add_link(details, name, subtitle, why_time_signed(line->time - line->typical).text,
                         "doc.go-to-evidence", g_variant_new_uint32(index));
    add_details(details, capture, explanation, index);
}

void why_inspect_lines(WhyDetails *details, WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyExplanation *explanation =
        why_frame_analysis_get_explanation(why_session_get_frame_analysis(session));
    if (!explanation || explanation->lines.len == 0)
        return;
    const WhyTime duration = why_explanation_duration(explanation);
    WhyTime rest = duration - explanation->breakdown->typical_duration;
    why_details_add_heading(details, _("Against a Typical Frame"));
    for (uint32_t index = 0; index < MIN(explanation->lines.len, MAX_LINES); index++) {
        const WhyLine *line = &explanation->lines.at[index];
        if (index > 0 && line->time - line->typical < duration / LEAST_SHARE)
            break;
        add_line(details, capture, explanation, index);
        rest -= line->time - line->typical;
    }
    why_details_add_remainder(details, _("All the rest"), why_time_signed(rest).text);
}
