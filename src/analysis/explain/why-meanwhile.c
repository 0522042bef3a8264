/* Compares other threads' work during a stall with their work after it, for why-meanwhile.h. */
#include "why-meanwhile.h"

#include "why-question.h"
#include "why-sched.h"

/* This many threads that are busy near the stall's end are looked at. */
#define MAX_THREADS 16
/* Work that stops with a stall is compared over one part in this many of its length, on each side
 * of its end. */
#define EDGE 8

/* Whether the capture leaves open that the cause waited for another thread. */
static bool may_wait_for_thread(const WhyDiagnosis *stall, const WhyCause *cause)
{
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyTrack *track = &stall->capture->tracks.at[piece->track];
    if (track->kind != WHY_TRACK_THREAD || !why_holds_percent(piece->range.end - piece->range.start,
                                                              why_cause_excess(cause), WHY_MOST))
        return false;
    if (cause->state == WHY_PATH_RUNNING)
        return why_cause_may_have_waited(stall, cause) && why_diagnosis_has_usual(stall);
    /* Only the scheduler shows that a sleep which ended late did so by its timer. */
    if (cause->state == WHY_PATH_TIMER)
        return piece->awaits == WHY_AWAITS_TIMER && track->vertex_count == 0;
    return (cause->state == WHY_PATH_BLOCKED || cause->state == WHY_PATH_UNKNOWN) &&
           (piece->awaits == WHY_AWAITS_NOTHING || piece->awaits == WHY_AWAITS_LOCK ||
            piece->awaits == WHY_AWAITS_THREAD || piece->awaits == WHY_AWAITS_DATA);
}

static bool is_busy_at(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    const WhySliceId state = why_track_slice_at(capture, thread, WHY_TIER_STATES, time);
    if (state == WHY_NONE)
        return why_track_slice_at(capture, thread, WHY_TIER_STACK, time) != WHY_NONE ||
               why_track_slice_at(capture, thread, WHY_TIER_CPU_USE, time) != WHY_NONE;
    const WhyThreadState value = why_slice_thread_span(capture, state)->state;
    return value == WHY_THREAD_RUNNING || value == WHY_THREAD_PREEMPTED;
}

static bool fills_half(const WhyStateTimes *times, WhyTime length)
{
    return why_holds_percent(times->of[WHY_PATH_RUNNING] + times->of[WHY_PATH_PREEMPTED], length,
                             50);
}

/* Whether a name works for half of a range of its thread. */
static bool find_if_at_work(const WhyCapture *capture, WhySubject subject, WhyNodeName name,
                            bool *works, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyTree) tree = why_tree_new_of_subjects(capture, &subject, 1, cancellable, error);
    const WhyTotal *total = tree ? why_tree_find_total(tree, name) : NULL;
    *works = total && fills_half(&total->time, why_subject_duration(subject));
    return tree != NULL;
}

/* Sets `found` if one name fills most of the range on this thread, and stops with it. */
static bool try_thread(const WhyCapture *capture, WhyTrackId thread, WhyRange range,
                       WhyDiagnosis **found, GCancellable *cancellable, GError **error)
{
    const WhyTime length = range.end - range.start;
    WhySubject subject = {.window = range, .track = thread, .task = WHY_NONE};
    g_autoptr(WhyDiagnosis) work = why_diagnosis_new(capture, subject, NULL, cancellable, error);
    if (!work)
        return false;
    const WhyCause *cause = work->causes;
    if (work->cause_count == 0 || cause->evidence->longest.track != thread ||
        !fills_half(&cause->time, length))
        return true;
    const WhyNodeName name = work->tree->nodes.at[cause->node].name;
    bool works_at_end;
    bool goes_on;
    subject.window = (WhyRange){range.end - length / EDGE, range.end};
    if (!find_if_at_work(capture, subject, name, &works_at_end, cancellable, error))
        return false;
    subject.window = (WhyRange){range.end, why_time_add_saturating(range.end, length / EDGE)};
    if (!find_if_at_work(capture, subject, name, &goes_on, cancellable, error))
        return false;
    if (!works_at_end || goes_on || range.end >= capture->duration)
        return true;
    /* The name is enough, without its parts. */
    work->is_spread = false;
    work->causes[0].parts.len = 0;
    *found = g_steal_pointer(&work);
    return true;
}

bool why_meanwhile_find(const WhyDiagnosis *stall, WhyDiagnosis **found, GCancellable *cancellable,
                        GError **error)
{
    const WhyCapture *capture = stall->capture;
    const WhyCause *cause = stall->causes;
    *found = NULL;
    if (stall->cause_count != 1 || stall->is_spread || !may_wait_for_thread(stall, cause))
        return true;
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyTime length = piece->range.end - piece->range.start;
    unsigned tried = 0;
    for (WhyTrackId id = 0; !*found && id < capture->tracks.len && tried < MAX_THREADS; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        /* Only data comes from another process. */
        const bool is_in_reach = track->group == capture->tracks.at[piece->track].group ||
                                 piece->awaits == WHY_AWAITS_DATA;
        if (id == piece->track || track->kind != WHY_TRACK_THREAD || !is_in_reach ||
            length / EDGE < 2 ||
            !(is_busy_at(capture, id, piece->range.end - length / EDGE) ||
              is_busy_at(capture, id, piece->range.end - length / EDGE / 2)))
            continue;
        tried++;
        if (!try_thread(capture, id, piece->range, found, cancellable, error))
            return false;
    }
    return true;
}
