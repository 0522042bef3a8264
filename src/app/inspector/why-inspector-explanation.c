/* The sections that explain the selection: the sentence with the causes and their stacks, and the
 * lines. Each fills itself when the explanation arrives, so that the rest of the inspector keeps
 * its widgets, focus and scroll position. */
#include "why-inspector-private.h"

#include "why-cause-text.h"
#include "why-evidence.h"
#include "why-sched.h"

#define MAX_LINES 8
/* A line whose excess is under 1/LEAST_SHARE of the whole goes into "All the rest". */
#define LEAST_SHARE 400
/* Of a deeper stack, the outer calls are only counted. */
#define MAX_CALLERS 8

/* A slice or task has facts of its own to show, so less is said of it. */
static bool is_brief(WhySession *session)
{
    const WhyViewState *state = why_session_get_state(session);
    return state->slice != WHY_NONE || state->task != WHY_NONE;
}

static void add_evidence_link(WhyDetails *details, const WhyCapture *capture, WhyEvidence evidence,
                              WhyNodeName name, const char *subtitle, const char *figure)
{
    g_autofree char *title = why_node_name_dup_short(capture, name);
    g_autofree char *whole = why_node_name_dup_text(capture, name);
    why_details_add_link(details, title, subtitle, figure, "session.go-to-evidence",
                         g_variant_new("(uuuxx)", evidence.track, evidence.task, evidence.slice,
                                       evidence.range.start, evidence.range.end));
    why_details_set_tooltip(details, whole);
}

static void add_name_link(WhyDetails *details, const WhyDiagnosis *diagnosis, const WhyPiece *piece,
                          WhyNodeName name, const char *subtitle, const char *figure)
{
    add_evidence_link(details, diagnosis->capture, why_evidence_of_name(diagnosis, piece, name),
                      name, subtitle, figure);
}

/* How much longer than usual or, where nothing is usual, how long. */
static WhyShortText format_figure(const WhyTree *usual, WhyTime excess)
{
    return usual->subjects.len > 0 ? why_time_signed(excess) : why_time_brief(excess);
}

static bool is_call(const WhyTree *tree, WhyNodeId id)
{
    return id != WHY_NONE && tree->nodes.at[id].kind != WHY_NODE_TRACK;
}

/* The innermost first, as in a sample's stack. */
static void add_callers(WhyDetails *details, const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyTree *tree = diagnosis->tree;
    uint32_t count = 0;
    why_details_add_note(details, _("Called from (their time on the path)"));
    for (WhyNodeId id = why_tree_caller(tree, cause->node); is_call(tree, id);
         id = why_tree_caller(tree, id))
        if (count++ < MAX_CALLERS)
            add_name_link(details, diagnosis, &cause->evidence->longest, tree->nodes.at[id].name,
                          NULL, why_time_brief(tree->nodes.at[id].time.all).text);
    if (count <= MAX_CALLERS)
        return;
    g_autofree char *outer = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s outer call", "%s outer calls", count - MAX_CALLERS),
        why_text_count(count - MAX_CALLERS).text);
    why_details_add_note(details, outer);
}

static const char *get_part_subtitle(const WhyPart *part)
{
    if (part->state != WHY_PATH_RUNNING)
        return why_path_state_get_title(part->state);
    return part->is_own ? _("Its own work") : NULL;
}

static void add_parts(WhyDetails *details, const WhyDiagnosis *diagnosis, const WhyParts *parts)
{
    const WhyParts merged = why_parts_merge(diagnosis->tree, parts);
    for (const WhyPart *part = merged.at; part < merged.at + merged.len; part++)
        add_evidence_link(details, diagnosis->capture, why_evidence_of_part(diagnosis, part),
                          diagnosis->tree->nodes.at[part->node].name, get_part_subtitle(part),
                          format_figure(diagnosis->usual, part->excess).text);
}

/* What the sentence names inside a cause: one call that holds most of it, or else its parts. */
static WhyParts find_inside(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    if (cause->inner == WHY_NONE)
        return cause->parts;
    const WhyTime excess = why_contrast_node_excess(&diagnosis->contrast, cause->inner);
    return (WhyParts){{{.node = cause->inner, .state = cause->state, .excess = excess}}, 1};
}

/* The sentence tells of one whole call, and the figures here of all calls as far as they are on the
 * path. */
static void add_call_note(WhyDetails *details, const WhyCause *cause)
{
    const WhyTime time = cause->is_mixed ? cause->time.all : cause->time.of[cause->state];
    const WhyShortText all = why_time_brief(time);
    const WhyShortText call = why_time_brief(cause->call_on_path);
    const WhyShortText usual = why_time_brief(time - why_cause_excess(cause));
    /* Translators: in both of these, lengths of time. */
    g_autofree char *note =
        time > cause->call_on_path && strcmp(all.text, call.text) != 0
            ? g_strdup_printf(_("The path has %s of this call, and %s with others of its name. A "
                                "usual path has %s of them."),
                              call.text, all.text, usual.text)
            : g_strdup_printf(_("The path has %s of it, and a usual path %s."), all.text,
                              usual.text);
    why_details_add_note(details, note);
}

static void add_cause(WhyDetails *details, const WhyDiagnosis *diagnosis, const WhyCause *cause,
                      bool is_open)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyPiece *piece = &cause->evidence->longest;
    g_autofree char *worker =
        why_track_dup_short(diagnosis->capture, piece->track, diagnosis->path->subject.track);
    const char *state =
        cause->is_mixed ? _("On and off the CPU") : why_path_state_get_title(cause->state);
    /* Translators: a state such as "Queued", and a thread or GPU queue. */
    g_autofree char *subtitle = g_strdup_printf(_("%s, on %s"), state, worker);
    add_name_link(details, diagnosis, piece, tree->nodes.at[cause->node].name, subtitle,
                  format_figure(diagnosis->usual, why_cause_excess(cause)).text);

    const WhyParts inside = find_inside(diagnosis, cause);
    const bool has_callers =
        is_call(tree, cause->node) && is_call(tree, why_tree_caller(tree, cause->node));
    const bool is_cut = cause->whole_call > 0 && why_diagnosis_has_usual(diagnosis);
    if (inside.len == 0 && !has_callers && !is_cut)
        return;
    WhyDetails more = why_details_add_expander(details, is_open);
    if (is_cut)
        add_call_note(&more, cause);
    if (inside.len > 0)
        why_details_add_note(&more, _("Inside it"));
    add_parts(&more, diagnosis, &inside);
    if (has_callers)
        add_callers(&more, diagnosis, cause);
}

/* Whether the only cause is the selected slice or task, with nothing to name inside it. */
static bool blames_selection(WhySession *session, const WhyDiagnosis *diagnosis)
{
    const WhyViewState *state = why_session_get_state(session);
    const WhyEvidence evidence = why_evidence_of_cause(diagnosis, diagnosis->causes);
    return is_brief(session) && diagnosis->cause_count == 1 &&
           find_inside(diagnosis, diagnosis->causes).len == 0 &&
           (state->task != WHY_NONE ? evidence.task == state->task
                                    : evidence.slice == state->slice);
}

static void add_causes(WhyDetails *details, WhySession *session, const WhyDiagnosis *diagnosis)
{
    const uint32_t count = diagnosis->is_spread
                               ? why_parts_merge(diagnosis->tree, &diagnosis->parts).len
                               : diagnosis->cause_count;
    if (diagnosis->cause_count == 0 ||
        (!diagnosis->is_spread && blames_selection(session, diagnosis)))
        return;
    why_details_add_heading(
        details, why_diagnosis_has_usual(diagnosis) && !diagnosis->is_spread
                     ? g_dngettext(GETTEXT_PACKAGE, "Cause", "Causes", count)
                     : g_dngettext(GETTEXT_PACKAGE, "Largest Part", "Largest Parts", count));
    if (diagnosis->is_spread)
        add_parts(details, diagnosis, &diagnosis->parts);
    else
        for (uint32_t i = 0; i < count; i++)
            add_cause(details, diagnosis, &diagnosis->causes[i], i == 0 && !is_brief(session));
}

static void add_line(WhyDetails *details, const WhyExplanation *explanation, uint32_t index)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyExplanationLine *line = &explanation->lines.at[index];
    g_autofree char *times = why_explanation_dup_line_times(explanation, line);
    add_name_link(details, diagnosis, &line->longest, line->name,
                  explanation->typical->subjects.len > 0 ? times
                                                         : why_path_state_get_title(line->state),
                  format_figure(explanation->typical, line->time - line->typical).text);

    const WhyLineDetail *detail = &explanation->details[index];
    WhyDetails inner = why_details_add_expander(details, index == 0 && detail->occupants.len > 0);
    if (detail->occupants.len > 0) {
        why_details_add_note(&inner, _("Held up by"));
        why_inspect_occupants(&inner, diagnosis->capture, &detail->occupants);
    }
    if (detail->part_count > 0)
        why_details_add_note(&inner, detail->parts_are_callers ? _("Called from") : _("Inside it"));
    for (const WhyExplanationLine *part = detail->parts; part < detail->parts + detail->part_count;
         part++)
        add_name_link(&inner, diagnosis, &part->longest, part->name, NULL,
                      format_figure(explanation->typical, part->time - part->typical).text);
    if (!gtk_widget_get_first_child(GTK_WIDGET(inner.box)))
        why_details_add_note(&inner, _("The capture has nothing finer."));
}

static void add_lines(WhyDetails *details, const WhyExplanation *explanation)
{
    const bool has_usual = explanation->typical->subjects.len > 0;
    const WhyTime duration = why_explanation_duration(explanation);
    WhyTime rest = duration - why_tree_duration(explanation->typical);
    /* Translators: a length of time. */
    g_autofree char *against =
        g_strdup_printf(_("Path Against the Usual %s"),
                        why_time_brief(why_tree_duration(explanation->typical)).text);
    why_details_add_heading(details, has_usual ? against : _("Where the Time Went"));
    if (has_usual)
        why_details_set_tooltip(details, why_usual_get_definition());
    uint32_t index = 0;
    for (; index < MIN(explanation->lines.len, MAX_LINES); index++) {
        const WhyExplanationLine *line = &explanation->lines.at[index];
        if (line->longest.segment == WHY_NONE ||
            (index > 0 && line->time - line->typical < duration / LEAST_SHARE))
            break;
        add_line(details, explanation, index);
        rest -= line->time - line->typical;
    }
    if (index < explanation->lines.len)
        why_details_add_remainder(details, _("All the rest"),
                                  format_figure(explanation->typical, rest).text);
}

static void add_caveat(WhyDetails *details, const WhyExplanation *explanation)
{
    g_autofree char *caveat = why_explanation_dup_caveat(explanation);
    if (caveat)
        why_details_add_note(details, caveat);
}

static void fill_sentence(GtkWidget *section, WhySession *session)
{
    WhyDetails details = why_details_clear_section(section);
    const WhyExplanation *explanation = why_session_get_explanation(session);
    const char *failure = why_session_get_explanation_failure(session);
    if (explanation) {
        g_autofree char *sentence = why_explanation_dup_sentence(explanation);
        why_details_add_banner(&details, sentence);
        if (explanation->typical->subjects.len > 0)
            why_details_set_tooltip(&details, why_usual_get_definition());
        if (!is_brief(session))
            add_caveat(&details, explanation);
    } else if (why_session_get_question(session)) {
        why_details_add_banner(&details, failure ? failure : _("Working out where the time went…"));
    }
}

static void fill_breakdown(GtkWidget *section, WhySession *session)
{
    WhyDetails details = why_details_clear_section(section);
    const WhyExplanation *explanation = why_session_get_explanation(session);
    if (!explanation || explanation->lines.len == 0)
        return;
    add_causes(&details, session, explanation->diagnosis);
    /* The sentence says all that one line of a slice could. */
    if (is_brief(session) && explanation->lines.len == 1)
        return;
    add_lines(&details, explanation);
    if (is_brief(session))
        add_caveat(&details, explanation);
}

static void add_section(WhyDetails *details, WhySession *session,
                        void (*fill)(GtkWidget *section, WhySession *session))
{
    GtkWidget *section = why_details_add_section(details);
    g_signal_connect_object(session, "explanation-changed", G_CALLBACK(fill), section,
                            G_CONNECT_SWAPPED);
    fill(section, session);
}

void why_inspect_sentence(WhyDetails *details, WhySession *session)
{
    add_section(details, session, fill_sentence);
}

void why_inspect_breakdown(WhyDetails *details, WhySession *session)
{
    add_section(details, session, fill_breakdown);
}

void why_inspect_explanation(WhyDetails *details, WhySession *session)
{
    why_inspect_sentence(details, session);
    why_details_add_buttons(details, (const char *[]){_("Path"), "session.path", _("Copy as Text"),
                                                      "session.copy-why", NULL});
    why_inspect_breakdown(details, session);
}
