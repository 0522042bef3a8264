#include "why-palette.h"

#include <glib.h>
#include <math.h>

static uint32_t encode_channel(double linear)
{
    linear = CLAMP(linear, 0, 1);
    return (uint32_t)lround(
        255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* Oklch keeps lightness even across hues, so one text colour reads on every fill. */
static WhyColor from_oklch(double lightness, double chroma, double hue)
{
    const double a = chroma * cos(hue);
    const double b = chroma * sin(hue);
    const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return 0xff000000 |
           encode_channel(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_channel(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_channel(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

void why_palette_init(WhyPalette *palette, bool dark)
{
    static const WhyPalette light_theme = {
        .background = 0xffffffff,
        .panel = 0xfffafafa,
        .band = 0xffefeff1,
        .grid = 0xfff1f1f3,
        .border = 0xffdcdce0,
        .text = 0xff1f2026,
        .faint_text = 0xff696b74,
        .accent = 0xff1c71d8,
        .arrow = 0xffc01c28,
        .onward_arrow = 0xff1a5fb4,
        .nested_arrow = 0xff813d9c,
        .states = {0xff6fcf90, 0xfff8c05a, 0xfff5935f, 0xff8fbdf2, 0xffc3a2ec, 0xfff2a0d8,
                   0xff72d5d5, 0xffe4dc62, 0xfff28b8b, 0xffbfc0c7},
        .held = 0xfff2a3a0,
        .nesting = 0xffd0aee6,

        .gpu = 0xff613583,
        .on_time = 0xff8fb4dd,
        .late = 0xffeda73b,
        .very_late = 0xffe0524d,
        .dimmed = 0xffe1e1e6,
    };
    static const WhyPalette dark_theme = {
        .background = 0xff1e1e1e,
        .panel = 0xff242424,
        .band = 0xff303032,
        .grid = 0xff28282a,
        .border = 0xff3c3c40,
        .text = 0xfff4f4f6,
        .faint_text = 0xffa0a1a8,
        .accent = 0xff78aeed,
        .arrow = 0xffffc94d,
        .onward_arrow = 0xff8cc4ff,
        .nested_arrow = 0xffe3a5f5,
        .states = {0xff21804c, 0xff96650a, 0xffb04f1a, 0xff2f65ad, 0xff744db0, 0xffa33d85,
                   0xff1a7a7d, 0xff757010, 0xffb03a3f, 0xff62636b},
        .held = 0xff994446,
        .nesting = 0xff74509a,

        .gpu = 0xffe9b8f7,
        .on_time = 0xff4d729c,
        .late = 0xffc98a2b,
        .very_late = 0xffe0605a,
        .dimmed = 0xff3d3d42,
    };
    *palette = dark ? dark_theme : light_theme;
    palette->tints[WHY_TINT_WAITING] = why_color_mix(palette->dimmed, palette->faint_text, 30);
    palette->tints[WHY_TINT_RUNNING] = palette->states[WHY_PATH_RUNNING];
    palette->tints[WHY_TINT_RUNNABLE] = palette->states[WHY_PATH_PREEMPTED];
    palette->tints[WHY_TINT_ASLEEP] = palette->grid;
    palette->tints[WHY_TINT_UNINTERRUPTIBLE] = palette->states[WHY_PATH_DISK];

    for (int i = 0; i < WHY_PALETTE_FILLS; i++) {
        const double lightness = (dark ? 0.46 : 0.795) + (i % 2) * 0.05;
        palette->fills[i] =
            from_oklch(lightness, dark ? 0.07 : 0.078, 2 * G_PI * i / WHY_PALETTE_FILLS);
    }
}

void why_color_set_source(cairo_t *cr, WhyColor color)
{
    cairo_set_source_rgba(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, (color >> 24) / 255.0);
}
