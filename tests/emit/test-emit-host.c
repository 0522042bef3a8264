/* whylate-trace.h does its host no harm, and loses nothing to it. The hosts are in emit-host.c. */
#include "why-test.h"

typedef enum {
    TRACE_COMPLETE,
    TRACE_UNCLOSED, /* It has all its events, and no closing bracket. */
    TRACE_UNREAD    /* It is cut short, or is no regular file. */
} TraceState;

typedef struct {
    const char *scenario;
    /* The names of the instants in trace.json. */
    const char *instants;
    /* What the host prints, which includes the name of an error from whylate_trace_stop(). */
    const char *output;
    TraceState state;
    bool old_kernel;
    /* A second trace, which must be complete too, and its instants. */
    const char *other, *other_instants;
} Case;

static const Case cases[] = {
    {"unload-after-stop", .instants = "Worker;"},
    {"unload-while-recording", .instants = "Worker;"},
    {"reload", .instants = "First;Last;"},
    {"main-exits", "First;Last;", .output = "Goodbye"},
    {"main-exits", "First;Last;", .output = "Goodbye", .old_kernel = true},
    {"main-exits-with-two-copies", "First;Last;", .output = "Goodbye", .other = "plugin.json",
     .other_instants = ""},
    {"close-all", .instants = "Last;"},
    {"close-all", .output = "EBADF", .state = TRACE_UNREAD, .old_kernel = true},
    {"replace-all", .instants = "Last;"},
    {"replace-all", .output = "EBADF", .state = TRACE_UNREAD, .old_kernel = true},
    {"closed-output", .instants = "First;Last;"},
    {"closed-output", "First;Last;", .old_kernel = true},
    {"pipe-and-lock", .instants = "First;Last;"},
    {"second-process", "First;Last;", .other = "child.json", .other_instants = "Child;"},
    {"second-process", "First;Last;", .old_kernel = true},
    {"shared-device", .state = TRACE_UNREAD},
    {"restart-beside-child", .instants = "First;Last;"},
    {"restart-beside-child", "First;Last;", .old_kernel = true},
    {"daemon", "First;Last;", .state = TRACE_UNCLOSED},
    {"child-without-handlers", .instants = "First;Last;"},
    {"exit-after-vfork", .instants = "First;Last;"},
    {"fork-handlers", .instants = "First;Last;"},
    {"return-from-main", .instants = "First;Last;"},
    {"quick-exit", .instants = "First;Last;"},
    {"exit-among-threads", .instants = "First;Last;"},
    {"exit-in-handler", .state = TRACE_UNREAD},
    {"broken-pipe", .output = "EPIPE", .state = TRACE_UNREAD},
    {"unread-pipe", .state = TRACE_UNREAD},
    {"file-size-limit", .output = "EFBIG", .state = TRACE_UNREAD},
    {"full-disk", .output = "ENOSPC", .state = TRACE_UNREAD},
    {"cancellation", .instants = "First;Last;"},
    {"pending-signal", .instants = "First;Last;"},
    {"short-lived-threads", .instants = "First;Last;"},
};

static int compare_times(const void *a, const void *b)
{
    const double first = json_object_get_double_member(*(JsonObject *const *)a, "ts");
    const double second = json_object_get_double_member(*(JsonObject *const *)b, "ts");
    return (first > second) - (first < second);
}

static char *dup_instants(const char *folder, const char *name, TraceState state)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *written = why_test_dup_contents(path);
    g_autofree char *text = g_strconcat(written, state == TRACE_UNCLOSED ? "]" : "", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(text, &error);
    g_assert_no_error(error);
    g_assert_true(g_str_has_suffix(g_strchomp(text), "]"));

    JsonArray *events = json_node_get_array(root);
    g_autoptr(GPtrArray) instants = g_ptr_array_new();
    for (unsigned i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        if (g_str_equal(json_object_get_string_member(event, "ph"), "i"))
            g_ptr_array_add(instants, event);
    }
    g_ptr_array_sort(instants, compare_times);
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < instants->len; i++)
        g_string_append_printf(names, "%s;",
                               json_object_get_string_member(instants->pdata[i], "name"));
    return g_string_free(names, FALSE);
}

static void test_host(const void *data)
{
    const Case *expected = data;
    const char *folder = why_test_make_folder();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) host = g_subprocess_launcher_spawn(
        launcher, &error, "timeout", "--signal=KILL", "30",
        g_test_get_filename(G_TEST_BUILT, "emit-host", NULL), expected->scenario,
        g_test_get_filename(G_TEST_BUILT, "emit-plugin.so", NULL),
        expected->old_kernel ? "old-kernel" : NULL, NULL);
    g_assert_no_error(error);
    char *output = NULL;
    g_assert_true(g_subprocess_communicate_utf8(host, NULL, NULL, &output, NULL, NULL));
    why_assert_text(output, expected->output ? expected->output : "");
    g_assert_cmpint(g_subprocess_get_status(host), ==, 0);
    if (expected->state != TRACE_UNREAD)
        why_assert_text(dup_instants(folder, "trace.json", expected->state), expected->instants);
    if (expected->other)
        why_assert_text(dup_instants(folder, expected->other, TRACE_COMPLETE),
                        expected->other_instants);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("/emit-host/", cases[i].scenario,
                                            cases[i].old_kernel ? "-on-old-kernel" : "", NULL);
        g_test_add_data_func(name, &cases[i], test_host);
    }
    return g_test_run();
}
