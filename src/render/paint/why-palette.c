/* Defines the palettes that why-palette.h declares. */
#include "why-palette.h"

#include <math.h>

static uint32_t linear_to_srgb(double linear)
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
           linear_to_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           linear_to_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           linear_to_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

/* These colours of the path's states lie far apart in Oklab under each kind of colour blindness. */
static void avoid_red_and_green(WhyPalette *palette, bool dark)
{
    static const WhyColor states[2][WHY_PATH_STATES] = {
        {0xff5aa7e6, 0xfffcdf3d, 0xffe58f05, 0xff91e8ff, 0xff8274ff, 0xffb3bbcb, 0xff4fda82,
         0xffc8f1af, 0xffb9794d, 0xff9c9c9c},
        {0xff1071c5, 0xff8f6900, 0xff734d07, 0xff270e8b, 0xff500cc8, 0xffc2239e, 0xff336674,
         0xff3c300a, 0xff5e0057, 0xff474747}};
    memcpy(palette->states, states[dark], sizeof palette->states);
    palette->held = palette->states[WHY_PATH_BLOCKED];
    palette->nesting = palette->states[WHY_PATH_TIMER];
    palette->late = dark ? 0xffb98614 : 0xfff0b429;
    palette->very_late = dark ? 0xffffd9a8 : 0xff8f2d0c;
}

static void raise_contrast(WhyPalette *palette, bool dark)
{
    palette->text = dark ? 0xffffffff : 0xff000000;
    palette->background = dark ? 0xff000000 : 0xffffffff;
    palette->faint_text = why_color_mix(palette->faint_text, palette->text, 150);
    palette->border = why_color_mix(palette->border, palette->text, 120);
    palette->grid = why_color_mix(palette->grid, palette->text, 20);
    palette->dimmed = why_color_mix(palette->dimmed, palette->text, 15);
    palette->accent = why_color_mix(palette->accent, palette->text, 60);
}

static WhyColor make_fill(WhyStyle style, int index)
{
    const double share = (double)index / WHY_PALETTE_FILLS;
    const double lightness = style.dark ? 0.46 : 0.795;
    if (!style.color_blind)
        return from_oklch(
            lightness + (index % 2) * 0.05 - (style.high_contrast && style.dark ? 0.07 : 0),
            (style.dark ? 0.07 : 0.078) * (style.high_contrast ? 1.4 : 1), 2 * G_PI * share);
    /* Four levels of lightness, each from blue through grey to yellow. */
    const double blue = 4.4;
    return from_oklch(lightness - 0.09 + (index % 4) * 0.05, 0.11 * cos(G_PI * share), blue);
}

void why_palette_init(WhyPalette *palette, WhyStyle style)
{
    static const WhyColor states[2][WHY_PATH_STATES] = {
        {0xff6fcf90, 0xfff8c05a, 0xfff5935f, 0xff8fbdf2, 0xffc3a2ec, 0xfff2a0d8, 0xff72d5d5,
         0xffe4dc62, 0xfff28b8b, 0xffbfc0c7},
        {0xff1f7b49, 0xff96650a, 0xffb04f1a, 0xff2f65ad, 0xff744db0, 0xffa33d85, 0xff1a7a7d,
         0xff757010, 0xffb03a3f, 0xff62636b}};
    const bool dark = style.dark;
    *palette = (WhyPalette){
        .coloring = style.coloring,
        .background = dark ? 0xff1e1e1e : 0xffffffff,
        .panel = dark ? 0xff242424 : 0xfffafafa,
        .header = dark ? 0xff303032 : 0xffefeff1,
        .grid = dark ? 0xff28282a : 0xfff1f1f3,
        .border = dark ? 0xff3c3c40 : 0xffdcdce0,
        .text = dark ? 0xfff4f4f6 : 0xff1f2026,
        .faint_text = dark ? 0xffa0a1a8 : 0xff696b74,
        .accent = dark ? 0xff78aeed : 0xff1c71d8,
        .arrow = dark ? 0xffffc94d : 0xffc01c28,
        .onward_arrow = dark ? 0xff8cc4ff : 0xff1a5fb4,
        .nested_arrow = dark ? 0xffe3a5f5 : 0xff813d9c,
        .held = dark ? 0xff994446 : 0xfff2a3a0,
        .nesting = dark ? 0xff74509a : 0xffd0aee6,
        .note = dark ? 0xffdc8add : 0xff9141ac,
        .culprit = dark ? 0xffff7b63 : 0xffc01c28,
        .gpu = dark ? 0xffe9b8f7 : 0xff613583,
        .on_time = dark ? 0xff4d729c : 0xff8fb4dd,
        .late = dark ? 0xffc98a2b : 0xffeda73b,
        .very_late = dark ? 0xffe0605a : 0xffe0524d,
        .slower = dark ? 0xffa85200 : 0xffff9f45,
        .faster = dark ? 0xff1f62b8 : 0xff7db8f7,
        .dimmed = dark ? 0xff3d3d42 : 0xffe1e1e6,
    };
    memcpy(palette->states, states[dark], sizeof palette->states);
    if (style.color_blind)
        avoid_red_and_green(palette, dark);
    if (style.high_contrast)
        raise_contrast(palette, dark);
    palette->tints[WHY_TINT_WAITING] = why_color_mix(palette->dimmed, palette->faint_text, 30);
    palette->tints[WHY_TINT_RUNNING] = palette->states[WHY_PATH_RUNNING];
    palette->tints[WHY_TINT_RUNNABLE] = palette->states[WHY_PATH_PREEMPTED];
    palette->tints[WHY_TINT_ASLEEP] = palette->grid;
    palette->tints[WHY_TINT_UNINTERRUPTIBLE] = palette->states[WHY_PATH_DISK];

    for (int i = 0; i < WHY_PALETTE_FILLS; i++)
        palette->fills[i] = make_fill(style, i);
}
