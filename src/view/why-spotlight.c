/* Finds on the timeline what an explanation's sentence names (see why-spotlight.h). */
#include "why-spotlight.h"

#include "why-config.h"
#include "why-evidence.h"
#include "why-frames.h"
#include "why-name-text.h"
#include "why-sched.h"

#include <glib/gi18n-lib.h>

/* A track that has less of a path than one in this many is left out. */
#define LEAST_SHARE 60
#define MAX_TRACKS 24
/* Lengths that differ by one part in this many are as good as equal. */
#define CLOSE_SHARE 50

static void add_track(GArray *tracks, WhyTrackId track)
{
    for (unsigned i = 0; i < tracks->len; i++)
        if (g_array_index(tracks, WhyTrackId, i) == track)
            return;
    if (track != WHY_NONE && tracks->len < MAX_TRACKS)
        g_array_append_val(tracks, track);
}

GArray *why_path_list_tracks(const WhyPath *path, const WhyCapture *capture)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(path->memory);
    WhyPathSums sums = {0};
    if (!why_path_sum(scratch, capture, path, WHY_SUM_BY_TRACK, &sums))
        return NULL;
    GArray *tracks = g_array_new(FALSE, FALSE, sizeof(WhyTrackId));
    add_track(tracks, path->subject.track);
    for (size_t i = 0; i < sums.len; i++) {
        const WhyTrackId track = why_segment_interval(path, sums.at[i].segment)->track;
        if (track != path->subject.track && track != WHY_NONE)
            g_array_append_val(tracks, track);
    }
    return tracks;
}

static bool add_tracks_of_path(GArray *tracks, const WhyPath *path, const WhyCapture *capture)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(path->memory);
    const WhyTime least = why_subject_duration(path->subject) / LEAST_SHARE;
    WhyPathSums sums = {0};
    if (!why_path_sum(scratch, capture, path, WHY_SUM_BY_TRACK, &sums))
        return false;
    for (size_t i = 0; i < sums.len && sums.at[i].time >= least; i++)
        add_track(tracks, why_segment_interval(path, sums.at[i].segment)->track);
    return true;
}

/* The range of all slices like this one in its row, or only its own if that has nearly all of their
 * time. */
static WhyRange find_extent(const WhyCapture *capture, WhySliceId slice, WhyRange window)
{
    const WhyTrack *track = &capture->tracks.at[why_slice_track(capture, slice)];
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[why_slice_row(track, slice)], window);
    const WhyRange own = why_range_clip(why_slice_range(capture, slice), window);
    WhyRange all = own;
    WhyTime time = 0;
    for (WhySliceId other = run.first; other < run.end; other++) {
        const WhyRange range = why_range_clip(why_slice_range(capture, other), window);
        if (capture->slices.label[other] != capture->slices.label[slice] ||
            range.end <= range.start)
            continue;
        all = (WhyRange){MIN(all.start, range.start), MAX(all.end, range.end)};
        time += range.end - range.start;
    }
    return own.end - own.start >= time - time / 10 ? own : all;
}

/* Of a recursion, the call that began it. */
static WhySliceId find_outermost(const WhyCapture *capture, WhySliceId slice)
{
    WhySliceId outermost = slice;
    for (WhySliceId each = slice; each != WHY_NONE; each = capture->slices.parent[each])
        if (capture->slices.label[each] == capture->slices.label[slice])
            outermost = each;
    return outermost;
}

/* Takes `label`. Unless it `is_call`, the evidence is only the place of a wait. */
static void add_culprit(WhySpotlight *spotlight, const WhyCapture *capture, WhyEvidence evidence,
                        bool is_call, char *label)
{
    WhyCulprit *culprit = &spotlight->culprits[spotlight->culprit_count++];
    const WhySliceId of_task =
        evidence.task == WHY_NONE ? WHY_NONE : why_task(capture, evidence.task)->slice;
    const WhySliceId slice = of_task != WHY_NONE ? of_task
                             : is_call           ? find_outermost(capture, evidence.slice)
                                                 : evidence.slice;
    *culprit = (WhyCulprit){evidence.track, slice, evidence.range, {WHY_NONE, WHY_STR_EMPTY}, NULL};
    culprit->label = label;
    const WhyLabel *own = slice == WHY_NONE ? NULL : why_slice_label(capture, slice);
    if (own && (is_call || own->tint != WHY_TINT_OWN)) {
        const WhyRange extent = find_extent(capture, slice, spotlight->path->subject.window);
        culprit->range = extent.end > extent.start ? extent : why_slice_range(capture, slice);
        if (own->tint == WHY_TINT_OWN)
            culprit->name = (WhyNodeName){own->key, own->detail};
    }
    if (own)
        culprit->track = why_slice_track(capture, slice);
    add_track(spotlight->tracks, culprit->track);
}

/* Whether the evidence is a task or call with the name of a node. */
static bool is_call_of(const WhyDiagnosis *diagnosis, WhyEvidence evidence, WhyNodeId node)
{
    return evidence.task != WHY_NONE ||
           (evidence.slice != WHY_NONE && why_slice_has_name(diagnosis->capture, evidence.slice,
                                                             diagnosis->tree->nodes.at[node].name));
}

/* `doing` may be NULL. */
static char *dup_label(const WhyDiagnosis *diagnosis, const char *name, const char *doing,
                       WhyTime excess)
{
    const WhyShortText figure =
        why_diagnosis_has_usual(diagnosis) ? why_time_signed(excess) : why_time_brief(excess);
    /* A label that is cut short would lose its figure. */
    const bool has_room =
        doing && g_utf8_strlen(name, -1) + g_utf8_strlen(doing, -1) <= WHY_SHORT_NAME_CHARS;
    return has_room ? g_strdup_printf("%s · %s · %s", name, doing, figure.text)
                    : g_strdup_printf("%s · %s", name, figure.text);
}

/* NULL for running. */
static char *dup_doing(WhyPathState state, WhyAwaited awaits)
{
    if (state == WHY_PATH_RUNNING)
        return NULL;
    const char *awaited = state == WHY_PATH_QUEUED ? NULL : why_awaited_get_title(awaits, state);
    /* Translators: a label for a wait, with words such as "the disk". */
    return awaited ? g_strdup_printf(_("Waits for %s"), awaited)
                   : g_strdup(why_path_state_get_title(state));
}

/* All workers were busy while a task was queued, but may not be on the path. */
static void add_workers(WhySpotlight *spotlight, const WhyCapture *capture, WhyTrackId any)
{
    const WhyGroup *group = &capture->groups.at[capture->tracks.at[any].group];
    for (uint32_t i = 0;
         i < group->track_count && spotlight->tracks->len < MAX_TRACKS - WHY_MAX_CULPRITS; i++)
        if (why_track_is_worker(capture, group->first_track + i))
            add_track(spotlight->tracks, group->first_track + i);
}

static void add_occupant(WhySpotlight *spotlight, const WhyCapture *capture, const WhyCause *cause)
{
    const WhySliceId slice = cause->occupants.at[0].longest;
    g_autofree char *name = why_text_dup_short_name(capture, why_slice_label(capture, slice)->key);
    /* Translators: a label for a task or thread that kept another from running. */
    char *label = g_strdup_printf(
        cause->state == WHY_PATH_PREEMPTED ? _("%s · held the CPU") : _("%s · held it up"), name);
    add_culprit(spotlight, capture, (WhyEvidence){.task = WHY_NONE, .slice = slice}, true, label);
}

/* A recorded wait has a slice that says what it is for, but a scheduler's sleep does not. */
static void add_waiter(WhySpotlight *spotlight, const WhyCapture *capture, const WhyCause *cause)
{
    const WhyWaiter *waiter = &cause->waiter;
    const WhyRange piece = cause->evidence->longest.range;
    const WhyTime time = piece.start + (piece.end - piece.start) / 2;
    if (waiter->thread == WHY_NONE ||
        why_track_slice_at(capture, waiter->thread, WHY_TIER_TASKS, time) != WHY_NONE)
        return;
    const WhySliceId sleep = why_track_slice_at(capture, waiter->thread, WHY_TIER_STATES, time);
    if (sleep == WHY_NONE)
        return;
    g_autofree char *holder = why_track_dup_short(capture, waiter->holder, waiter->thread);
    const char *awaited = why_awaited_get_title(waiter->awaits, WHY_PATH_BLOCKED);
    g_autofree char *what = waiter->awaits == WHY_AWAITS_LOCK
                                ? g_strdup_printf("%s · %s", awaited, holder)
                                : g_steal_pointer(&holder);
    spotlight->waiter = (WhyCulprit){waiter->thread,
                                     sleep,
                                     why_slice_range(capture, sleep),
                                     {WHY_NONE, WHY_STR_EMPTY},
                                     g_strdup_printf(_("Waits for %s"), what)};
    add_track(spotlight->tracks, waiter->thread);
}

static void add_cause(WhySpotlight *spotlight, const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyTree *tree = diagnosis->tree;
    g_autofree char *name = why_node_dup_short(tree, cause->node);
    const WhyNodeId call = tree->nodes.at[cause->evidence->node].blocking_call;
    if (cause->state != WHY_PATH_RUNNING && call != WHY_NONE && call > cause->node &&
        tree->nodes.at[call].kind == WHY_NODE_FUNCTION) {
        g_autofree char *inner = why_node_dup_short(tree, call);
        why_text_replace(&name, g_strdup_printf("%s › %s", name, inner));
    }
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyPathState state = cause->is_mixed ? WHY_PATH_RUNNING : cause->state;
    WhyEvidence evidence = why_evidence_of_cause(diagnosis, cause);
    /* A call that does more than wait, such as a whole training step, says less than its wait. */
    if (state != WHY_PATH_RUNNING && evidence.task == WHY_NONE &&
        cause->time.of[state] < cause->time.all - cause->time.all / 10)
        evidence = why_evidence_of_segment(diagnosis->capture, diagnosis->path, piece->segment);
    if (cause->occupants.workers > 1)
        add_workers(spotlight, diagnosis->capture, piece->track);
    g_autofree char *doing = dup_doing(state, piece->awaits);
    add_culprit(spotlight, diagnosis->capture, evidence,
                is_call_of(diagnosis, evidence, cause->node),
                dup_label(diagnosis, name, doing, why_cause_excess(cause)));
    if (why_occupants_have_culprit(&cause->occupants))
        add_occupant(spotlight, diagnosis->capture, cause);
}

static void add_culprits(WhySpotlight *spotlight, const WhyExplanation *explanation)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const bool is_usual =
        explanation->typical->subjects.len > 0 && !why_diagnosis_has_usual(diagnosis);
    const uint32_t parts =
        diagnosis->is_spread ? MIN(diagnosis->parts.len, is_usual ? 1 : UINT32_MAX) : 0;
    G_STATIC_ASSERT(2 * G_N_ELEMENTS(diagnosis->causes) <= WHY_MAX_CULPRITS &&
                    G_N_ELEMENTS(diagnosis->parts.at) <= WHY_MAX_CULPRITS);
    spotlight->blames = why_diagnosis_has_usual(diagnosis) && !diagnosis->is_spread;
    if (!diagnosis->is_spread)
        add_waiter(spotlight, diagnosis->capture, diagnosis->causes);
    for (uint32_t i = 0; !diagnosis->is_spread && i < diagnosis->cause_count; i++)
        add_cause(spotlight, diagnosis, &diagnosis->causes[i]);
    for (uint32_t i = 0; i < parts; i++) {
        const WhyPart *part = &diagnosis->parts.at[i];
        g_autofree char *name = why_node_dup_short(diagnosis->tree, part->node);
        g_autofree char *doing = dup_doing(part->state, WHY_AWAITS_NOTHING);
        const WhyEvidence evidence = why_evidence_of_part(diagnosis, part);
        add_culprit(spotlight, diagnosis->capture, evidence,
                    is_call_of(diagnosis, evidence, part->node),
                    dup_label(diagnosis, name, doing, part->excess));
    }
}

/* What is right next to a delay may already have its cause in it, and so counts as far away. */
static WhyTime find_distance(WhyRange window, WhyRange other)
{
    const WhyTime gap = MAX(other.start - window.end, window.start - other.end);
    return gap < window.end - window.start ? INT64_MAX : gap;
}

/* Of those that are about as long as their mean, the one that is nearest to a window. */
static WhySubject find_typical(const WhyTree *usual, WhyRange window)
{
    const WhyTime mean = why_tree_duration(usual);
    WhySubject best = {0};
    WhyTime best_error = INT64_MAX;
    for (size_t i = 0; i < usual->subjects.len; i++) {
        const WhySubject each = usual->subjects.at[i];
        const WhyTime error = MAX(ABS(why_subject_duration(each) - mean), mean / CLOSE_SHARE);
        if (error < best_error || (error == best_error && find_distance(window, each.window) <
                                                              find_distance(window, best.window))) {
            best = each;
            best_error = error;
        }
    }
    return best;
}

WhySpotlight *why_spotlight_new(const WhyExplanation *explanation, GCancellable *cancellable,
                                GError **error)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyCapture *capture = diagnosis->capture;
    const WhyFrameSeries *series = explanation->question.series;
    g_autoptr(WhySpotlight) spotlight = g_atomic_rc_box_new0(WhySpotlight);
    spotlight->path = why_path_ref(diagnosis->path);
    spotlight->tracks = g_array_new(FALSE, FALSE, sizeof(WhyTrackId));
    spotlight->typical_frame = WHY_NONE;
    /* What is as long as usual is typical itself. */
    if (why_diagnosis_has_usual(diagnosis)) {
        const WhySubject typical = find_typical(diagnosis->usual, spotlight->path->subject.window);
        spotlight->typical = why_path_new();
        spotlight->typical_frame =
            series ? why_frame_series_match(series, typical.window) : WHY_NONE;
        if (!why_path_find(spotlight->typical, capture, typical, cancellable, error))
            return NULL;
    }
    add_track(spotlight->tracks, spotlight->path->subject.track);
    if (diagnosis->cause_count > 0)
        add_culprits(spotlight, explanation);
    if (explanation->meanwhile)
        add_track(spotlight->tracks, explanation->meanwhile->path->subject.track);
    if (add_tracks_of_path(spotlight->tracks, spotlight->path, capture) &&
        (!spotlight->typical || add_tracks_of_path(spotlight->tracks, spotlight->typical, capture)))
        return g_steal_pointer(&spotlight);
    why_memory_explain_failure(diagnosis->memory, cancellable, error);
    return NULL;
}

const char *why_spotlight_get_title(const WhySpotlight *spotlight)
{
    return spotlight->blames ? g_dngettext(GETTEXT_PACKAGE, "Cause", "Causes", 1)
                             : _("Largest part");
}

WhySpotlight *why_spotlight_ref(WhySpotlight *spotlight)
{
    return g_atomic_rc_box_acquire(spotlight);
}

static void clear_spotlight(void *data)
{
    WhySpotlight *spotlight = data;
    for (uint32_t i = 0; i < spotlight->culprit_count; i++)
        g_free(spotlight->culprits[i].label);
    g_free(spotlight->waiter.label);
    why_path_unref(spotlight->path);
    g_clear_pointer(&spotlight->typical, why_path_unref);
    g_array_unref(spotlight->tracks);
}

void why_spotlight_unref(WhySpotlight *spotlight)
{
    g_atomic_rc_box_release_full(spotlight, clear_spotlight);
}
