/* Sorts the typical frame's time by what it depends on, and words the largest share, for
 * why-bound.h. */
#include "why-bound.h"

#include "why-cause-text.h"
#include "why-gpu.h"

#include <glib/gi18n-lib.h>

/* One thread bounds a frame if it has this many percent of all threads' time on the path. */
#define LEAST_OF_THREAD 40

typedef enum { ON_THREAD, ON_TASKS, ON_POOL, ON_GPU, ON_RANKS, ON_CPU, ON_NOTHING, SHARES } Share;

typedef struct {
    const WhyTree *tree;
    /* Means for one frame. */
    WhyTime times[SHARES];
    /* For each share, its largest leaf. */
    const WhyLeaf *largest[SHARES];
    /* The parts of ON_NOTHING that are known to wait for a tick, and that are not explained. */
    WhyTime rest;
    WhyTime blind;
    const WhyLeaf *largest_blind;
} Shares;

static Share classify(const WhyTree *tree, const WhyLeaf *leaf)
{
    const WhyNode *node = &tree->nodes.at[leaf->node];
    const WhyAwaited awaits = leaf->longest.awaits;
    if (awaits == WHY_AWAITS_RANKS)
        return ON_RANKS;
    if (tree->capture->tracks.at[leaf->longest.track].queue || awaits == WHY_AWAITS_GPU)
        return ON_GPU;
    if (leaf->state == WHY_PATH_PREEMPTED)
        return ON_CPU;
    if (why_leaf_waits_for_tick(leaf) || why_leaf_is_gap(tree, leaf))
        return ON_NOTHING;
    if (tree->nodes.at[node->root].kind == WHY_NODE_TASK)
        return leaf->state == WHY_PATH_QUEUED ? ON_POOL : ON_TASKS;
    return ON_THREAD;
}

static Shares sum_shares(const WhyTree *tree)
{
    Shares shares = {.tree = tree};
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const Share share = classify(tree, leaf);
        const WhyTime time = why_tree_mean(tree, leaf->time);
        shares.times[share] += time;
        if (!shares.largest[share] || leaf->time > shares.largest[share]->time)
            shares.largest[share] = leaf;
        shares.rest += why_leaf_waits_for_tick(leaf) ? time : 0;
        if (!why_leaf_is_blind(leaf))
            continue;
        shares.blind += time;
        if (!shares.largest_blind || leaf->time > shares.largest_blind->time)
            shares.largest_blind = leaf;
    }
    return shares;
}

static bool is_near(WhyTime duration, WhyTime period)
{
    return ABS(duration - period) <= period / 10;
}

/* The names with most time of their own, leaving out the wait for the next tick. */
static WhyParts find_main_work(WhyMemory *memory, const WhyTree *tree, bool is_paced)
{
    g_autoptr(WhyTree) nothing = why_tree_new(tree->capture);
    WhyContrast contrast;
    WhyParts parts = {0};
    if (why_contrast_init(&contrast, memory, tree, nothing))
        why_parts_find(memory, &contrast, WHY_NONE, is_paced ? WHY_PARTS_OF_WORK : WHY_PARTS_OF_ALL,
                       &parts);
    return parts;
}

static void append_pool(GString *text, const Shares *shares, const char *title)
{
    const WhyTree *tree = shares->tree;
    const WhyPiece *piece = &shares->largest[ON_POOL]->longest;
    g_string_append_printf(
        text, _("%s is bound by the pool of workers: the tasks that it needs are queued for %s."),
        title, why_time_brief(shares->times[ON_POOL]).text);
    const WhyOccupants occupants =
        why_pool_occupants(tree->capture, piece->track, why_surveyed_window(tree, 0));
    if (occupants.len == 0 || occupants.available == 0)
        return;
    g_autofree char *name = why_node_name_dup_short(
        tree->capture,
        (WhyNodeName){why_slice_label(tree->capture, occupants.at[0].longest)->key, WHY_STR_EMPTY});
    g_string_append_printf(
        g_string_append_c(text, ' '),
        g_dngettext(
            GETTEXT_PACKAGE, "Its %u worker is busy %.0f%% of the time, most of all with %s.",
            "Its %u workers are busy %.0f%% of the time, most of all with %s.", occupants.workers),
        occupants.workers, 100 * (double)occupants.busy / (double)occupants.available, name);
}

/* Names the thread with most time on the path, unless the work is spread over many. */
static void append_thread(GString *text, const Shares *shares, const char *title)
{
    const WhyTree *tree = shares->tree;
    const WhyNode *nodes = tree->nodes.at;
    const WhyLeaf *best = shares->largest[ON_THREAD];
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhyNode *root = &nodes[nodes[leaf->node].root];
        if (root->kind == WHY_NODE_TRACK && !tree->capture->tracks.at[leaf->longest.track].queue &&
            root->time.all > nodes[nodes[best->node].root].time.all)
            best = leaf;
    }
    const WhyTime time = why_tree_mean(tree, nodes[nodes[best->node].root].time.all);
    g_autofree char *thread =
        why_track_dup_short(tree->capture, best->longest.track, tree->subjects.at[0].track);
    if (why_holds_percent(time, shares->times[ON_THREAD], LEAST_OF_THREAD))
        g_string_append_printf(text, _("%s is bound by the work of %s."), title, thread);
    else
        g_string_append_printf(text, _("%s is bound by a chain of work across several threads."),
                               title);
}

/* The time in which any queue of the frames' GPUs executes, for one frame, or WHY_TIME_NONE. */
static WhyTime find_gpu_time(const WhyFrameSeries *series, const WhyTree *tree)
{
    WhyTime busy = 0;
    WhyTime count = 0;
    for (size_t i = 0; series->gpu_times && i < tree->subjects.len; i++) {
        const uint32_t frame = why_frame_series_match(series, tree->subjects.at[i].window);
        if (frame == WHY_NONE || series->gpu_times[frame] == WHY_TIME_NONE)
            continue;
        busy = why_time_add_saturating(busy, series->gpu_times[frame]);
        count++;
    }
    return count > 0 ? busy / count : WHY_TIME_NONE;
}

static void append_limit(GString *text, const Shares *shares, const char *title, WhyTime gpu_time)
{
    Share largest = ON_THREAD;
    for (Share share = 0; share < SHARES; share++)
        largest = shares->times[share] > shares->times[largest] ? share : largest;
    const WhyShortText time = why_time_brief(shares->times[largest]);
    /* Translators: each of these begins with a title such as "The usual frame of 16 ms". */
    if (largest == ON_POOL) {
        append_pool(text, shares, title);
    } else if (largest == ON_THREAD && shares->largest[ON_THREAD]) {
        append_thread(text, shares, title);
    } else if (largest == ON_TASKS) {
        g_string_append_printf(text, _("%s is bound by a chain of tasks that takes %s."), title,
                               time.text);
    } else if (largest == ON_GPU) {
        const bool is_unseen = gpu_time != WHY_TIME_NONE && gpu_time < shares->times[ON_GPU] / 2;
        g_string_append_printf(
            text,
            is_unseen
                ? _("%s waits %s for the GPU, mostly while that runs nothing that is recorded.")
                : _("%s is bound by the GPU, which holds it up for %s."),
            title, time.text);
    } else if (largest == ON_RANKS) {
        g_string_append_printf(text,
                               _("%s is bound by communication with other ranks, which takes %s."),
                               title, time.text);
    } else if (largest == ON_CPU) {
        g_string_append_printf(text, _("%s is bound by a lack of CPUs: it waits %s for one."),
                               title, time.text);
    } else {
        g_string_append_printf(text,
                               why_holds_percent(shares->rest, shares->times[ON_NOTHING], WHY_MOST)
                                   ? _("%s is idle for %s, until a timer or its next event.")
                                   : _("%s does no recorded work for %s."),
                               title, time.text);
    }
}

WhyBound why_bound_find(WhyMemory *memory, const WhyFrameSeries *series, const WhyTree *tree,
                        const WhyUsual *usual)
{
    const Shares shares = sum_shares(tree);
    const WhyTime duration = why_tree_duration(tree);
    /* Frames that last their budget keep its pace, however they jitter. */
    WhyTime period = usual->steady_period;
    if (period == 0 && is_near(duration, series->budget))
        period = series->budget;
    /* Gaps count as rest only where there is a tick. */
    const bool has_tick = why_usual_has_tick(usual, series);
    const WhyTime work =
        duration - (has_tick && is_near(duration, period) ? shares.times[ON_NOTHING] : shares.rest);
    const bool is_paced = period > 0 && why_holds_percent(period - work, period, WHY_LEAST_REST) &&
                          (has_tick || shares.rest > 0);

    const WhyTime gpu_time = find_gpu_time(series, tree);
    const WhyShortText length = why_time_brief(duration);
    g_autofree char *title = series->len > 2
                                 ? g_strdup_printf(_("The usual frame of %s"), length.text)
                                 : g_strdup_printf(_("Frame %u (%s)"), series->worst, length.text);
    GString *text = g_string_new(NULL);
    if (is_paced)
        g_string_append_printf(
            text,
            _("The usual frame is paced by a timer or vsync: one starts every %s, "
              "and needs %s of that."),
            why_time_brief(period).text, why_time_brief(MAX(work, 0)).text);
    else
        append_limit(text, &shares, title, gpu_time);
    const WhyParts parts = find_main_work(memory, tree, is_paced);
    g_autofree char *main_work = why_parts_dup_text(tree, &parts);
    if (main_work)
        /* Translators: a list of names with times. */
        g_string_append_printf(g_string_append_c(text, ' '),
                               g_dngettext(GETTEXT_PACKAGE, "Its largest part is %s.",
                                           "Its largest parts are %s.",
                                           why_parts_merge(tree, &parts).len),
                               main_work);
    /* Work alone seldom takes so steadily just as long as it may. */
    if (!is_paced && period > 0 && ABS(period - series->budget) <= period / 100 &&
        is_near(duration, period))
        g_string_append_printf(text, " %s",
                               _("It keeps so closely to its budget that it probably waits for a "
                                 "timer or vsync, inside its calls."));
    if (gpu_time != WHY_TIME_NONE)
        g_string_append_printf(
            g_string_append_c(text, ' '), _("The GPU is busy for %s a frame, %.0f%% of that time."),
            why_time_brief(gpu_time).text,
            100 * (double)gpu_time / (double)MAX(is_paced ? period : duration, 1));
    const bool is_blind = !is_paced && shares.largest_blind;
    return (WhyBound){g_string_free(text, FALSE), is_blind ? shares.blind : 0,
                      is_blind ? shares.largest_blind->longest : (WhyPiece){.track = WHY_NONE},
                      parts};
}
