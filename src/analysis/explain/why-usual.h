/* What is usual in a series of frames: the typical frame's tree, and any trend with its cause. It
 * never changes once made, so threads share it. */
#pragma once

#include "why-diagnosis.h"
#include "why-lateness.h"
#include "why-question.h"

/* Frames with a steady period are paced if they rest this many percent of it. */
#define WHY_LEAST_REST 10

typedef struct {
    /* It has no paths if there are fewer than two frames. */
    WhyTree *tree;
    /* The median time from one frame's start to the next one's if that is steady, or else 0. */
    WhyTime steady_period;
    WhyNorm norm;
    WhyTrend trend;
    /* With a trend, the typical tree of each of its stretches. */
    WhyTree *stretches[WHY_TREND_PARTS];
    /* A late frame against the early ones; NULL without a trend. */
    WhyDiagnosis *trend_diagnosis;
} WhyUsual;

WhyUsual *why_usual_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error);
WhyUsual *why_usual_ref(WhyUsual *usual);
void why_usual_unref(WhyUsual *usual);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyUsual, why_usual_unref)

/* The typical tree at a frame's time, which with a trend is not that of all frames. */
WhyTree *why_usual_get_tree_at(const WhyUsual *usual, const WhyFrameSeries *series, uint32_t frame);
/* The tree that a question is answered against, which never includes the question's own subject.
 * For a frame that stands out from a trend, it is that of its time. `usual` is that of a frame's
 * series, and otherwise NULL. */
WhyTree *why_usual_ref_tree_for(const WhyCapture *capture, const WhyUsual *usual,
                                const WhyQuestion *question, GCancellable *cancellable,
                                GError **error);
/* Translated sentences on what "usual" means. */
const char *why_usual_get_definition(void);
/* A sentence on the trend and its cause, or NULL if there is none. */
char *why_usual_dup_trend_sentence(const WhyUsual *usual);

static inline WhyTime why_tree_duration(const WhyTree *tree)
{
    return why_tree_mean(tree, tree->time.all);
}

/* Whether a budget or the frames' rhythm says that the loop waits for a tick. */
static inline bool why_usual_has_tick(const WhyUsual *usual, const WhyFrameSeries *series)
{
    return series->budget > 0 || usual->norm.pace > 0 || series->origin == WHY_FRAMES_FROM_CADENCE;
}
