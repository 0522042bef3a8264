/* Runs the steps of a comparison and gives the verdicts, for why-diff.h. */
#include "why-diff.h"

#include "why-diff-text.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A change matters if this many percent of it are on the critical path. */
#define MATTERS_FROM 25
/* A name that only came onto the path is at fault if it has this many percent of what frames lost.
 */
#define LEAST_OF_LOSS 10
/* In percent: of a wrapper's change, and of the cause's that a slight change stays under. */
#define IN_FUNCTIONS 90
#define SLIGHT 5
/* One run of each says nothing of noise, so a span must change by this many times the least. */
#define CAUTION_FOR_SPANS 2
/* With fewer frames, names alone give no verdict on the whole. */
#define LEAST_FOR_MASKED 10

static WhyVerdict verdict_of(WhySide slower, bool is_hidden)
{
    if (slower == WHY_NEW)
        return is_hidden ? WHY_VERDICT_SLOWER_HIDDEN : WHY_VERDICT_SLOWER;
    return is_hidden ? WHY_VERDICT_FASTER_HIDDEN : WHY_VERDICT_FASTER;
}

/* The verdict of a name that a shift blames, or that came onto the path or left it with one. */
static WhyVerdict judge_by_shifts(const WhyFacts *facts, WhySharedId name, const WhyChange *change)
{
    const WhyNameCosts *costs = &facts->costs.at[name];
    for (const WhyShift *shift = facts->shifts.at; shift < facts->shifts.at + facts->shifts.len;
         shift++) {
        const double loss = shift->lost / (double)facts->surveys.of[shift->slower].subjects.len;
        const bool is_named =
            !shift->diagnosis->is_spread && (name == shift->causes[0] || name == shift->causes[1]);
        const WhyCost *faster = &change->costs[why_other_side(shift->slower)];
        const WhyTime growth = why_growth_towards(shift->slower, why_change_path_growth(change));
        const bool came_onto_path =
            !costs->is_spare && costs->growth[WHY_MEASURE_WORK] == 0 &&
            growth / 2 > faster->on_path + faster->waited / 2 &&
            why_holds_percent(growth, why_time_from_double(loss), LEAST_OF_LOSS);
        if (why_shift_is_change(shift) &&
            (name == shift->held_by || (is_named && growth > 0) || came_onto_path))
            return verdict_of(shift->slower, shift->is_hidden);
    }
    return WHY_VERDICT_NOISE;
}

static WhyVerdict judge(const WhyFacts *facts, WhySharedId name, const WhyChange *change,
                        bool is_absorbed)
{
    const WhyNameCosts *costs = &facts->costs.at[name];
    const WhyTime work = costs->growth[WHY_MEASURE_WORK];
    const WhyTime wait =
        why_shifts_have_crowding(&facts->shifts) ? 0 : costs->growth[WHY_MEASURE_WAIT];
    const WhyVerdict by_shifts = judge_by_shifts(facts, name, change);
    if (by_shifts != WHY_VERDICT_NOISE || costs->is_spare)
        return by_shifts;
    /* Where its own work changed, that is the news. Its waits follow from others. */
    const WhyTime growth = work != 0 && ABS(work) > ABS(wait) / 10 ? work : wait;
    const WhySide slower = growth > 0 ? WHY_NEW : WHY_OLD;
    /* Spare time takes in a little more in each frame, but not a lump. */
    const bool is_steady =
        costs->steady_growth[growth == work ? WHY_MEASURE_WORK : WHY_MEASURE_WAIT] != 0;
    const bool matters =
        change->costs[WHY_OLD].on_path == WHY_TIME_NONE ||
        why_holds_percent(why_growth_towards(slower, why_change_path_growth(change)), ABS(growth),
                          MATTERS_FROM);
    return growth == 0 ? WHY_VERDICT_NOISE
                       : verdict_of(slower, (is_absorbed && is_steady) || !matters);
}

static WhyChangeRole find_role(const WhyFacts *facts, WhySharedId name, const WhyChange *change)
{
    const WhyShift *shift = facts->shifts.at;
    const bool has_cause = facts->shifts.len > 0 && why_shift_is_change(shift) &&
                           !shift->diagnosis->is_spread && shift->causes[0] < facts->costs.len;
    if (change->verdict == WHY_VERDICT_NOISE)
        return WHY_ROLE_PLAIN;
    if (has_cause &&
        (name == shift->causes[0] || name == shift->causes[1] || name == shift->held_by))
        return WHY_ROLE_CAUSE;
    if (has_cause) {
        const WhyChange cause = {.costs = {facts->costs.at[shift->causes[0]].of[WHY_OLD],
                                           facts->costs.at[shift->causes[0]].of[WHY_NEW]}};
        if (!why_holds_percent(why_change_size(change), why_change_size(&cause), SLIGHT))
            return WHY_ROLE_SLIGHT;
    }
    const WhySide slower = why_change_path_growth(change) > 0 ? WHY_NEW : WHY_OLD;
    return why_holds_percent(why_growth_towards(slower, facts->costs.at[name].growth_in_functions),
                             why_change_size(change), IN_FUNCTIONS)
               ? WHY_ROLE_WRAPPER
               : WHY_ROLE_PLAIN;
}

WHY_DEFINE_SORT(sort_changes, WhyChange, why_change_matters_more)

static bool list_changes(WhyDiff *diff, const WhyFacts *facts)
{
    const bool frames_stay =
        diff->verdict != WHY_VERDICT_SLOWER && diff->verdict != WHY_VERDICT_FASTER;
    const bool is_absorbed =
        diff->is_by_frame && frames_stay && why_surveys_have_spare_time(&facts->surveys);
    const WhyTime *with_callees =
        diff->tree
            ? why_diff_tree_sum_names(diff->tree, facts->surveys.names.memory, facts->costs.len)
            : NULL;
    if (diff->tree && !with_callees)
        return false;
    for (WhySharedId name = 0; name < facts->costs.len; name++) {
        const WhyCost *costs = facts->costs.at[name].of;
        WhyChange change = {facts->surveys.names.list.at[name].text,
                            {costs[WHY_OLD], costs[WHY_NEW]},
                            WHY_VERDICT_NOISE,
                            facts->costs.at[name].is_spare,
                            WHY_ROLE_PLAIN,
                            with_callees ? with_callees[name] : WHY_TIME_NONE};
        change.verdict = judge(facts, name, &change, is_absorbed);
        change.role = find_role(facts, name, &change);
        const bool has_time = MAX(MAX(costs[WHY_OLD].time, costs[WHY_OLD].waited),
                                  MAX(costs[WHY_NEW].time, costs[WHY_NEW].waited)) > 0;
        if (!why_column_push(diff->memory, &diff->names, change) ||
            (has_time && !why_column_push(diff->memory, &diff->changes, change)))
            return false;
    }
    return sort_changes(facts->surveys.names.memory, diff->changes.at, diff->changes.len, NULL);
}

/* On a busy machine the frames may show nothing, although the work on their paths plainly grew. */
static void find_masked_growth(WhyFacts *facts, double least)
{
    const WhyTime frame = why_survey_mean_length(&facts->surveys.of[WHY_OLD]);
    double all = 0;
    double work = 0;
    double most[WHY_SIDES] = {0};
    WhySharedId leaders[WHY_SIDES] = {WHY_NONE, WHY_NONE};
    for (WhySharedId name = 0; name < facts->costs.len; name++) {
        const WhyNameCosts *costs = &facts->costs.at[name];
        const double growth = costs->own_share * (double)costs->steady_growth[WHY_MEASURE_WORK];
        const WhySide slower = growth > 0 ? WHY_NEW : WHY_OLD;
        all += growth;
        work += costs->own_share * (double)costs->of[WHY_OLD].time;
        if (fabs(growth) > most[slower]) {
            most[slower] = fabs(growth);
            leaders[slower] = name;
        }
    }
    if (fabs(all) > least * fmax(work, (double)frame / 4)) {
        facts->masked_growth = why_time_from_double(all);
        facts->masked_leader = leaders[all > 0 ? WHY_NEW : WHY_OLD];
    }
}

static bool conclude(WhyDiff *diff, WhyFacts *facts, double least)
{
    const WhyShift *first = facts->shifts.at;
    diff->verdict = WHY_VERDICT_NOISE;
    diff->cause_name = WHY_NONE;
    if (facts->shifts.len == 0 || !why_shift_is_change(first)) {
        if (diff->is_by_frame &&
            MIN(diff->frames[WHY_OLD].len, diff->frames[WHY_NEW].len) >= LEAST_FOR_MASKED)
            find_masked_growth(facts, least);
        if (facts->masked_growth != 0)
            diff->verdict = verdict_of(facts->masked_growth > 0 ? WHY_NEW : WHY_OLD, true);
        return true;
    }
    diff->verdict = verdict_of(first->slower, first->is_hidden);
    diff->cause = why_cause_summary_new(first->diagnosis);
    diff->cause.change = why_shift_find_change(facts, first);
    diff->cause_side = first->slower;
    diff->cause_frames = first->diagnosis->tree->subjects.len;
    diff->cause_name = first->causes[0];
    for (const WhyShift *shift = first; shift < first + facts->shifts.len; shift++) {
        WhyMove move = {.slower = shift->slower};
        if (shift->percent == 50 || shift->percent == 100)
            g_strlcpy(move.figure, shift->percent == 50 ? "median" : "max", sizeof move.figure);
        else
            g_snprintf(move.figure, sizeof move.figure, "p%u", shift->percent);
        if (diff->is_by_frame && why_shift_is_change(shift) && !shift->is_hidden &&
            !why_column_push(diff->memory, &diff->moves, move))
            return false;
    }
    return true;
}

/* A WhyDiffJudge. */
static bool is_sure(const void *data, const WhyDiffNode *node, WhySide slower)
{
    const WhyDiff *diff = data;
    if (node->name == WHY_NONE)
        return diff->verdict == verdict_of(slower, false);
    const WhyChange *change = &diff->names.at[node->name];
    const WhyTime wait = change->costs[WHY_NEW].waited - change->costs[WHY_OLD].waited;
    return (change->verdict == verdict_of(slower, false) ||
            change->verdict == verdict_of(slower, true)) &&
           (node->state == WHY_PATH_RUNNING || ABS(wait) > ABS(why_change_growth(change)));
}

static bool have_like_spans(const WhyDiffQuery *query, bool must_outrank)
{
    const WhyCapture *old = query->captures[WHY_OLD];
    const WhyCapture *new = query->captures[WHY_NEW];
    return old->spans.len > 0 && new->spans.len > 0 && old->spans.at->kind == new->spans.at->kind &&
           (!must_outrank || (old->spans.at->outranks_frames && new->spans.at->outranks_frames));
}

static bool add_series(WhyDiff *diff, WhyStrings *strings, const WhyDiffQuery *query)
{
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhyFrameSeries *series = query->series[side];
        const WhyStr name = why_strings_add_text(strings, series ? series->name : "");
        if (name == WHY_NONE || !why_frame_times_init(diff->memory, series, &diff->frames[side]))
            return false;
        diff->series_names[side] = series ? why_strings_get(strings, name) : NULL;
    }
    return true;
}

static bool compare(WhyDiff *diff, WhyFacts *facts, const WhyDiffQuery *query)
{
    diff->is_by_frame = query->series[WHY_OLD] && query->series[WHY_NEW] &&
                        !(query->prefers_spans && have_like_spans(query, true));
    const bool has_paths = diff->is_by_frame || have_like_spans(query, false);
    const double least = query->least_change * (diff->is_by_frame ? 1 : CAUTION_FOR_SPANS);
    WhySurveys *surveys = &facts->surveys;
    if (!add_series(diff, surveys->names.strings, query) ||
        !why_surveys_fill(surveys, diff->is_by_frame ? query->series : NULL, has_paths) ||
        (!query->skips_names && !why_costs_find(surveys, diff->is_by_frame, least, &facts->costs)))
        return false;
    if (has_paths && !why_shifts_find(surveys, &facts->costs, least, &facts->shifts))
        return false;
    if (has_paths && !query->skips_names) {
        diff->tree = why_diff_tree_new(diff->memory, surveys);
        if (!diff->tree)
            return false;
    }
    if (!conclude(diff, facts, least) || !list_changes(diff, facts) ||
        (diff->tree && !why_diff_tree_judge(diff->tree, surveys->names.memory, is_sure, diff)))
        return false;
    diff->sentence = why_diff_dup_sentence(diff, facts);
    return true;
}

WhyDiff *why_diff_new(const WhyDiffQuery *query, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyDiff) diff = g_new0(WhyDiff, 1);
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    diff->memory = why_memory_new(0);
    WhyFacts facts = {
        .surveys = {.names = {scratch, why_strings_new(diff->memory), .captures = query->captures},
                    .cancellable = cancellable}};
    const bool ok = facts.surveys.names.strings && compare(diff, &facts, query);
    why_shifts_clear(&facts.shifts);
    why_surveys_clear(&facts.surveys);
    if (ok)
        return g_steal_pointer(&diff);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

void why_diff_free(WhyDiff *diff)
{
    why_cause_summary_clear(&diff->cause);
    why_memory_free(diff->memory);
    g_free(diff->sentence);
    g_free(diff);
}

const char *why_verdict_get_id(WhyVerdict verdict)
{
    static const char *const ids[] = {"slower", "faster", "slower-hidden", "faster-hidden",
                                      "noise"};
    return ids[verdict];
}

static const char *get_verdict_title(WhyVerdict verdict)
{
    static const char *const titles[] = {N_("Slower, and it matters"), N_("Faster, and it matters"),
                                         N_("Slower, but hidden"), N_("Faster, but hidden"),
                                         N_("Noise")};
    return _(titles[verdict]);
}

const char *why_change_get_title(const WhyChange *change)
{
    const bool is_slower =
        change->verdict == WHY_VERDICT_SLOWER || change->verdict == WHY_VERDICT_SLOWER_HIDDEN;
    if (change->role == WHY_ROLE_WRAPPER)
        return is_slower ? _("Slower in its functions") : _("Faster in its functions");
    if (change->role == WHY_ROLE_SLIGHT)
        return is_slower ? _("Slightly slower") : _("Slightly faster");
    return change->is_spare && change->verdict == WHY_VERDICT_NOISE
               ? _("Spare time")
               : get_verdict_title(change->verdict);
}
