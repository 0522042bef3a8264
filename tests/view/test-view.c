/* The viewport's arithmetic and the track list's layout, against values worked out by hand. */
#include "why-test.h"

#include "why-track-list.h"
#include "why-viewport.h"

/* Two processes. The first has a thread of two rows and a thread of one. */
static const char small_trace[] = "[{'ph':'X','name':'outer','pid':1,'tid':1,'ts':0,'dur':1000},"
                                  "{'ph':'X','name':'inner','pid':1,'tid':1,'ts':100,'dur':300},"
                                  "{'ph':'X','name':'b','pid':1,'tid':2,'ts':0,'dur':10},"
                                  "{'ph':'X','name':'c','pid':2,'tid':3,'ts':0,'dur':10}]";

static void test_viewport(void)
{
    /* Far beyond where a double can tell nanoseconds apart. */
    const WhyTime duration = INT64_C(4000000000000000000);
    const WhyTime target = duration - 12345;
    WhyViewport viewport = why_viewport_fit((WhyRange){target - 300000, target + 100000}, 0);
    for (int i = 0; i < 100; i++)
        viewport = why_viewport_zoom(viewport, 1.5, 0.75, duration);
    g_assert_cmpfloat(viewport.span, ==, WHY_VIEWPORT_MIN_SPAN);
    g_assert_cmpint(why_viewport_time_at(&viewport, 0.75), ==, target);
    g_assert_cmpfloat_with_epsilon(why_viewport_position(&viewport, target + 1), 0.85, 1e-6);

    const WhyViewport wide = why_viewport_fit((WhyRange){0, 1000}, 0);
    const WhyViewport halfway =
        why_viewport_blend(wide, why_viewport_zoom(wide, 4, 0.2, 1000), 0.5);
    g_assert_cmpfloat_with_epsilon(halfway.span, 500, 1e-9);
    g_assert_cmpfloat_with_epsilon(why_viewport_position(&halfway, 200), 0.2, 1e-9);

    const WhyViewport lost = why_viewport_clamp(why_viewport_pan(wide, 1e30), 1000);
    g_assert_cmpint(why_viewport_time_at(&lost, 0.75), ==, 1000);
}

/* Processes as letters and tracks as numbers, the pinned ones before the bar. */
static char *dup_arrangement(const WhyTrackList *tracks)
{
    GString *text = g_string_new(NULL);
    for (WhyPaneId id = 0; id < WHY_PANES; id++) {
        const WhyPane *pane = why_track_list_get_pane(tracks, id);
        g_string_append(text, id == WHY_PANE_MAIN ? "|" : "");
        for (uint32_t i = 0; i < pane->len; i++) {
            const WhyItem item = pane->entries[i].item;
            g_string_append_c(text,
                              (char)(item.track == WHY_NONE ? 'A' + item.group : '0' + item.track));
        }
    }
    return g_string_free(text, FALSE);
}

static void test_arranging_tracks(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(small_trace);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyItem first_process = {0, WHY_NONE};
    why_assert_text(dup_arrangement(tracks), "|A01B2");
    g_assert_true(why_track_list_nudge(tracks, (WhyItem){0, 0}, 1));
    g_assert_false(why_track_list_nudge(tracks, (WhyItem){0, 0}, 1));
    g_assert_true(why_track_list_nudge(tracks, first_process, 1));
    why_assert_text(dup_arrangement(tracks), "|B2A10");
    why_track_list_set(tracks, (WhyItem){1, 2}, WHY_ITEM_PINNED, true);
    why_track_list_set(tracks, (WhyItem){0, 1}, WHY_ITEM_PINNED, true);
    g_assert_true(why_track_list_nudge(tracks, (WhyItem){0, 1}, -1));
    why_assert_text(dup_arrangement(tracks), "12|A0");
    why_track_list_set(tracks, (WhyItem){0, 1}, WHY_ITEM_HIDDEN, true);
    why_track_list_set(tracks, first_process, WHY_ITEM_COLLAPSED, true);
    why_assert_text(dup_arrangement(tracks), "2|A");
    g_assert_true(why_track_list_reveal(tracks, 1, WHY_NONE));
    why_assert_text(dup_arrangement(tracks), "2|A10");
    why_track_list_set_filter(tracks, "nothing, THREAD 2");
    why_assert_text(dup_arrangement(tracks), "2|A1");
}

/* A header is 26 pixels high, and a track 18 for each row and 6 more. */
static void test_heights(void)
{
    static const int64_t tops[] = {0, 26, 68, 92, 118};
    g_autoptr(WhyCapture) capture = why_test_load(small_trace);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    const WhyPane *pane = why_track_list_get_pane(tracks, WHY_PANE_MAIN);
    g_assert_cmpuint(pane->len, ==, G_N_ELEMENTS(tops));
    for (uint32_t i = 0; i < pane->len; i++)
        g_assert_cmpint(pane->entries[i].top, ==, tops[i]);
    g_assert_cmpuint(why_pane_find(pane, 67), ==, 1);
    g_assert_cmpuint(why_pane_find(pane, 68), ==, 2);
    g_assert_cmpint(pane->height, ==, 142);
    why_track_list_set(tracks, (WhyItem){0, 0}, WHY_ITEM_COLLAPSED, true);
    g_assert_cmpint(pane->height, ==, 124);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/view/viewport", test_viewport);
    g_test_add_func("/view/arranging-tracks", test_arranging_tracks);
    g_test_add_func("/view/heights", test_heights);
    return g_test_run();
}
