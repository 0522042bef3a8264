/* The real window's first screens: from the start page through the example's findings. */
#include "why-driver.h"
#include "why-test.h"

/* The example's slow frames are 200, 50, 100 and 150, from the longest down. */
static void test_example(void)
{
    why_driver_start(NULL);
    why_driver_click("A small game with four slow frames*");
    why_driver_expect("4 of 240 frames are slow");
    why_driver_expect("Frame 50 took*Animation was queued*");

    why_driver_do("key Down Return");
    why_driver_expect("2 of 240 by length");
    why_driver_expect_gone("4 of 240 frames are slow");
    why_driver_do("key j");
    why_driver_expect("1 of 240 by length");
    why_driver_click("Next Worst Frame (J)");
    why_driver_expect("3 of 240 by length");
    why_driver_do("key shift+j");
    why_driver_expect("1 of 240 by length");

    why_driver_do("key ctrl+Home");
    why_driver_expect("4 of 240 frames are slow");
    why_driver_do("key 4");
    why_driver_expect("4 of 240 by length");
    why_driver_do("key alt+Left");
    why_driver_expect("4 of 240 frames are slow");
    why_driver_click("Rebuild navigation mesh");
    why_driver_expect("3 of 240 by length");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-findings/example", test_example);
    return g_test_run();
}
