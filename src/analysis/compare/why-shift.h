/* Decides whether frame times moved beyond noise, and which frames did. docs/comparing.md states
 * the rules. */
#pragma once

#include "why-costs.h"
#include "why-diagnosis.h"

typedef enum {
    /* The frames as a whole, or the span. */
    WHY_SHIFT_OF_ALL,
    /* Some frames, beyond any shift of all. */
    WHY_SHIFT_OF_SOME,
    /* The rest are told of, but are no change: frames that waited for a CPU, and a few slow ones.
     */
    WHY_SHIFT_OF_CROWDING,
    WHY_SHIFT_OF_HITCH,
} WhyShiftKind;

typedef struct {
    WhyShiftKind kind;
    WhySide slower;
    /* It is the frames' work that moved, and their spare time made up for it. */
    bool is_hidden;
    /* It only has more of what a shift of all frames has. */
    bool is_repeat;
    /* The percentile that shows it best, and its value on each side. */
    unsigned percent;
    WhyTime values[WHY_SIDES];
    /* How many of the slower side's subjects it is about, and the longest of them. */
    uint32_t count;
    uint32_t longest;
    /* The time that those lose in all. */
    double lost;
    WhyDiagnosis *diagnosis;
    /* The names of the diagnosis's causes, and of what grew on the workers that the first waited
     * for. WHY_NONE for a missing one. */
    WhySharedId causes[2];
    WhySharedId held_by;
} WhyShift;

/* One of all frames, and for each side one of some frames and one hitch. */
#define WHY_MAX_SHIFTS 5

/* Changes come first, of those the slower, and then the greater loss. */
typedef struct {
    WhyShift at[WHY_MAX_SHIFTS];
    uint32_t len;
} WhyShifts;

/* `least` is the share by which frames must move. Both surveys need a subject. False when memory is
 * refused or the work is cancelled. */
bool why_shifts_find(WhySurveys *surveys, const WhyCosts *costs, double least, WhyShifts *shifts);
void why_shifts_clear(WhyShifts *shifts);

static inline bool why_shift_is_change(const WhyShift *shift)
{
    return shift->kind == WHY_SHIFT_OF_ALL || shift->kind == WHY_SHIFT_OF_SOME;
}

static inline bool why_shifts_have_crowding(const WhyShifts *shifts)
{
    for (uint32_t i = 0; i < shifts->len; i++)
        if (shifts->at[i].kind == WHY_SHIFT_OF_CROWDING && !shifts->at[i].is_hidden)
            return true;
    return false;
}

/* A growth from old to new, as it is from the faster side to the slower. */
static inline WhyTime why_growth_towards(WhySide slower, WhyTime growth)
{
    return slower == WHY_NEW ? growth : -growth;
}
