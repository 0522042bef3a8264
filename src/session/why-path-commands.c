/* Implements the commands on the critical path that why-path-commands.h declares. */
#include "why-path-commands.h"

#include "why-navigation.h"
#include "why-session-private.h"

#include <glib/gi18n-lib.h>

/* The view zooms to a path that is narrower than this fraction of its width. */
#define NARROWEST 0.2

static WhySubject find_subject(WhySession *session)
{
    const WhyTrackId current = session->state.current.track;
    WhyQuestion question;
    if (why_session_find_selected_question(session, &question))
        return question.subject;
    return why_session_can_have_path(session, current)
               ? why_subject_of_track(session->capture, current)
               : (WhySubject){.track = WHY_NONE};
}

static void zoom_if_narrow(WhySession *session, WhyRange range)
{
    if ((double)(range.end - range.start) < NARROWEST * session->state.viewport.span)
        why_session_move(session, why_viewport_fit(range, WHY_FIT_MARGIN), true);
}

static void show_path(WhySession *session, WhySubject subject)
{
    const WhyViewState *state = &session->state;
    const bool of_frame =
        state->slice == WHY_NONE && state->task == WHY_NONE && state->frame != WHY_NONE;
    why_session_show_path(session, subject, of_frame);
    zoom_if_narrow(session, subject.window);
}

void why_toggle_path(WhySession *session)
{
    const WhyPath *shown = session->path;
    WhyQuestion question;
    if (!shown && find_subject(session).track == WHY_NONE &&
        why_session_find_default_question(session, &question))
        why_go_to_question(session, &question);

    const WhySubject subject = find_subject(session);
    if (shown && (subject.track == WHY_NONE || why_subject_equal(subject, shown->subject) ||
                  session->interval != WHY_NONE))
        why_session_hide_path(session);
    else if (subject.track == WHY_NONE)
        why_session_notice(session,
                           _("Select a task, a slice or a thread to see its critical path"));
    else if (subject.window.start >= subject.window.end)
        why_session_notice(session, _("The selection takes no time, and so has no path"));
    else
        show_path(session, subject);
}

void why_toggle_typical(WhySession *session)
{
    const WhySpotlight *shown = session->spotlight;
    const bool has_typical = shown && shown->typical;
    if (why_session_shows_typical(session)) {
        why_session_want_typical(session, false);
    } else if (!has_typical && session->explanation && !session->found_spotlight->typical) {
        why_session_notice(session, session->explanation->typical->subjects.len > 0
                                        ? _("This is no longer than usual")
                                        : _("There are no others to compare this with"));
    } else {
        const WhySubject subject = has_typical ? shown->path->subject : session->question.subject;
        why_session_move(session, why_viewport_fit(subject.window, WHY_FIT_MARGIN), true);
        why_session_want_typical(session, true);
        if (!has_typical)
            why_session_show_spotlight(session);
    }
}

void why_show_only_path_tracks(WhySession *session)
{
    g_autoptr(GArray) tracks = why_path_list_tracks(session->path, session->capture);
    if (tracks)
        why_session_raise_tracks(session, tracks);
}

static void go_to(WhySession *session, const WhyPath *path, uint32_t segment, WhyRange range)
{
    const WhyEvidence evidence = why_evidence_of_segment(session->capture, path, segment);
    why_go_to_work(session, evidence.track, evidence.task, evidence.slice, range);
    why_session_set_interval(session, path->segments.at[segment].interval);
}

void why_go_to_segment(WhySession *session, uint32_t segment)
{
    const WhyPath *path = session->path;
    if (path && segment < path->segments.len)
        go_to(session, path, segment, path->segments.at[segment].range);
}

void why_go_to_neighbour_interval(WhySession *session, int direction)
{
    const WhyPath *path = session->path;
    const uint32_t first = direction > 0 ? 0 : (uint32_t)path->intervals.len - 1;
    const uint32_t interval = session->interval == WHY_NONE ? first : session->interval + direction;
    if (interval < path->intervals.len)
        go_to(session, path, path->intervals.at[interval].longest_segment,
              path->intervals.at[interval].range);
}

void why_go_to_evidence(WhySession *session, WhyEvidence evidence)
{
    const WhyQuestion *question = why_session_get_question(session);
    const WhyRange explained = question ? question->subject.window : evidence.range;
    why_go_to_work(session, evidence.track, evidence.task, evidence.slice, evidence.range);
    zoom_if_narrow(session, explained);
}

void why_go_to_cause(WhySession *session)
{
    const WhyDiagnosis *diagnosis = session->explanation ? session->explanation->diagnosis : NULL;
    session->awaits_cause = session->has_question && !diagnosis && !session->explanation_failure;
    if (diagnosis && diagnosis->cause_count > 0) {
        const WhyEvidence evidence = why_evidence_of_diagnosis(diagnosis);
        /* From within a spotlight, this only goes deeper. */
        if (!session->spotlight)
            why_session_show_spotlight(session);
        why_go_to_evidence(session, evidence);
    } else if (!session->awaits_cause) {
        why_session_notice(session, _("There is no cause to go to"));
    }
}
