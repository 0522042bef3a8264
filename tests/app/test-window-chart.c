/* The real window's frame chart: choosing what it plots by keyboard. */
#include "why-driver.h"
#include "why-test.h"

/* The chart's description is its legend. The example's planted causes include a pass and a task. */
static void test_plots(void)
{
    g_autofree char *path = why_test_dup_example_path();
    why_driver_start(path);
    why_driver_expect("4 of 240 frames are slow");
    why_driver_do("key b");
    why_driver_expect("*Other, Spot lights, *Rebuild navigation mesh*, Idle");

    why_driver_expect("Longest Frame");
    why_driver_do("key shift+b");
    why_driver_expect("Names and counters");
    why_driver_do("type 'narrow ph'");
    why_driver_do("key Return");
    why_driver_expect_gone("Names and counters");
    why_driver_expect("Narrow phase");

    /* The second match is a counter. */
    why_driver_do("key shift+b");
    why_driver_expect("Names and counters");
    why_driver_do("type ueue");
    why_driver_expect_gone("Solve island");
    why_driver_expect("Submit to queues");
    why_driver_do("key Down Down Return");
    why_driver_expect_gone("Names and counters");
    why_driver_expect("Tasks queued for any worker");

    why_driver_do("key b");
    why_driver_expect_gone("Tasks queued for any worker");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-chart/plots", test_plots);
    return g_test_run();
}
