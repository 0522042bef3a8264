/* View files: what they hold, and what becomes of damaged ones. */
#include "why-test.h"

#include "why-fingerprint.h"
#include "why-saved-view.h"

#define ORIGIN INT64_C(9007199254740993)

/* The capture starts at a time that no double can hold. */
static WhyCapture *load_capture(void)
{
    return why_test_load(
        "[{'ph':'X','name':'Tick','pid':1,'tid':1,'ts':9007199254740.993,'dur':100},"
        "{'ph':'X','name':'Solve','pid':1,'tid':2,'ts':9007199254750.993,'dur':5},"
        "{'ph':'X','name':'a','pid':1,'tid':3,'ts':9007199254751,'dur':5},"
        "{'ph':'X','name':'a','pid':2,'tid':4,'ts':9007199254751,'dur':5},"
        "{'ph':'X','name':'a','pid':2,'tid':5,'ts':9007199254751,'dur':5},"
        "{'ph':'X','name':'a','pid':2,'tid':6,'ts':9007199254751,'dur':5},"
        "{'ph':'X','name':'a','pid':3,'tid':7,'ts':9007199254751,'dur':5}]");
}

static char *dup_sample(void)
{
    return why_test_dup_contents(g_test_get_filename(G_TEST_DIST, "cases", "view-1.whylate", NULL));
}

static WhySavedView *parse(const char *text, size_t len, GError **error)
{
    g_autoptr(GFile) folder = g_file_new_for_path("/views");
    return why_saved_view_parse(text, len, folder, error);
}

/* "5 3 | P3 P1 2": the pinned threads, then the headers and threads below. */
static char *dup_layout(const WhyCapture *capture, const WhyTrackList *tracks)
{
    GString *text = g_string_new(NULL);
    for (WhyPaneId id = 0; id < WHY_PANES; id++) {
        const WhyPane *pane = why_track_list_get_pane(tracks, id);
        g_string_append(text, id == WHY_PANE_MAIN ? "|" : "");
        for (uint32_t i = 0; i < pane->len; i++) {
            const WhyItem item = pane->entries[i].item;
            const bool header = item.track == WHY_NONE;
            g_string_append_printf(
                text, "%s%s%s ", header ? "P" : "",
                why_capture_text(capture, header ? capture->groups.at[item.group].pid
                                                 : capture->tracks.at[item.track].tid),
                why_track_list_has(tracks, item, WHY_ITEM_COLLAPSED) ? "-" : "");
        }
    }
    return g_string_free(text, FALSE);
}

static void check_sample(const WhySavedView *view)
{
    g_autoptr(WhyCapture) capture = load_capture();
    g_assert_cmpuint(view->captures->len, ==, 2);
    g_assert_cmpstr(g_file_peek_path(why_saved_view_capture(view, 0)->file), ==,
                    "/views/runs/100% café.json");
    g_assert_cmpstr(why_saved_view_capture(view, 0)->fingerprint, ==, "00ff");
    g_assert_cmpstr(g_file_peek_path(why_saved_view_capture(view, 1)->file), ==,
                    "/elsewhere/perf.txt");
    g_assert_cmpint(why_saved_view_capture(view, 1)->offset, ==, -1500000);
    g_assert_cmpint(view->origin, ==, ORIGIN);

    g_assert_cmpuint(view->notes->len, ==, 2);
    g_assert_cmpint(why_note_range(capture, &view->notes->at[0]).end, ==, 1);
    g_assert_cmpint(why_note_range(capture, &view->notes->at[1]).start, ==, 20000);
    g_assert_cmpint(why_note_range(capture, &view->notes->at[1]).end, ==, 30000);
    g_assert_cmpstr(view->notes->at[1].text, ==, "<b>slow</b> %n");
    g_assert_cmpstr(view->frames.name, ==, "Tick");
    g_assert_cmpuint(view->frames.series, ==, WHY_NONE);
    g_assert_cmpuint(why_capture_find_track(capture, view->frames.track), ==, 0);
    g_assert_cmpint(view->frames.budget, ==, 33333333);
    g_assert_true(view->shows_path);

    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    why_arrangement_apply(&view->arrangement, 1, tracks);
    why_assert_text(dup_layout(capture, tracks), "5 3 |P3- P1 2 1 P2 6 ");
    g_assert_true(why_track_list_has(tracks, why_item_of_track(capture, 1), WHY_ITEM_SHALLOW));

    WhyViewState state = why_place_resolve(view->place, capture, tracks, NULL);
    g_assert_cmpint(state.viewport.start, ==, 5000);
    g_assert_cmpfloat(state.viewport.span, ==, 40000);
    g_assert_cmpint(state.scroll[WHY_PANE_MAIN], ==,
                    2 * WHY_GROUP_HEIGHT + WHY_ROW_HEIGHT + 2 * WHY_TRACK_PADDING + 7);
    g_assert_cmpuint(state.slice, ==, why_test_find(capture, "Solve"));
    g_assert_true(state.has_range && state.range.with_async);
    g_assert_cmpint(state.range.range.start, ==, 2000);
    g_assert_cmpint(state.range.range.end, ==, 12000);
    g_assert_true(why_scope_has_track(&state.range, 1) && !why_scope_has_track(&state.range, 0));
    why_scope_clear(&state.range);
}

static void check_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhySavedView) view = parse(text, strlen(text), &error);
    g_assert_no_error(error);
    check_sample(view);
}

/* Every later release must pass this test with view-1.whylate unchanged. */
static void test_version_1(void)
{
    g_autofree char *text = dup_sample();
    check_text(text);

    g_autoptr(WhySavedView) view = parse(text, strlen(text), NULL);
    g_autoptr(GFile) folder = g_file_new_for_path("/views");
    g_autofree char *rewritten = why_saved_view_dup_text(view, folder);
    why_assert_contains(rewritten, "\"runs/100%25 café.json\"");
    check_text(rewritten);

    g_autoptr(GString) edited = g_string_append(g_string_new("\xef\xbb\xbf"), text);
    g_string_replace(edited, "\n", "\r\n", 0);
    g_string_replace(edited, "\"whylate-view\": 1,", "\"unknown\": [{}],", 1);
    g_string_replace(edited, "\"tracks\": {", "\"whylate-view\": 1, \"tracks\": {", 1);
    check_text(edited->str);
    g_autofree char *path = why_test_dup_temp_file("renamed.txt", edited->str, -1);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_assert_true(why_is_view_file(file));
}

static void test_capture_is_no_view(void)
{
    g_autofree char *path =
        why_test_dup_temp_file("a.json", "{\"traceEvents\":[{\"name\":\"whylate-view\"}]}", -1);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_assert_false(why_is_view_file(file));
}

static void test_any_arrangement(void)
{
    static const WhyItemFlag flags[] = {WHY_ITEM_COLLAPSED, WHY_ITEM_HIDDEN, WHY_ITEM_PINNED};
    g_autoptr(WhyCapture) capture = load_capture();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autoptr(WhyTrackList) restored = why_track_list_new(capture);
    for (int step = 0; step < 2000; step++) {
        WhyItem item =
            why_item_of_track(capture, g_test_rand_int_range(0, (int)capture->tracks.len));
        item.track = g_test_rand_int_range(0, 4) == 0 ? WHY_NONE : item.track;
        if (g_test_rand_bit())
            why_track_list_set(tracks, item, flags[g_test_rand_int_range(0, 3)],
                               g_test_rand_int_range(0, 3) == 0);
        else
            why_track_list_nudge(tracks, item, g_test_rand_bit() ? 1 : -1);
        WhyArrangement arrangement = why_arrangement_of(tracks);
        why_arrangement_apply(&arrangement, 1, restored);
        why_arrangement_clear(&arrangement);
        g_autofree char *expected = dup_layout(capture, tracks);
        why_assert_text(dup_layout(capture, restored), expected);
    }
}

static void assert_refused(const char *text, size_t len, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhySavedView) view = parse(text, len, &error);
    g_assert_null(view);
    why_assert_contains(error->message, cause);
}

static void test_refusals(void)
{
    static const char *const edits[][3] = {
        {"view\": 1", "view\": 2", "version 2, from a newer Whylate"},
        {"view\": 1", "view\": \"1\"", "“whylate-view”"},
        {"\"note\": \"\"", "\"note\": 5", "“note”"},
        {"\"marks\": [", "\"marks\": [3, ", "“marks”"},
        {"9007199254770993", "5", "“end_ns”"},
        {"9007199254745993", "99999999999999999999", "“start_ns”"},
        {"\"slice\"", "\"planet\"", "“kind”"},
        {"\"slice\"", "\"task\"", "“task”"},
        {"\"row\": 0", "\"row\": -1", "“row”"},
        {"%25", "%0", "“file”"},
        {"\"hidden\": [", "\"hidden\": [null, ", "“hidden”"},
        {"\"in_view\"", "\"out_of_view\"", "“in_view”"},
    };
    g_autofree char *text = dup_sample();
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) edited = g_string_new(text);
        g_assert_cmpuint(g_string_replace(edited, edits[i][0], edits[i][1], 1), ==, 1);
        assert_refused(edited->str, edited->len, edits[i][2]);
    }
    for (size_t len = 0; len < (size_t)(strrchr(text, '}') - text); len++)
        assert_refused(text, len, "The view is damaged");
    g_autofree char *deep = g_strnfill(1000000, '[');
    assert_refused(deep, strlen(deep), "The view is damaged");
}

static void test_corruption(void)
{
    g_autoptr(WhyCapture) capture = load_capture();
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autofree char *sample = dup_sample();
    const size_t len = strlen(sample);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = g_strdup(sample);
        text[g_test_rand_int_range(0, (int)len)] = "-90\"{[,:\\\xff"[g_test_rand_int_range(0, 11)];
        g_autoptr(GError) error = NULL;
        g_autoptr(WhySavedView) view = parse(text, len, &error);
        g_assert_true(!view != !error);
        if (!view)
            continue;
        why_arrangement_apply(&view->arrangement, 1, tracks);
        WhyViewState state = why_place_resolve(view->place, capture, tracks, NULL);
        g_assert_true(state.slice == WHY_NONE || state.slice < capture->slices.len);
        g_assert_true(!state.has_range ||
                      (state.range.range.start >= 0 && state.range.range.end <= capture->duration));
        why_scope_clear(&state.range);
    }
}

static void assert_fingerprint(const void *bytes, gssize len, const char *expected)
{
    g_autofree char *path = why_test_dup_temp_file("capture", bytes, len);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    why_assert_text(why_fingerprint_dup(file, NULL), expected);
}

/* The sums are from sha256sum. */
static void test_fingerprint(void)
{
    const gssize len = 200000;
    g_autofree char *zeroes = g_malloc0(len);
    zeroes[len / 2] = 1;
    assert_fingerprint("abc", -1,
                       "7b0393befdc28ff2a7c5e08fa8a38a4c845da5c600476eb01ae7b865fa344f18");
    assert_fingerprint(zeroes, len,
                       "4088115ff96a91a8157db57b872bbfb435a5df98781aaed0cc56efec6a5d5101");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/view-file/version-1", test_version_1);
    g_test_add_func("/view-file/capture-is-no-view", test_capture_is_no_view);
    g_test_add_func("/view-file/any-arrangement", test_any_arrangement);
    g_test_add_func("/view-file/refusals", test_refusals);
    g_test_add_func("/view-file/corruption", test_corruption);
    g_test_add_func("/view-file/fingerprint", test_fingerprint);
    return g_test_run();
}
