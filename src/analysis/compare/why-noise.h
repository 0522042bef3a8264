/* The two statistical tests of a comparison; docs/comparing.md states how they are used.
 *
 * Neighbouring frames are alike, so they are no independent samples. Both runs are therefore cut
 * into as many blocks, and each block gives one figure. Blocks are paired by their place, which
 * cancels what both runs do at the same point. The differences go into Tukey and McLaughlin's
 * t-test, which drops the highest and the lowest fifth, as a burst of other work would be there. */
#pragma once

#include "why-shared-names.h"

/* With fewer values on one side, nothing is known of the noise. */
#define WHY_LEAST_TO_TEST 3

/* In time order, and at least one. */
typedef struct {
    const WhyTime *at;
    size_t len;
} WhyTimeList;

typedef enum {
    /* Other work on the machine only adds time, so this shows best what the program needs. */
    WHY_BLOCK_P10,
    WHY_BLOCK_MEAN,
    WHY_BLOCK_P95,
} WhyBlockFigure;

typedef struct {
    /* The mean of the old blocks' figures, and how much the new ones exceed them. */
    double old;
    double change;
    /* How likely noise is to go that far in that direction. It is 0 if nothing is known of noise.
     */
    double chance;
} WhyDifference;

/* False when memory is refused. */
bool why_noise_compare(WhyMemory *memory, const WhyTimeList times[WHY_SIDES], WhyBlockFigure figure,
                       WhyDifference *difference);
/* The chance that Student's t exceeds `t`, which is not negative. */
double why_noise_student_tail(double t, unsigned degrees);
/* Fisher's test: the chance that `hits` or more of all hits fall among the first `len` frames, if
 * each frame is as likely to have one. */
double why_noise_count_chance(size_t hits, size_t len, size_t other_hits, size_t other_len);
