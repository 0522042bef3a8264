#pragma once

#include "why-draw-list.h"
#include "why-scene.h"

/* Replaces the list with the scene's picture. It visits only the rows in sight, and does work in
 * proportion to their pixels. */
void why_layout(const WhyScene *scene, WhyDrawList *list);
