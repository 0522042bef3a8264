/* The name under which a view keeps the slices that were made frames. */
#include "why-test.h"

#include "why-stored-name.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

static const char kernel_trace[] =
    "# tracer: nop\n"
    " a-1 [000] d... 1.000000: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> "
    "next_comm=b next_pid=2 next_prio=120\n"
    " b-2 [000] d... 1.000100: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n"
    " b-2 [000] d... 1.000200: sched_switch: prev_comm=b prev_pid=2 prev_prio=120 prev_state=R ==> "
    "next_comm=a next_pid=1 next_prio=120\n"
    " a-1 [000] d... 1.000300: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=D ==> "
    "next_comm=b next_pid=2 next_prio=120\n"
    " b-2 [000] d... 1.000400: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n";

static const char *key_of(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->key);
}

static const char *find(const WhyCapture *capture, WhyTrackId track, const char *stored)
{
    const WhyStr key = why_stored_name_find_key(capture, track, stored);
    return key == WHY_NONE ? NULL : why_capture_text(capture, key);
}

/* Fails if a reader translates a name that why-stored-name.c lacks. `expected` lists the keys that
 * differ in German, in English, and ends with NULL. */
static void assert_same_in_german(const char *path, const char *const *expected)
{
    g_autoptr(WhyCapture) english = why_test_load_path(path);
    why_test_use_german(LC_MESSAGES);
    g_autoptr(WhyCapture) german = why_test_load_path(path);
    g_autofree bool *seen = g_new0(bool, german->labels.len);
    g_autoptr(GHashTable) translated = g_hash_table_new(g_str_hash, g_str_equal);
    for (WhySliceId slice = 0; slice < german->slices.len; slice++) {
        bool *done = &seen[why_slice_label(german, slice) - german->labels.at];
        if (*done)
            continue;
        *done = true;
        if (strcmp(key_of(german, slice), key_of(english, slice)) != 0)
            g_hash_table_add(translated, (char *)key_of(english, slice));
        g_assert_cmpstr(why_stored_name_of(key_of(german, slice)), ==, key_of(english, slice));
        g_assert_cmpstr(find(german, why_slice_track(german, slice), key_of(english, slice)), ==,
                        key_of(german, slice));
    }
    for (; *expected; expected++)
        g_assert_true(g_hash_table_remove(translated, *expected));
    g_assert_cmpuint(g_hash_table_size(translated), ==, 0);
}

static void test_states(void)
{
    g_autofree char *path = why_test_dup_temp_file("trace.txt", kernel_trace, -1);
    assert_same_in_german(path, (const char *[]){"Sleeping", "Runnable", "Running", "Preempted",
                                                 "Uninterruptible", NULL});
}

static void test_waits(void)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "..", "data", "samples", "example-game.json.zst", NULL);
    /* The game's threads wait for tasks and for a queue, its queues wait on fences, and its batches
     * of GPU work have no names. */
    assert_same_in_german(path, (const char *[]){"Waiting for tasks", "Waiting for the GPU",
                                                 "Waiting for a fence", "GPU work", NULL});
}

/* A hand-written V8 profile, with a sample in a function without a name and one at the root. */
static void test_samples(void)
{
    static const char profile[] =
        "{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"(root)\"},\"children\":[2]},"
        "{\"id\":2,\"callFrame\":{\"functionName\":\"\"}}],"
        "\"startTime\":0,\"endTime\":40,\"samples\":[2,1,2],\"timeDeltas\":[10,10,10]}";
    g_autofree char *path = why_test_dup_temp_file("run.cpuprofile", profile, -1);
    assert_same_in_german(path, (const char *[]){"(anonymous)", "(no stack)", NULL});
}

static void test_older_views(void)
{
    g_autofree char *path = why_test_dup_temp_file("trace.txt", kernel_trace, -1);
    g_autoptr(WhyCapture) kernel = why_test_load_path(path);
    const WhyTrackId states = why_slice_track(kernel, why_test_find(kernel, "Sleeping"));
    g_assert_cmpstr(find(kernel, states, "Schlafend"), ==, "Sleeping");

    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'X','name':'Frame 12','ts':0,'dur':1},{'ph':'X','name':'Stage 4','ts':1,'dur':1},"
        "{'ph':'X','name':'Job 1','ts':2,'dur':1},{'ph':'X','name':'Job 1 #2','ts':3,'dur':1},"
        "{'ph':'X','name':'Bereit','ts':4,'dur':1},{'ph':'X','name':'Mix','tid':2,'ts':0,'dur':1}"
        "]");
    const WhyTrackId track = why_slice_track(capture, why_test_find(capture, "Frame 12"));
    g_assert_cmpstr(find(capture, track, "Frame 12"), ==, "Frame");
    g_assert_cmpstr(find(capture, track, "Frame"), ==, "Frame");
    g_assert_cmpstr(find(capture, track, "Job 1"), ==, "Job 1");
    g_assert_cmpstr(find(capture, track, "Stufe 4"), ==, "Stage");
    g_assert_cmpstr(find(capture, track, "Runnable"), ==, "Bereit");
    g_assert_cmpstr(find(capture, track, "Mix"), ==, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *catalogs = g_test_build_filename(G_TEST_BUILT, "..", "po", NULL);
    bindtextdomain(GETTEXT_PACKAGE, catalogs);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    g_test_add_func("/view-names/states", test_states);
    g_test_add_func("/view-names/waits", test_waits);
    g_test_add_func("/view-names/samples", test_samples);
    g_test_add_func("/view-names/older-views", test_older_views);
    return g_test_run();
}
