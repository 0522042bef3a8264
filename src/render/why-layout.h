/* Layout: turns a scene of the timeline into a draw list. */
#pragma once

#include "why-scene.h"

/* Replaces the list with the scene's picture. It visits only the rows in sight, and does work in
 * proportion to their pixels. */
void why_layout(const WhyScene *scene, WhyDrawList *list);
