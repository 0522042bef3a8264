/* Collects and words the findings of why-findings.h. */
#include "why-findings.h"

#include "why-bound.h"
#include "why-cause-text.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Further groups of hitches make one finding together, and further spans none. */
#define MAX_HITCH_FINDINGS 8
#define MAX_SPAN_FINDINGS 8
/* Unexplained time is a finding from this many percent of the usual frame, and of the greatest
 * loss. */
#define LEAST_BLIND 20
/* A frame is fast if the usual one is this many times as long. */
#define FAST 3
#define MAX_FAST_FRAMES 32

typedef struct {
    WhyFindings *findings;
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    WhyUsual *usual;
    WhyFindingsScope scope;
    GCancellable *cancellable;
    GError **error;
    /* The unexplained time that was met so far, and its longest piece. */
    WhyTime blind_time;
    WhyTime blindest_time;
    WhyPiece blindest;
    WhyQuestion blindest_question;
    /* For the first cause that has no name, or NULL. */
    const char *naming_advice;
    WhyQuestion nameless_question;
} Survey;

WhyCauseSummary why_cause_summary_new(const WhyDiagnosis *diagnosis)
{
    const WhyCause *cause = &diagnosis->causes[0];
    return diagnosis->cause_count == 0
               ? (WhyCauseSummary){0}
               : (WhyCauseSummary){why_cause_dup_stack(diagnosis, cause), cause->state,
                                   cause->change, cause->evidence->longest.track,
                                   why_cause_excess(cause)};
}

void why_cause_summary_clear(WhyCauseSummary *summary)
{
    g_clear_pointer(&summary->stack, g_ptr_array_unref);
}

static void clear_finding(void *data)
{
    WhyFinding *finding = data;
    g_free(finding->sentence);
    g_array_unref(finding->frames);
    why_cause_summary_clear(&finding->cause);
    why_shares_clear(&finding->shares);
}

/* Takes `sentence`. The result is valid until the next finding is added. */
static WhyFinding *add(Survey *survey, WhyFindingKind kind, char *sentence, WhyTime lost)
{
    GArray *list = survey->findings->list;
    WhyFinding finding = {kind, .lost = lost,
                          .frames = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    finding.sentence = sentence;
    g_array_append_val(list, finding);
    return &g_array_index(list, WhyFinding, list->len - 1);
}

static void set_example(Survey *survey, WhyFinding *finding, WhyQuestion question,
                        const WhyDiagnosis *diagnosis)
{
    finding->example = question;
    finding->has_example = true;
    finding->cause = why_cause_summary_new(diagnosis);
    finding->shares = why_shares_of_diagnosis(diagnosis);
    if (!survey->naming_advice) {
        survey->naming_advice = why_diagnosis_get_naming_advice(diagnosis);
        survey->nameless_question = question;
    }
}

static void count_blind(Survey *survey, WhyTime time, WhyPiece piece, WhyQuestion question)
{
    survey->blind_time = why_time_add_saturating(survey->blind_time, time);
    if (time > survey->blindest_time) {
        survey->blindest_time = time;
        survey->blindest = piece;
        survey->blindest_question = question;
    }
}

static void add_frames_of_group(WhyFinding *finding, const WhyHitches *hitches,
                                const WhyHitchGroup *group)
{
    for (uint32_t i = group->first; i < group->first + group->count; i++)
        g_array_append_val(finding->frames, hitches->list.at[i].frame);
}

static char *dup_hitch_sentence(const WhyHitches *hitches, const WhyHitchGroup *group,
                                const char *worst)
{
    if (group->count == 1)
        return g_strdup(worst);
    const uint32_t period = why_hitch_group_find_period(hitches, group);
    const WhyShortText count = why_text_count(group->count);
    const WhyShortText lost = why_time_brief(group->lost);
    /* Translators: in each of these, the last %s is the explanation of the worst frame. There are
     * always several frames. */
    if (group->is_unexamined)
        return g_strdup_printf(
            _("%s further slow frames lost %s, and were not sorted by cause. The worst: %s"),
            count.text, lost.text, worst);
    if (period == 1)
        return g_strdup_printf(_("%s frames in a row lost %s to one cause. The worst: %s"),
                               count.text, lost.text, worst);
    return period > 0
               ? g_strdup_printf(
                     _("%s frames, about one in every %u, lost %s to one cause. The worst: %s"),
                     count.text, period, lost.text, worst)
               : g_strdup_printf(_("%s frames lost %s to one cause. The worst: %s"), count.text,
                                 lost.text, worst);
}

static bool add_hitch(Survey *survey, const WhyHitchGroup *group)
{
    const WhyQuestion question = why_question_of_frame(survey->series, group->worst);
    g_autoptr(WhyExplanation) explanation = why_explanation_new(
        survey->capture, &question, survey->usual, survey->cancellable, survey->error);
    if (!explanation)
        return false;
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    g_autofree char *worst = why_explanation_dup_verdict(explanation);
    WhyFinding *finding =
        add(survey, WHY_FINDING_HITCH, dup_hitch_sentence(survey->findings->hitches, group, worst),
            group->lost);
    add_frames_of_group(finding, survey->findings->hitches, group);
    set_example(survey, finding, question, diagnosis);
    const WhySource *source =
        group->source == WHY_NONE ? NULL : &survey->capture->sources.at[group->source];
    if (source && source->rank != WHY_NONE && !diagnosis->is_spread)
        finding->rank = source->label;
    if (diagnosis->cause_count > 0 && why_cause_is_blind(diagnosis->causes))
        count_blind(survey, MIN(group->extra, group->lost), diagnosis->causes[0].evidence->longest,
                    question);
    return true;
}

static int compare_frames(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

static bool add_hitches(Survey *survey)
{
    const WhyHitches *hitches = survey->findings->hitches;
    const size_t len = hitches->groups.len;
    const size_t named = len > MAX_HITCH_FINDINGS ? MAX_HITCH_FINDINGS - 1 : len;
    for (size_t i = 0; i < named; i++)
        if (!add_hitch(survey, &hitches->groups.at[i]))
            return false;
    if (named == len)
        return true;
    WhyFinding *rest = add(survey, WHY_FINDING_HITCH, NULL, 0);
    for (size_t i = named; i < len; i++) {
        add_frames_of_group(rest, hitches, &hitches->groups.at[i]);
        rest->lost = why_time_add_saturating(rest->lost, hitches->groups.at[i].lost);
    }
    g_array_sort(rest->frames, compare_frames);
    rest->example = why_question_of_frame(survey->series, hitches->groups.at[named].worst);
    rest->has_example = true;
    /* Translators: there are always several frames and causes. */
    rest->sentence = g_strdup_printf(
        _("%s other frames lost %s to %s lesser causes."), why_text_count(rest->frames->len).text,
        why_time_brief(rest->lost).text, why_text_count(len - named).text);
    return true;
}

static void add_trend(Survey *survey)
{
    const WhyTrend *trend = &survey->usual->trend;
    if (trend->kind == WHY_TREND_NONE)
        return;
    WhyFinding *finding =
        add(survey, WHY_FINDING_TREND, why_usual_dup_trend_sentence(survey->usual), 0);
    for (uint32_t frame = trend->early_end; frame < survey->series->len; frame++) {
        const WhyTime growth = why_trend_level_at(trend, survey->series, frame) - trend->levels[0];
        finding->lost = why_time_add_saturating(finding->lost, MAX(growth, 0));
        g_array_append_val(finding->frames, frame);
    }
    set_example(survey, finding, why_question_of_frame(survey->series, trend->late_frame),
                survey->usual->trend_diagnosis);
}

static void append_late_stages(GString *text, const Survey *survey)
{
    const WhyFrameSeries *series = survey->series;
    WhyStr stage = WHY_STR_EMPTY;
    unsigned count = 0;
    for (const WhyFrame *frame = series->frames; frame < series->frames + series->len; frame++) {
        stage = stage == WHY_STR_EMPTY ? frame->late_stage : stage;
        count += stage != WHY_STR_EMPTY && frame->late_stage == stage;
    }
    g_autofree char *name =
        why_text_dup_printable(why_capture_text(survey->capture, stage), WHY_TEXT_NAME_CHARS);
    if (count > 0)
        g_string_append_printf(
            g_string_append_c(text, ' '),
            g_dngettext(GETTEXT_PACKAGE, "%u frame was done in time, and shown late because of %s.",
                        "%u frames were done in time, and shown late because of %s.", count),
            count, name);
}

/* Where slow frames are the rule, none is a hitch. The fast ones then show what could be. */
static bool append_fast_frames(GString *text, const Survey *survey, const WhyTree *usual)
{
    const WhyFrameSeries *series = survey->series;
    WhySubject fast[MAX_FAST_FRAMES];
    uint32_t count = 0;
    for (const WhyFrame *frame = series->frames; frame < series->frames + series->len; frame++)
        if (why_frame_duration(frame) < why_tree_duration(usual) / FAST &&
            count++ < MAX_FAST_FRAMES)
            fast[count - 1] = why_subject_of_frame(frame);
    if (count < MAX(3, series->len / 25))
        return true;
    g_autoptr(WhyTree) tree = why_tree_new_of_subjects(
        survey->capture, fast, MIN(count, MAX_FAST_FRAMES), survey->cancellable, survey->error);
    g_autoptr(WhyDiagnosis) diagnosis =
        tree ? why_diagnosis_new(survey->capture, usual->subjects.at[usual->subjects.len / 2], tree,
                                 survey->cancellable, survey->error)
             : NULL;
    if (!diagnosis)
        return false;
    diagnosis->is_against_others = true;
    g_autofree char *clause = why_diagnosis_dup_clause(diagnosis);
    g_string_append_printf(g_string_append_c(text, ' '),
                           /* Translators: there are always several frames. The last %s is a clause
                              such as "Physics ran 5 ms longer". */
                           _("%s frames take only about %s; against those, %s."),
                           why_text_count(count).text, why_time_brief(why_tree_duration(tree)).text,
                           clause);
    return true;
}

static WhyTime multiply_saturating(WhyTime time, uint32_t count)
{
    return time > INT64_MAX / count ? INT64_MAX : time * count;
}

static bool add_bound(Survey *survey, WhyTime budget)
{
    const WhyFrameSeries *series = survey->series;
    const bool has_usual = series->len > 2;
    const WhySubject worst = why_subject_of_frame(&series->frames[series->worst]);
    g_autoptr(WhyTree) tree = has_usual
                                  ? why_tree_ref(survey->usual->tree)
                                  : why_tree_new_of_subjects(survey->capture, &worst, 1,
                                                             survey->cancellable, survey->error);
    if (!tree)
        return false;
    g_autoptr(WhyMemory) memory = why_memory_new_scratch(survey->cancellable);
    const WhyBound bound = why_bound_find(memory, series, tree, survey->usual);
    g_autofree char *limit = bound.text;
    const WhyTime duration = why_tree_duration(tree);
    const WhyTime over =
        budget > 0 && duration - budget > budget / WHY_USUAL_WITHIN ? duration - budget : 0;
    GString *text = g_string_new(limit);
    if (over > 0)
        g_string_append_printf(g_string_append_c(text, ' '), _("It is %s over the budget of %s."),
                               why_time_brief(over).text, why_time_brief(budget).text);
    append_late_stages(text, survey);
    if (has_usual && (over > 0 || (budget == 0 && survey->usual->norm.pace == 0)) &&
        survey->usual->trend.kind == WHY_TREND_NONE && !append_fast_frames(text, survey, tree)) {
        g_string_free(text, TRUE);
        return false;
    }
    if (survey->findings->list->len == 0 && text->len == strlen(limit) && has_usual &&
        survey->scope == WHY_FINDINGS_OF_CAPTURE)
        g_string_prepend(g_string_prepend_c(text, ' '), _("Nothing stands out."));
    WhyFinding *finding = add(survey, WHY_FINDING_BOUND, g_string_free(text, FALSE),
                              multiply_saturating(over, has_usual ? series->len : 1));
    finding->shares = why_shares_of_parts(tree, &bound.parts);
    if (why_holds_percent(bound.blind_time, duration, LEAST_BLIND))
        count_blind(survey, multiply_saturating(bound.blind_time, series->len), bound.blind_piece,
                    why_question_of_range(bound.blind_piece.track, bound.blind_piece.range));
    return true;
}

static bool add_span(Survey *survey, uint32_t number)
{
    const WhyQuestion question = why_question_of_span(survey->capture, number);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(survey->capture, &question, NULL, survey->cancellable, survey->error);
    if (!explanation)
        return false;
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    set_example(survey,
                add(survey, WHY_FINDING_SPAN, why_explanation_dup_verdict(explanation),
                    why_explanation_duration(explanation)),
                question, diagnosis);
    if (diagnosis->cause_count > 0 && why_cause_is_blind(diagnosis->causes))
        count_blind(survey, why_cause_excess(diagnosis->causes),
                    diagnosis->causes[0].evidence->longest, question);
    return true;
}

/* Unexplained time is a part of other findings or of every frame, and no further loss. */
static void add_blind_spot(Survey *survey, char *sentence, WhyQuestion example)
{
    WhyFinding *finding = add(survey, WHY_FINDING_BLIND, sentence, 0);
    finding->example = example;
    finding->has_example = true;
}

static void add_blind(Survey *survey)
{
    const WhyCapture *capture = survey->capture;
    const WhyPiece *piece = &survey->blindest;
    if (survey->findings->list->len == 0)
        add(survey, WHY_FINDING_BLIND,
            g_strdup(
                _("The capture shows no work that takes time, so it cannot say where time went. "
                  "Record slices, a run of samples or the scheduler.")),
            0);
    if (survey->naming_advice)
        add_blind_spot(survey, g_strdup(survey->naming_advice), survey->nameless_question);
    WhyTime greatest_loss = 0;
    for (unsigned i = 0; i < survey->findings->list->len; i++)
        greatest_loss =
            MAX(greatest_loss, g_array_index(survey->findings->list, WhyFinding, i).lost);
    if (!why_holds_percent(survey->blind_time, greatest_loss, LEAST_BLIND))
        return;
    g_autofree char *track = why_track_dup_short(capture, piece->track, piece->track);
    /* Translators: the last %s is a sentence on how to record more. */
    add_blind_spot(
        survey,
        g_strdup_printf(
            _("The capture does not explain %s of the critical path, most of it on %s. %s"),
            why_time_brief(survey->blind_time).text, track,
            why_get_recording_advice(capture, piece->track, piece->is_measured)),
        survey->blindest_question);
}

/* An inferred loop is taken to have stopped during a long silence, which may have been a freeze. */
static void add_pause(Survey *survey)
{
    const WhyFrameSeries *series = survey->series;
    uint32_t adjoining = 0;
    uint32_t before = 0;
    WhyTime longest = 0;
    for (uint32_t i = 0; series->origin != WHY_FRAMES_MARKED && i + 1 < series->len; i++) {
        const WhyTime gap = series->frames[i + 1].start - series->frames[i].end;
        adjoining += gap == 0;
        before = gap > longest ? i : before;
        longest = MAX(longest, gap);
    }
    if (longest < WHY_SECOND || adjoining < series->len / 2)
        return;
    const WhyFrame *frame = &series->frames[before];
    add_blind_spot(
        survey,
        g_strdup_printf(_("The loop stood still for %s after frame %u. The capture does not say "
                          "whether it was paused or froze, so that time is in no frame."),
                        why_time_brief(longest).text, before),
        why_question_of_range(frame->subject, (WhyRange){frame->end, frame->end + longest}));
}

/* Of the frames with these numbers, or of all for NULL. */
static void fill_skyline(WhySkyline *skyline, const WhyFrameSeries *series, const GArray *numbers)
{
    skyline->len = MIN(series->len, WHY_SKYLINE_COLUMNS);
    for (uint32_t i = 0; i < (numbers ? numbers->len : series->len); i++) {
        const uint32_t frame = numbers ? g_array_index(numbers, uint32_t, i) : i;
        WhyTime *longest = &skyline->longest[(uint64_t)frame * skyline->len / series->len];
        *longest = MAX(*longest, why_frame_duration(&series->frames[frame]));
    }
}

static void fill_skylines(WhyFindings *findings, const WhyFrameSeries *series)
{
    fill_skyline(&findings->skyline, series, NULL);
    for (unsigned i = 0; i < findings->list->len; i++) {
        WhyFinding *finding = &g_array_index(findings->list, WhyFinding, i);
        fill_skyline(&finding->skyline, series, finding->frames);
    }
}

static int compare_findings(const void *first, const void *second)
{
    const WhyFinding *a = first;
    const WhyFinding *b = second;
    return a->lost > b->lost ? -1 : a->lost < b->lost;
}

WhyFindings *why_findings_new(const WhyCapture *capture, const WhyFrameSeries *series,
                              WhyUsual *usual, WhyTime budget, WhyFindingsScope scope,
                              GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyFindings) findings = g_atomic_rc_box_new0(WhyFindings);
    findings->list = g_array_new(FALSE, FALSE, sizeof(WhyFinding));
    g_array_set_clear_func(findings->list, clear_finding);
    Survey survey = {findings, capture, series, usual, scope, cancellable, .error = error};
    for (uint32_t i = 0; i < MIN(capture->spans.len, MAX_SPAN_FINDINGS); i++)
        if ((!series ||
             (scope == WHY_FINDINGS_OF_CAPTURE && capture->spans.at[i].kind != WHY_SPAN_BUSIEST)) &&
            !add_span(&survey, i))
            return NULL;
    if (series) {
        findings->hitches = why_hitches_new(capture, series, usual, budget, cancellable, error);
        if (!findings->hitches || !add_hitches(&survey))
            return NULL;
        add_trend(&survey);
        add_pause(&survey);
        if (!add_bound(&survey, budget))
            return NULL;
        fill_skylines(findings, series);
    }
    add_blind(&survey);
    g_array_sort(findings->list, compare_findings);
    return g_steal_pointer(&findings);
}

WhyFindings *why_findings_ref(WhyFindings *findings)
{
    return g_atomic_rc_box_acquire(findings);
}

static void clear_findings(void *data)
{
    WhyFindings *findings = data;
    g_array_unref(findings->list);
    g_clear_pointer(&findings->hitches, why_hitches_unref);
}

void why_findings_unref(WhyFindings *findings)
{
    g_atomic_rc_box_release_full(findings, clear_findings);
}

const char *why_finding_kind_get_id(WhyFindingKind kind)
{
    static const char *const ids[] = {"hitch", "trend", "bound", "span", "blind"};
    return ids[kind];
}

const char *why_finding_kind_get_title(WhyFindingKind kind)
{
    static const char *const titles[] = {N_("Hitch"), N_("Trend"), N_("Bound"), N_("Span"),
                                         N_("Blind spot")};
    return _(titles[kind]);
}
