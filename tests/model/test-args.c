/* Merging the arguments of a begin and an end. */
#include "why-script.h"

static void test_many_arguments(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int value = 1; value <= 2; value++) {
        g_string_append(script, value == 1 ? "0 1 Call ph=B" : "; 5 1 Call ph=E");
        for (int key = 0; key < 100; key++)
            g_string_append_printf(script, " key%d=%d", key, value);
    }
    for (int key = 0; key < 100; key++)
        why_test_append_word(expected, "key%d=2", key);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    why_assert_text(why_test_dup_args(capture, 0), expected->str);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/args/many-arguments", test_many_arguments);
    return g_test_run();
}
