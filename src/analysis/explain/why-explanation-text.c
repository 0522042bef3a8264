/* Puts a WhyExplanation (why-explanation.h) into sentences. */
#include "why-explanation.h"

#include "why-cause-text.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Causes clearly exceed the time lost if they do so by this many percent of it. */
#define LEAST_SURPLUS 10

static const WhyFrame *get_frame(const WhyQuestion *question)
{
    return question->series ? &question->series->frames[question->number] : NULL;
}

static bool is_unfinished(const WhyCapture *capture, const WhyQuestion *question)
{
    return question->series ? get_frame(question)->status == WHY_FRAME_UNFINISHED
                            : question->topic == WHY_ABOUT_SLICE &&
                                  why_slice_is_unfinished(capture, question->number);
}

/* Whether the cause is only the slice or task that is asked about. */
static bool is_own_cause(const WhyExplanation *explanation)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyCapture *capture = diagnosis->capture;
    const WhyQuestion *question = &explanation->question;
    const WhyCause *cause = diagnosis->causes;
    if ((question->topic != WHY_ABOUT_SLICE && question->topic != WHY_ABOUT_TASK) ||
        diagnosis->cause_count != 1 || diagnosis->is_spread ||
        (cause->state != WHY_PATH_RUNNING && !cause->is_mixed) ||
        cause->change == WHY_CHANGE_MORE || cause->waiter.thread != WHY_NONE)
        return false;
    return diagnosis->tree->nodes.at[cause->node].name.key ==
           why_question_get_label(capture, question)->key;
}

/* Says how the causes can clearly exceed all the time that was lost, which is `extra`. */
static void add_shrinkage(const WhyExplanation *explanation, WhyTime extra, char **clause)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    WhyTime surplus = -extra;
    for (uint32_t i = 0; !diagnosis->is_spread && i < diagnosis->cause_count; i++)
        surplus = why_time_add_saturating(surplus, MAX(why_cause_excess(&diagnosis->causes[i]), 0));
    if (!why_diagnosis_has_usual(diagnosis) || !why_holds_percent(surplus, extra, LEAST_SURPLUS))
        return;
    WhyTime waits = 0;
    for (size_t i = 0; i < explanation->lines.len; i++) {
        const WhyExplanationLine *line = &explanation->lines.at[i];
        waits += line->state == WHY_PATH_RUNNING ? 0 : MAX(line->typical - line->time, 0);
    }
    /* Translators: a clause such as "Physics ran 5 ms longer". */
    why_text_replace(
        clause, g_strdup_printf(why_holds_percent(waits, surplus, WHY_MOST)
                                    ? _("%s (a shorter wait made up for some of that)")
                                    : _("%s (shorter work elsewhere made up for some of that)"),
                                *clause));
}

/* The first sentence: how long the subject took, and why. */
static void append_verdict(GString *text, const WhyExplanation *explanation)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyTime typical = why_tree_duration(explanation->typical);
    const WhyTime extra = why_explanation_duration(explanation) - typical;
    g_autofree char *title = why_question_dup_title(diagnosis->capture, &explanation->question);
    /* Translators: a title such as "Frame 4", and a length of time. */
    g_autofree char *took = g_strdup_printf(
        is_unfinished(diagnosis->capture, &explanation->question) ? _("%s had not ended after %s")
                                                                  : _("%s took %s"),
        title, why_time_brief(why_explanation_duration(explanation)).text);
    g_autofree char *clause = is_own_cause(explanation) ? why_diagnosis_dup_inner_clause(diagnosis)
                                                        : why_diagnosis_dup_clause(diagnosis);
    add_shrinkage(explanation, extra, &clause);
    /* Translators: these begin with "Frame 4 took 41 ms", and end with a clause such as "Physics
     * ran for 5 ms". */
    if (explanation->typical->subjects.len == 0)
        g_string_append_printf(text, _("%s: %s."), took, clause);
    else if (why_diagnosis_has_usual(diagnosis))
        g_string_append_printf(text, _("%s, %s more than usual: %s."), took,
                               why_time_brief(extra).text, clause);
    else if (extra < -typical / WHY_USUAL_WITHIN)
        g_string_append_printf(text, _("%s, %s less than usual; %s."), took,
                               why_time_brief(-extra).text, clause);
    else
        g_string_append_printf(text, _("%s, about as long as usual; %s."), took, clause);
}

/* In a pipeline, the frame that waits is often not the one whose work is slow. */
static void append_earlier_frame(GString *text, const WhyExplanation *explanation)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyQuestion *question = &explanation->question;
    if (!question->series || diagnosis->cause_count == 0 || diagnosis->is_spread)
        return;
    const uint32_t segment = diagnosis->causes[0].evidence->longest.segment;
    const WhyStage *stage = why_segment_interval(diagnosis->path, segment)->stage;
    const WhyTime handout = why_segment_find_handout(diagnosis->capture, diagnosis->path, segment);
    const uint32_t frame = handout == WHY_TIME_NONE || handout >= question->subject.window.start
                               ? WHY_NONE
                               : why_frame_series_find(question->series, handout);
    if (frame != WHY_NONE && handout <= question->series->frames[frame].end)
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("That is the work of frame %u, which this one had to wait for."),
                               frame);
    else if (stage && stage->is_behind)
        g_string_append_printf(
            text, " %s",
            _("That is the work of an earlier frame, which this one had to wait for."));
}

static void append_meanwhile(GString *text, const WhyExplanation *explanation)
{
    const WhyDiagnosis *work = explanation->meanwhile;
    if (!work)
        return;
    g_autofree char *thread = why_track_dup_short(work->capture, work->path->subject.track,
                                                  explanation->question.subject.track);
    g_autofree char *clause = why_diagnosis_dup_clause(work);
    g_string_append_c(text, ' ');
    /* Translators: a thread, and perhaps a clause such as "Physics ran for 5 ms". */
    if (work->tree->nodes.at[work->causes[0].node].is_meaningful)
        g_string_append_printf(
            text,
            _("That ended together with work on %s, though no link between them is recorded: %s."),
            thread, clause);
    else
        g_string_append_printf(
            text,
            _("That ended together with work on %s, though no link between them is recorded."),
            thread);
}

/* Without an excess to explain, the question is what bounds the frame. */
static void append_gpu_use(GString *text, const WhyExplanation *explanation)
{
    const WhyQuestion *question = &explanation->question;
    if (!question->series || !question->series->gpu_times ||
        why_diagnosis_has_usual(explanation->diagnosis))
        return;
    const WhyTime busy = question->series->gpu_times[question->number];
    if (busy != WHY_TIME_NONE)
        g_string_append_printf(g_string_append_c(text, ' '), _("The GPU was busy with it for %s."),
                               why_time_brief(busy).text);
}

static void append_trend(GString *text, const WhyExplanation *explanation)
{
    const WhyQuestion *question = &explanation->question;
    const WhyUsual *usual = explanation->usual;
    if (!usual || usual->trend.kind == WHY_TREND_NONE || question->number < usual->trend.early_end)
        return;
    g_autofree char *trend = why_usual_dup_trend_sentence(usual);
    g_string_append_printf(text, " %s", trend);
}

char *why_explanation_dup_verdict(const WhyExplanation *explanation)
{
    const WhyCapture *capture = explanation->diagnosis->capture;
    const WhyQuestion *question = &explanation->question;
    GString *text = g_string_new(NULL);
    append_verdict(text, explanation);
    append_earlier_frame(text, explanation);
    append_meanwhile(text, explanation);
    why_diagnosis_append_companion(explanation->diagnosis, text);
    if (question->series && get_frame(question)->late_stage != WHY_STR_EMPTY) {
        g_autofree char *stage = why_text_dup_printable(
            why_capture_text(capture, get_frame(question)->late_stage), WHY_TEXT_NAME_CHARS);
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("It was done in time, and shown late because of %s."), stage);
    }
    return g_string_free(text, FALSE);
}

char *why_explanation_dup_sentence(const WhyExplanation *explanation)
{
    g_autofree char *verdict = why_explanation_dup_verdict(explanation);
    GString *text = g_string_new(verdict);
    why_diagnosis_append_blindness(explanation->diagnosis, text);
    append_gpu_use(text, explanation);
    append_trend(text, explanation);
    if (explanation->question.series && explanation->typical->subjects.len == 0)
        g_string_append_printf(text, " %s", _("There are too few frames to say what is usual."));
    return g_string_free(text, FALSE);
}

char *why_explanation_dup_caveat(const WhyExplanation *explanation)
{
    const WhyCapture *capture = explanation->diagnosis->capture;
    const WhyFrameSeries *series = explanation->question.series;
    g_autofree char *inference = series ? why_series_dup_inference_note(capture, series) : NULL;
    if (why_graph_has_dependencies(capture))
        return g_steal_pointer(&inference);
    const char *alone =
        _("Only this thread’s own calls can be seen, as nothing says what waits for what.");
    return inference ? g_strconcat(inference, " ", alone, NULL) : g_strdup(alone);
}

char *why_explanation_dup_line_times(const WhyExplanation *explanation,
                                     const WhyExplanationLine *line)
{
    const char *state = why_path_state_get_title(line->state);
    const WhyShortText time = why_time_brief(line->time);
    /* Translators: in each of these, a state such as "Queued", and lengths of time. */
    if (explanation->typical->subjects.len == 0)
        return g_strdup_printf(_("%s %s"), state, time.text);
    return line->typical == 0
               ? g_strdup_printf(_("%s %s on the path, usually none"), state, time.text)
               : g_strdup_printf(_("%s %s, usually %s"), state, time.text,
                                 why_time_brief(line->typical).text);
}

/* Begins a line with a signed time, aligned to the right. */
static void append_extra(GString *text, WhyTime time)
{
    const WhyShortText extra = why_time_signed(time);
    g_string_append_printf(text, "\n%*s%s  ", (int)MAX(11 - g_utf8_strlen(extra.text, -1), 0), "",
                           extra.text);
}

char *why_explanation_dup_text(const WhyExplanation *explanation)
{
    g_autofree char *sentence = why_explanation_dup_sentence(explanation);
    g_autofree char *caveat = why_explanation_dup_caveat(explanation);
    GString *text = g_string_append_c(g_string_new(sentence), '\n');
    if (caveat)
        g_string_append_printf(text, "%s\n", caveat);

    WhyTime rest = why_explanation_duration(explanation) - why_tree_duration(explanation->typical);
    const size_t shown = MIN(explanation->lines.len, WHY_DETAILED_LINES);
    for (size_t i = 0; i < shown; i++) {
        const WhyExplanationLine *line = &explanation->lines.at[i];
        g_autofree char *name =
            why_node_name_dup_short(explanation->diagnosis->capture, line->name);
        g_autofree char *times = why_explanation_dup_line_times(explanation, line);
        append_extra(text, line->time - line->typical);
        g_string_append_printf(text, "%s: %s", name, times);
        rest -= line->time - line->typical;
    }
    if (shown < explanation->lines.len) {
        append_extra(text, rest);
        g_string_append(text, _("All the rest"));
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
