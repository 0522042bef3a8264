#include "why-run.h"

#include "why-script.h"

#define PIPES (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE)

static WhyOutcome run(GSubprocessLauncher *launcher, const char *const *command)
{
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, command, NULL);
    char *out;
    char *err;
    g_assert_true(g_subprocess_communicate_utf8(child, NULL, NULL, &out, &err, NULL));
    g_test_queue_free(out);
    g_test_queue_free(err);
    return (WhyOutcome){g_subprocess_get_exit_status(child), out, err};
}

WhyOutcome why_run_cli(const char *arguments, const char *input)
{
    return why_run_cli_in("C.UTF-8", arguments, input);
}

WhyOutcome why_run_cli_in(const char *locale, const char *arguments, const char *input)
{
    g_autofree char *program = g_shell_quote(g_getenv("WHYLATE_CLI"));
    g_autofree char *line = g_strconcat(program, " ", arguments, NULL);
    g_autofree char *json = why_test_dup_json(input);
    g_autofree char *path = why_test_dup_temp_file("input", json, -1);
    g_auto(GStrv) command = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &command, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(PIPES);
    g_subprocess_launcher_set_stdin_file_path(launcher, path);
    g_subprocess_launcher_setenv(launcher, "LC_ALL", locale, TRUE);
    return run(launcher, (const char *const *)command);
}

WhyOutcome why_run_shell(const char *script)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(PIPES);
    g_subprocess_launcher_set_cwd(launcher, why_test_make_folder());
    return run(launcher, (const char *[]){"sh", "-c", script, NULL});
}

void why_assert_cli_json(const char *arguments, const char *input, const char *quoted)
{
    const WhyOutcome outcome = why_run_cli(arguments, input);
    g_autofree char *text = why_test_dup_json(quoted);
    g_autoptr(JsonNode) expected = json_from_string(text, NULL);
    g_autoptr(JsonNode) made = json_from_string(outcome.out, NULL);
    g_assert_cmpint(outcome.status, ==, 0);
    if (!made || !expected || !json_node_equal(made, expected))
        g_error("%s gave %s", arguments, outcome.out);
}

char *why_run_dup_values(WhyOutcome outcome, const char *paths)
{
    g_autoptr(JsonNode) root = json_from_string(outcome.out, NULL);
    g_assert_nonnull(root);
    g_auto(GStrv) each = g_strsplit(paths, " ", -1);
    GString *text = g_string_new(NULL);
    for (char **path = each; *path; path++) {
        g_autofree char *query = g_strconcat("$.", *path, NULL);
        g_autoptr(JsonNode) matches = json_path_query(query, root, NULL);
        JsonArray *found = json_node_get_array(matches);
        if (json_array_get_length(found) == 0)
            g_error("%s is not in %s", *path, outcome.out);
        for (unsigned i = 0; i < json_array_get_length(found); i++) {
            g_autofree char *value = json_to_string(json_array_get_element(found, i), FALSE);
            why_test_append_word(text, "%s", g_strdelimit(value, "\"", '\''));
        }
    }
    return g_string_free(text, FALSE);
}
