/* What the frame chart plots, a series' pace, and which of its frames are late. */
#include "why-frame-plot.h"
#include "why-script.h"

#include <math.h>

static WhyPlotSource source_of_name(const WhyCapture *capture, const char *name)
{
    return (WhyPlotSource){WHY_NONE, {why_capture_find_name(capture, name), WHY_STR_EMPTY}};
}

/* "Draw=3000 Physics=2000": a frame's layers that have time, from the bottom. */
static char *dup_layers(const WhyFramePlot *plot, uint32_t frame)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < plot->layer_count; i++)
        if (why_frame_plot_get_times(plot, frame)[i] != 0)
            why_test_append_word(text, "%s=%g", plot->layers[i].title,
                                 why_test_us(why_frame_plot_get_times(plot, frame)[i]));
    return g_string_free(text, FALSE);
}

static WhyFramePlot *plot_causes(const WhyCapture *capture, GCancellable *cancellable,
                                 GError **error)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    return why_frame_plot_new_of_causes(capture, series, usual, series->budget, cancellable, error);
}

static void test_causes(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0, start = 0; frame < 20; frame++) {
        const int load = frame == 7 ? 20000 : 0;
        const int physics = frame == 12 ? 12000 : 2000;
        g_string_append_printf(script,
                               "%d 1 frame.begin; %d 1 Physics dur=%d; %d 1 Draw dur=3000;"
                               "%d 1 Audio dur=100;",
                               start, start, physics, start + physics, start + physics + 3000);
        /* What a new cause calls is part of it, even if usual frames have that too. */
        if (load > 0)
            g_string_append_printf(script, "%d 1 Load dur=%d; %d 1 Draw dur=500;", start + 5100,
                                   load, start + 6000);
        start += physics + 3100 + load;
        g_string_append_printf(script, "%d 1 frame.end;", start);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyFramePlot) plot = plot_causes(capture, NULL, NULL);
    why_assert_text(dup_layers(plot, 3), "Draw=3000 Physics=2000 Other=100");
    why_assert_text(dup_layers(plot, 7), "Draw=3000 Physics=2000 Other=100 Load=20000");
    why_assert_text(dup_layers(plot, 12), "Draw=3000 Other=100 Physics, in hitches=12000");

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_null(plot_causes(capture, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_causes_add_up(void)
{
    g_autofree char *path = why_test_dup_example_path();
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_autoptr(WhyFramePlot) plot = plot_causes(capture, NULL, NULL);
    const WhyFrameSeries *series = capture->frame_series.at;
    for (uint32_t frame = 0; frame < series->len; frame++) {
        WhyTime sum = 0;
        for (uint32_t i = 0; i < plot->layer_count; i++) {
            g_assert_cmpint(why_frame_plot_get_times(plot, frame)[i], >=, 0);
            sum += why_frame_plot_get_times(plot, frame)[i];
        }
        g_assert_cmpint(sum, ==, why_frame_duration(&series->frames[frame]));
    }
}

#define FOUR_FRAMES                                                                                \
    "0 1 frame.begin; 100 1 frame.end; 100 1 frame.begin; 200 1 frame.end;"                        \
    "200 1 frame.begin; 300 1 frame.end; 300 1 frame.begin; 400 1 frame.end;"

static void test_name(void)
{
    /* A call inside another counts once, threads add up, and a frame's edge cuts a slice. */
    g_autoptr(WhyCapture) capture = why_script_load(
        FOUR_FRAMES "10 1 Walk dur=30; 20 1 Walk dur=10; 15 2 Walk~2 dur=5; 180 2 Walk dur=50;"
                    "310 1 Rest dur=80;");
    g_autoptr(WhyFramePlot) plot = why_frame_plot_new(capture, capture->frame_series.at,
                                                      source_of_name(capture, "Walk"), NULL, NULL);
    const double expected[] = {US(35), US(20), US(30), 0};
    g_assert_cmpmem(plot->values, sizeof expected, expected, sizeof expected);
    g_assert_cmpfloat(plot->highest, ==, US(35));
    g_assert_cmpuint(why_peaks_find(&plot->peaks, 1, 4), ==, 2);
}

static void test_counter_and_search(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        FOUR_FRAMES
        "110 1 Bodies ph=C value=9; 150 1 Bodies ph=C value=7; 310 1 Bodies ph=C value=-2;"
        "10 1 Body dur=5; 20 1 Nobody dur=50; 80 1 Walk dur=10;");
    g_autoptr(WhyPlotOffers) offers = why_plot_offers_new(capture, NULL, NULL);
    g_autoptr(WhyPlotOffers) found = why_plot_offers_search(offers, capture, "BOD", 1, NULL, NULL);
    g_assert_cmpuint(found->list.len, ==, 2);
    why_assert_text(why_plot_source_dup_title(capture, found->list.at[0].source), "Nobody");
    g_autoptr(WhyFramePlot) plot =
        why_frame_plot_new(capture, capture->frame_series.at, found->list.at[1].source, NULL, NULL);
    const double expected[] = {-INFINITY, 9, 7, -2};
    g_assert_cmpmem(plot->values, sizeof expected, expected, sizeof expected);
    g_assert_cmpfloat(plot->lowest, ==, -2);
}

/* The pace of 40 frames that start every `period`, and last `duration` less up to `spread`. */
static WhyTime find_pace(WhyTime period, WhyTime duration, WhyTime spread)
{
    g_autoptr(WhyCapture) capture = why_script_load("0 1 Work dur=2000000;");
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameColumn frames = {0};
    for (WhyTime i = 0; i < 40; i++)
        g_assert_true(why_column_push(memory, &frames,
                                      (WhyFrame){.start = i * period,
                                                 .end = i * period + duration - i % 5 * spread / 4,
                                                 .subject = why_test_track(capture, "1"),
                                                 .slice = WHY_NONE}));
    WhyFrameSeries series;
    g_assert_true(why_frame_series_init(memory, &series, "frames", &frames));
    g_autoptr(WhyUsual) usual = why_usual_new(capture, &series, NULL, NULL);
    return usual->norm.pace;
}

static void test_pace(void)
{
    const WhyTime vsync = 16666667;
    /* A timer, with time to spare between frames. */
    g_assert_cmpint(find_pace(US(25000), US(9000), US(2000)), ==, US(25000));
    /* Steady work that runs free, even if it takes nearly a vsync. */
    g_assert_cmpint(find_pace(US(25000), US(25000), 0), ==, 0);
    g_assert_cmpint(find_pace(US(16500), US(16500), 0), ==, 0);
    /* Frames that wait for the display inside a call, and pipelines of one and two vsyncs. */
    g_assert_cmpint(find_pace(US(16670), US(16670), 0), ==, vsync);
    g_assert_cmpint(find_pace(US(16670), US(19000), US(1000)), ==, vsync);
    g_assert_cmpint(find_pace(US(16670), US(31000), US(1000)), ==, 2 * vsync);
}

static WhyLateness judge(WhyTime duration, WhyTime median, WhyTime budget)
{
    const WhyFrame frames[3] = {{.end = duration}};
    const WhyFrameSeries series = {.frames = frames, .len = 3, .median = median};
    return why_norm_judge(&(WhyNorm){0}, &series, budget, 0);
}

static void test_lateness(void)
{
    g_assert_cmpint(judge(120, 90, 100), ==, WHY_ON_TIME);
    g_assert_cmpint(judge(121, 90, 100), ==, WHY_HITCH);
    g_assert_cmpint(judge(205, 90, 100), ==, WHY_HITCH);
    g_assert_cmpint(judge(250, 90, 100), ==, WHY_LONG_HITCH);
    g_assert_cmpint(judge(300, 300, 100), ==, WHY_OVER_BUDGET);
    /* Without a budget, the longest frames still stand out. */
    g_assert_cmpint(judge(150, 100, 0), ==, WHY_ON_TIME);
    g_assert_cmpint(judge(160, 100, 0), ==, WHY_HITCH);
    g_assert_cmpint(judge(800, 100, 0), ==, WHY_LONG_HITCH);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plot/causes", test_causes);
    g_test_add_func("/plot/causes-add-up", test_causes_add_up);
    g_test_add_func("/plot/name", test_name);
    g_test_add_func("/plot/counter-and-search", test_counter_and_search);
    g_test_add_func("/plot/pace", test_pace);
    g_test_add_func("/plot/lateness", test_lateness);
    return g_test_run();
}
