/* All that is known of why one path is longer than the usual ones or, without those, of where its
 * time went: the causes that why-blame.h picks, each with its evidence. */
#pragma once

#include "why-census.h"
#include "why-companion.h"
#include "why-parts.h"
#include "why-waiter.h"

#define WHY_MAX_NAMED_CALLERS 3

typedef enum {
    /* There is no usual to compare with. */
    WHY_CHANGE_NONE,
    WHY_CHANGE_NEW,
    WHY_CHANGE_LONGER,
    WHY_CHANGE_MORE,
} WhyCauseChange;

typedef struct {
    WhyNodeId node;
    WhyPathState state;
    WhyCauseChange change;
    /* The time inside the cause's name, in this path and in a usual one. */
    WhyStateTimes time;
    WhyStateTimes usual;
    /* It both ran and was off the CPU for no known reason, as a thread on a busy machine is. */
    bool is_mixed;
    /* The leaf inside the name that has the greatest excess in the cause's state. */
    const WhyLeaf *evidence;
    /* The path of that leaf's longest piece. */
    WhyPath *path;
    /* The callers worth naming, the outermost first. */
    WhyNodeId callers[WHY_MAX_NAMED_CALLERS];
    uint32_t caller_count;
    /* A call inside the cause that holds most of its excess, or WHY_NONE. Without one, and unless
     * the cause spends most of the excess itself, it has parts. */
    WhyNodeId inner;
    WhyParts parts;
    /* Set for slices and tasks. */
    WhyCensusCount census;
    WhyCensusCount usual_census;
    /* If the cause is one call, of which the path has only a part: the lengths of the call and of
     * that part. Otherwise 0. */
    WhyTime whole_call;
    WhyTime call_on_path;
    WhyWaiter waiter;
    WhyWaiter first_waiter;
    WhyOccupants occupants;
    WhyCompanion companion;
} WhyCause;

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    /* NULL for a diagnosis of trees. */
    WhyPath *path;
    WhyTree *tree;
    WhyTree *usual;
    WhyContrast contrast;
    /* There are none if the path is empty, or nothing exceeds the usual. */
    WhyCause causes[2];
    uint32_t cause_count;
    /* No cause holds most of the excess. `parts` then has the largest parts of all of it. */
    bool is_spread;
    WhyParts parts;
    /* `usual` is of frames from earlier on, or of the fastest, and not of the usual ones. */
    bool is_against_others;
} WhyDiagnosis;

/* `usual` is NULL, or has no paths, if there is nothing to compare with. */
WhyDiagnosis *why_diagnosis_new(const WhyCapture *capture, WhySubject subject, WhyTree *usual,
                                GCancellable *cancellable, GError **error);
/* Why the paths of `tree` are longer than those of `other`, in the mean. `other` may be of another
 * capture, if it has this one's names. The causes have no `change`, census or companion. */
WhyDiagnosis *why_diagnosis_new_of_trees(WhyTree *tree, WhyTree *other, GCancellable *cancellable,
                                         GError **error);
void why_diagnosis_free(WhyDiagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyDiagnosis, why_diagnosis_free)

static inline bool why_diagnosis_has_usual(const WhyDiagnosis *diagnosis)
{
    return diagnosis->usual->subjects.len > 0;
}

static inline WhyTime why_cause_excess(const WhyCause *cause)
{
    return cause->is_mixed ? cause->time.all - cause->usual.all
                           : cause->time.of[cause->state] - cause->usual.of[cause->state];
}

static inline bool why_cause_is_blind(const WhyCause *cause)
{
    return why_leaf_is_blind(cause->evidence) && !cause->is_mixed;
}

/* Whether only slices or wall-clock samples show the cause, which do not say that its thread was on
 * the CPU.
 */
bool why_cause_may_have_waited(const WhyDiagnosis *diagnosis, const WhyCause *cause);
/* The whole names from the worker down to the cause. */
GPtrArray *why_cause_dup_stack(const WhyDiagnosis *diagnosis, const WhyCause *cause);
/* NULL for WHY_CHANGE_NONE. */
const char *why_cause_change_get_id(WhyCauseChange change);
