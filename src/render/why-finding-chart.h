/* The small picture of a finding's evidence: its frames among all frames, and its worst frame
 * beside the usual one on one scale, with what the sentence names marked.
 *
 *          |            Frame 50  [....|### Animation ###]  33 ms
 *      |   |            Usual     [....]                     5 ms
 *     .|...|......      # Animation · Queued               +28 ms
 *     2 of 240 frames
 */
#pragma once

#include "why-draw-list.h"
#include "why-findings.h"

typedef struct {
    const WhyFindings *findings;
    const WhyFinding *finding;
    /* The finding's series, or NULL. */
    const WhyFrameSeries *series;
    /* 0 for none. */
    WhyTime budget;
    const WhyPalette *palette;
    int width;
    int height;
    int scale;
} WhyFindingChart;

/* The least height of a finding's picture, or 0 if it has nothing to show. */
int why_finding_chart_measure(const WhyFinding *finding);
void why_finding_chart_layout(const WhyFindingChart *chart, WhyDrawList *list);
