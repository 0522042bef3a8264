/* The real window as a desktop application: stored views, one instance, reloading and exports. */
#include "why-driver.h"
#include "why-test.h"

#include <cairo.h>
#include <signal.h>

#define EVENTS                                                                                     \
    "[{'ph':'X','name':'Tick','tid':1,'ts':0,'dur':400000},"                                       \
    "{'ph':'X','name':'Tick','tid':1,'ts':400000,'dur':600000},"                                   \
    "{'ph':'X','name':'<b>%n','tid':1,'ts':500000,'dur':20000.001},"                               \
    "{'ph':'X','name':'=1+1','tid':2,'ts':520000,'dur':1500},"                                     \
    "{'ph':'X','name':'Mix','tid':3,'ts':100000,'dur':1000}"
#define FRAME_AND_CAUSE "Frame 1\n600 ms\nMarked: Tick · 600 ms"
#define NOTE "=<i>why</i> %s"

/* Makes frames of Tick, hides thread 3, shows the second frame's cause among all tracks, and marks
 * it. */
static void arrange_and_mark(void)
{
    why_driver_expect("1 s · 3 threads");
    why_driver_show_timeline();
    why_driver_do("key Down u");
    why_driver_expect("Longest Frame");
    why_driver_do("key ctrl+Down ctrl+Down");
    why_driver_do("key h l");
    why_driver_click("All Tracks");
    why_driver_do("key m");
    why_driver_expect("Remove the Mark");
    why_driver_do("type '%s'", NOTE);
    why_driver_do("key Return");
    why_driver_expect_gone("Remove the Mark");
    why_driver_expect("Marks");
}

static void expect_arranged_and_marked(void)
{
    why_driver_expect(FRAME_AND_CAUSE);
    why_driver_expect("Show 1 Hidden");
    why_driver_do("key n");
    why_driver_expect(NOTE);
}

static void test_view_comes_back(void)
{
    const WhyLaunch launch = {.home = why_test_make_folder()};
    g_autofree char *path = why_test_dup_json_file("<b>&.json", EVENTS "]");
    why_driver_launch(path, launch);
    arrange_and_mark();
    why_driver_quit();

    why_driver_launch(NULL, launch);
    why_driver_click("<b>&.json");
    expect_arranged_and_marked();
    why_driver_do("key Delete");
    why_driver_expect_gone(NOTE);
    why_driver_do("key ctrl+z");
    why_driver_expect(NOTE);
    why_driver_do("key m");
    why_driver_expect("Remove the Mark");
    why_driver_do("type ' now'");
    why_driver_expect(NOTE " now");
    why_driver_kill(SIGTERM);

    /* Under another name, too. */
    g_autofree char *copy = why_test_dup_json_file("copy.json", EVENTS "]");
    why_driver_launch(copy, launch);
    why_driver_expect(FRAME_AND_CAUSE);
    why_driver_do("key n");
    why_driver_expect(NOTE " now");

    g_autofree char *longer =
        why_test_dup_json(EVENTS ",{'ph':'X','name':'Tick','tid':1,'ts':1e6,'dur':1e6}]");
    g_assert_true(g_file_set_contents(copy, longer, -1, NULL));
    why_driver_expect("2 s · 3 threads");
    /* The cause is found anew, and now there is a usual frame of 400 ms. */
    why_driver_expect("Frame 1\n600 ms\nMarked: Tick · +200 ms*");
    why_driver_expect("Show 1 Hidden");
    why_driver_do("key n");
    why_driver_expect(NOTE " now");
    why_driver_quit();
}

static void test_notes_that_cannot_be_stored(void)
{
    g_autofree char *obstacle = why_test_dup_temp_file("whylate", "", 0);
    g_autofree char *home = g_path_get_dirname(obstacle);
    g_autofree char *path = why_test_dup_json_file("game.json", EVENTS "]");
    why_driver_launch(path, (WhyLaunch){.home = home});
    why_driver_expect("1 s · 3 threads");
    why_driver_do("key m");
    why_driver_expect("The view could not be stored: *");
    why_driver_do("key Return");
    why_driver_expect_gone("Remove the Mark");
    why_driver_do("key ctrl+w");
    why_driver_focus("^Your Notes Could Not Be Stored$");
    why_driver_do("key alt+a");
    why_driver_expect_end();
}

static void save(const char *keys, const char *title_pattern, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *message = g_strdup_printf("Saved “%s”.*", name);
    why_driver_choose(keys, title_pattern, path, "Save");
    why_driver_expect(message);
    why_driver_focus("Whylate$");
}

static void test_exports(void)
{
    g_autofree char *path = why_test_dup_json_file("game.json", EVENTS "]");
    g_autofree char *table = why_test_dup_sibling_path(path, "table.csv");
    g_autofree char *png = why_test_dup_sibling_path(path, "view.png");
    g_autofree char *part = why_test_dup_sibling_path(path, "part.json");
    g_autofree char *view = why_test_dup_sibling_path(path, "sent.whylate");
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    arrange_and_mark();

    why_driver_click("Statistics");
    why_driver_expect("Frame 1 (600 ms)");
    why_driver_expect("=1+1");
    save("ctrl+shift+e", "^Export the Table", table);
    why_assert_text(why_test_dup_contents(table),
                    "\xef\xbb\xbf"
                    "Name,Count,Total (ns),Self (ns),Mean (ns),Median (ns),p95 (ns),Max (ns)\n"
                    "Tick,1,600000000,579999999,600000000,600000000,600000000,600000000\n"
                    "<b>%n,1,20000001,20000001,20000001,20000001,20000001,20000001\n"
                    "'=1+1,1,1500000,1500000,1500000,1500000,1500000,1500000\n");

    save("ctrl+p", "^Export a Picture", png);
    cairo_surface_t *picture = cairo_image_surface_create_from_png(png);
    g_assert_cmpint(cairo_image_surface_get_width(picture), ==, 1600);
    cairo_surface_destroy(picture);

    save("ctrl+e", "^Export a Range", part);
    g_autoptr(WhyCapture) reloaded = why_test_load_path(part);
    why_assert_text(why_test_dup_slices(reloaded),
                    "Thread 1|0|Tick 400000+600000\nThread 1|1|<b>%n 500000+20000.001\nThread "
                    "2|0|=1+1 520000+1500\n");
    save("ctrl+s", "^Save the View", view);
    why_driver_quit();

    /* A colleague gets both files, and has stored nothing. */
    g_autofree char *text = why_test_dup_contents(view);
    g_autofree char *their_capture = why_test_dup_json_file("game.json", EVENTS "]");
    g_autofree char *their_view = why_test_dup_sibling_path(their_capture, "sent.whylate");
    g_assert_true(g_file_set_contents(their_view, text, -1, NULL));
    why_driver_start(their_view);
    expect_arranged_and_marked();
    why_driver_quit();
}

static void test_german(void)
{
    g_autofree char *path = why_test_dup_json_file("game.json", EVENTS "]");
    g_autofree char *table = why_test_dup_sibling_path(path, "table.csv");
    why_driver_launch(path, (WhyLaunch){.locale = "de_DE.UTF-8", .uses_chooser = true});
    why_driver_expect("Befunde");
    why_driver_do("key ctrl+1 ctrl+F9");
    why_driver_expect("Statistik");
    why_driver_expect("1,5 ms");
    why_driver_do("key slash type 'dur>1,2ms dur<1.6ms'");
    why_driver_do("key Return");
    why_driver_expect("=1+1\n1,5 ms*");
    why_driver_choose("ctrl+shift+e", "CSV", table, "Speichern");
    why_driver_expect("*table.csv*gespeichert*");
    g_autofree char *text = why_test_dup_contents(table);
    g_assert_cmpstr(strchr(text, '\n'), ==, "\n520000000,1500000,1500000,Thread 2,'=1+1\n");
    why_driver_focus("Whylate$");
    why_driver_quit();
}

static void test_one_instance(void)
{
    g_autofree char *first = why_test_dup_json_file("first.json", EVENTS "]");
    g_autofree char *second =
        why_test_dup_json_file("second.json", "[{'ph':'X','name':'a','ts':0,'dur':5}]");
    g_autofree char *newer = why_test_dup_temp_file("newer.whylate", "{\"whylate-view\": 9}", -1);
    why_driver_start(first);
    why_driver_hand_over(second);
    why_driver_expect("5 µs · 1 thread");
    why_driver_hand_over(second);
    why_driver_hand_over(newer);
    why_driver_expect("*newer.whylate: The view is of version 9, from a newer Whylate.*");
    why_driver_focus("^second.json");
    why_driver_do("key ctrl+w");
    why_driver_expect_gone("5 µs · 1 thread");

    why_driver_focus("^first.json");
    why_driver_do("key ctrl+question");
    why_driver_expect("Show or hide the critical path");
    why_driver_kill(SIGTERM);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-desktop/view-comes-back", test_view_comes_back);
    g_test_add_func("/window-desktop/notes-that-cannot-be-stored",
                    test_notes_that_cannot_be_stored);
    g_test_add_func("/window-desktop/exports", test_exports);
    g_test_add_func("/window-desktop/german", test_german);
    g_test_add_func("/window-desktop/one-instance", test_one_instance);
    return g_test_run();
}
