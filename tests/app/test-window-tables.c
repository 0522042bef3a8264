/* The real window filters and groups its statistics, and simplifies its call tree. */
#include "why-driver.h"
#include "why-test.h"

/* Of three calls of Load, two are for one file. The last is a sleep's caller. */
static const char trace[] =
    "[{'ph':'X','name':'Load','tid':1,'ts':0,'dur':10,'args':{'file':'rock'}},"
    "{'ph':'X','name':'Draw','tid':1,'ts':10,'dur':5,'args':{'batch':1}},"
    "{'ph':'X','name':'Load','tid':1,'ts':20,'dur':20,'args':{'file':'rock'}},"
    "{'ph':'X','name':'Load','tid':1,'ts':40,'dur':12,'args':{'file':'tree'}},"
    "{'ph':'X','name':'time.sleep','cat':'fee','tid':1,'ts':41,'dur':7}]";

static void test_panels(void)
{
    g_autofree char *json = g_strdelimit(g_strdup(trace), "'", '"');
    g_autofree char *path = why_test_dup_temp_file("loads.json", json, -1);
    why_driver_start(path);
    why_driver_expect("52 µs · 1 thread");
    why_driver_do("key ctrl+1 ctrl+F9");
    why_driver_click("Filter the Statistics");
    why_driver_do("type nothing");
    why_driver_expect("*no slice matches the filter");
    why_driver_do("key ctrl+a type load");
    why_driver_expect("Whole capture");

    why_driver_do("key shift+Tab space");
    why_driver_expect("By name and “file”");
    why_driver_expect_gone("By name and “batch”");
    why_driver_do("key End Return");
    why_driver_expect("Value");
    why_driver_expect("rock");
    why_driver_click("rock");
    why_driver_expect("Load · rock");
    why_driver_expect("2 found");

    why_driver_click("Call Tree");
    why_driver_expect("Whole capture · 47 µs");
    why_driver_click("Hide idle");
    why_driver_expect("Whole capture · 40 µs · 7 µs hidden");
    why_driver_do("key space");
    why_driver_expect("Whole capture · 47 µs");
    why_driver_quit();
}

/* Any complaint of GTK's fails the test. */
static void test_pointer(void)
{
    g_autofree char *json = g_strdelimit(g_strdup(trace), "'", '"');
    g_autofree char *path = why_test_dup_temp_file("loads.json", json, -1);
    why_driver_start(path);
    why_driver_expect("52 µs · 1 thread");
    why_driver_do("key ctrl+1 ctrl+F9 ctrl+a");
    why_driver_expect("Selected range (52 µs)");
    why_driver_click("Whole capture");
    why_driver_expect_gone("Selected range (52 µs)");
    why_driver_do("key o");
    why_driver_expect("Selected range (52 µs)");

    /* Press where a heading's tooltip is, and hold on until it is gone. */
    const WhyRect total = why_driver_expect("Total");
    const int x = total.x + total.width / 2;
    why_driver_do("mousemove %d %d sleep 0.1 mousemove %d %d sleep 1", x - 1, total.y + 4, x,
                  total.y + 4);
    why_driver_do("mousemove_relative 0 40 mousedown 1 sleep 0.3 mouseup 1");
    why_driver_expect("? found");

    why_driver_click("How to Group Slices");
    /* Rest on the text of a row of the menu, which GTK 4.8 reports a little too high. */
    const WhyRect row = why_driver_expect("By thread");
    why_driver_do("sleep 0.3 mousemove %d %d sleep 0.2", row.x + 30, row.y + row.height - 2);
    why_driver_click("By name and thread");
    why_driver_expect("Thread");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-tables/panels", test_panels);
    g_test_add_func("/window-tables/pointer", test_pointer);
    return g_test_run();
}
