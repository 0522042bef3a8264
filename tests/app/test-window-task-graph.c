/* The task graph in a real window, by keyboard. */
#include "why-driver.h"
#include "why-plan.h"

static void test_keyboard(void)
{
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autofree char *path = why_test_dup_json_file("game.json", json);
    g_autofree char *svg = why_test_dup_sibling_path(path, "graph.svg");
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("Task Graph");
    why_driver_do("key g");
    why_driver_expect("Frame 1 · 31 µs · 6 tasks");
    why_driver_do("key Right Right");
    why_driver_expect("Animation\nRan for 6 µs\nQueued for 22 µs\nWorkers were held by Streaming*");
    why_driver_expect("Task 12 · *");
    why_driver_do("key Down Left");
    why_driver_expect("Streaming × 2\nRan for 44 µs in all*");
    why_driver_do("key space");
    why_driver_expect("Streaming\nRan for 22 µs\n*");
    why_driver_do("key BackSpace");
    why_driver_expect("Streaming × 2\n*");

    why_driver_do("key w d ctrl+0 Page_Down");
    why_driver_expect("Frame 2 · 9 µs · 4 tasks");
    why_driver_do("key Right Return");
    why_driver_expect_gone("Frame 2 · 9 µs · 4 tasks");
    why_driver_expect("Task 21 · *");
    why_driver_do("key bracketright g");
    why_driver_expect("Animation\nRan for 6 µs\nOn the critical path for 6 µs*");
    why_driver_choose("ctrl+p", "^Export a Picture", svg, "Save");
    why_driver_expect("Saved “graph.svg”. It shows the whole task graph.");
    why_driver_focus("Whylate$");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-task-graph/keyboard", test_keyboard);
    return g_test_run();
}
