/* Adding captures to a real window, moving them in time and removing them. */
#include "why-driver.h"
#include "why-test.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

#define PHYSICS "Physics\n1 s*"

static void add(const char *path)
{
    why_driver_choose("ctrl+shift+a", "^Open a Capture", path, "Open");
    why_driver_focus("Whylate$");
}

static void open_dialog(void)
{
    why_driver_do("key ctrl+l");
    why_driver_focus("^Captures and Offsets");
    why_driver_expect("Offset of game.json");
}

static void test_add_move_and_remove(void)
{
    g_autofree char *game =
        why_test_dup_json_file("game.json", "[{'ph':'X','name':'Physics','ts':0,'dur':1e6}]");
    g_autofree char *audio =
        why_test_dup_json_file("<b>&.json", "[{'ph':'X','name':'Mix','ts':4e6,'dur':2e6}]");
    g_autofree char *wrong = why_test_dup_json_file("wrong.json", "no capture");
    why_driver_launch(game, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("1 s · 1 thread");
    why_driver_show_timeline();
    why_driver_do("key Down");
    why_driver_expect(PHYSICS);

    add(audio);
    why_driver_expect("2 captures · 6 s · 2 threads");
    why_driver_expect("The captures do not all overlap*");
    why_driver_expect(PHYSICS);

    open_dialog();
    why_driver_do("type soon");
    why_driver_expect("“soon” is not a time*");
    why_driver_do("key alt+l");
    why_driver_expect_gone("“soon” is not a time*");
    why_driver_do("key Return");
    why_driver_expect("2 captures · 2 s · 2 threads");
    why_driver_focus("Whylate$");

    add(wrong);
    why_driver_expect("wrong.json: *");
    why_driver_expect("2 captures · 2 s · 2 threads");

    open_dialog();
    why_driver_expect("Offset of <b>&.json");
    why_driver_do("key Tab space");
    why_driver_expect_gone("Offset of <b>&.json");
    why_driver_do("key alt+a");
    why_driver_expect("1 s · 1 thread");
    why_driver_focus("^game.json");
    why_driver_expect(PHYSICS);
    /* Keys reach the new session, which has the old one's history. */
    why_driver_do("key alt+Left");
    why_driver_expect_gone(PHYSICS);
    why_driver_do("key alt+Right");
    why_driver_expect(PHYSICS);
    why_driver_quit();
}

static void test_reload(void)
{
    g_autofree char *game =
        why_test_dup_json_file("game.json", "[{'ph':'X','name':'Physics','ts':0,'dur':1e6}]");
    why_driver_start(game);
    why_driver_expect("1 s · 1 thread");
    open_dialog();
    why_driver_do("type -- -5s");
    why_driver_do("key Return");
    why_driver_expect_gone("Offset of game.json");
    why_driver_focus("Whylate$");
    why_driver_expect("1 s · 1 thread");
    why_driver_show_timeline();
    why_driver_do("key Down");
    why_driver_expect(PHYSICS);

    /* A pipe that nobody closes loads forever. */
    g_assert_true(g_remove(game) == 0 && mkfifo(game, 0600) == 0);
    FILE *writer = fopen(game, "r+e");
    g_assert_nonnull(writer);
    why_driver_expect("The capture’s file has changed");
    open_dialog();
    why_driver_do("type 1ms");
    why_driver_do("key Return");
    why_driver_expect_gone("Offset of game.json");
    why_driver_expect("Loading");
    why_driver_focus("^game.json");
    why_driver_do("key Escape");
    why_driver_expect("Loading was cancelled*");
    why_driver_expect(PHYSICS);
    g_assert_cmpint(fclose(writer), ==, 0);
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-sources/add-move-and-remove", test_add_move_and_remove);
    g_test_add_func("/window-sources/reload", test_reload);
    return g_test_run();
}
