/* The real window loses nothing of its user's: files, marks and views. */
#include "why-driver.h"
#include "why-test.h"

#include "why-fingerprint.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

#define TICKS(second_length)                                                                       \
    "[{'ph':'X','name':'Tick 1','tid':1,'ts':0,'dur':4e5},"                                        \
    "{'ph':'X','name':'Tick 2','tid':1,'ts':6e5,'dur':" #second_length "},"                        \
    "{'ph':'i','name':'Once','tid':2,'ts':1e5}]"

static void replace(const char *path, const char *quoted)
{
    g_autofree char *json = why_test_dup_json(quoted);
    g_assert_true(g_file_set_contents(path, json, -1, NULL));
}

static char *dup_capture(void)
{
    char *path = g_build_filename(why_test_make_folder(), "game.json", NULL);
    replace(path, TICKS(4e5));
    return path;
}

static void export_over(const char *path)
{
    why_driver_choose("ctrl+e", "^Export a Range", path, "Save");
    why_driver_expect("A file named * already exists*");
    why_driver_focus("^$");
    why_driver_do("key alt+r");
    why_driver_expect_gone("A file named * already exists*");
    why_driver_focus("Whylate$");
}

static void test_failed_export(void)
{
    g_autofree char *path = dup_capture();
    g_autofree char *target = why_test_dup_temp_file("old.json", "old", -1);
    g_autofree char *shortcut = why_test_dup_sibling_path(path, "link.json");
    g_assert_cmpint(symlink(target, shortcut), ==, 0);
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("1 s · 2 threads");
    /* The middle of the capture is empty. */
    why_driver_do("key --delay 30 plus plus plus plus plus plus");
    export_over(shortcut);
    why_driver_expect("“link.json” was not saved. There is nothing*");
    why_assert_text(why_test_dup_contents(target), "old");
    why_driver_quit();
}

/* An export to a pipe runs until that is read. */
static void test_quit_while_exporting(void)
{
    g_autofree char *path = dup_capture();
    g_autofree char *pipe = why_test_dup_sibling_path(path, "pipe.json");
    g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("1 s · 2 threads");
    export_over(pipe);
    why_driver_expect("Exporting…");
    why_driver_do("key ctrl+q");
    why_driver_focus("^An Export Is Still Running$");
    why_driver_do("key Escape");
    why_driver_expect_gone("An Export Is Still Running");
    why_driver_focus("Whylate$");
    g_autoptr(WhyCapture) exported = why_test_load_path(pipe);
    g_assert_cmpuint(exported->slices.len, ==, 3);
    why_driver_expect("Saved “pipe.json”.*");

    export_over(pipe);
    why_driver_expect("Exporting…");
    why_driver_do("key Escape");
    why_driver_expect("The export was cancelled");

    export_over(pipe);
    why_driver_expect("Exporting…");
    why_driver_do("key ctrl+w");
    why_driver_focus("^An Export Is Still Running$");
    why_driver_do("key alt+a");
    why_driver_expect_end();
}

static void mark_at(double position, const char *text)
{
    const WhyRect timeline = why_driver_expect("Timeline");
    why_driver_do("mousemove %d %d key m", timeline.x + (int)(position * timeline.width),
                  timeline.y + timeline.height - 10);
    why_driver_expect("Remove the Mark");
    why_driver_do("type %s", text);
    why_driver_do("key Return");
    why_driver_expect_gone("Remove the Mark");
}

static void test_second_mark(void)
{
    g_autofree char *path = dup_capture();
    why_driver_start(path);
    why_driver_show_timeline();
    mark_at(0.4, "first");
    why_driver_do("key Escape");
    mark_at(0.6, "second");
    mark_at(0.8, "third");
    mark_at(0.8, "ly");
    why_driver_click("Marks");
    why_driver_expect("first");
    why_driver_expect("second");
    why_driver_expect("thirdly");
    why_driver_quit();
}

static void test_note_removed_in_another_window(void)
{
    const WhyLaunch launch = {.home = why_test_make_folder()};
    g_autofree char *path = dup_capture();
    g_autofree char *copy = why_test_dup_sibling_path(path, "copy.json");
    replace(copy, TICKS(4e5));
    why_driver_launch(path, launch);
    why_driver_show_timeline();
    mark_at(0.4, "wrong");
    why_driver_quit();

    why_driver_launch(path, launch);
    why_driver_show_timeline();
    why_driver_expect("Marks");
    /* With this window on its findings, the tab that shows is the second window's. */
    why_driver_do("key ctrl+Home");
    why_driver_expect_gone("Marks");
    why_driver_hand_over(copy);
    why_driver_focus("^copy.json");
    why_driver_expect("copy.json*");
    why_driver_do("key ctrl+1");
    why_driver_expect("Marks");
    why_driver_do("key n Delete ctrl+w");
    why_driver_expect_gone("copy.json*");
    why_driver_focus("^game.json");
    why_driver_do("key plus");
    why_driver_expect("Statistics");
    why_driver_expect_gone("Marks");
    why_driver_quit();

    why_driver_launch(path, launch);
    why_driver_show_timeline();
    why_driver_expect_gone("Marks");
    why_driver_quit();
}

static void test_frames_that_fail(void)
{
    const WhyLaunch launch = {.home = why_test_make_folder()};
    g_autofree char *path = dup_capture();
    why_driver_launch(path, launch);
    why_driver_expect("1 s · 2 threads");
    why_driver_show_timeline();
    why_driver_do("key Down u");
    why_driver_expect("Longest Frame");
    why_driver_do("key slash type once");
    why_driver_expect("1 found");
    why_driver_do("key Return ctrl+1 u");
    why_driver_expect("“Once” marks no frame*");
    why_driver_quit();

    /* A recording that lacks the frames does not make the view forget them. */
    why_driver_launch(path, launch);
    why_driver_expect("Longest Frame");
    replace(path, "[{'ph':'X','name':'Load','tid':1,'ts':0,'dur':2e6}]");
    why_driver_expect("The view’s frames, “Tick”, are not in this capture");
    replace(path, TICKS(24e5));
    why_driver_expect("3 s · 2 threads");
    why_driver_expect("Longest Frame");
    why_driver_quit();
}

/* An older reader kept a stray at 0, so for it the same file had another origin. */
static void test_view_of_another_origin(void)
{
    g_autofree char *path = dup_capture();
    replace(path, "[{'ph':'X','name':'First','pid':1,'tid':1,'ts':9e6,'dur':1e3},"
                  "{'ph':'X','name':'Second','pid':1,'tid':1,'ts':9.5e6,'dur':1e3}]");
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *fingerprint = why_fingerprint_dup(file, NULL);
    g_autofree char *view = g_strdup_printf(
        "{'whylate-view':1,'captures':[{'file':'game.json','offset_ns':'0','fingerprint':'%s'}],"
        "'origin_ns':'0','in_view':{'start_ns':'9400000000','span_ns':'200000000'},"
        "'selection':{'kind':'slice','time_ns':'9500000000','track':'0/process:1/"
        "thread:1','row':0}}",
        fingerprint);
    g_autofree char *view_path = why_test_dup_sibling_path(path, "old.whylate");
    replace(view_path, view);
    why_driver_start(view_path);
    why_driver_expect("500 ms");
    why_driver_expect_gone("Nothing Selected");
    why_driver_quit();
}

/* The load reads the capture, and then waits at a pipe. */
static void test_replaced_while_loading(void)
{
    g_autofree char *path = dup_capture();
    g_autofree char *shortcut = why_test_dup_sibling_path(path, "latest.json");
    g_autofree char *pipe = why_test_dup_sibling_path(path, "pipe.json");
    g_assert_true(mkfifo(pipe, 0600) == 0 && symlink(path, shortcut) == 0);
    why_driver_launch(shortcut, (WhyLaunch){.together_with = pipe});
    FILE *writer = fopen(pipe, "we");
    g_assert_nonnull(writer);
    replace(path, TICKS(24e5));
    replace(pipe, "[{'ph':'i','name':'a','ts':5}]");
    g_assert_true(fputs("[{\"ph\":\"i\",\"name\":\"a\",\"ts\":5}]", writer) > 0 &&
                  fclose(writer) == 0);
    why_driver_expect("2 captures · 3 s · *");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-files/failed-export", test_failed_export);
    g_test_add_func("/window-files/quit-while-exporting", test_quit_while_exporting);
    g_test_add_func("/window-files/second-mark", test_second_mark);
    g_test_add_func("/window-files/note-removed-in-another-window",
                    test_note_removed_in_another_window);
    g_test_add_func("/window-files/frames-that-fail", test_frames_that_fail);
    g_test_add_func("/window-files/replaced-while-loading", test_replaced_while_loading);
    g_test_add_func("/window-files/view-of-another-origin", test_view_of_another_origin);
    return g_test_run();
}
