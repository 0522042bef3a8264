/* Going to a cause in the real window, and comparing its frame with a typical one. */
#include "why-driver.h"
#include "why-test.h"

#include "why-scene.h"

#define SLOW_FRAME 12
#define MARKED "Frame 12\n30 ms*\nMarked: Physics*+20 ms"
#define BELOW "\nBelow: typical frame *, 10 ms"
#define SLOW_PHYSICS "Physics\n26 ms*"
/* A thread of two rows. */
#define GAME_HEIGHT (2 * WHY_ROW_HEIGHT + 2 * WHY_TRACK_PADDING)
#define BANDS_HEIGHT (WHY_RULER_HEIGHT + WHY_BAND_HEIGHT + WHY_PATH_BAND_HEIGHT)

static void add_slice(GString *json, const char *name, int tid, int start_ms, int length_ms)
{
    g_string_append_printf(json, "{'ph':'X','name':'%s','tid':%d,'ts':%de3,'dur':%de3},", name, tid,
                           start_ms, length_ms);
}

/* A frame is 6 ms of Physics and 4 ms of Draw, but once Physics takes 26 ms. Nothing waits for the
 * two other threads. */
static void open_game(WhyLaunch launch)
{
    g_autoptr(GString) json = g_string_new("[");
    int time = 0;
    for (int frame = 0; frame < 30; frame++) {
        const int physics = frame == SLOW_FRAME ? 26 : 6;
        add_slice(json, "Frame", 1, time, physics + 4);
        add_slice(json, "Physics", 1, time, physics);
        add_slice(json, "Draw", 1, time + physics, 4);
        time += physics + 4;
    }
    add_slice(json, "Music", 2, 0, time);
    add_slice(json, "Network", 3, 0, time);
    g_autofree char *path = why_test_dup_json_file("game.json", g_string_append_c(json, ']')->str);
    why_driver_launch(path, launch);
    why_driver_expect("1 of 30 frames is slow");
}

static void test_keyboard(void)
{
    open_game((WhyLaunch){.animates = true});
    why_driver_do("key Return");
    why_driver_expect(MARKED BELOW);
    why_driver_do("key t");
    why_driver_expect(MARKED);
    why_driver_do("key t");
    why_driver_expect(MARKED BELOW);

    why_driver_expect("All Tracks");
    why_driver_do("key shift+h");
    why_driver_expect_gone("All Tracks");
    why_driver_expect(MARKED BELOW);
    why_driver_do("key y");
    why_driver_expect(SLOW_PHYSICS);

    why_driver_do("key l");
    why_driver_expect(MARKED BELOW);
    why_driver_expect("All Tracks");
    why_driver_do("key Escape");
    why_driver_expect("Frame 12\n30 ms*");
    why_driver_expect_gone("*Marked: *");
    why_driver_expect_gone("All Tracks");
    why_driver_quit();
}

/* At a share of the tracks' width, `y` below the bands. */
static void click_at(double position, int y)
{
    const WhyRect timeline = why_driver_expect("Timeline");
    why_driver_do("mousemove %d %d click 1",
                  timeline.x + WHY_NAMES_WIDTH +
                      (int)(position * (timeline.width - WHY_NAMES_WIDTH)),
                  timeline.y + BANDS_HEIGHT + y);
}

static void test_mouse(void)
{
    enum {
        SECOND_ROW = WHY_TRACK_PADDING + 3 * WHY_ROW_HEIGHT / 2,
        FOLD = GAME_HEIGHT + WHY_GROUP_HEIGHT / 2,
        TYPICAL = GAME_HEIGHT + WHY_GROUP_HEIGHT + WHY_PATH_BAND_HEIGHT,
    };
    open_game((WhyLaunch){0});
    why_driver_click("Frame 12 took 30 ms*");
    why_driver_expect(MARKED BELOW);
    why_driver_click("Typical");
    why_driver_expect(MARKED);
    why_driver_click("Typical");
    why_driver_expect(MARKED BELOW);

    /* Both frames start at the left. At 8 ms the slow one is in Physics, and the other in Draw. */
    click_at(0.29, TYPICAL + SECOND_ROW);
    why_driver_expect("Draw\n4 ms*");
    click_at(0.1, TYPICAL + SECOND_ROW);
    why_driver_expect("Physics\n6 ms*");
    click_at(0.29, SECOND_ROW);
    why_driver_expect(SLOW_PHYSICS);

    /* The process takes the place of the line, and its next thread comes below. */
    click_at(0.7, FOLD);
    why_driver_expect_gone("All Tracks");
    click_at(0.4, FOLD + WHY_GROUP_HEIGHT);
    why_driver_expect("Music\n320 ms*");

    why_driver_click("Longest Frame");
    why_driver_expect(MARKED BELOW);
    why_driver_click("All Tracks");
    why_driver_expect_gone("All Tracks");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-cause/keyboard", test_keyboard);
    g_test_add_func("/window-cause/mouse", test_mouse);
    return g_test_run();
}
