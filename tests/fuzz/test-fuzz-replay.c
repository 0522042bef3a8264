/* Runs each target on its seeds and on what fuzzing has found. An input must be accepted, so that
 * it goes all the way, unless its name begins with "refused-". */
#include "why-fuzz-targets.h"

static void replay(const void *data)
{
    const WhyFuzzTarget *target = data;
    g_autofree char *folder =
        g_test_build_filename(G_TEST_DIST, "fuzz", "inputs", target->name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) inputs = g_dir_open(folder, 0, &error);
    g_assert_no_error(error);
    for (const char *name; (name = g_dir_read_name(inputs));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        size_t len;
        g_test_message("%s", name);
        g_assert_true(g_file_get_contents(path, &text, &len, NULL));
        /* Without the NUL, which would hide a read past the end. */
        g_autofree uint8_t *bytes = g_memdup2(text, len);
        g_assert_cmpint(target->run(bytes, len), ==, !g_str_has_prefix(name, "refused-"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const WhyFuzzTarget *target = why_fuzz_targets; target->name; target++) {
        g_autofree char *name = g_strconcat("/fuzz-replay/", target->name, NULL);
        g_test_add_data_func(name, target, replay);
    }
    return g_test_run();
}
