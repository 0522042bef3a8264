/* Builds the sentences of a comparison, for why-diff-text.h: what moved and why, the largest other
 * changes by name, and what the captures cannot tell. */
#include "why-diff-text.h"

#include "why-attribution.h"
#include "why-cause-text.h"
#include "why-noise.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Besides the causes, a name is told of if its change is this many percent of a frame. */
#define WORTH_TELLING 5
/* A percentile that moved by this many percent is not just said to be within the noise. */
#define FAR 10
/* Spare time is told of if it made up for this many percent of a change in the work. */
#define MUCH_ABSORBED 25

static void add_sentence(GString *text, char *sentence)
{
    g_string_append(g_string_append(text, text->len > 0 ? " " : ""), sentence);
    g_free(sentence);
}

static char *dup_name(const WhyFacts *facts, WhySharedId name)
{
    const WhyNodeName *in = facts->surveys.names.list.at[name].in;
    const WhySide side = in[WHY_NEW].key != WHY_NONE ? WHY_NEW : WHY_OLD;
    return why_node_name_dup_short(facts->surveys.of[side].capture, in[side]);
}

/* NULL unless one name is the cause, and is no thread or queue. */
static const WhyCost *find_costs(const WhyFacts *facts, const WhyShift *shift)
{
    const WhyDiagnosis *diagnosis = shift->diagnosis;
    return diagnosis->cause_count == 1 && !diagnosis->is_spread &&
                   shift->causes[0] < facts->costs.len &&
                   diagnosis->tree->nodes.at[diagnosis->causes->node].kind != WHY_NODE_TRACK
               ? facts->costs.at[shift->causes[0]].of
               : NULL;
}

static bool is_of_function(const WhyShift *shift)
{
    const WhyDiagnosis *diagnosis = shift->diagnosis;
    return diagnosis->tree->nodes.at[diagnosis->causes->node].kind == WHY_NODE_FUNCTION;
}

WhyCauseChange why_shift_find_change(const WhyFacts *facts, const WhyShift *shift)
{
    const WhyCost *costs = find_costs(facts, shift);
    if (!costs)
        return WHY_CHANGE_LONGER;
    const WhyCost *slower = &costs[shift->slower];
    const WhyCost *faster = &costs[why_other_side(shift->slower)];
    if (faster->calls == 0 && MAX(faster->time, faster->waited) == 0 &&
        shift->diagnosis->causes->usual.all == 0)
        return WHY_CHANGE_NEW;
    /* Samples do not count calls. */
    return shift->kind == WHY_SHIFT_OF_ALL && !is_of_function(shift) && faster->calls > 0 &&
                   slower->calls >= 2 * faster->calls && slower->calls >= faster->calls + 1 &&
                   shift->diagnosis->causes->state != WHY_PATH_QUEUED
               ? WHY_CHANGE_MORE
               : WHY_CHANGE_LONGER;
}

static WhyShortText calls_text(double calls)
{
    return calls < 1 ? why_text_brief_number(calls) : why_text_count((uint64_t)(calls + 0.5));
}

/* Whether a cause runs on the faster side too, but not on the path. */
static bool was_off_path(const WhyFacts *facts, const WhyShift *shift, uint32_t index)
{
    const WhyCause *cause = &shift->diagnosis->causes[index];
    if (shift->causes[index] >= facts->costs.len || shift->diagnosis->is_spread)
        return false;
    const WhyCost *faster =
        &facts->costs.at[shift->causes[index]].of[why_other_side(shift->slower)];
    return cause->state == WHY_PATH_RUNNING && cause->usual.all <= cause->time.all / 100 &&
           faster->time / 2 > faster->on_path;
}

/* Adds a cause's own time in both captures. That of a wait is not the name's own. */
static void add_times(const WhyFacts *facts, const WhyShift *shift, char **clause)
{
    const WhyCause *cause = shift->diagnosis->causes;
    if (cause->state != WHY_PATH_RUNNING && !cause->is_mixed)
        return;
    WhyTime times[WHY_SIDES];
    times[shift->slower] = cause->is_mixed ? cause->time.all : cause->time.of[cause->state];
    times[why_other_side(shift->slower)] = times[shift->slower] - why_cause_excess(cause);
    g_autofree char *name = dup_name(facts, shift->causes[0]);
    /* Translators: what happened, a name, and two lengths of time. */
    why_text_replace(clause, g_strdup_printf(_("%s; %s went from %s to %s"), *clause, name,
                                             why_time_brief(times[WHY_OLD]).text,
                                             why_time_brief(times[WHY_NEW]).text));
}

/* Adds how the cause differs from the faster side, where "longer" has not said it. */
static void add_change(const WhyDiff *diff, const WhyFacts *facts, const WhyShift *shift,
                       char **clause)
{
    const WhyCost *costs = find_costs(facts, shift);
    const WhyCauseChange change = why_shift_find_change(facts, shift);
    const bool is_slower = shift->slower == WHY_NEW;
    const WhySide faster = why_other_side(shift->slower);
    /* Translators: in each of these, what happened, as in "Physics ran for 4 ms". */
    if (change == WHY_CHANGE_NEW)
        why_text_replace(clause, g_strdup_printf(is_slower ? _("%s; the old capture lacks it")
                                                           : _("%s; the new capture lacks it"),
                                                 *clause));
    else if (change == WHY_CHANGE_MORE)
        why_text_replace(
            clause, g_strdup_printf(diff->is_by_frame ? _("%s, with %s calls a frame against %s")
                                                      : _("%s, with %s calls against %s"),
                                    *clause, calls_text(costs[shift->slower].calls).text,
                                    calls_text(costs[faster].calls).text));
    else if (shift->diagnosis->cause_count == 2 && was_off_path(facts, shift, 0) &&
             was_off_path(facts, shift, 1))
        why_text_replace(
            clause, g_strdup_printf(is_slower ? _("%s; before, both were off the critical path")
                                              : _("%s; now both are off the critical path"),
                                    *clause));
    else if (costs && was_off_path(facts, shift, 0))
        why_text_replace(clause,
                         g_strdup_printf(is_slower ? _("%s; before, it was off the critical path")
                                                   : _("%s; now it is off the critical path"),
                                         *clause));
    else if (costs && why_shift_is_change(shift))
        add_times(facts, shift, clause);
}

static char *dup_clause(const WhyDiff *diff, const WhyFacts *facts, const WhyShift *shift)
{
    const WhySurvey *survey = &facts->surveys.of[shift->slower];
    const bool is_slower = shift->slower == WHY_NEW;
    char *clause = why_diagnosis_dup_clause(shift->diagnosis);
    add_change(diff, facts, shift, &clause);
    if (shift->kind == WHY_SHIFT_OF_SOME) {
        const WhyShortText count = why_text_count(shift->count);
        const WhyShortText all = why_text_count(survey->subjects.len);
        /* Translators: two numbers, and what happened in each of those frames. */
        why_text_replace(&clause, g_strdup_printf(is_slower ? _("in %s of the %s new frames, %s")
                                                            : _("in %s of the %s old frames, %s"),
                                                  count.text, all.text, clause));
    } else if (shift->kind == WHY_SHIFT_OF_ALL && !is_slower) {
        why_text_replace(&clause, g_strdup_printf(_("in the old capture, %s"), clause));
    }
    return clause;
}

/* Such as "from 10 ms to 12 ms, 20% slower". */
static char *dup_move(const WhyTime values[WHY_SIDES])
{
    const WhyShortText from = why_time_brief(values[WHY_OLD]);
    const WhyShortText to = why_time_brief(values[WHY_NEW]);
    const double ratio = (double)values[WHY_NEW] / (double)MAX(values[WHY_OLD], 1);
    if (values[WHY_OLD] == 0 || (ratio > 0.995 && ratio < 1.005))
        return g_strdup_printf(_("from %s to %s"), from.text, to.text);
    return g_strdup_printf(_("from %s to %s (%+.0f%%)"), from.text, to.text, 100 * (ratio - 1));
}

static char *dup_figure_move(const WhyDiff *diff, const char *figure)
{
    return dup_move((WhyTime[]){why_figure_measure(figure, &diff->frames[WHY_OLD]),
                                why_figure_measure(figure, &diff->frames[WHY_NEW])});
}

static bool is_far(const WhyDiff *diff, const char *figure)
{
    const WhyTime old = why_figure_measure(figure, &diff->frames[WHY_OLD]);
    return why_holds_percent(ABS(why_figure_measure(figure, &diff->frames[WHY_NEW]) - old), old,
                             FAR);
}

static char *dup_span_title(const WhyFacts *facts)
{
    const WhyCapture *capture = facts->surveys.of[WHY_NEW].capture;
    const WhyQuestion span = why_question_of_span(capture, 0);
    return why_question_dup_title(capture, &span);
}

/* Translators: in these sentences a move is as "from 10 ms to 12 ms (+20%)", and what follows the
 * colon says why, as "Physics ran 2 ms longer". */
static char *dup_change(const WhyDiff *diff, const WhyFacts *facts, const WhyShift *shift)
{
    g_autofree char *move = dup_move(shift->values);
    g_autofree char *clause = dup_clause(diff, facts, shift);
    if (!diff->is_by_frame) {
        g_autofree char *span = dup_span_title(facts);
        return g_strdup_printf(shift->is_hidden
                                   ? _("%s is as long as before, but its work went %s: %s.")
                                   : _("%s went %s: %s."),
                               span, move, clause);
    }
    if (shift->is_hidden && shift->percent == 50)
        return g_strdup_printf(
            _("The frames keep their pace, but the work in the median frame went %s: %s."), move,
            clause);
    if (shift->is_hidden)
        return g_strdup_printf(_("The frames keep their pace, but p%u of their work went %s: %s."),
                               shift->percent, move, clause);
    if (shift->percent == 50)
        return g_strdup_printf(_("The median frame went %s: %s."), move, clause);
    if (shift->percent == 100)
        return g_strdup_printf(_("The longest frame went %s: %s."), move, clause);
    return g_strdup_printf(_("The p%u frame went %s: %s."), shift->percent, move, clause);
}

static char *dup_hitches(const WhyDiff *diff, const WhyFacts *facts, const WhyShift *shift)
{
    g_autofree char *clause = dup_clause(diff, facts, shift);
    const uint32_t frame = shift->longest * facts->surveys.of[shift->slower].stride;
    const WhyShortText longest = why_time_brief(shift->values[shift->slower]);
    const WhyShortText other = why_time_brief(shift->values[why_other_side(shift->slower)]);
    g_autofree char *sentence = g_strdup_printf(
        shift->slower == WHY_NEW ? _("New frame %u took %s, and no old one over %s: %s.")
                                 : _("Old frame %u took %s, and no new one over %s: %s."),
        frame, longest.text, other.text, clause);
    /* Translators: a sentence about a slow frame, and a number of frames. */
    return shift->count == 1
               ? g_strdup_printf(_("%s One such frame may be chance."), sentence)
               : g_strdup_printf(
                     g_dngettext(GETTEXT_PACKAGE, "%s There is %u such frame, which may be chance.",
                                 "%s There are %u such frames, which may be chance.", shift->count),
                     sentence, shift->count);
}

static char *dup_no_change(const WhyDiff *diff, const WhyFacts *facts)
{
    const WhySurvey *surveys = facts->surveys.of;
    if (surveys->subjects.len == 0)
        return g_strdup(
            _("Not both captures have frames, so these are times in all, without a path."));
    if (!diff->is_by_frame) {
        g_autofree char *span = dup_span_title(facts);
        g_autofree char *move =
            dup_move((WhyTime[]){surveys[WHY_OLD].durations[0], surveys[WHY_NEW].durations[0]});
        return g_strdup_printf(_("%s went %s, which is within the noise."), span, move);
    }
    g_autofree char *median = dup_figure_move(diff, "median");
    if (why_shifts_have_crowding(&facts->shifts))
        return g_strdup_printf(
            _("The median frame went %s, but in the slower run tasks waited while workers were "
              "free, as on a busy machine. That counts as noise; record both on a quiet one."),
            median);
    if (is_far(diff, "median"))
        return g_strdup_printf(
            _("The median frame went %s, but too unsteadily to tell that from noise."), median);
    /* Slow frames that are told of next say more than a percentile that they happen to be. */
    if (facts->shifts.len > 0)
        return g_strdup_printf(_("The median frame went %s, which is within the noise."), median);
    g_autofree char *p95 = dup_figure_move(diff, "p95");
    return g_strdup_printf(
        is_far(diff, "p95") ? _("The median frame went %s, which is within the noise. The p95 "
                                "frame went %s, but with no cause that tells it from noise.")
                            : _("The median frame went %s and p95 %s, which is within the noise."),
        median, p95);
}

static char *dup_name_change(const WhyDiff *diff, const WhyFacts *facts, const WhyChange *change)
{
    g_autofree char *name = dup_name(facts, (WhySharedId)(change - diff->names.at));
    const WhyTime growth = why_change_growth(change);
    const WhyShortText time = why_time_signed(growth);
    const bool is_off_path = change->costs[WHY_OLD].on_path != WHY_TIME_NONE &&
                             ABS(why_change_path_growth(change)) < ABS(growth) / 4;
    /* Translators: items of a list, each a name and a change such as "+2 ms". */
    return g_strdup_printf(is_off_path ? _("%s (%s, off the critical path)") : _("%s (%s)"), name,
                           time.text);
}

/* Whether what was said of frames that are slower on one side covers a name's growth there. A shift
 * of all frames does not cover what only some of them run. */
static bool is_explained(const WhyFacts *facts, WhySharedId name, WhySide slower)
{
    const bool is_steady = facts->costs.at[name].steady_growth[WHY_MEASURE_WORK] != 0;
    for (const WhyShift *shift = facts->shifts.at; shift < facts->shifts.at + facts->shifts.len;
         shift++)
        if (shift->slower == slower && shift->kind != WHY_SHIFT_OF_CROWDING &&
            (shift->kind == WHY_SHIFT_OF_ALL
                 ? is_steady || name == shift->causes[0] || name == shift->causes[1] ||
                       name == shift->held_by
                 : shift->kind == WHY_SHIFT_OF_SOME || !is_steady))
            return true;
    return is_steady && why_growth_towards(slower, facts->masked_growth) > 0;
}

/* Whether a name's own time changed by much, and no shift has said so. */
static bool is_news(const WhyDiff *diff, const WhyFacts *facts, WhySharedId name, WhySide slower)
{
    const WhyTime growth =
        why_growth_towards(slower, facts->costs.at[name].growth[WHY_MEASURE_WORK]);
    return diff->names.at[name].verdict != WHY_VERDICT_NOISE &&
           why_holds_percent(growth, why_survey_mean_length(&facts->surveys.of[WHY_OLD]),
                             WORTH_TELLING) &&
           !is_explained(facts, name, slower);
}

/* Tells of the name that grew most and of the one that shrank most, unless a shift explains that
 * direction. */
static void add_names(GString *text, const WhyDiff *diff, const WhyFacts *facts)
{
    char *list = NULL;
    for (WhySide slower = WHY_SIDES; slower-- > 0;) {
        const WhyChange *most = NULL;
        for (WhySharedId name = 0; name < diff->names.len; name++)
            if (is_news(diff, facts, name, slower) &&
                (!most || why_change_matters_more(&diff->names.at[name], most, NULL)))
                most = &diff->names.at[name];
        g_autofree char *item = most ? dup_name_change(diff, facts, most) : NULL;
        if (item)
            why_text_replace(&list,
                             list ? g_strdup_printf(_("%s and %s"), list, item) : g_strdup(item));
    }
    /* Translators: one or two names, each with its change. */
    if (list)
        add_sentence(
            text, g_strdup_printf(!diff->is_by_frame    ? _("In the whole capture, %s changed.")
                                  : diff->moves.len > 0 ? _("In the mean frame, %s also changed.")
                                                        : _("In the mean frame, %s changed."),
                                  list));
    g_free(list);
}

static WhyTime mean_work(const WhySurvey *survey)
{
    double sum = 0;
    for (size_t i = 0; i < survey->subjects.len; i++)
        sum += (double)survey->busy_times[i];
    return why_time_from_double(sum / (double)survey->subjects.len);
}

/* Says why the frames moved much less than their work. */
static void add_absorbed(GString *text, const WhyFacts *facts, WhySide slower)
{
    const WhySurvey *old = &facts->surveys.of[WHY_OLD];
    const WhySurvey *new = &facts->surveys.of[WHY_NEW];
    const WhyTime work = why_growth_towards(slower, mean_work(new) - mean_work(old));
    const WhyTime length =
        why_growth_towards(slower, why_survey_mean_length(new) - why_survey_mean_length(old));
    if (length <= 0 || !why_holds_percent(work - length, work, MUCH_ABSORBED))
        return;
    /* Translators: two lengths of time. */
    add_sentence(
        text, g_strdup_printf(
                  slower == WHY_NEW
                      ? _("The mean frame has %s more work, of which its spare time absorbed %s.")
                      : _("The mean frame has %s less work, of which %s became spare time."),
                  why_time_brief(work).text, why_time_brief(work - length).text));
}

static void add_shift(GString *text, const WhyDiff *diff, const WhyFacts *facts,
                      const WhyShift *shift)
{
    if (shift->kind == WHY_SHIFT_OF_CROWDING || shift->is_repeat)
        return;
    add_sentence(text, shift->kind == WHY_SHIFT_OF_HITCH ? dup_hitches(diff, facts, shift)
                                                         : dup_change(diff, facts, shift));
    if (diff->is_by_frame && shift->kind == WHY_SHIFT_OF_ALL && !shift->is_hidden)
        add_absorbed(text, facts, shift->slower);
    if (shift->held_by != WHY_NONE && why_shift_is_change(shift)) {
        const WhyChange *holder = &diff->names.at[shift->held_by];
        g_autofree char *name = dup_name(facts, shift->held_by);
        g_autofree char *move =
            dup_move((WhyTime[]){holder->costs[WHY_OLD].time, holder->costs[WHY_NEW].time});
        add_sentence(text,
                     g_strdup_printf(diff->is_by_frame ? _("On those workers, %s went %s a frame.")
                                                       : _("On those workers, %s went %s."),
                                     name, move));
    }
    if (shift->kind == WHY_SHIFT_OF_ALL && why_attribution_is_even(shift->diagnosis))
        add_sentence(
            text, g_strdup(_(
                      "All parts changed about alike, as they also do with the machine’s speed.")));
    if (shift == facts->shifts.at && why_shift_is_change(shift))
        why_diagnosis_append_blindness(shift->diagnosis, text);
}

static void add_caveats(GString *text, const WhyDiff *diff, const WhyFacts *facts)
{
    const WhySurvey *old = &facts->surveys.of[WHY_OLD];
    const WhySurvey *new = &facts->surveys.of[WHY_NEW];
    if (!diff->is_by_frame) {
        if (diff->verdict != WHY_VERDICT_NOISE)
            add_sentence(text, g_strdup(_("One run of each does not show how much runs differ.")));
        return;
    }
    if (MIN(old->subjects.len, new->subjects.len) < WHY_LEAST_TO_TEST)
        add_sentence(text, g_strdup(_("There are too few frames to measure the noise.")));
    if (MAX(old->stride, new->stride) > 1)
        add_sentence(text,
                     g_strdup_printf(_("So many frames overlap that only 1 in %u was followed."),
                                     MAX(old->stride, new->stride)));
    g_autofree char *old_name =
        why_text_dup_printable(diff->series_names[WHY_OLD], WHY_TEXT_NAME_CHARS);
    g_autofree char *new_name =
        why_text_dup_printable(diff->series_names[WHY_NEW], WHY_TEXT_NAME_CHARS);
    const bool are_alike = strcmp(old_name, new_name) == 0;
    if (MAX(old->capture->frame_series.len, new->capture->frame_series.len) > 1 && are_alike)
        add_sentence(text, g_strdup_printf(_("These are the frames of “%s”."), old_name));
    else if (MAX(old->capture->frame_series.len, new->capture->frame_series.len) > 1 ||
             !why_track_names_match(old_name, new_name))
        add_sentence(text,
                     g_strdup_printf(_("The old frames are those of “%s”, and the new of “%s”."),
                                     old_name, new_name));
}

char *why_diff_dup_sentence(const WhyDiff *diff, const WhyFacts *facts)
{
    GString *text = g_string_new(NULL);
    if (facts->shifts.len == 0 || !why_shift_is_change(facts->shifts.at))
        add_sentence(text, dup_no_change(diff, facts));
    if (facts->masked_growth != 0) {
        g_autofree char *name = dup_name(facts, facts->masked_leader);
        add_sentence(
            text, g_strdup_printf(
                      _("Yet the work on a frame’s critical path changed by %s, above all in %s."),
                      why_time_signed(facts->masked_growth).text, name));
    }
    for (uint32_t i = 0; i < facts->shifts.len; i++)
        add_shift(text, diff, facts, &facts->shifts.at[i]);
    add_names(text, diff, facts);
    add_caveats(text, diff, facts);
    return g_string_free(text, FALSE);
}
