/* What a comparison knows of two captures: the frames of each, or else one span, and their critical
 * paths. Functions give false or NULL when memory is refused or the work is cancelled. */
#pragma once

#include "why-frames.h"
#include "why-question.h"
#include "why-shared-names.h"

typedef struct {
    const WhyCapture *capture;
    /* In time order. There are none if the captures are compared whole. */
    WhySubjects subjects;
    /* The subjects are every so many frames. It is 1 unless many frames overlap. */
    uint32_t stride;
    /* For each subject: its length, and that less its spare time. */
    WhyTime *durations;
    WhyTime *busy_times;
    /* Of all subjects, with their shares. */
    WhyTree *tree;
    WhySharedId *name_of_total;
} WhySurvey;

/* Start with zeroes, `names` and `cancellable`. All tables are in the memory of `names`. */
typedef struct {
    WhySharedNames names;
    GCancellable *cancellable;
    WhySurvey of[WHY_SIDES];
    /* The name in which a paced loop sleeps, if only its length shows that; or WHY_NONE. */
    WhySharedId pacer;
} WhySurveys;

/* Takes the frames of both series or, without those, both first spans if `of_spans` is set. */
bool why_surveys_fill(WhySurveys *surveys, const WhyFrameSeries *const series[WHY_SIDES],
                      bool of_spans);
void why_surveys_clear(WhySurveys *surveys);

static inline WhySharedId why_survey_name_of(const WhySurvey *survey, WhyNodeId node)
{
    return survey->name_of_total[survey->tree->nodes.at[node].total];
}

/* That of the capture, where there are no subjects. */
static inline WhyTime why_survey_mean_length(const WhySurvey *survey)
{
    return survey->subjects.len > 0 ? why_tree_mean(survey->tree, survey->tree->time.all)
                                    : survey->capture->duration;
}

/* Whether the usual frame of either capture has spare time. */
bool why_surveys_have_spare_time(const WhySurveys *surveys);
/* For each leaf of a tree of one side, whether it is spare time: a wait for the next tick. */
bool *why_surveys_mark_spare(WhySurveys *surveys, WhySide side, const WhyTree *tree);
/* Each subject's time inside a name, in one state or, for WHY_PATH_STATES, in all. */
WhyTime *why_surveys_times_inside(const WhySurveys *surveys, WhySide side, WhySharedId name,
                                  WhyPathState state);
