/* Builds the inspector for whatever is selected. The short cases are here: a counter's sample, a
 * log line, a span, a range, an interval of the path, and an empty selection. */
#include "why-inspector-private.h"
#include "why-sched.h"

static void describe_counter_sample(WhyDetails *details, const WhyCapture *capture, WhyItem item,
                                    uint32_t index)
{
    const WhyCounter *counter = capture->tracks.at[item.track].counter;
    const WhyCounterSample *sample = &counter->samples[index];
    g_autofree char *process = why_group_dup_title(capture, item.group);
    why_details_add_title(details, why_track_name(capture, item.track), process);
    why_details_add_fact(details, _("Value"), why_text_exact_number(sample->value).text);
    if (index > 0)
        why_details_add_fact(details, _("Value before"),
                             why_text_exact_number(sample[-1].value).text);
    why_inspect_time(details, _("Time"), sample->time);
    if (index + 1 < counter->len)
        why_inspect_time(details, _("Held for"), sample[1].time - sample->time);
    why_details_add_heading(details, _("Whole Capture"));
    why_details_add_fact(details, C_("of a counter", "Samples"), why_text_count(counter->len).text);
    why_details_add_fact(details, _("Lowest"), why_text_exact_number(counter->min).text);
    why_details_add_fact(details, _("Highest"), why_text_exact_number(counter->max).text);
}

static void describe_log_line(WhyDetails *details, const WhyCapture *capture,
                              const WhyLogLine *line)
{
    g_autofree char *thread = why_inspect_dup_track_title(capture, line->thread);
    why_details_add_title(details, why_log_level_get_title(line->level), thread);
    why_details_add_line(details, why_capture_text(capture, line->text));
    why_inspect_time(details, _("Time"), line->time);
    why_details_add_fact(details, _("Category"), why_capture_text(capture, line->category));
    if (line->origin != WHY_STR_EMPTY)
        why_details_add_fact(details, _("Source"), why_capture_text(capture, line->origin));

    const WhySliceId slice = why_track_slice_at(capture, line->thread, WHY_TIER_STACK, line->time);
    if (slice != WHY_NONE) {
        why_details_add_heading(details, _("Written During"));
        why_inspect_slice_link(details, capture, slice);
    }
}

static void describe_span(WhyDetails *details, WhySession *session, const WhyQuestion *question)
{
    const WhyCapture *capture = why_session_get_capture(session);
    g_autofree char *title = why_question_dup_title(capture, question);
    g_autofree char *subject = why_inspect_dup_track_title(capture, question->subject.track);
    why_details_add_title(details, title, subject);
    why_inspect_explanation(details, session);
    why_details_add_heading(details, _("Times"));
    why_inspect_range(details, question->subject.window);
}

static void describe_range(WhyDetails *details, WhySession *session, const WhyScope *scope)
{
    const WhyCapture *capture = why_session_get_capture(session);
    unsigned tracks = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (why_scope_has_track(scope, track))
            tracks++;
    g_autofree char *some =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u track", "%u tracks", tracks), tracks);
    why_details_add_title(details, _("Range"), scope->tracks ? some : _("All tracks"));
    why_inspect_range(details, scope->range);
    why_details_add_buttons(details,
                            (const char *[]){_("Fit"), "session.fit-selection", _("Path"),
                                             "session.path", C_("verb", "Mark"), "session.mark",
                                             _("Export…"), "win.export-range", NULL});
    why_inspect_sentence(details, session);
    why_inspect_breakdown(details, session);
}

static void describe_interval(WhyDetails *details, const WhyCapture *capture, const WhyPath *path,
                              uint32_t index)
{
    const WhyInterval *interval = &path->intervals.at[index];
    /* Translators: two counts, a state such as "Queued", a length of time, and a thread. */
    g_autofree char *text = g_strdup_printf(
        _("Step %s of %s on the path: %s, %s, on %s"), why_text_count(index + 1).text,
        why_text_count(path->intervals.len).text, why_path_state_get_title(interval->state),
        why_time_brief(interval->range.end - interval->range.start).text,
        why_track_name(capture, interval->track));
    why_details_add_banner(details, text);
}

static void describe_nothing(WhyDetails *details, WhySession *session)
{
    static const char *const hints[][2] = {
        {N_("Zoom"), N_("W, S or Ctrl+wheel")},
        {N_("Pan"), N_("A, D or right drag")},
        {N_("Fit, fit all"), N_("F, Ctrl+0")},
        {N_("Relatives"), N_("Arrow keys")},
        {N_("Follow an arrow"), N_("[ and ]")},
        {N_("Parent, nested task"), N_("{ and }")},
        {N_("Critical path"), N_("C")},
        {N_("Step along it"), N_(", and .")},
        {N_("Frames"), N_("Page Up, Page Down")},
        {N_("Longest frame, span"), N_("L")},
        {N_("Go to the cause"), N_("Y")},
        {N_("Search"), N_("/ or Ctrl+F")},
        {N_("Back, forward"), N_("Alt+Left, Alt+Right")},
        {N_("Mark with a note"), N_("M")},
    };
    why_details_add_title(details, _("Nothing Selected"),
                          _("Click a slice or a frame, or drag over a range."));
    const WhyQuestion *question = why_session_get_question(session);
    if (question) {
        why_details_add_heading(details,
                                question->series ? _("The Longest Frame") : _("The Main Span"));
        why_inspect_sentence(details, session);
        why_details_add_buttons(details, (const char *[]){_("Go There"), "session.worst",
                                                          _("Go to the Cause"),
                                                          "session.first-cause", NULL});
    }
    why_details_add_heading(details, _("Keys"));
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        why_details_add_fact(details, _(hints[i][0]), _(hints[i][1]));
    why_details_add_buttons(details, (const char *[]){_("All Shortcuts"), "app.shortcuts", NULL});
}

GtkWidget *why_inspector_build(WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyViewState *state = why_session_get_state(session);
    g_autoptr(WhySlack) slack =
        why_frame_analysis_ref_slack(why_session_get_frame_analysis(session));
    const WhyQuestion *question = why_session_get_question(session);
    const uint32_t note = why_session_get_note(session);
    const uint32_t interval = why_session_get_interval(session);
    WhyDetails details = why_details_new();
    if (interval != WHY_NONE)
        describe_interval(&details, capture, why_session_get_path(session), interval);
    if (note != WHY_NONE && *why_session_get_notes(session)->at[note].text)
        why_details_add_banner(&details, why_session_get_notes(session)->at[note].text);
    if (state->task != WHY_NONE)
        why_inspect_task(&details, session, state->task, slack);
    else if (state->log_line != WHY_NONE)
        describe_log_line(&details, capture, &capture->log.at[state->log_line]);
    else if (state->slice != WHY_NONE)
        why_inspect_slice(&details, session, state->slice, slack);
    else if (state->sample != WHY_NONE)
        describe_counter_sample(&details, capture, state->current, state->sample);
    else if (state->frame != WHY_NONE)
        why_inspect_frame(&details, session, state->frame);
    else if (state->has_range && question && question->topic == WHY_ABOUT_SPAN)
        describe_span(&details, session, question);
    else if (state->has_range)
        describe_range(&details, session, &state->range);
    else if (interval == WHY_NONE)
        describe_nothing(&details, session);
    return GTK_WIDGET(details.box);
}
