/* Puts a WhyExplanation (why-explanation.h) into sentences. */
#include "why-explanation.h"

#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A frame within 1/USUAL_WITHIN of the typical duration is "about as long as usual". */
#define USUAL_WITHIN 20
#define MAX_NAME_CHARS 80

static char *dup_name(const WhyCapture *capture, const WhyExplanation *explanation, WhyNameId name)
{
    g_autofree char *text = why_names_dup_text(capture, &explanation->breakdown->names, name);
    return why_text_dup_printable(*text ? text : _("(no name)"), MAX_NAME_CHARS);
}

static char *dup_cause(const char *name, WhyPathState state, WhyTime extra)
{
    const WhyShortText brief = why_time_brief(extra);
    const char *time = brief.text;
    switch (state) {
    /* Translators: each of these has a name and a length of time, and follows "Frame 4 took 41 ms,
     * 25 ms more than usual:". */
    case WHY_PATH_RUNNING:
        return g_strdup_printf(_("%s ran %s longer"), name, time);
    case WHY_PATH_QUEUED:
        return g_strdup_printf(_("%s was queued %s longer"), name, time);
    case WHY_PATH_PREEMPTED:
        return g_strdup_printf(_("%s waited %s longer for a CPU"), name, time);
    case WHY_PATH_TIMER:
        return g_strdup_printf(_("%s waited %s longer for a timer"), name, time);
    case WHY_PATH_DISK:
        return g_strdup_printf(_("%s waited %s longer for the disk"), name, time);
    case WHY_PATH_NETWORK:
        return g_strdup_printf(_("%s waited %s longer for the network"), name, time);
    case WHY_PATH_INPUT:
        return g_strdup_printf(_("%s waited %s longer for input"), name, time);
    case WHY_PATH_INTERRUPT:
        return g_strdup_printf(_("%s waited %s longer for an interrupt"), name, time);
    case WHY_PATH_BLOCKED:
        return g_strdup_printf(_("%s waited %s longer, and the capture does not say for what"),
                               name, time);
    default:
        return g_strdup_printf(_("%s spent %s more on something that the capture does not record"),
                               name, time);
    }
}

/* Adds to `cause` what held the workers or CPU. NULL if nothing did for 40% of the time. */
static char *dup_with_occupant(const WhyCapture *capture, const char *cause, WhyPathState state,
                               const WhyOccupants *occupants)
{
    const double share =
        occupants->len > 0 ? (double)occupants->at[0].time / (double)occupants->available : 0;
    if (share < 0.4)
        return NULL;
    const WhyLabel *label = why_slice_label(capture, occupants->at[0].longest);
    g_autofree char *name =
        why_text_dup_printable(why_capture_text(capture, label->key), MAX_NAME_CHARS);
    /* Translators: in each of these, a cause as above, and the name of a task or thread. */
    if (state == WHY_PATH_PREEMPTED)
        return g_strdup_printf(_("%s while %s held it"), cause, name);
    if (occupants->workers == 1)
        return g_strdup_printf(_("%s while %s held its thread"), cause, name);
    if (share < 0.85)
        return g_strdup_printf(_("%s while the workers ran %s for %.0f%% of the time"), cause, name,
                               100 * share);
    if (occupants->workers == 2)
        return g_strdup_printf(_("%s while %s held both workers"), cause, name);
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s while %s held all %u worker",
                                       "%s while %s held all %u workers", occupants->workers),
                           cause, name, occupants->workers);
}

static char *dup_reason(const WhyCapture *capture, const WhyExplanation *explanation)
{
    const WhyExplanationLine *line = &explanation->lines.at[0];
    const WhyPart *enclosing = &explanation->enclosing;
    g_autofree char *name = dup_name(capture, explanation, why_cause_name(line->cause));
    g_autofree char *cause =
        dup_cause(name, why_cause_state(line->cause), line->time - line->typical);
    char *held = dup_with_occupant(capture, cause, why_cause_state(line->cause),
                                   &explanation->details[0].occupants);
    if (held || enclosing->name == WHY_NONE)
        return held ? held : g_steal_pointer(&cause);
    g_autofree char *around = dup_name(capture, explanation, enclosing->name);
    /* Translators: a length of time, the name of a slice, and a cause as above. */
    return g_strdup_printf(_("%s of that was inside %s, in many parts; the largest is that %s"),
                           why_time_brief(enclosing->time - enclosing->typical).text, around,
                           cause);
}

char *why_explanation_dup_sentence(const WhyCapture *capture, const WhyExplanation *explanation)
{
    const WhyTime typical = explanation->breakdown->typical_duration;
    const WhyTime extra = why_explanation_duration(explanation) - typical;
    const WhyShortText took = why_time_brief(why_explanation_duration(explanation));
    if (explanation->is_unfinished && extra <= typical / USUAL_WITHIN)
        return g_strdup_printf(_("Frame %u had not ended after %s, when the recording did."),
                               explanation->frame, took.text);
    if (extra < -typical / USUAL_WITHIN)
        return g_strdup_printf(_("Frame %u took %s, %s less than usual."), explanation->frame,
                               took.text, why_time_brief(-extra).text);
    if (extra <= typical / USUAL_WITHIN)
        return g_strdup_printf(_("Frame %u took %s, about as long as usual."), explanation->frame,
                               took.text);
    g_autofree char *reason = dup_reason(capture, explanation);
    return g_strdup_printf(explanation->is_unfinished
                               ? _("Frame %u had not ended after %s, %s more than usual: %s.")
                               : _("Frame %u took %s, %s more than usual: %s."),
                           explanation->frame, took.text, why_time_brief(extra).text, reason);
}

const char *why_explanation_get_caveat(const WhyCapture *capture)
{
    return why_graph_has_dependencies(capture)
               ? NULL
               : _("This compares only the frame’s own calls with a typical frame’s. The capture "
                   "does not say what waits for what, so that is all that can be seen.");
}

/* Begins a line with a signed time, aligned to the right. */
static void append_extra(GString *text, WhyTime time)
{
    const WhyShortText extra = why_time_signed(time);
    g_string_append_printf(text, "\n%*s%s  ", (int)MAX(11 - g_utf8_strlen(extra.text, -1), 0), "",
                           extra.text);
}

char *why_explanation_dup_text(const WhyCapture *capture, const WhyExplanation *explanation)
{
    g_autofree char *sentence = why_explanation_dup_sentence(capture, explanation);
    GString *text = g_string_append_c(g_string_new(sentence), '\n');
    if (why_explanation_get_caveat(capture))
        g_string_append_printf(text, "%s\n", why_explanation_get_caveat(capture));

    WhyTime rest = why_explanation_duration(explanation) - explanation->breakdown->typical_duration;
    const size_t shown = MIN(explanation->lines.len, WHY_DETAILED_LINES);
    for (const WhyExplanationLine *line = explanation->lines.at;
         line && line < explanation->lines.at + shown; line++) {
        g_autofree char *name = dup_name(capture, explanation, why_cause_name(line->cause));
        append_extra(text, line->time - line->typical);
        /* Translators: a name, a state such as "Queued", and two lengths of time. */
        g_string_append_printf(text, _("%s: %s %s, usually %s"), name,
                               why_path_state_get_title(why_cause_state(line->cause)),
                               why_time_brief(line->time).text, why_time_brief(line->typical).text);
        rest -= line->time - line->typical;
    }
    if (shown < explanation->lines.len) {
        append_extra(text, rest);
        g_string_append(text, _("All the rest"));
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
