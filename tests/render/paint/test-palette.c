/* Colours against published measures: WCAG 2's contrast ratio, and distances in Oklab under the
 * simulations of Machado, Oliveira and Fernandes (2009) at full severity. */
#include "why-test.h"

#include "why-palette.h"

#include <math.h>

/* About four times what can just be noticed. */
#define FAR_APART 0.08

typedef struct {
    double of[3];
} Triple;

typedef double Matrix[3][3];

static Triple transform(const Matrix matrix, Triple in)
{
    Triple out = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            out.of[row] += matrix[row][column] * in.of[column];
    return out;
}

static Triple linear(WhyColor color)
{
    Triple light;
    for (int i = 0; i < 3; i++) {
        const double value = (color >> (16 - 8 * i) & 0xff) / 255.0;
        light.of[i] = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
    return light;
}

static double contrast(WhyColor a, WhyColor b)
{
    static const Matrix luminance = {{0.2126, 0.7152, 0.0722}};
    const double ratio = (transform(luminance, linear(a)).of[0] + 0.05) /
                         (transform(luminance, linear(b)).of[0] + 0.05);
    return MAX(ratio, 1 / ratio);
}

static Triple as_seen(const Matrix vision, WhyColor color)
{
    static const Matrix to_cones = {{0.4122214708, 0.5363325363, 0.0514459929},
                                    {0.2119034982, 0.6806995451, 0.1073969566},
                                    {0.0883024619, 0.2817188376, 0.6299787005}};
    static const Matrix to_lab = {{0.2104542553, 0.7936177850, -0.0040720468},
                                  {1.9779984951, -2.4285922050, 0.4505937099},
                                  {0.0259040371, 0.7827717662, -0.8086757660}};
    Triple light = transform(vision, linear(color));
    for (int i = 0; i < 3; i++)
        light.of[i] = CLAMP(light.of[i], 0, 1);
    Triple cones = transform(to_cones, light);
    for (int i = 0; i < 3; i++)
        cones.of[i] = cbrt(cones.of[i]);
    return transform(to_lab, cones);
}

/* Between the nearest two, in the worst of ordinary, protan, deutan and tritan vision. */
static double least_distance(const WhyColor *colors, size_t count)
{
    static const Matrix visions[] = {
        {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        {{0.152286, 1.052583, -0.204868},
         {0.114503, 0.786281, 0.099216},
         {-0.003882, -0.048116, 1.051998}},
        {{0.367322, 0.860646, -0.227968},
         {0.280085, 0.672501, 0.047413},
         {-0.011820, 0.042940, 0.968881}},
        {{1.255528, -0.076749, -0.178779},
         {-0.078411, 0.930809, 0.147602},
         {0.004733, 0.691367, 0.303900}},
    };
    double least = INFINITY;
    for (size_t vision = 0; vision < G_N_ELEMENTS(visions); vision++) {
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < i; j++) {
                const Triple a = as_seen(visions[vision], colors[i]);
                const Triple b = as_seen(visions[vision], colors[j]);
                least = fmin(least,
                             hypot(hypot(a.of[0] - b.of[0], a.of[1] - b.of[1]), a.of[2] - b.of[2]));
            }
        }
    }
    return least;
}

static void test_color_blind(void)
{
    for (int dark = 0; dark < 2; dark++) {
        WhyPalette palette;
        why_palette_init(&palette, (WhyStyle){.dark = dark, .color_blind = true});
        g_assert_cmpfloat(least_distance(palette.states, WHY_PATH_STATES), >, FAR_APART);
        g_assert_cmpfloat(
            least_distance((WhyColor[]){palette.on_time, palette.late, palette.very_late}, 3), >,
            FAR_APART);
    }
}

static void test_contrast(void)
{
    for (int bits = 0; bits < 8; bits++) {
        const WhyStyle style = {
            .dark = bits & 1, .high_contrast = bits & 2, .color_blind = bits & 4};
        const double for_text = style.high_contrast ? 7 : 4.5;
        WhyPalette palette;
        why_palette_init(&palette, style);
        g_test_message("style %d", bits);
        g_assert_cmpfloat(contrast(palette.faint_text, palette.panel), >=, for_text);
        for (int i = 0; i < WHY_PALETTE_FILLS; i++)
            g_assert_cmpfloat(contrast(palette.text, palette.fills[i]), >=,
                              style.color_blind ? 4.5 : for_text);
        for (int i = 0; i < WHY_PATH_STATES; i++)
            g_assert_cmpfloat(contrast(palette.text, palette.states[i]), >=, 4.5);
        if (style.high_contrast)
            g_assert_cmpfloat(contrast(palette.border, palette.background), >=, 3);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/palette/color-blind", test_color_blind);
    g_test_add_func("/palette/contrast", test_contrast);
    return g_test_run();
}
