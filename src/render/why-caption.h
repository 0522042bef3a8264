/* The words around an exported picture, which must speak for itself in a bug report: a title and a
 * sentence above the timeline, and below it a legend of the colours and the marks in view. */
#pragma once

#include "why-scene.h"

typedef struct {
    /* Pango markup. */
    char *head;
    char *foot;
} WhyCaption;

/* `list` is the scene's layout. `sentence` may be NULL. So may `scene`, and then the foot is. */
WhyCaption why_caption_new(const WhyScene *scene, const WhyDrawList *list, const char *title,
                           const char *sentence);
void why_caption_clear(WhyCaption *caption);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyCaption, why_caption_clear)
