/* The colours of every picture, for each style. */
#pragma once

#include "why-frames.h"

/* 0xAARRGGBB, not premultiplied. */
typedef uint32_t WhyColor;

#define WHY_PALETTE_FILLS 32

/* What a slice's colour follows. The settings schema has the same numbers. */
typedef enum { WHY_COLOR_BY_NAME, WHY_COLOR_BY_CATEGORY, WHY_COLOR_BY_THREAD } WhyColoring;

typedef struct {
    bool dark;
    bool high_contrast;
    /* For colour-blind users: colours that carry a meaning differ in lightness, or along the axis
     * from blue to yellow. */
    bool color_blind;
    WhyColoring coloring;
} WhyStyle;

typedef struct {
    WhyColoring coloring;
    WhyColor background;
    /* `panel` lies behind track names and the ruler, and `header` behind a process's name. */
    WhyColor panel;
    WhyColor header;
    WhyColor grid;
    WhyColor border;
    WhyColor text;
    WhyColor faint_text;
    WhyColor accent;
    /* Arrows from prerequisites, to subsequents, and between nested tasks. */
    WhyColor arrow;
    WhyColor onward_arrow;
    WhyColor nested_arrow;
    WhyColor states[WHY_PATH_STATES];
    WhyColor tints[WHY_TINTS];
    /* A task while it waits for its prerequisites, and while it waits for nested tasks. */
    WhyColor held;
    WhyColor nesting;
    WhyColor note;
    WhyColor culprit;
    WhyColor gpu;
    WhyColor on_time;
    WhyColor late;
    WhyColor very_late;
    /* Fills for what grew and shrank: orange and blue, which all kinds of colour vision tell apart.
     */
    WhyColor slower;
    WhyColor faster;
    /* Slices that a search did not match. */
    WhyColor dimmed;
    /* The colours that slices get by a hash, such as that of their name. */
    WhyColor fills[WHY_PALETTE_FILLS];
} WhyPalette;

void why_palette_init(WhyPalette *palette, WhyStyle style);

static inline WhyColor why_palette_fill(const WhyPalette *palette, uint32_t hash)
{
    return palette->fills[(hash * 0x9e3779b1U >> 16) % WHY_PALETTE_FILLS];
}

static inline WhyColor why_color_with_alpha(WhyColor color, uint8_t alpha)
{
    return (color & 0xffffff) | (uint32_t)alpha << 24;
}

/* Black or white, whichever reads better on a colour. */
static inline WhyColor why_color_ink(WhyColor under)
{
    return 3 * (under >> 16 & 0xff) + 6 * (under >> 8 & 0xff) + (under & 0xff) > 1400 ? 0xff000000
                                                                                      : 0xffffffff;
}

/* `over` on top of an opaque `under`, with an opacity from 0 to 255. */
static inline WhyColor why_color_mix(WhyColor under, WhyColor over, uint32_t opacity)
{
    const uint32_t weight = opacity + (opacity >> 7);
    const uint32_t red_blue = (over & 0xff00ff) * weight + (under & 0xff00ff) * (256 - weight);
    const uint32_t green = (over & 0xff00) * weight + (under & 0xff00) * (256 - weight);
    return 0xff000000 | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}
