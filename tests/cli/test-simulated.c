/* The simulated engine in the folder that WHYLATE_CORPUS names, through the CLI, against the
 * simulation's own records. */
#include "why-run.h"
#include "why-test.h"

static char *dup_corpus_path(const char *name, const char *suffix)
{
    return g_strconcat(g_getenv("WHYLATE_CORPUS"), "/simulated/", name, suffix, NULL);
}

static JsonNode *read_table(const char *table, const char *name)
{
    g_autofree char *path = dup_corpus_path(name, ".json");
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *arguments = g_strdup_printf("table %s %s --format json", table, quoted);
    const WhyOutcome outcome = why_run_cli(arguments, "");
    g_assert_cmpstr(outcome.err, ==, "");
    return json_from_string(outcome.out, NULL);
}

static JsonObject *find_row(JsonArray *rows, const char *key, const char *value)
{
    unsigned row = 0;
    while (row < json_array_get_length(rows) &&
           strcmp(json_object_get_string_member(json_array_get_object_element(rows, row), key),
                  value) != 0)
        row++;
    g_assert_cmpuint(row, <, json_array_get_length(rows));
    return json_array_get_object_element(rows, row);
}

static void assert_has_members(JsonObject *row, JsonObject *expected, const char *what)
{
    g_autoptr(GList) keys = json_object_get_members(expected);
    g_assert_nonnull(keys);
    for (const GList *key = keys; key; key = key->next) {
        g_autofree char *made = json_to_string(json_object_get_member(row, key->data), FALSE);
        g_autofree char *wanted =
            json_to_string(json_object_get_member(expected, key->data), FALSE);
        if (g_strcmp0(made, wanted) != 0)
            g_error("%s of %s is %s, not %s", (const char *)key->data, what, made, wanted);
    }
}

static void check_tasks(const char *name, JsonArray *expected)
{
    g_autoptr(JsonNode) table = read_table("tasks", name);
    JsonArray *rows = json_node_get_array(table);
    g_assert_cmpuint(json_array_get_length(rows), ==, json_array_get_length(expected));
    for (unsigned i = 0; i < json_array_get_length(expected); i++) {
        JsonObject *task = json_array_get_object_element(expected, i);
        const char *id = json_object_get_string_member(task, "id");
        assert_has_members(find_row(rows, "id", id), task, id);
    }
}

static int64_t sum_of(JsonArray *rows, const char *key)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < json_array_get_length(rows); i++)
        sum += json_object_get_int_member(json_array_get_object_element(rows, i), key);
    return sum;
}

static void check_gpu(const char *name, JsonObject *expected)
{
    g_autoptr(JsonNode) table = read_table("gpu", name);
    JsonArray *rows = json_node_get_array(table);
    g_autoptr(GList) types = json_object_get_members(expected);
    g_assert_cmpuint(json_array_get_length(rows), ==, g_list_length(types));
    int64_t draws = 0;
    for (const GList *type = types; type; type = type->next) {
        JsonObject *totals = json_object_get_object_member(expected, type->data);
        assert_has_members(find_row(rows, "type", type->data), totals, type->data);
        draws += json_object_get_int_member(totals, "draws");
    }
    g_autoptr(JsonNode) passes = read_table("passes", name);
    g_assert_cmpint(sum_of(json_node_get_array(passes), "draws"), ==, draws);
}

static void check_frames(const char *name, JsonArray *expected)
{
    g_autoptr(JsonNode) table = read_table("frames", name);
    JsonArray *rows = json_node_get_array(table);
    g_assert_cmpuint(json_array_get_length(rows), ==, json_array_get_length(expected));
    for (unsigned i = 0; i < json_array_get_length(expected); i++) {
        JsonObject *frame = json_array_get_object_element(expected, i);
        json_object_remove_member(frame, "path");
        assert_has_members(json_array_get_object_element(rows, i), frame, "a frame");
    }
}

static void test_run(const void *name)
{
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *path = dup_corpus_path("expected", ".json");
    g_autoptr(JsonNode) root = why_test_parse_file(path);
    JsonObject *expected = json_object_get_object_member(json_node_get_object(root), name);
    check_tasks(name, json_object_get_array_member(expected, "tasks"));
    check_gpu(name, json_object_get_object_member(expected, "gpu"));
    check_frames(name, json_object_get_array_member(expected, "frames"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/simulated/engine", "engine", test_run);
    g_test_add_data_func("/simulated/engine-gpu-bound", "engine-gpu-bound", test_run);
    return g_test_run();
}
