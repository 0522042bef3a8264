/* Scenes of made-up traces, laid out, painted and hit-tested. */
#include "why-test.h"

#include "why-frame-chart.h"
#include "why-layout.h"
#include "why-paint.h"
#include "why-search.h"

#include <math.h>

#define WIDTH 1230
#define HEIGHT 300
/* A summary may paint over a gap this narrow, or move an edge this far. */
#define TOLERANCE 4
/* What a frame chart has beside and below its bars. */
#define LEGEND_WIDTH 140
#define AXIS_HEIGHT 13

static WhyPalette palette;

static cairo_surface_t *paint(const WhyScene *scene, bool as_vectors)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new("Sans", scene->scale);
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, scene->width * scene->scale, scene->height * scene->scale);
    why_layout(scene, list);
    if (as_vectors) {
        cairo_t *cr = cairo_create(image);
        why_vector_paint(list, glyphs, cr);
        cairo_destroy(cr);
    } else {
        why_raster_paint(list, glyphs, image);
    }
    cairo_surface_flush(image);
    return image;
}

static WhyColor pixel(cairo_surface_t *image, int x, int64_t y)
{
    return ((const uint32_t *)(cairo_image_surface_get_data(image) +
                               y * cairo_image_surface_get_stride(image)))[x];
}

static bool is_blank(WhyColor color)
{
    return color == palette.background || color == palette.grid;
}

static int64_t row_top(const WhyScene *scene, WhyTrackId track, uint32_t row)
{
    WhyPaneId pane;
    int64_t top;
    g_assert_true(why_scene_row_top(scene, track, row, &pane, &top));
    return top;
}

static double x_of(const WhyScene *scene, WhyTime time)
{
    return why_scene_x(scene, why_viewport_position(&scene->viewport, time));
}

/* One row whose lengths and gaps range over six orders of magnitude, in bursts. */
static WhyCapture *load_bursts(void)
{
    g_autoptr(GString) json = g_string_new("[");
    double time = 0;
    double scale = 1;
    for (int i = 0; i < 60000; i++) {
        scale = g_test_rand_int_range(0, 300) ? scale : pow(10, g_test_rand_double_range(0, 3));
        const double length = round(scale * pow(1000, pow(g_test_rand_double(), 40)));
        g_string_append_printf(json, "{'ph':'X','name':'%s','ts':%.0f,'dur':%.0f},",
                               i == 31234 ? "needle" : "hay", time, length);
        time += length + round(scale * pow(5000, pow(g_test_rand_double(), 200)));
    }
    return why_test_load(json->str);
}

static void test_summaries_show_the_truth(void)
{
    g_autoptr(WhyCapture) capture = load_bursts();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_assert_nonnull(capture->tracks.at[0].rows[0].summary);
    for (int view = 0; view < 40; view++) {
        WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
        scene.viewport = why_viewport_zoom(scene.viewport, pow(1.3, view), g_test_rand_double(),
                                           capture->duration);
        bool busy[WIDTH] = {false};
        for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
            for (int x = (int)MAX(x_of(&scene, capture->slices.start[slice]), 0);
                 x < WIDTH && x <= x_of(&scene, capture->slices.end[slice]); x++)
                busy[x] = true;

        cairo_surface_t *image = paint(&scene, false);
        const int64_t y = row_top(&scene, 0, 0);
        for (int x = WHY_NAMES_WIDTH + TOLERANCE; x < WIDTH - TOLERANCE; x++) {
            bool busy_nearby = false;
            bool painted_nearby = false;
            for (int near = x - TOLERANCE; near <= x + TOLERANCE; near++) {
                busy_nearby |= busy[near];
                painted_nearby |= !is_blank(pixel(image, near, y));
            }
            g_assert_true(!busy[x] || painted_nearby);
            g_assert_true(is_blank(pixel(image, x, y)) || busy_nearby);
        }
        cairo_surface_destroy(image);
    }
}

static void test_one_match_stands_out(void)
{
    g_autoptr(WhyCapture) capture = load_bursts();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autoptr(WhyList) found = why_search(capture, "needle", NULL, NULL);
    WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
    scene.highlighted = found;
    const WhyRange needle = why_slice_range(capture, found->items.at[0]);
    cairo_surface_t *image = paint(&scene, false);
    int lit = 0;
    for (int x = WHY_NAMES_WIDTH; x < WIDTH; x++) {
        const WhyColor color = pixel(image, x, row_top(&scene, 0, 0));
        if (is_blank(color) || color == palette.dimmed)
            continue;
        g_assert_true(x >= x_of(&scene, needle.start) - 2 * TOLERANCE &&
                      x <= x_of(&scene, needle.end) + 2 * TOLERANCE);
        lit++;
    }
    g_assert_cmpint(lit, >, 0);
    cairo_surface_destroy(image);
}

static void test_counter_keeps_its_spike(void)
{
    g_autoptr(GString) json = g_string_new("[");
    for (int i = 0; i < 100000; i++)
        g_string_append_printf(json, "{'ph':'C','ts':%d,'args':{'v':%d}},", i,
                               i == 61803 ? 100 : i % 7);
    g_autoptr(WhyCapture) capture = why_test_load(json->str);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
    cairo_surface_t *image = paint(&scene, false);
    int tall = 0;
    for (int x = WHY_NAMES_WIDTH; x < WIDTH; x++) {
        if (!is_blank(pixel(image, x, row_top(&scene, 0, 0) + 5))) {
            g_assert_cmpfloat_with_epsilon(x, x_of(&scene, 61803000), TOLERANCE);
            tall++;
        }
    }
    g_assert_cmpint(tall, ==, 1);
    cairo_surface_destroy(image);
}

static const char small_trace[] = "[{'ph':'X','name':'outer','pid':1,'tid':1,'ts':0,'dur':1000},{'"
                                  "ph':'X','name':'漢字 é','pid':1,'tid':1,'ts':100,'dur':300},"
                                  "{'ph':'i','name':'tick','pid':1,'tid':1,'ts':700},{'ph':'X','"
                                  "name':'b','pid':1,'tid':2,'ts':0,'dur':10},"
                                  "{'ph':'X','name':'c','pid':2,'tid':3,'ts':0,'dur':10}]";

static void test_hits(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(small_trace);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
    const double second_row = (double)row_top(&scene, 0, 1) + 5;
    g_assert_cmpuint(why_scene_hit(&scene, x_of(&scene, 200000), second_row - WHY_ROW_HEIGHT).slice,
                     ==, why_test_find(capture, "outer"));
    g_assert_cmpuint(why_scene_hit(&scene, x_of(&scene, 200000), second_row).slice, ==,
                     why_test_find(capture, "漢字 é"));
    g_assert_cmpuint(why_scene_hit(&scene, x_of(&scene, 700000) + 3, second_row).slice, ==,
                     why_test_find(capture, "tick"));
    g_assert_cmpuint(why_scene_hit(&scene, x_of(&scene, 550000), second_row).slice, ==, WHY_NONE);
    g_assert_cmpint(why_scene_hit(&scene, 50, second_row).area, ==, WHY_HIT_NAME);
    g_assert_cmpint(why_scene_hit(&scene, 500, 5).area, ==, WHY_HIT_BAND);
}

static void test_raster_and_vector_agree(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(small_trace);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
    scene.scale = 2;
    scene.selected_slice = 0;
    cairo_surface_t *raster = paint(&scene, false);
    cairo_surface_t *vector = paint(&scene, true);
    int differing = 0;
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
        g_assert_true(pixel(raster, i % (2 * WIDTH), i / (2 * WIDTH)) >> 24 == 0xff);
        differing += pixel(raster, i % (2 * WIDTH), i / (2 * WIDTH)) !=
                     pixel(vector, i % (2 * WIDTH), i / (2 * WIDTH));
    }
    /* Only the edges of text may. */
    g_assert_cmpint(differing, <, 4 * WIDTH * HEIGHT / 50);
    cairo_surface_destroy(raster);
    cairo_surface_destroy(vector);
}

static void test_frame_chart_finds_the_spike(void)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameColumn frames = {0};
    for (WhyTime i = 0; i < 100000; i++)
        g_assert_true(
            why_column_push(memory, &frames,
                            (WhyFrame){.start = i * 100, .end = i * 100 + (i == 50017 ? 90 : 10)}));
    WhyFrameSeries series;
    g_assert_true(why_frame_series_init(memory, &series, "frames", &frames));
    const WhyFrameChart chart = {.series = &series,
                                 .palette = &palette,
                                 .count = series.len,
                                 .width = 1000 + LEGEND_WIDTH,
                                 .height = 80,
                                 .scale = 1};
    g_assert_cmpuint(why_frame_chart_hit(&chart, 502), ==, 50017);
    g_assert_cmpuint(why_frame_chart_hit(&chart, 100), ==, 10000);
    g_assert_cmpuint(why_frame_chart_hit(&chart, 1100), ==, WHY_NONE);
}

/* The highest y at which the chart has a box of a colour over `x`, or its height for none. */
static int top_of(const WhyFrameChart *chart, int x, WhyColor color)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_frame_chart_layout(chart, list);
    int top = chart->height;
    for (const WhyShape *shape = list->shapes.at; shape < list->shapes.at + list->shapes.len;
         shape++)
        if (shape->color == color && shape->box.left <= x && x < shape->box.right)
            top = MIN(top, shape->box.top);
    return top;
}

static void test_longest_frames_are_loudest(void)
{
    static const WhyTime durations[] = {17, 17, 1430, 17, 17, 30, 17, 17, 17, 17};
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameColumn frames = {0};
    for (WhyTime i = 0; i < 10; i++)
        g_assert_true(
            why_column_push(memory, &frames,
                            (WhyFrame){.start = i * 17,
                                       .end = i * 17 + durations[i],
                                       .status = i == 3 ? WHY_FRAME_DROPPED : WHY_FRAME_NORMAL}));
    WhyFrameSeries series;
    g_assert_true(why_frame_series_init(memory, &series, "frames", &frames));
    const WhyFrameChart chart = {&series,
                                 &palette,
                                 .count = 10,
                                 .width = 400 + LEGEND_WIDTH,
                                 .height = 60 + AXIS_HEIGHT,
                                 .scale = 1,
                                 .selected = 2,
                                 .hovered = WHY_NONE};
    /* Each bar is 40 wide. The selected one keeps its colour, and the dropped one is not red. */
    const int longest = top_of(&chart, 100, palette.very_late);
    const int late = top_of(&chart, 220, palette.late);
    const int dropped = top_of(&chart, 140, palette.on_time);
    g_assert_cmpint(longest + 15, <, late);
    g_assert_cmpint(late + 5, <, dropped);
    g_assert_cmpint(dropped, <, 45);
    g_assert_cmpint(top_of(&chart, 140, palette.faint_text), <, chart.height);
}

static void test_overlapping_frames(void)
{
    /* Frame 1 is long. Frame 3 starts while 1 and 2 still run, and covers the rest of 2. */
    static const WhyRange ranges[] = {{0, 150}, {100, 900}, {200, 500}, {300, 400}, {950, 1000}};
    g_autoptr(WhyCapture) capture = why_test_load("[{'ph':'X','name':'a','ts':0,'dur':1,'tid':1}]");
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameColumn frames = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        g_assert_true(why_column_push(memory, &frames,
                                      (WhyFrame){.start = ranges[i].start, .end = ranges[i].end}));
    WhyFrameSeries series;
    g_assert_true(why_frame_series_init(memory, &series, "frames", &frames));
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    WhyScene scene = why_scene_make(capture, tracks, &palette, WIDTH, HEIGHT);
    scene.frames = &series;
    /* A nanosecond is a pixel. */
    scene.viewport = why_viewport_fit((WhyRange){0, 1000}, 0);
    const int top = why_scene_band_extent(&scene, WHY_BAND_FRAMES).top;
    static const struct {
        int x;
        int y;
        uint32_t frame;
    } hits[] = {{120, 7, 0},  {120, 21, 1}, {880, 21, 1},        {250, 7, 2},         {350, 7, 3},
                {350, 13, 2}, {480, 13, 2}, {520, 13, WHY_NONE}, {920, 21, WHY_NONE}, {970, 7, 4}};
    cairo_surface_t *image = paint(&scene, false);
    for (size_t i = 0; i < G_N_ELEMENTS(hits); i++) {
        const int x = WHY_NAMES_WIDTH + hits[i].x;
        g_assert_cmpuint(why_scene_hit(&scene, x, top + hits[i].y).frame, ==, hits[i].frame);
        g_assert_cmpint(pixel(image, x, top + hits[i].y) == palette.panel, ==,
                        hits[i].frame == WHY_NONE);
    }
    g_assert_cmphex(pixel(image, WHY_NAMES_WIDTH + 880, top + 21), ==,
                    pixel(image, WHY_NAMES_WIDTH + 120, top + 21));
    cairo_surface_destroy(image);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    why_palette_init(&palette, (WhyStyle){0});
    g_test_add_func("/render/summaries-show-the-truth", test_summaries_show_the_truth);
    g_test_add_func("/render/one-match-stands-out", test_one_match_stands_out);
    g_test_add_func("/render/counter-keeps-its-spike", test_counter_keeps_its_spike);
    g_test_add_func("/render/hits", test_hits);
    g_test_add_func("/render/raster-and-vector-agree", test_raster_and_vector_agree);
    g_test_add_func("/render/frame-chart-finds-the-spike", test_frame_chart_finds_the_spike);
    g_test_add_func("/render/longest-frames-are-loudest", test_longest_frames_are_loudest);
    g_test_add_func("/render/overlapping-frames", test_overlapping_frames);
    return g_test_run();
}
