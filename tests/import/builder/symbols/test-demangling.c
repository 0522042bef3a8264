/* The names and keys of labels whose names are symbols. */
#include "why-test.h"

#include "why-series.h"
#include "why-slices.h"
#include "why-stored-name.h"

/* A slice for each name, one after another. `names` ends with NULL. */
static WhyCapture *load_names(const char *const *names)
{
    g_autoptr(GString) json = g_string_new("[");
    for (size_t i = 0; names[i]; i++)
        g_string_append_printf(json, "%s{'ph':'X','pid':1,'tid':1,'ts':%zu,'dur':5,'name':'%s'}",
                               i > 0 ? "," : "", 10 * i, names[i]);
    return why_test_load(g_string_append_c(json, ']')->str);
}

static const char *name_of(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->name);
}

static void test_languages(void)
{
    static const char *const cases[][2] = {
        {"_ZNK4game5World4stepEf", "game::World::step(float) const"},
        {"_Z4fillIiEvPT_", "void fill<int>(int*)"},
        {"__Z4drawv", "draw()"},
        {"_Znwm@plt", "operator new(unsigned long)"},
        {"_ZL4blurv$0123456789abcdef0123456789abcdef", "blur()"},
        {"_ZN4game4tick17h0123456789abcdefE", "game::tick"},
        {"_RNvCs1234_4game4tick", "game::tick"},
        {"_Render", "_Render"},
        {"_Z4drawv twice", "_Z4drawv twice"},
    };
    const char *names[G_N_ELEMENTS(cases) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        names[i] = cases[i][0];
    g_autoptr(WhyCapture) capture = load_names(names);
    for (WhySliceId i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(name_of(capture, i), ==, cases[i][1]);
}

/* These fill several command lines, and each is longer than libiberty takes by default. */
static void test_many_and_long(void)
{
    enum { COUNT = 300, LEN = 2000 };
    g_autofree char *word = g_strnfill(LEN - 3, 'k');
    g_auto(GStrv) names = g_new0(char *, COUNT + 1);
    for (int i = 0; i < COUNT; i++)
        names[i] = g_strdup_printf("_Z%d%s%03dv", LEN, word, i);
    g_autoptr(WhyCapture) capture = load_names((const char *const *)names);
    for (WhySliceId i = 0; i < COUNT; i++)
        why_assert_text(g_strdup_printf("%s%03u()", word, i), name_of(capture, i));
}

/* The first asks for 62 to the power of 8 lifetimes. In the second, each parameter is twice as long
 * as the one before. */
static void test_explosive(void)
{
    g_autoptr(GString) doubling = g_string_new("_Z1f1aIiiE");
    for (const char *id = "0123456789ABCDEF"; *id; id++)
        g_string_append_printf(doubling, "S_IS%c_S%c_E", *id, *id);
    const char *names[] = {"_Z1av", "_RINvC1a1bFGZZZZZZZZ_EuE", doubling->str, "_Z1bv", NULL};
    g_autoptr(WhyCapture) capture = load_names(names);
    g_assert_cmpstr(name_of(capture, 0), ==, "a()");
    g_assert_cmpstr(name_of(capture, 1), ==, names[1]);
    g_assert_cmpstr(name_of(capture, 2), ==, names[2]);
    g_assert_cmpstr(name_of(capture, 3), ==, "b()");
}

static void test_found_by_symbol(void)
{
    g_autoptr(WhyCapture) capture = load_names((const char *[]){"_Z4drawv", "_Z4drawv", NULL});
    const WhyStr key = why_stored_name_find_key(capture, why_slice_track(capture, 0), "_Z4drawv");
    g_assert_cmpuint(key, !=, WHY_NONE);
    g_assert_cmpstr(why_capture_text(capture, key), ==, "draw()");

    g_autoptr(WhyMemory) memory = why_memory_new_child(capture->memory);
    WhySeriesList list = {0};
    g_assert_true(why_series_list_from_name(memory, capture, "_Z4drawv", &list, NULL));
    g_assert_cmpuint(list.at[0].len, ==, 2);
}

static void test_addresses(void)
{
    g_autoptr(WhyCapture) capture = load_names((const char *[]){
        "<built-in method item of Tensor object at 0x7f853815cbe0>",
        "<built-in method item of Tensor object at 0x7fcd1aee53b0>", "Pool<0xfe>", NULL});
    const WhyStr key = why_slice_label(capture, 0)->key;
    g_assert_cmpstr(why_capture_text(capture, key), ==, "<built-in method item of Tensor object>");
    g_assert_cmpuint(why_slice_label(capture, 1)->key, ==, key);
    g_assert_cmpuint(why_slice_label(capture, 2)->key, ==, why_slice_label(capture, 2)->name);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/demangling/languages", test_languages);
    g_test_add_func("/demangling/many-and-long", test_many_and_long);
    g_test_add_func("/demangling/explosive", test_explosive);
    g_test_add_func("/demangling/found-by-symbol", test_found_by_symbol);
    g_test_add_func("/demangling/addresses", test_addresses);
    return g_test_run();
}
