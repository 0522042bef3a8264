/* Picks the typical frames and makes their tree, for why-usual.h. */
#include "why-usual.h"

#include "why-cause-text.h"
#include "why-percentile.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

/* The typical tree is of at most this many frames, which is enough for a steady mean. */
#define MAX_TYPICAL 64
#define MAX_TYPICAL_OF_STRETCH 16
/* A frame is not typical if it or the median is this many times as long as the other. */
#define UNLIKE 1.5
#define LEAST_FOR_PERIOD 4
#define LEAST_FOR_PACE 8
/* Work alone may happen to take about a display's period, but not so many times so exactly. */
#define LEAST_FOR_DISPLAY 30
#define DISPLAY_EXACTNESS 400
/* Periods are steady if their middle half spans less than this many percent of the median. */
#define STEADY 12

/* Leaves in `subjects` the typical ones, in time order: the middle half by duration, without any
 * that are unlike the median. Fewer than two subjects have none. */
static bool keep_typical(WhyMemory *memory, WhySubjects *subjects, size_t most)
{
    const size_t len = subjects->len;
    WhyKeyed *keyed = why_memory_array(memory, WhyKeyed, len);
    uint32_t *order = why_memory_array(memory, uint32_t, len);
    subjects->len = 0;
    if (!keyed || !order || len < 2)
        return keyed && order;
    for (uint32_t i = 0; i < len; i++)
        keyed[i] = (WhyKeyed){why_subject_duration(subjects->at[i]), i};
    if (!why_sort_keyed(memory, keyed, len, order))
        return false;

    const double median = (double)why_subject_duration(subjects->at[order[(len - 1) / 2]]);
    size_t first = len / 4;
    size_t end = len - len / 4;
    while ((double)why_subject_duration(subjects->at[order[end - 1]]) > UNLIKE * median)
        end--;
    while (UNLIKE * (double)why_subject_duration(subjects->at[order[first]]) < median)
        first++;
    const size_t kept = MIN(end - first, most);
    keyed = why_memory_array(memory, WhyKeyed, kept);
    for (size_t i = 0; keyed && i < kept; i++) {
        const uint32_t index = order[first + (2 * i + 1) * (end - first) / kept / 2];
        keyed[i] = (WhyKeyed){index, index};
    }
    if (!keyed || !why_sort_keyed(memory, keyed, kept, order))
        return false;
    for (; subjects->len < kept; subjects->len++)
        subjects->at[subjects->len] = subjects->at[order[subjects->len]];
    return true;
}

/* The median time from one subject's start to the next one's, or -1 when memory is refused. */
static WhyTime find_period(WhyMemory *memory, const WhySubjects *subjects)
{
    WhyTime *periods = why_memory_array(memory, WhyTime, subjects->len);
    if (!periods || subjects->len < 2)
        return periods ? 0 : -1;
    for (size_t i = 0; i + 1 < subjects->len; i++)
        periods[i] = subjects->at[i + 1].window.start - subjects->at[i].window.start;
    return why_percentile(periods, subjects->len - 1, 50);
}

/* The typical tree of the question's others. */
static WhyTree *new_typical_tree(const WhyCapture *capture, const WhyQuestion *question,
                                 size_t most, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new_scratch(cancellable);
    WhySubjects others = {0};
    const bool is_listed = why_question_list_others(memory, capture, question, &others);
    const WhyTime period = is_listed && question->series ? find_period(memory, &others) : 0;
    if (is_listed && period >= 0 && keep_typical(memory, &others, most)) {
        WhyTree *tree =
            why_tree_new_of_subjects(capture, others.at, others.len, cancellable, error);
        if (tree && period - period / 5 > why_tree_duration(tree))
            tree->period = period;
        return tree;
    }
    why_memory_explain_failure(memory, cancellable, error);
    return NULL;
}

static WhyTree *new_tree_of_frames(const WhyCapture *capture, const WhyFrameSeries *series,
                                   WhyFrameRun run, GCancellable *cancellable, GError **error)
{
    const WhyFrameSeries part = {.frames = series->frames + run.first, .len = run.end - run.first};
    const WhyQuestion none = {WHY_ABOUT_FRAME, .number = WHY_NONE, .series = &part};
    return new_typical_tree(capture, &none,
                            part.len == series->len ? MAX_TYPICAL : MAX_TYPICAL_OF_STRETCH,
                            cancellable, error);
}

static WhyTime sum_rest(const WhyTree *tree)
{
    WhyTime rest = 0;
    for (size_t i = 0; i < tree->leaves.len; i++)
        if (why_leaf_waits_for_tick(&tree->leaves.at[i]))
            rest = why_time_add_saturating(rest, tree->leaves.at[i].time);
    return why_tree_mean(tree, rest);
}

/* The time that a frame has if frames start at a display's rate, or else 0. In a pipeline it has as
 * many periods as the median frame needs. */
static WhyTime find_display_pace(const WhyFrameSeries *series, WhyTime period)
{
    const WhyTime refresh = why_vsync_match_refresh(period);
    if (refresh == 0 || series->len < LEAST_FOR_DISPLAY ||
        ABS(period - refresh) > refresh / DISPLAY_EXACTNESS)
        return 0;
    return MAX((series->median - refresh / 5) / refresh + 1, 1) * refresh;
}

/* Sets `steady_period` and the pace. A timer sets the pace if frames start evenly and leave time to
 * spare: between them, while their lengths vary, or in a known wait inside them. */
static bool measure_periods(WhyMemory *memory, const WhyFrameSeries *series, WhyUsual *usual)
{
    const size_t len = series->len - 1;
    WhyTime *periods = why_memory_array(memory, WhyTime, 2 * (size_t)series->len);
    if (!periods || len < LEAST_FOR_PERIOD)
        return periods != NULL;
    WhyTime *durations = periods + len;
    for (size_t i = 0; i < len; i++) {
        periods[i] = series->frames[i + 1].start - series->frames[i].start;
        durations[i] = why_frame_duration(&series->frames[i]);
    }
    const WhyTime period = why_percentile(periods, len, 50);
    const WhyTime spread = why_quartile_spread(periods, len);
    usual->steady_period = why_holds_percent(spread, period, STEADY) ? 0 : period;
    const bool is_even = len >= LEAST_FOR_PACE && spread <= period / 50;
    const bool rests_between =
        series->median <= period - period / 4 && spread < why_quartile_spread(durations, len);
    /* A stated budget says more than these weaker signs. */
    const bool lacks_budget = series->budget == 0 && usual->steady_period > 0;
    const bool rests_inside = lacks_budget && series->lanes[0].len == 0 &&
                              why_holds_percent(sum_rest(usual->tree), period, WHY_LEAST_REST);
    if (is_even && (rests_between || rests_inside))
        usual->norm.pace = period;
    else if (lacks_budget)
        usual->norm.pace = find_display_pace(series, period);
    return true;
}

static bool measure_norm(WhyMemory *memory, const WhyFrameSeries *series, WhyUsual *usual)
{
    WhyNorm *norm = &usual->norm;
    for (unsigned i = 0; i < WHY_TREND_PARTS; i++) {
        const uint32_t end = usual->trend.kind == WHY_TREND_NONE
                                 ? series->len
                                 : why_trend_get_stretch(&usual->trend, series, i).end;
        norm->stretches[i].end = end;
        norm->stretches[i].duration =
            why_tree_duration(why_usual_get_tree_at(usual, series, end - 1));
    }
    WhyTime *distances = why_memory_array(memory, WhyTime, series->len);
    if (!distances)
        return false;
    for (uint32_t i = 0; i < series->len; i++)
        distances[i] =
            ABS(why_frame_duration(&series->frames[i]) - why_norm_get_duration(norm, series, i));
    norm->deviation = why_percentile(distances, series->len, 50);
    return measure_periods(memory, series, usual);
}

static bool diagnose_trend(WhyUsual *usual, const WhyCapture *capture, const WhyFrameSeries *series,
                           GCancellable *cancellable, GError **error)
{
    for (unsigned i = 0; i < WHY_TREND_PARTS; i++)
        if (!(usual->stretches[i] = new_tree_of_frames(
                  capture, series, why_trend_get_stretch(&usual->trend, series, i), cancellable,
                  error)))
            return false;
    const WhySubject late = why_subject_of_frame(&series->frames[usual->trend.late_frame]);
    usual->trend_diagnosis =
        why_diagnosis_new(capture, late, usual->stretches[0], cancellable, error);
    if (usual->trend_diagnosis)
        usual->trend_diagnosis->is_against_others = true;
    return usual->trend_diagnosis != NULL;
}

WhyUsual *why_usual_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyUsual) usual = g_atomic_rc_box_new0(WhyUsual);
    g_autoptr(WhyMemory) memory = why_memory_new_scratch(cancellable);
    if (!why_trend_find(memory, series, &usual->trend)) {
        why_memory_explain_failure(memory, cancellable, error);
        return NULL;
    }
    usual->tree =
        new_tree_of_frames(capture, series, (WhyFrameRun){0, series->len}, cancellable, error);
    const bool ok = usual->tree && (usual->trend.kind == WHY_TREND_NONE ||
                                    diagnose_trend(usual, capture, series, cancellable, error));
    if (ok && measure_norm(memory, series, usual))
        return g_steal_pointer(&usual);
    if (ok)
        why_memory_explain_failure(memory, cancellable, error);
    return NULL;
}

WhyUsual *why_usual_ref(WhyUsual *usual)
{
    return g_atomic_rc_box_acquire(usual);
}

static void clear_usual(void *data)
{
    WhyUsual *usual = data;
    g_clear_pointer(&usual->tree, why_tree_unref);
    for (unsigned i = 0; i < WHY_TREND_PARTS; i++)
        g_clear_pointer(&usual->stretches[i], why_tree_unref);
    g_clear_pointer(&usual->trend_diagnosis, why_diagnosis_free);
}

void why_usual_unref(WhyUsual *usual)
{
    g_atomic_rc_box_release_full(usual, clear_usual);
}

WhyTree *why_usual_get_tree_at(const WhyUsual *usual, const WhyFrameSeries *series, uint32_t frame)
{
    for (unsigned i = 0; i < WHY_TREND_PARTS; i++)
        if (frame < why_trend_get_stretch(&usual->trend, series, i).end)
            return usual->stretches[i]->subjects.len > 0 ? usual->stretches[i] : usual->tree;
    return usual->tree;
}

WhyTree *why_usual_ref_tree_for(const WhyCapture *capture, const WhyUsual *usual,
                                const WhyQuestion *question, GCancellable *cancellable,
                                GError **error)
{
    WhyTree *tree = usual && question->series->len > 2
                        ? why_usual_get_tree_at(usual, question->series, question->number)
                        : NULL;
    /* A frame that only follows a trend is told against all frames, which shows the trend's cause.
     */
    if (tree && why_subject_duration(question->subject) - why_tree_duration(tree) <=
                    why_tree_duration(tree) / 4)
        tree = usual->tree;
    for (size_t i = 0; tree && i < tree->subjects.len; i++)
        if (why_subject_equal(tree->subjects.at[i], question->subject))
            tree = NULL;
    return tree ? why_tree_ref(tree)
                : new_typical_tree(capture, question, MAX_TYPICAL, cancellable, error);
}

const char *why_usual_get_definition(void)
{
    return _(
        "“Usual” is the mean of the middle half by length, without the shortest and the longest "
        "quarter. So it can differ a little from the median.");
}

char *why_usual_dup_trend_sentence(const WhyUsual *usual)
{
    const WhyTrend *trend = &usual->trend;
    if (trend->kind == WHY_TREND_NONE)
        return NULL;
    const WhyShortText from = why_time_brief(trend->levels[0]);
    const WhyShortText to = why_time_brief(trend->levels[WHY_TREND_PARTS - 1]);
    g_autofree char *clause = why_diagnosis_dup_clause(usual->trend_diagnosis);
    /* Translators: the last %s is a clause such as "Physics ran 5 ms longer". */
    g_autofree char *sentence =
        trend->kind == WHY_TREND_STEP
            ? g_strdup_printf(
                  _("At frame %u, frames rise from %s to %s and stay there: from then on, %s."),
                  trend->early_end, from.text, to.text, clause)
            : g_strdup_printf(
                  _("Frames grow steadily over the recording, from %s to %s: by the end, %s."),
                  from.text, to.text, clause);
    GString *text = g_string_new(sentence);
    why_diagnosis_append_companion(usual->trend_diagnosis, text);
    return g_string_free(text, FALSE);
}
