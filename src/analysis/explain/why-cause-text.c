/* Builds the clause of a cause from the inside out, for why-cause-text.h:
 *
 *     Main waited for a lock that Loader held while inflate ran for 80 ms under load, mostly in crc
 *     `------------- waiter ----------------'       `----- action ------' `-place--'  `--inside---'
 */
#include "why-cause-text.h"

#include "why-symbols.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_NAME_CHARS 80
/* A longer detail is a description and no name, and is left out. */
#define MAX_DETAIL_CHARS 60
/* A second state is mentioned if its excess is this many percent of the first's. */
#define SECOND_STATE 33

/* Replaces a text by a longer one, which may quote it. */
static void replace(char **text, char *longer)
{
    g_free(*text);
    *text = longer;
}

static char *dup_short(const WhyCapture *capture, WhyStr name)
{
    g_autofree char *bounded = g_strndup(why_capture_text(capture, name), WHY_TEXT_EXAMINED_LEN);
    g_autofree char *text =
        why_function_name_is_missing(bounded) ? g_strdup(bounded) : why_symbol_dup_short(bounded);
    return why_text_dup_printable(*text ? text : _("(no name)"), MAX_NAME_CHARS);
}

/* A long path or URL is told by its file's name. */
static char *dup_short_detail(const WhyCapture *capture, WhyStr detail)
{
    g_autofree char *text = g_strndup(why_capture_text(capture, detail), WHY_TEXT_EXAMINED_LEN);
    if (!g_path_is_absolute(text) && (!strstr(text, "://") || strchr(text, ' ')))
        return dup_short(capture, detail);
    if (strlen(text) > MAX_DETAIL_CHARS) {
        text[strcspn(text, "?#")] = '\0';
        replace(&text, g_path_get_basename(text));
    }
    return why_text_dup_printable(text, MAX_NAME_CHARS);
}

char *why_node_name_dup_short(const WhyCapture *capture, WhyNodeName name)
{
    if (name.detail == WHY_NONE)
        return why_text_dup_printable(why_capture_text(capture, name.key), MAX_NAME_CHARS);
    g_autofree char *key = dup_short(capture, name.key);
    g_autofree char *detail =
        name.detail == WHY_STR_EMPTY ? NULL : dup_short_detail(capture, name.detail);
    return detail && g_utf8_strlen(detail, -1) <= MAX_DETAIL_CHARS
               ? g_strconcat(key, " · ", detail, NULL)
               : g_steal_pointer(&key);
}

char *why_track_dup_short(const WhyCapture *capture, WhyTrackId track, WhyTrackId beside)
{
    const char *label = why_group_source_label(capture, capture->tracks.at[track].group);
    const char *name = why_track_name(capture, track);
    const bool is_elsewhere =
        label && why_track_source(capture, track) != why_track_source(capture, beside);
    g_autofree char *text = is_elsewhere ? g_strconcat(label, " · ", name, NULL) : g_strdup(name);
    return why_text_dup_printable(text, MAX_NAME_CHARS);
}

/* An anonymous function is known by its place in a file. */
static char *dup_anonymous(const WhyCapture *capture, const WhyFunction *function)
{
    g_autofree char *base = g_path_get_basename(why_capture_text(capture, function->file));
    g_autofree char *place = why_text_dup_printable(base, MAX_NAME_CHARS);
    return g_strdup_printf(_("the function at %s:%u"), place, function->line);
}

static bool is_nameless(const WhyTree *tree, const WhyNode *node)
{
    return node->function && !why_code_is_service(node->code) && node->code != WHY_CODE_DISPATCH &&
           why_function_name_is_missing(why_capture_text(tree->capture, node->name.key));
}

char *why_node_dup_short(const WhyTree *tree, WhyNodeId id)
{
    const WhyNode *node = &tree->nodes.at[id];
    g_autofree char *name = why_node_name_dup_short(tree->capture, node->name);
    if (is_nameless(tree, node) && node->function->file != WHY_STR_EMPTY &&
        node->function->line > 0)
        return dup_anonymous(tree->capture, node->function);
    if (node->code == WHY_CODE_PAGE_FAULT)
        return g_strdup(_("the handling of page faults"));
    if (node->code == WHY_CODE_PROFILER)
        return g_strdup_printf(_("the profiler’s own %s"), name);
    if (node->code != WHY_CODE_GARBAGE_COLLECTION)
        return g_steal_pointer(&name);
    return node->kind == WHY_NODE_FUNCTION ? g_strdup(_("garbage collection"))
                                           : g_strdup_printf(_("garbage collection (%s)"), name);
}

static const char *get_awaited_title(WhyAwaited awaits, WhyPathState state)
{
    /* Translators: these all follow "waited 5 ms for". */
    static const char *const of_state[WHY_PATH_STATES] = {
        [WHY_PATH_PREEMPTED] = N_("a CPU"), [WHY_PATH_TIMER] = N_("a timer"),
        [WHY_PATH_DISK] = N_("the disk"),   [WHY_PATH_NETWORK] = N_("the network"),
        [WHY_PATH_INPUT] = N_("input"),     [WHY_PATH_INTERRUPT] = N_("an interrupt"),
    };
    static const char *const of_call[] = {
        [WHY_AWAITS_GPU] = N_("the GPU"),
        [WHY_AWAITS_LOCK] = N_("a lock"),
        [WHY_AWAITS_THREAD] = N_("another thread"),
        [WHY_AWAITS_DATA] = N_("data from another thread or process"),
        [WHY_AWAITS_REPLY] = N_("a reply from another process"),
        [WHY_AWAITS_RANKS] = N_("the other ranks"),
        [WHY_AWAITS_TIMER] = N_("a timer"),
        [WHY_AWAITS_DISPLAY] = N_("the display"),
        [WHY_AWAITS_DISK] = N_("the disk"),
        [WHY_AWAITS_NETWORK] = N_("the network"),
        [WHY_AWAITS_EVENTS] = N_("its next event"),
    };
    const bool is_vsync = state == WHY_PATH_TIMER && awaits == WHY_AWAITS_DISPLAY;
    const char *title = of_state[state] && !is_vsync ? of_state[state] : of_call[awaits];
    return title ? _(title) : NULL;
}

/* Translators: the texts here are items of a list, each followed by a length of time in brackets.
 */
static char *dup_part(const WhyTree *tree, const WhyPart *part)
{
    const WhyNode *node = &tree->nodes.at[part->node];
    g_autofree char *name = why_node_dup_short(tree, part->node);
    const char *awaited = get_awaited_title(part->piece.awaits, part->state);
    const bool has_calls = node->first_child != WHY_NONE;
    if (part->state == WHY_PATH_RUNNING && node->kind == WHY_NODE_TRACK && !part->piece.is_measured)
        return g_strdup_printf(_("%s outside its slices"), name);
    if (part->state == WHY_PATH_RUNNING && node->kind == WHY_NODE_TRACK)
        return g_strdup_printf(has_calls ? _("other work of %s") : _("%s running"), name);
    if (part->state == WHY_PATH_RUNNING && part->is_own)
        return g_strdup(_("its own work"));
    if (part->state == WHY_PATH_RUNNING)
        return has_calls && node->kind == WHY_NODE_SLICE && !node->is_meaningful
                   ? g_strdup_printf(_("other work in %s"), name)
                   : g_steal_pointer(&name);
    if (part->state == WHY_PATH_QUEUED)
        return g_strdup_printf(_("%s being queued"), name);
    if (awaited)
        return g_strdup_printf(_("%s waiting for %s"), name, awaited);
    return g_strdup_printf(
        part->state == WHY_PATH_BLOCKED ? _("%s waiting") : _("unrecorded time of %s"), name);
}

typedef struct {
    char *name;
    WhyTime time;
} ListItem;

static void clear_item(void *item)
{
    g_free(((ListItem *)item)->name);
}

static int compare_items(const void *first, const void *second)
{
    const ListItem *a = first;
    const ListItem *b = second;
    return a->time > b->time ? -1 : a->time < b->time;
}

/* Instances of one template have one short name. So have "FunctionCall · tick" and the sampled
 * tick. */
static char *dup_list_name(const WhyTree *tree, const WhyParts *parts, const WhyPart *part)
{
    const WhyStr callee = tree->nodes.at[part->node].name.detail;
    for (const WhyPart *other = parts->at; other < parts->at + parts->len; other++)
        if (tree->nodes.at[other->node].name.key == callee && other->state == part->state)
            return dup_part(tree, other);
    return dup_part(tree, part);
}

char *why_parts_dup_text(const WhyTree *tree, const WhyParts *parts)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(ListItem));
    g_array_set_clear_func(items, clear_item);
    for (const WhyPart *part = parts->at; part < parts->at + parts->len; part++) {
        g_autofree char *name = dup_list_name(tree, parts, part);
        unsigned i = 0;
        while (i < items->len && strcmp(g_array_index(items, ListItem, i).name, name) != 0)
            i++;
        if (i == items->len)
            g_array_append_val(items, ((ListItem){g_steal_pointer(&name), 0}));
        g_array_index(items, ListItem, i).time += part->excess;
    }
    g_array_sort(items, compare_items);
    char *text = NULL;
    for (unsigned i = 0; i < items->len; i++) {
        const ListItem *item = &g_array_index(items, ListItem, i);
        g_autofree char *timed =
            g_strdup_printf(_("%s (%s)"), item->name, why_time_brief(item->time).text);
        /* Translators: these join the items of a list. */
        replace(&text, i == 0 ? g_strdup(timed)
                              : g_strdup_printf(i + 1 < items->len ? _("%s, %s") : _("%s and %s"),
                                                text, timed));
    }
    return text;
}

/* What `who` did in one state: for how long or, if it does so in usual frames too, how much longer.
 */
static char *dup_action(const WhyDiagnosis *diagnosis, const WhyCause *cause, const char *who,
                        WhyPathState state)
{
    const WhyTime time = cause->is_mixed ? cause->time.all : cause->time.of[state];
    const WhyTime usual = cause->is_mixed ? cause->usual.all : cause->usual.of[state];
    const bool is_whole = usual <= time / 100 || cause->change == WHY_CHANGE_NEW;
    const WhyShortText brief = why_time_brief(is_whole ? time : time - usual);
    const bool is_main_state = state == cause->state;
    const char *awaited = get_awaited_title(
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
            why_segment_interval(diagnosis->path, cause->evidence->longest.segment)->is_idle);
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
    const WhyStr label = why_segment_interval(diagnosis->path, piece->segment)->label;
    if (cause->state == WHY_PATH_RUNNING || cause->state == WHY_PATH_QUEUED ||
        cause->state == WHY_PATH_PREEMPTED || cause->is_mixed)
        return;
    g_autofree char *name = NULL;
    if (call != WHY_NONE || is_the_wait_itself(diagnosis, cause))
        name = why_node_dup_short(diagnosis->tree,
                                  is_the_wait_itself(diagnosis, cause) ? cause->node : call);
    else if (wait && wait->name != WHY_STR_EMPTY)
        name = dup_short(diagnosis->capture, wait->name);
    if (name)
        /* Translators: what happened, and the name of a function. */
        replace(text, g_strdup_printf(_("%s in %s"), *text, name));
    if (cause->state == WHY_PATH_INTERRUPT && label != WHY_STR_EMPTY) {
        g_autofree char *interrupt = dup_short(diagnosis->capture, label);
        replace(text, g_strdup_printf(_("%s (%s)"), *text, interrupt));
    }
}

/* For time between calls, adds the calls before and after it. */
static void add_neighbours(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyPiece *piece = &cause->evidence->longest;
    const WhyNode *node = &diagnosis->tree->nodes.at[cause->node];
    const WhySliceId slice = diagnosis->path->segments.at[piece->segment].slice;
    const WhyRange around =
        slice == WHY_NONE ? diagnosis->path->subject.window : why_slice_range(capture, slice);
    if (cause->evidence->node != cause->node || node->kind == WHY_NODE_FUNCTION ||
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
    replace(text, before.key == after.key
                      ? g_strdup_printf(_("%s right after %s"), *text, first)
                      : g_strdup_printf(_("%s between %s and %s"), *text, first, second));
}

static void add_place(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyNode *node = &tree->nodes.at[cause->node];
    const WhyTrackId track = cause->evidence->longest.track;
    const WhyTrackId subject = diagnosis->path->subject.track;
    const bool is_named_by_waiter = cause->waiter.thread != WHY_NONE &&
                                    cause->waiter.holder == track &&
                                    cause->waiter.awaits != WHY_AWAITS_GPU;
    if (track != subject && !is_named_by_waiter && !is_told_of_thread(diagnosis, cause) &&
        tree->nodes.at[node->root].kind != WHY_NODE_TASK) {
        g_autofree char *name = why_track_dup_short(diagnosis->capture, track, subject);
        /* Translators: what happened, and the name of a thread or queue. */
        replace(text, g_strdup_printf(_("%s on %s"), *text, name));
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
        replace(text, g_strdup_printf(_("%s under %s"), *text, callers->str));
}

static void add_second_state(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    if (cause->is_mixed) {
        const WhyTime off_cpu =
            cause->time.of[WHY_PATH_BLOCKED] - cause->usual.of[WHY_PATH_BLOCKED];
        /* Translators: what happened, and a length of time. */
        replace(text, g_strdup_printf(_("%s, %s of that off the CPU"), *text,
                                      why_time_brief(off_cpu).text));
        return;
    }
    WhyPathState second = cause->state;
    WhyTime most = 0;
    for (WhyPathState state = 0; state < WHY_PATH_STATES; state++) {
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
    replace(text, g_strdup_printf(_("%s, and %s"), *text, action));
}

static void add_inside(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    g_autofree char *inner =
        cause->inner == WHY_NONE ? NULL : why_node_dup_short(diagnosis->tree, cause->inner);
    g_autofree char *parts = why_parts_dup_text(diagnosis->tree, &cause->parts);
    /* Translators: in each of these, what happened, and a name or a list of names with times. */
    if (inner)
        replace(text, g_strdup_printf(_("%s, mostly in %s"), *text, inner));
    else if (parts)
        replace(text, g_strdup_printf(_("%s, led by %s"), *text, parts));
}

/* Adds what held the workers or the CPU, if one name did for 40% of the time. */
static void add_occupant(const WhyCapture *capture, const WhyCause *cause, char **text)
{
    const WhyOccupants *occupants = &cause->occupants;
    const double share =
        occupants->len > 0 ? (double)occupants->at[0].time / (double)occupants->available : 0;
    if (share < 0.4)
        return;
    g_autofree char *name =
        dup_short(capture, why_slice_label(capture, occupants->at[0].longest)->key);
    /* Translators: in each of these, what happened, and the name of a task or thread. */
    if (cause->state == WHY_PATH_PREEMPTED)
        replace(text, g_strdup_printf(_("%s while %s held it"), *text, name));
    else if (occupants->workers == 1)
        replace(text, g_strdup_printf(_("%s while %s held its thread"), *text, name));
    else if (share < 0.85)
        replace(text, g_strdup_printf(_("%s while the workers ran %s for %.0f%% of the time"),
                                      *text, name, 100 * share));
    else if (occupants->workers == 2)
        replace(text, g_strdup_printf(_("%s while %s held both workers"), *text, name));
    else
        replace(text,
                g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s while %s held all %u worker",
                                            "%s while %s held all %u workers", occupants->workers),
                                *text, name, occupants->workers));
}

static char *dup_awaited(const WhyCapture *capture, const WhyWaiter *waiter)
{
    g_autofree char *holder = why_track_dup_short(capture, waiter->holder, waiter->thread);
    g_autofree char *name = waiter->name == WHY_STR_EMPTY ? NULL : dup_short(capture, waiter->name);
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
            replace(&holder, why_text_dup_printable(rank, MAX_NAME_CHARS));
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
    g_autofree char *who = rank ? why_text_dup_printable(rank, MAX_NAME_CHARS)
                                : why_track_dup_short(capture, waiter->thread, waiter->thread);
    g_autofree char *awaited = dup_awaited(capture, waiter);
    g_autofree char *place = waiter->whereabouts.owner.key == WHY_NONE || rank
                                 ? NULL
                                 : why_node_name_dup_short(capture, waiter->whereabouts.owner);
    /* Translators: a thread, perhaps a function, what it waited for, and what happened meanwhile.
     */
    if (place && waiter->awaits == WHY_AWAITS_GPU)
        replace(text,
                g_strdup_printf(_("%s waited for the GPU in %s while %s"), who, place, *text));
    else
        replace(text, place ? g_strdup_printf(_("%s waited in %s for %s while %s"), who, place,
                                              awaited, *text)
                            : g_strdup_printf(_("%s waited for %s while %s"), who, awaited, *text));
}

/* Adds how the cause differs from usual frames, where "longer" has not said it. */
static void add_change(const WhyDiagnosis *diagnosis, const WhyCause *cause, char **text)
{
    const WhyNodeKind kind = diagnosis->tree->nodes.at[cause->node].kind;
    const bool is_on_subject = cause->evidence->longest.track == diagnosis->path->subject.track;
    const bool is_usually_hidden = cause->state == WHY_PATH_RUNNING &&
                                   cause->usual.all <= cause->time.all / 100 &&
                                   cause->usual_census.time / 2 > cause->usual.all;
    if (cause->change == WHY_CHANGE_MORE)
        /* Translators: what happened, and two numbers of calls. */
        replace(text, g_strdup_printf(
                          _("%s, with %s calls against the usual %s"), *text,
                          why_text_count((uint64_t)cause->census.calls).text,
                          cause->usual_census.calls < 1
                              ? why_text_brief_number(cause->usual_census.calls).text
                              : why_text_count((uint64_t)(cause->usual_census.calls + 0.5)).text));
    else if (cause->change == WHY_CHANGE_NEW && kind == WHY_NODE_FUNCTION && is_on_subject &&
             (cause->state == WHY_PATH_RUNNING || cause->is_mixed))
        replace(text, g_strdup_printf(_("%s; it is not seen in a usual frame"), *text));
    else if (cause->change == WHY_CHANGE_NEW && cause->census.calls > 2)
        replace(text, g_strdup_printf(_("%s, in %s calls; it does not usually run"), *text,
                                      why_text_count((uint64_t)cause->census.calls).text));
    else if (cause->change == WHY_CHANGE_NEW && (kind == WHY_NODE_SLICE || kind == WHY_NODE_TASK))
        replace(text, g_strdup_printf(_("%s; it does not usually run"), *text));
    else if (is_usually_hidden && cause->census.calls == 1)
        replace(text, g_strdup_printf(_("%s; it usually takes %s, off the critical path"), *text,
                                      why_time_brief(cause->usual_census.time).text));
    else if (is_usually_hidden)
        replace(text, g_strdup_printf(_("%s; it usually runs off the critical path"), *text));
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
               : why_track_dup_short(capture, track, diagnosis->path->subject.track);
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
    if (diagnosis->cause_count == 1) {
        add_second_state(diagnosis, cause, &text);
        add_inside(diagnosis, cause, &text);
        add_change(diagnosis, cause, &text);
    }
    if (cause == diagnosis->causes || cause->waiter.thread != cause[-1].waiter.thread ||
        cause->waiter.holder != cause[-1].waiter.holder)
        add_waiter(capture, &cause->waiter, &text);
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
        g_autofree char *name = why_text_dup_printable(companion->name, MAX_NAME_CHARS);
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
    if (is_nameless(diagnosis->tree, node) && node->function->file == WHY_STR_EMPTY &&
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
