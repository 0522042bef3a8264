/* Reports the problems that are found while finishing, each placed by time, track and file. */
#include "why-staging.h"

#include "why-inputs.h"

#include <glib/gi18n-lib.h>

static bool can_have_problem(const WhyBuilder *builder, uint32_t source, WhyProblem problem)
{
    const bool is_scheduler_problem =
        problem == WHY_PROBLEM_MISSING_SWITCH || problem == WHY_PROBLEM_LOST_EVENTS ||
        problem == WHY_PROBLEM_NO_SWITCHES || problem == WHY_PROBLEM_OVERLAPPING_SCHED_SLICE;
    const WhyStagedSource *staged = &builder->sources.at[source];
    return is_scheduler_problem ? staged->has_scheduler : !staged->has_only_scheduler;
}

/* For a problem that has no track: names the files that cover its time and hold the kind of events
 * that it is about, as in "a.json or b.json". NULL if there are none. */
static const char *find_suspects(WhyBuilder *builder, WhyProblem problem, WhyTime time)
{
    WhyCapture *capture = builder->capture;
    g_autofree char *names = NULL;
    uint32_t last_input = WHY_NONE;
    for (uint32_t i = 0; i < capture->sources.len; i++) {
        const WhySource *source = &capture->sources.at[i];
        if (source->input == last_input ||
            !why_extents_meet(source->extent, (WhyRange){time, time}) ||
            !can_have_problem(builder, i, problem))
            continue;
        const char *name = why_capture_text(capture, source->name);
        g_autofree char *earlier = g_steal_pointer(&names);
        /* Translators: two files, of which one has a problem. */
        names = earlier ? g_strdup_printf(_("%s or %s"), earlier, name) : g_strdup(name);
        last_input = source->input;
    }
    return names ? why_capture_text(capture, why_builder_printf(builder, "%s", names)) : NULL;
}

void why_builder_report_at(WhyBuilder *builder, WhyProblem problem, uint64_t count,
                           WhyTrackId track, WhyTime time)
{
    WhyCapture *capture = builder->capture;
    WhyReport *report = &capture->report;

    if (why_capture_count_inputs(capture) > 1)
        report->file =
            track == WHY_NONE
                ? find_suspects(builder, problem, time + capture->origin)
                : why_capture_text(capture,
                                   capture->sources.at[why_track_source(capture, track)].name);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problem)) {
        const WhyShortText when = why_time_exact(time);
        /* Translators: a time and the name of a track. */
        place = track == WHY_NONE
                    ? g_strdup(when.text)
                    : g_strdup_printf(_("%s on %s"), when.text, why_track_name(capture, track));
    }
    why_report_add(report, problem, count, place);
    report->file = NULL;
}

void why_builder_report_tally(WhyBuilder *builder, WhyProblem problem, WhyTally tally,
                              WhyTrackId track)
{
    if (tally.count > 0)
        why_builder_report_at(builder, problem, tally.count, track,
                              tally.first - builder->capture->origin);
}

void why_builder_report_tallies(WhyBuilder *builder)
{
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        why_builder_report_tally(builder, problem, builder->tallies[problem], WHY_NONE);
}

void why_builder_report_in_source(WhyBuilder *builder, WhyProblem problem, uint32_t source,
                                  const char *place)
{
    WhyCapture *capture = builder->capture;
    capture->report.file = why_capture_text(capture, capture->sources.at[source].name);
    why_report_add(&capture->report, problem, 1, place);
    capture->report.file = NULL;
}
