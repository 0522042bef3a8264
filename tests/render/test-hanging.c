/* Where the rows of a thread with slices and samples are drawn, and what a click there finds. */
#include "why-script.h"

#include "why-layout.h"

/* The tracks are 1,000 pixels wide, and so show a microsecond in each.
 *
 *     0         400  500       900
 *     [Task......]   [Idle task]
 *     [Call......]   [collect..]    <- sampled from here down
 *     [tick......]
 *     [solve.....]
 */
static WhyCapture *load_thread(const char *more)
{
    g_autoptr(GString) json =
        g_string_new("{'stackFrames':{'1':{'name':'tick'},'2':{'name':'solve','parent':'1'},'3':{'"
                     "name':'collect'}},"
                     "'traceEvents':[{'ph':'X','name':'Task','pid':1,'tid':1,'ts':0,'dur':400},"
                     "{'ph':'X','name':'Call','pid':1,'tid':1,'ts':0,'dur':400},"
                     "{'ph':'X','name':'Idle task','pid':1,'tid':1,'ts':500,'dur':400}");
    g_string_append(json, more);
    for (int time = 0; time < 900; time += time == 390 ? 110 : 10)
        g_string_append_printf(json, ",{'ph':'P','name':'cpu','pid':1,'tid':1,'ts':%d,'sf':'%d'}",
                               time, time < 400 ? 2 : 3);
    return why_test_load(g_string_append(json, "]}")->str);
}

static WhyScene make_scene(const WhyCapture *capture, const WhyTrackList *tracks)
{
    static WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    WhyScene scene = why_scene_make(capture, tracks, &palette, WHY_NAMES_WIDTH + 1000, 400);
    scene.viewport = why_viewport_fit(US_RANGE(0, 1000), 0);
    return scene;
}

/* What a click finds on each line below the row of CPU use. Each must be labelled on that line. */
static char *dup_column(const WhyScene *scene, int time_us)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    GString *names = g_string_new(NULL);
    WhyPaneId pane;
    int64_t top;
    why_layout(scene, list);
    g_assert_true(why_scene_row_top(scene, 0, 1, &pane, &top));
    for (int line = 0; line < 5; line++, top += WHY_ROW_HEIGHT) {
        const WhySliceId slice =
            why_scene_hit(scene, WHY_NAMES_WIDTH + time_us, (double)top + 5).slice;
        why_test_append_word(names, "%s",
                             slice == WHY_NONE ? "-" : why_slice_name(scene->capture, slice));
        if (slice == WHY_NONE)
            continue;
        int64_t outlined;
        g_assert_true(why_scene_slice_top(scene, 0, slice, &pane, &outlined));
        g_assert_cmpint(outlined, ==, top);
        bool is_labelled = false;
        for (const WhyShape *shape = list->shapes.at; shape < list->shapes.at + list->shapes.len;
             shape++)
            is_labelled |= shape->kind == WHY_SHAPE_TEXT && shape->box.top == top &&
                           g_str_equal((const char *)list->text.at + shape->text,
                                       why_slice_name(scene->capture, slice));
        g_assert_true(is_labelled);
    }
    return g_string_free(names, FALSE);
}

static void test_one_chart(void)
{
    g_autoptr(WhyCapture) capture = load_thread("");
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = make_scene(capture, tracks);
    why_assert_text(dup_column(&scene, 200), "Task Call tick solve -");
    why_assert_text(dup_column(&scene, 700), "Idle task collect - - -");
}

/* A script that asks for Layout is its caller, though the sample was taken inside the slice. */
static void test_callee(void)
{
    g_autoptr(WhyCapture) capture = load_thread(
        ",{'ph':'X','name':'Layout','cat':'devtools.timeline','pid':1,'tid':1,'ts':100,'dur':200}");
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = make_scene(capture, tracks);
    why_assert_text(dup_column(&scene, 200), "Task Call tick solve Layout");
    why_assert_text(dup_column(&scene, 350), "Task Call tick solve -");
    why_assert_text(dup_column(&scene, 700), "Idle task collect - - -");
}

static void test_thin_rows(void)
{
    g_autoptr(WhyCapture) capture =
        load_thread(",{'ph':'X','name':'Spike','pid':1,'tid':1,'ts':100,'dur':1}");
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyScene scene = make_scene(capture, tracks);
    why_assert_text(dup_column(&scene, 200), "Task Call tick solve -");

    /* A raised track leaves Spike's row out, says so, and has it again once that is wide. */
    why_track_list_raise(tracks, &(WhyTrackId){0}, 1);
    why_track_list_cover(tracks, US_RANGE(0, 1000));
    why_assert_text(dup_column(&scene, 200), "Task Call tick solve -");
    g_assert_true(why_track_list_is_shortened(tracks, 0));
    g_assert_cmpuint(why_track_list_get_lines(tracks, 0).first[WHY_TIERS], ==, 5);
    why_track_list_shorten(tracks, 0, false);
    g_assert_cmpuint(why_track_list_get_lines(tracks, 0).first[WHY_TIERS], ==, 6);
    why_track_list_shorten(tracks, 0, true);
    why_track_list_cover(tracks, US_RANGE(95, 105));
    g_assert_false(why_track_list_is_shortened(tracks, 0));
}

/* The tick at 100 µs is just left of the view, and the one at 200 µs too near its right edge. */
static void test_ruler(void)
{
    g_autoptr(WhyCapture) capture = load_thread("");
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(GString) labels = g_string_new(NULL);
    WhyScene scene = make_scene(capture, tracks);
    scene.viewport = why_viewport_fit(US_RANGE(101, 201), 0);
    why_layout(&scene, list);
    for (const WhyShape *shape = list->shapes.at; shape < list->shapes.at + list->shapes.len;
         shape++)
        if (shape->kind == WHY_SHAPE_TEXT && shape->box.bottom <= WHY_RULER_HEIGHT &&
            shape->box.right > WHY_NAMES_WIDTH)
            why_test_append_word(labels, "%s", (const char *)list->text.at + shape->text);
    g_assert_cmpstr(labels->str, ==, "120 µs 140 µs 160 µs 180 µs");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hanging/one-chart", test_one_chart);
    g_test_add_func("/hanging/callee", test_callee);
    g_test_add_func("/hanging/thin-rows", test_thin_rows);
    g_test_add_func("/hanging/ruler", test_ruler);
    return g_test_run();
}
