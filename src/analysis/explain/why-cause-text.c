/* Builds the clause of a cause from the inside out, for why-cause-text.h:
 *
 *     Main waited for a lock that Loader held while inflate ran for 80 ms under load, mostly in crc
 *     `------------- waiter ----------------'       `----- action ------' `-place--'  `--inside---'
 */
#include "why-cause-text.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A second state is mentioned if its excess is this many percent of the first's. */
#define SECOND_STATE 33

/* Against earlier or faster frames, what matters is the growth. */
static bool tells_whole_call(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    return cause->whole_call > 0 && !diagnosis->is_against_others;
}

/* What `who` did in one state: for how long or, if it does so in usual frames too, how much longer.
 */
static char *dup_action(const WhyDiagnosis *diagnosis, const WhyCause *cause, const char *who,
                        WhyPathState state)
{
    const WhyTime time = cause->is_mixed ? cause->time.all : cause->time.of[state];
    const WhyTime usual = cause->is_mixed ? cause->usual.all : cause->usual.of[state];
    const bool is_main_state = state == cause->state;
    const bool is_call = is_main_state && tells_whole_call(diagnosis, cause);
    const bool is_whole = is_call || usual <= time / 100 || cause->change == WHY_CHANGE_NEW;
    const WhyShortText brief = why_time_brief(is_call    ? cause->whole_call
                                              : is_whole ? time
                                                         : time - usual);
    const char *awaited = why_awaited_get_title(
        is_main_state ? cause->evidence->longest.awaits : WHY_AWAITS_NOTHING, state);
    /* Translators: each of these has a name and a length of time, and follows "Frame 4 took 41 ms,
     * 25 ms more than usual:". */
    const bool may_have_waited = is_main_state && why_cause_may_have_waited(diagnosis, cause);
    if (cause->is_mixed || may_have_waited)
        return g_strdup_printf(is_whole ? _("%s took %s") : _("%s took %s longer"), who,
                               brief.text);
    if (is_main_state && cause->evidence->longest.awaits == WHY_AWAITS_EVENTS &&
        state == WHY_PATH_BLOCKED)
        return g_strdup_printf(is_whole ? _("%s was idle for %s") : _("%s was idle %s longer"), who,
                               brief.text);
    if (state == WHY_PATH_RUNNING && is_main_state && !cause->evidence->longest.is_measured &&
        cause->parts.len == 0 &&
        diagnosis->tree->nodes.at[cause->evidence->node].kind == WHY_NODE_TRACK)
        return g_strdup_printf(is_whole ? _("%s spent %s outside its slices")
                                        : _("%s spent %s more outside its slices"),
                               who, brief.text);
    if (state == WHY_PATH_RUNNING)
        return g_strdup_printf(is_whole ? _("%s ran for %s") : _("%s ran %s longer"), who,
                               brief.text);
    if (state == WHY_PATH_QUEUED)
        return g_strdup_printf(is_whole ? _("%s was queued for %s") : _("%s was queued %s longer"),
                               who, brief.text);
    if (awaited)
        return g_strdup_printf(is_whole ? _("%s waited %s for %s")
                                        : _("%s waited %s longer for %s"),
                               who, brief.text, awaited);
    if (cause->evidence->longest.is_measured || (!is_main_state && state == WHY_PATH_BLOCKED))
        return g_strdup_printf(is_whole ? _("%s was off the CPU for %s")
                                        : _("%s was off the CPU %s longer"),
                               who, brief.text);
    if (state == WHY_PATH_BLOCKED)
        return g_strdup_printf(is_whole ? _("%s waited for %s") : _("%s waited %s longer"), who,
                               brief.text);
    return g_strdup_printf(is_whole ? _("%s spent %s on something that is not recorded")
                                    : _("%s spent %s more on something that is not recorded"),
                           who, brief.text);
}

/* Whether the cause is a blocking call, or a stage in which a frame waits. It is not said to wait
 * itself: its thread waits in it. */
static bool is_the_wait_itself(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyNode *node = &diagnosis->tree->nodes.at[cause->node];
    return node->kind != WHY_NODE_TRACK && cause->state != WHY_PATH_RUNNING &&
           cause->state != WHY_PATH_QUEUED && !cause->is_mixed &&
           (node->blocking_call != WHY_NONE || node->code == WHY_CODE_PAGE_FAULT ||
            (node->code == WHY_CODE_SERVICE &&
             cause->evidence->longest.awaits != WHY_AWAITS_NOTHING) ||
            why_segment_interval(cause->path, cause->evidence->longest.segment)->is_idle);
}

/* Whether the thread is the subject of the clause. It is for a wait in a call that means nothing.
 */
static bool is_told_of_thread(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyNode *node = &diagnosis->tree->nodes.at[cause->node];
    return node->kind == WHY_NODE_TRACK || is_the_wait_itself(diagnosis, cause) ||
           (!node->is_meaningful && !cause->is_mixed &&
            cause->evidence->longest.awaits != WHY_AWAITS_NOTHING);
}

/* Adds the call that blocked, or the collective or lock that a stated wait names. */
static void add_blocking_call(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyNodeId call = diagnosis->tree->nodes.at[cause->evidence->node].blocking_call;
    const WhyWait *wait =
        why_thread_find_wait(diagnosis->capture, piece->track, piece->range.start);
    const WhyStr label = why_segment_interval(cause->path, piece->segment)->label;
    if (cause->state == WHY_PATH_RUNNING || cause->state == WHY_PATH_QUEUED ||
        cause->state == WHY_PATH_PREEMPTED || cause->is_mixed)
        return;
    g_autofree char *name = NULL;
    if (call != WHY_NONE || is_the_wait_itself(diagnosis, cause))
        name = why_node_dup_short(diagnosis->tree,
                                  is_the_wait_itself(diagnosis, cause) ? cause->node : call);
    else if (wait && wait->name != WHY_STR_EMPTY)
        name = why_text_dup_short_name(diagnosis->capture, wait->name);
    if (name && call == WHY_NONE && wait && wait->awaits == WHY_AWAITS_LOCK)
        why_text_replace(text, g_strdup_printf(_("%s (%s)"), *text, name));
    else if (name)
        /* Translators: what happened, and the name of a function. */
        why_text_replace(text, g_strdup_printf(_("%s in %s"), *text, name));
    if (cause->state == WHY_PATH_INTERRUPT && label != WHY_STR_EMPTY) {
        g_autofree char *interrupt = why_text_dup_short_name(diagnosis->capture, label);
        why_text_replace(text, g_strdup_printf(_("%s (%s)"), *text, interrupt));
    }
}

/* For time between calls, adds the calls before and after it. */
static void add_neighbours(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyNode *node = &diagnosis->tree->nodes.at[cause->node];
    const WhySliceId slice = cause->path->segments.at[piece->segment].slice;
    const WhyRange around =
        slice == WHY_NONE ? cause->path->subject.window : why_slice_range(capture, slice);
    if (diagnosis->tree->subjects.len > 1 || cause->evidence->node != cause->node ||
        node->kind == WHY_NODE_FUNCTION ||
        (cause->state != WHY_PATH_RUNNING && !why_cause_is_blind(cause)) ||
        !why_holds_percent(cause->evidence->longest_time, why_cause_excess(cause), WHY_MOST) ||
        piece->range.start <= around.start || piece->range.end >= around.end)
        return;
    const WhyNodeName before =
        why_find_whereabouts(capture, piece->track, piece->range.start - 1).owner;
    const WhyNodeName after = why_find_whereabouts(capture, piece->track, piece->range.end).owner;
    if (before.key == WHY_NONE || after.key == WHY_NONE || before.key == node->name.key ||
        after.key == node->name.key)
        return;
    g_autofree char *first = why_node_name_dup_short(capture, before);
    g_autofree char *second = why_node_name_dup_short(capture, after);
    /* Translators: what happened, and the names of functions. */
    why_text_replace(text, before.key == after.key
                               ? g_strdup_printf(_("%s right after %s"), *text, first)
                               : g_strdup_printf(_("%s between %s and %s"), *text, first, second));
}

static void add_place(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyNode *node = &tree->nodes.at[cause->node];
    const WhyTrackId track = cause->evidence->longest.track;
    const WhyTrackId subject = cause->path->subject.track;
    const bool is_named_by_waiter = cause->waiter.thread != WHY_NONE &&
                                    cause->waiter.holder == track &&
                                    cause->waiter.awaits != WHY_AWAITS_GPU;
    if (track != subject && !is_named_by_waiter && !is_told_of_thread(diagnosis, cause) &&
        tree->nodes.at[node->root].kind != WHY_NODE_TASK) {
        g_autofree char *name = why_track_dup_short(diagnosis->capture, track, subject);
        /* Translators: what happened, and the name of a thread or queue. */
        why_text_replace(text, g_strdup_printf(_("%s on %s"), *text, name));
    }
    g_autoptr(GString) callers = g_string_new(NULL);
    g_autofree char *own_name = why_node_dup_short(tree, cause->node);
    for (uint32_t i = 0; i < cause->caller_count; i++) {
        g_autofree char *name = why_node_dup_short(tree, cause->callers[i]);
        if (strcmp(name, own_name) != 0)
            g_string_append(g_string_append(callers, callers->len > 0 ? " › " : ""), name);
    }
    if (callers->len > 0)
        /* Translators: what happened, and the names of the functions that called it. */
        why_text_replace(text, g_strdup_printf(_("%s under %s"), *text, callers->str));
}

static void add_second_state(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    if (cause->is_mixed) {
        const WhyTime off_cpu =
            cause->time.of[WHY_PATH_BLOCKED] - cause->usual.of[WHY_PATH_BLOCKED];
        if (off_cpu < why_cause_excess(cause))
            /* Translators: what happened, and a length of time. */
            why_text_replace(text, g_strdup_printf(_("%s, %s of that off the CPU"), *text,
                                                   why_time_brief(off_cpu).text));
        return;
    }
    WhyPathState second = cause->state;
    WhyTime most = 0;
    for (WhyPathState state = 0; state != WHY_PATH_STATES; state++) {
        const WhyTime excess = cause->time.of[state] - cause->usual.of[state];
        if (state != cause->state && excess > most) {
            second = state;
            most = excess;
        }
    }
    if (cause->parts.len > 0 || !why_holds_percent(most, why_cause_excess(cause), SECOND_STATE))
        return;
    /* Translators: this stands for a function or a thread, as in "it ran 5 ms longer". */
    g_autofree char *action = dup_action(diagnosis, cause, _("it"), second);
    /* Translators: two things that happened. */
    why_text_replace(text, g_strdup_printf(_("%s, and %s"), *text, action));
}

static void add_inside(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    g_autofree char *inner =
        cause->inner == WHY_NONE ? NULL : why_node_dup_short(diagnosis->tree, cause->inner);
    g_autofree char *parts = why_parts_dup_text(diagnosis->tree, &cause->parts);
    /* Translators: in each of these, what happened, and a name or a list of names with times. */
    if (inner)
        why_text_replace(text, g_strdup_printf(_("%s, mostly in %s"), *text, inner));
    else if (parts)
        why_text_replace(text, g_strdup_printf(_("%s, led by %s"), *text, parts));
}

/* Adds what held the workers or the CPU, if one name did for 40% of the time. */
static void add_occupant(const WhyCapture *capture, const WhyCause *cause, char **text)
{
    const WhyOccupants *occupants = &cause->occupants;
    const double share = why_occupants_top_share(occupants);
    if (!why_occupants_have_culprit(occupants))
        return;
    g_autofree char *name =
        why_text_dup_short_name(capture, why_slice_label(capture, occupants->at[0].longest)->key);
    /* Translators: in each of these, what happened, and the name of a task or thread. */
    if (cause->state == WHY_PATH_PREEMPTED)
        why_text_replace(text, g_strdup_printf(_("%s while %s held it"), *text, name));
    else if (occupants->workers == 1)
        why_text_replace(text, g_strdup_printf(_("%s while %s held its thread"), *text, name));
    else if (share < 0.85)
        why_text_replace(text,
                         g_strdup_printf(_("%s while the workers ran %s for %.0f%% of the time"),
                                         *text, name, 100 * share));
    else if (occupants->workers == 2)
        why_text_replace(text, g_strdup_printf(_("%s while %s held both workers"), *text, name));
    else
        why_text_replace(
            text,
            g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s while %s held all %u worker",
                                        "%s while %s held all %u workers", occupants->workers),
                            *text, name, occupants->workers));
}

static char *dup_awaited(const WhyCapture *capture, const WhyWaiter *waiter)
{
    g_autofree char *holder = why_track_dup_short(capture, waiter->holder, waiter->thread);
    if (waiter->has_other_holders)
        why_text_replace(&holder, g_strdup_printf(_("%s and other threads"), holder));
    g_autofree char *name =
        waiter->name == WHY_STR_EMPTY ? NULL : why_text_dup_short_name(capture, waiter->name);
    const char *rank = why_group_source_label(capture, capture->tracks.at[waiter->holder].group);
    /* Translators: these follow "waited for". They have the name of a thread, and some that of a
     * lock or a collective operation. */
    switch (waiter->awaits) {
    case WHY_AWAITS_GPU:
        return g_strdup(_("the GPU"));
    case WHY_AWAITS_LOCK:
        return name ? g_strdup_printf(_("the lock “%s” that %s held"), name, holder)
                    : g_strdup_printf(_("a lock that %s held"), holder);
    case WHY_AWAITS_REPLY:
        return g_strdup_printf(_("a reply from %s"), holder);
    case WHY_AWAITS_DATA:
        return g_strdup_printf(_("data from %s"), holder);
    case WHY_AWAITS_RANKS:
        if (rank)
            why_text_replace(&holder, why_text_dup_printable(rank, WHY_SHORT_NAME_CHARS));
        return name ? g_strdup_printf(_("%s to reach %s"), holder, name) : g_steal_pointer(&holder);
    default:
        return g_steal_pointer(&holder);
    }
}

static void add_waiter(const WhyCapture *capture, const WhyWaiter *waiter, char **text)
{
    if (waiter->thread == WHY_NONE)
        return;
    const char *rank =
        waiter->awaits == WHY_AWAITS_RANKS
            ? why_group_source_label(capture, capture->tracks.at[waiter->thread].group)
            : NULL;
    g_autofree char *who = rank ? why_text_dup_printable(rank, WHY_SHORT_NAME_CHARS)
                                : why_track_dup_short(capture, waiter->thread, waiter->thread);
    g_autofree char *awaited = dup_awaited(capture, waiter);
    g_autofree char *place = waiter->whereabouts.owner.key == WHY_NONE || rank
                                 ? NULL
                                 : why_node_name_dup_short(capture, waiter->whereabouts.owner);
    /* Translators: a thread, perhaps a function, what it waited for, and what happened meanwhile.
     */
    if (place && waiter->awaits == WHY_AWAITS_GPU)
        why_text_replace(
            text, g_strdup_printf(_("%s waited for the GPU in %s while %s"), who, place, *text));
    else
        why_text_replace(
            text, place ? g_strdup_printf(_("%s waited in %s for %s while %s"), who, place, awaited,
                                          *text)
                        : g_strdup_printf(_("%s waited for %s while %s"), who, awaited, *text));
}

/* Adds how the cause differs from usual frames, where "longer" has not said it. */
static void add_change(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyNodeKind kind = diagnosis->tree->nodes.at[cause->node].kind;
    const bool is_on_subject = cause->evidence->longest.track == cause->path->subject.track;
    const bool is_usually_hidden = cause->state == WHY_PATH_RUNNING &&
                                   cause->usual.all <= cause->time.all / 100 &&
                                   cause->usual_census.time / 2 > cause->usual.all;
    if (cause->change == WHY_CHANGE_MORE)
        /* Translators: what happened, and two numbers of calls. */
        why_text_replace(
            text, g_strdup_printf(
                      _("%s, with %s calls against the usual %s"), *text,
                      why_text_count((uint64_t)cause->census.calls).text,
                      cause->usual_census.calls < 1
                          ? why_text_brief_number(cause->usual_census.calls).text
                          : why_text_count((uint64_t)(cause->usual_census.calls + 0.5)).text));
    else if (diagnosis->is_against_others)
        return;
    else if (cause->change == WHY_CHANGE_NEW && kind == WHY_NODE_FUNCTION && is_on_subject &&
             (cause->state == WHY_PATH_RUNNING || cause->is_mixed))
        why_text_replace(text, g_strdup_printf(_("%s; it is not seen in a usual frame"), *text));
    else if (cause->change == WHY_CHANGE_NEW && cause->census.calls > 2)
        why_text_replace(text, g_strdup_printf(_("%s, in %s calls; it does not usually run"), *text,
                                               why_text_count((uint64_t)cause->census.calls).text));
    else if (cause->change == WHY_CHANGE_NEW && (kind == WHY_NODE_SLICE || kind == WHY_NODE_TASK))
        why_text_replace(text, g_strdup_printf(_("%s; it does not usually run"), *text));
    else if (is_usually_hidden && cause->census.calls == 1)
        why_text_replace(text,
                         g_strdup_printf(_("%s; it usually takes %s, off the critical path"), *text,
                                         why_time_brief(cause->usual_census.time).text));
    else if (is_usually_hidden)
        why_text_replace(text,
                         g_strdup_printf(_("%s; it usually runs off the critical path"), *text));
    else if (cause->whole_call > 0 && cause->usual_census.calls > 0)
        why_text_replace(text,
                         g_strdup_printf(cause->usual_census.calls < 1.5
                                             ? _("%s; it usually takes %s")
                                             : _("%s; its calls usually take %s in all"),
                                         *text, why_time_brief(cause->usual_census.time).text));
}

static char *dup_actor(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyTrackId track = cause->evidence->longest.track;
    if (!is_told_of_thread(diagnosis, cause))
        return why_node_dup_short(diagnosis->tree, cause->node);
    if (cause->waiter.thread != WHY_NONE && cause->waiter.holder == track &&
        capture->tracks.at[track].kind == WHY_TRACK_THREAD &&
        cause->waiter.awaits != WHY_AWAITS_RANKS)
        return g_strdup(_("that thread"));
    return capture->tracks.at[track].kind == WHY_TRACK_ASYNC
               ? g_strdup(_("it"))
               : why_track_dup_short(capture, track, cause->path->subject.track);
}

static char *dup_cause(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyCapture *capture = diagnosis->capture;
    g_autofree char *who = dup_actor(diagnosis, cause);
    char *text = dup_action(diagnosis, cause, who, cause->state);
    add_blocking_call(diagnosis, cause, &text);
    add_neighbours(diagnosis, cause, &text);
    add_place(diagnosis, cause, &text);
    add_occupant(capture, cause, &text);
    if (tells_whole_call(diagnosis, cause))
        /* Translators: what happened and for how long, and a shorter length of time. */
        why_text_replace(&text, g_strdup_printf(_("%s, %s of it on the critical path"), text,
                                                why_time_brief(cause->call_on_path).text));
    if (diagnosis->cause_count == 1) {
        add_second_state(diagnosis, cause, &text);
        add_inside(diagnosis, cause, &text);
        add_change(diagnosis, cause, &text);
    }
    if (cause == diagnosis->causes || cause->waiter.thread != cause[-1].waiter.thread ||
        cause->waiter.holder != cause[-1].waiter.holder) {
        add_waiter(capture, &cause->waiter, &text);
        add_waiter(capture, &cause->first_waiter, &text);
    }
    return text;
}

char *why_diagnosis_dup_clause(const WhyDiagnosis *diagnosis)
{
    if (diagnosis->cause_count == 0)
        return g_strdup(_("nothing in it stands out"));
    g_autofree char *parts = why_parts_dup_text(diagnosis->tree, &diagnosis->parts);
    if (diagnosis->is_spread && parts)
        /* Translators: a list of names with times. */
        return g_strdup_printf(why_diagnosis_has_usual(diagnosis)
                                   ? _("no one cause holds most of that; the largest are %s")
                                   : _("the time went above all to %s"),
                               parts);
    g_autofree char *first = dup_cause(diagnosis, &diagnosis->causes[0]);
    if (diagnosis->cause_count == 1)
        return g_steal_pointer(&first);
    g_autofree char *second = dup_cause(diagnosis, &diagnosis->causes[1]);
    return g_strdup_printf(_("%s, and %s"), first, second);
}

char *why_diagnosis_dup_inner_clause(const WhyDiagnosis *diagnosis)
{
    const WhyCause *cause = diagnosis->causes;
    g_autofree char *inside = cause->inner != WHY_NONE
                                  ? why_node_dup_short(diagnosis->tree, cause->inner)
                                  : why_parts_dup_text(diagnosis->tree, &cause->parts);
    const WhyShortText off_cpu =
        why_time_brief(cause->time.of[WHY_PATH_BLOCKED] - cause->usual.of[WHY_PATH_BLOCKED]);
    if (!inside)
        return cause->is_mixed
                   ? g_strdup_printf(_("%s of that was off the CPU"), off_cpu.text)
                   : g_strdup(_("that time is its own, and in no recorded call inside it"));
    g_autofree char *text = g_strdup_printf(_("the time went above all to %s"), inside);
    /* Translators: where a call's time went, and a length of time. */
    return cause->is_mixed ? g_strdup_printf(_("%s, and %s was off the CPU"), text, off_cpu.text)
                           : g_steal_pointer(&text);
}

const char *why_get_recording_advice(const WhyCapture *capture, WhyTrackId track, bool is_measured)
{
    if (capture->tracks.at[track].queue)
        return _("To see it, record the calls that submit GPU work too.");
    if (capture->tracks.at[track].vertex_count > 0)
        return _("To see what woke the thread, record wake-ups and interrupts on all CPUs, as "
                 "“perf sched record -g -e 'irq:*'” does.");
    return is_measured ? _("To see what it waited for, record the scheduler too, with “perf sched "
                           "record -g” or Perfetto.")
                       : _("To see it, add slices there, or record samples and the scheduler too.");
}

void why_diagnosis_append_companion(const WhyDiagnosis *diagnosis, GString *text)
{
    for (uint32_t i = 0; i < diagnosis->cause_count; i++) {
        const WhyCompanion *companion = &diagnosis->causes[i].companion;
        if (!companion->name)
            continue;
        g_autofree char *name = why_text_dup_printable(companion->name, WHY_SHORT_NAME_CHARS);
        /* Translators: the name of an argument or a counter, and two of its values. */
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("“%s” was %s, against at most %s usually."), name,
                               companion->value, companion->usual);
        return;
    }
}

const char *why_diagnosis_get_naming_advice(const WhyDiagnosis *diagnosis)
{
    if (diagnosis->cause_count != 1 || diagnosis->is_spread)
        return NULL;
    const WhyCause *cause = diagnosis->causes;
    const WhyNode *node = &diagnosis->tree->nodes.at[cause->node];
    const WhyTrack *track = &diagnosis->capture->tracks.at[cause->evidence->longest.track];
    if (why_node_is_nameless(diagnosis->tree, node) && node->function->file == WHY_STR_EMPTY &&
        node->function->library != WHY_STR_EMPTY)
        return _("The profile has addresses but no function names there. To see them, symbolicate "
                 "it, as “samply load” does, or record a build with symbols.");
    if (node->is_meaningful || track->queue || track->samples.len > 0 || cause->inner != WHY_NONE ||
        cause->parts.len > 0 || (cause->state != WHY_PATH_RUNNING && !cause->is_mixed))
        return NULL;
    return _("The capture does not say which function that was. To see it, record samples too.");
}

void why_diagnosis_append_blindness(const WhyDiagnosis *diagnosis, GString *text)
{
    const char *advice = why_diagnosis_get_naming_advice(diagnosis);
    if (advice)
        g_string_append_printf(text, " %s", advice);
    for (uint32_t i = 0; !diagnosis->is_spread && i < diagnosis->cause_count; i++) {
        const WhyPiece *piece = &diagnosis->causes[i].evidence->longest;
        if (!why_cause_is_blind(&diagnosis->causes[i]))
            continue;
        g_string_append_printf(
            text, " %s %s", _("The capture does not say why."),
            why_get_recording_advice(diagnosis->capture, piece->track, piece->is_measured));
        return;
    }
}
