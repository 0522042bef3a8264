/* The pictures that explain: a finding's evidence, and the caption of an exported timeline. */
#include "why-plan.h"

#include "why-caption.h"
#include "why-finding-chart.h"
#include "why-layout.h"
#include "why-picture.h"

#include <pango/pango.h>

static WhyPalette palette;

/* The frames take 9, 31, 9, 19, 9, 11, 9 and 9. In frame 1, from 9, Animation is queued for 22. */
static WhyCapture *load_game(void)
{
    return why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
}

static const WhyShape *find_text(const WhyDrawList *list, const char *text)
{
    for (size_t i = 0; i < list->shapes.len; i++)
        if (list->shapes.at[i].kind == WHY_SHAPE_TEXT &&
            strcmp((const char *)list->text.at + list->shapes.at[i].text, text) == 0)
            return &list->shapes.at[i];
    g_error("“%s” is not drawn", text);
}

/* The width of the boxes after a title that are as high as it: the longest, or those of a colour.
 */
static int measure_bar(const WhyDrawList *list, const char *title, WhyColor color)
{
    const WhyBox line = find_text(list, title)->box;
    int width = 0;
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        if (shape->kind == WHY_SHAPE_BOX && shape->box.top == line.top &&
            shape->box.bottom == line.bottom && (color == 0 || shape->color == color))
            width = MAX(width, shape->box.right - shape->box.left);
    }
    return width;
}

static void test_evidence_is_to_scale(void)
{
    g_autoptr(WhyCapture) capture = load_game();
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, series, usual, 0, WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    const WhyFinding *first = &g_array_index(findings->list, WhyFinding, 0);
    g_assert_cmpuint(first->skyline.len, ==, 8);
    g_assert_true(first->skyline.longest[1] == US(31) && first->skyline.longest[3] == 0);
    g_assert_cmpint(findings->skyline.longest[3], ==, US(19));
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_finding_chart_layout(&(WhyFindingChart){findings, first, series, 0, &palette, 600,
                                                why_finding_chart_measure(first), 2},
                             list);
    const double pixels_per_us = measure_bar(list, "Frame 1", 0) / 31.0;
    g_assert_cmpfloat(pixels_per_us, >, 10);
    g_assert_cmpfloat_with_epsilon(measure_bar(list, "Frame 1", palette.slower), 22 * pixels_per_us,
                                   1);
    g_assert_cmpfloat_with_epsilon(measure_bar(list, "Usual", 0), 9.5 * pixels_per_us, 1);
    g_assert_cmpint(measure_bar(list, "Usual", palette.slower), ==, 0);
    find_text(list, "Animation · Queued");
    find_text(list, "1 of 8 frames");
}

static char *dup_plain(const char *markup)
{
    char *text = NULL;
    g_assert_true(pango_parse_markup(markup, -1, 0, NULL, &text, NULL, NULL));
    return text;
}

static void test_caption(void)
{
    g_autoptr(WhyCapture) capture = load_game();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(
        path, capture, why_subject_of_frame(&capture->frame_series.at->frames[1]), NULL, NULL));
    g_autoptr(WhyNotes) notes = why_notes_new(
        (WhyNote[]){{US_RANGE(10, 32), "<b>held & late"}, {US_RANGE(90, 90), "out of view"}}, 2);
    WhyScene scene = why_scene_make(capture, tracks, &palette, 800, 400);
    scene.viewport = why_viewport_fit(US_RANGE(10, 39), 0);
    scene.budget = US(10);
    scene.path = path;
    scene.notes = notes;
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_layout(&scene, list);

    g_auto(WhyCaption) caption = why_caption_new(&scene, list, "<i>.json", "a < b");
    g_autofree char *foot = dup_plain(caption.foot);
    why_assert_text(dup_plain(caption.head), "<i>.json\na < b");
    static const char *const shown[] = {"Long hitch", "Running", "Queued",
                                        "for 22 µs    <b>held & late"};
    static const char *const absent[] = {"Not late", "Preempted", "Cause", "Vsync", "out of view"};
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        why_assert_contains(foot, shown[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        g_assert_null(strstr(foot, absent[i]));
}

static uint32_t measure_png(const WhyScene *scene, const char *sentence, bool keeps_size)
{
    g_autoptr(GBytes) png = why_picture_make(
        &(WhyPicture){WHY_PICTURE_PNG, "game", sentence, keeps_size}, *scene, NULL);
    /* The header has the height after 20 bytes. */
    uint32_t height;
    memcpy(&height, (const char *)g_bytes_get_data(png, NULL) + 20, sizeof height);
    return GUINT32_FROM_BE(height);
}

/* 2,000 letters of at least 5 pixels need 25 lines of 400 pixels, each at least 14 high. */
static void test_long_sentence_is_whole(void)
{
    g_autoptr(WhyCapture) capture = load_game();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = why_scene_make(capture, tracks, &palette, 400, 300);
    g_autofree char *sentence = g_strnfill(2000, 'n');
    g_assert_cmpuint(measure_png(&scene, "Short.", true), ==, 300);
    g_assert_cmpuint(measure_png(&scene, sentence, true), >, 350);
    /* At a width of 1,600 they need 6 more lines than a word does. */
    g_assert_cmpuint(measure_png(&scene, sentence, false), >=,
                     measure_png(&scene, "Short.", false) + 6 * 14);
}

/* Whatever the window's height, both scenes have room for the raised tracks, and no more. */
static void test_height_fits_cause(void)
{
    g_autoptr(WhyCapture) capture = load_game();
    g_autoptr(WhyUsual) usual = why_usual_new(capture, capture->frame_series.at, NULL, NULL);
    const WhyQuestion question = why_question_of_frame(capture->frame_series.at, 1);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, &question, usual, NULL, NULL);
    g_autoptr(WhySpotlight) spotlight = why_spotlight_new(explanation, NULL, NULL);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    why_track_list_raise(tracks, (const WhyTrackId *)(void *)spotlight->tracks->data,
                         spotlight->tracks->len);
    why_track_list_cover(tracks, US_RANGE(0, 100));
    const WhyPane *main = why_track_list_get_pane(tracks, WHY_PANE_MAIN);
    const int64_t raised = main->entries[main->len - 1].top + main->entries[main->len - 1].height;
    for (int height = 150; height < 2000; height *= 10) {
        WhyScene scene = why_scene_make(capture, tracks, &palette, 800, height);
        scene.spotlight = spotlight;
        scene.shows_typical = true;
        scene.scroll[WHY_PANE_MAIN] = 10;
        why_scene_fit_height(&scene, 4000);
        const WhyScene typical = why_scene_at(&scene, scene.height - 1);
        const WhyExtent upper = why_scene_pane_extent(&scene, WHY_PANE_MAIN);
        const WhyExtent lower = why_scene_pane_extent(&typical, WHY_PANE_MAIN);
        g_assert_cmpint(upper.bottom - upper.top, ==, main->height);
        g_assert_cmpint(lower.bottom - lower.top, ==, raised);
        g_assert_cmpint(typical.scroll[WHY_PANE_MAIN], ==, 0);

        g_autoptr(WhyDrawList) list = why_draw_list_new();
        why_layout(&scene, list);
        g_auto(WhyCaption) caption = why_caption_new(&scene, list, "game", NULL);
        why_assert_contains(caption.foot, "Cause");
        why_scene_fit_height(&scene, 100);
        g_assert_cmpint(scene.height, ==, 100);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    why_palette_init(&palette, (WhyStyle){0});
    g_test_add_func("/picture/evidence-is-to-scale", test_evidence_is_to_scale);
    g_test_add_func("/picture/caption", test_caption);
    g_test_add_func("/picture/long-sentence-is-whole", test_long_sentence_is_whole);
    g_test_add_func("/picture/height-fits-cause", test_height_fits_cause);
    return g_test_run();
}
