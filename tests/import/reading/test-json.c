/* The scanner against json-glib, on random documents cut into blocks at every possible place. */
#include "why-test.h"

#include "why-json.h"

#define MAX_DEPTH 4

#define PICK(array) ((array)[g_test_rand_int_range(0, G_N_ELEMENTS(array))])

static void write_space(GString *out)
{
    static const char *const spaces[] = {
        "", "", "", "", " ", "\n", "\r\n", "\t ", "                                      "};
    g_string_append(out, PICK(spaces));
}

static void write_string(GString *out, const char *prefix)
{
    /* Among them, text that looks like the end of one event and the start of another. */
    static const char *const pieces[] = {
        "a",
        "Zq",
        " ",
        "0x1f",
        "\\\"",
        "\\\\",
        "\\/",
        "\\n",
        "\\t",
        "\\b",
        "\\u0041",
        "\\u00e9",
        "\\u20ac",
        "\\ud83d\\ude00",
        "é",
        "漢",
        "😀",
        "},{",
        "]",
        "},{\\\"ph\\\":\\\"X\\\"}",
        "a run that is longer than a vector register",
    };
    g_string_append_printf(out, "\"%s", prefix);
    for (int left = g_test_rand_int_range(0, 5); left > 0; left--)
        g_string_append(out, PICK(pieces));
    g_string_append_c(out, '"');
}

static void write_value(GString *out, int depth);

static void write_container(GString *out, bool is_object, int depth)
{
    g_string_append_c(out, is_object ? '{' : '[');
    const int members = g_test_rand_int_range(0, 4);
    for (int i = 0; i < members; i++) {
        g_string_append(out, i > 0 ? "," : "");
        write_space(out);
        if (is_object) {
            write_string(out, (const char[]){(char)('k' + i), '\0'});
            write_space(out);
            g_string_append_c(out, ':');
        }
        write_value(out, depth + 1);
    }
    write_space(out);
    g_string_append_c(out, is_object ? '}' : ']');
}

static void write_value(GString *out, int depth)
{
    static const char *const scalars[] = {
        "true",
        "false",
        "null",
        "0",
        "-7",
        "9007199254740993",
        "-9223372036854775807",
        "0.5",
        "-12.25",
        "1.5e3",
        "2.0E-2",
        /* Objects inside an event that could be taken for events. */
        "[{\"ph\":\"X\"},{\"ph\":\"B\",\"ts\":1}]",
    };
    const int kind = g_test_rand_int_range(0, depth < MAX_DEPTH ? 6 : 4);
    write_space(out);
    if (kind < 2)
        g_string_append(out, PICK(scalars));
    else if (kind < 4)
        write_string(out, "");
    else
        write_container(out, kind == 4, depth);
    write_space(out);
}

static void write_event(GString *out, int index)
{
    enum { PHASE, TIME, DURATION, NAME, ARGS, UNKNOWN, MEMBERS };
    const int first = g_test_rand_int_range(0, MEMBERS);
    const int stride = g_test_rand_bit() ? 1 : MEMBERS - 1;
    for (int i = 0; i < MEMBERS; i++) {
        const int member = (first + i * stride) % MEMBERS;
        const char *const keys[] = {
            "ph", g_test_rand_bit() ? "ts" : "t\\u0073", "dur", "name", "args", "an_unknown_key"};
        g_string_append(out, i == 0 ? "{" : ",");
        write_space(out);
        g_string_append_printf(out, "\"%s\"", keys[member]);
        write_space(out);
        g_string_append_c(out, ':');
        write_space(out);
        if (member == PHASE)
            g_string_append(out, "\"X\"");
        else if (member == TIME || member == DURATION)
            g_string_append_printf(out, "%d.%s",
                                   member == TIME ? index * 100 : g_test_rand_int_range(1, 90),
                                   g_test_rand_bit() ? "5" : "125");
        else if (member == NAME)
            write_string(out, "");
        else if (member == ARGS)
            write_container(out, true, 0);
        else
            write_value(out, 0);
    }
    g_string_append_c(out, '}');
}

static GString *new_document(int events)
{
    const bool wrapped = g_test_rand_bit();
    GString *out = g_string_new(wrapped ? "{\"before\":" : "");
    if (wrapped) {
        write_value(out, 0);
        g_string_append(out, ",\"traceEvents\":");
    }
    for (int i = 0; i < events; i++) {
        g_string_append(out, i == 0 ? "[" : ",");
        write_space(out);
        write_event(out, i);
    }
    g_string_append_c(out, ']');
    if (wrapped) {
        g_string_append(out, ",\"after\":");
        write_value(out, 0);
        g_string_append_c(out, '}');
    }
    return out;
}

static void assert_members(WhyArgReader *reader, JsonNode *container, uint32_t depth);

static void assert_value(WhyArgReader *reader, JsonNode *node, const char *key, uint32_t depth)
{
    WhyArg arg;
    double number;
    g_assert_true(why_args_next(reader, &arg));
    g_assert_cmpuint(arg.depth, ==, depth);
    g_assert_cmpstr(why_strings_get(reader->strings, arg.key), ==, key);
    if (JSON_NODE_HOLDS_OBJECT(node) || JSON_NODE_HOLDS_ARRAY(node)) {
        g_assert_cmpint(arg.type, ==,
                        JSON_NODE_HOLDS_OBJECT(node) ? WHY_ARG_OBJECT : WHY_ARG_ARRAY);
        assert_members(reader, node, depth + 1);
    } else if (JSON_NODE_HOLDS_NULL(node)) {
        g_assert_cmpint(arg.type, ==, WHY_ARG_NULL);
    } else if (json_node_get_value_type(node) == G_TYPE_BOOLEAN) {
        g_assert_cmpint(arg.type, ==, json_node_get_boolean(node) ? WHY_ARG_TRUE : WHY_ARG_FALSE);
    } else if (json_node_get_value_type(node) == G_TYPE_INT64) {
        g_assert_cmpint(arg.type, ==,
                        json_node_get_int(node) < 0 ? WHY_ARG_NEGATIVE_INTEGER : WHY_ARG_INTEGER);
        g_assert_cmpuint(arg.magnitude, ==, ABS(json_node_get_int(node)));
    } else if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        g_assert_true(arg.type == WHY_ARG_DECIMAL && why_arg_get_number(&arg, &number) &&
                      number == json_node_get_double(node));
    } else {
        g_assert_cmpint(arg.type, ==, WHY_ARG_STRING);
        g_assert_cmpstr(arg.text, ==, json_node_get_string(node));
    }
}

static void assert_members(WhyArgReader *reader, JsonNode *container, uint32_t depth)
{
    if (JSON_NODE_HOLDS_ARRAY(container)) {
        JsonArray *array = json_node_get_array(container);
        for (unsigned i = 0; i < json_array_get_length(array); i++)
            assert_value(reader, json_array_get_element(array, i), "", depth);
        return;
    }
    JsonObjectIter iter;
    const char *key;
    JsonNode *member;
    json_object_iter_init_ordered(&iter, json_node_get_object(container));
    while (json_object_iter_next_ordered(&iter, &key, &member))
        assert_value(reader, member, key, depth);
}

static void assert_agreement(const GString *document, JsonArray *events,
                             const WhyLoadOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture =
        why_test_try_bytes(document->str, document->len, options, &error);
    g_assert_no_error(error);
    why_assert_text(why_test_dup_report(capture), "");
    g_assert_cmpuint(capture->slices.len, ==, json_array_get_length(events));
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        JsonObject *event = json_array_get_object_element(events, slice);
        g_assert_cmpstr(why_slice_name(capture, slice), ==,
                        json_object_get_string_member(event, "name"));
        g_assert_cmpfloat(capture->origin + capture->slices.start[slice], ==,
                          1000 * json_object_get_double_member(event, "ts"));
        g_assert_cmpfloat(why_slice_duration(capture, slice), ==,
                          1000 * json_object_get_double_member(event, "dur"));
        WhyArgReader args = why_slice_args(capture, slice);
        assert_members(&args, json_object_get_member(event, "args"), 0);
        g_assert_false(why_args_next(&args, &(WhyArg){0}));
    }
}

static void check_document(int event_count, bool every_block_size)
{
    g_autoptr(GString) document = new_document(event_count);
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(document->str, &error);
    g_assert_no_error(error);
    JsonArray *events =
        JSON_NODE_HOLDS_ARRAY(root)
            ? json_node_get_array(root)
            : json_object_get_array_member(json_node_get_object(root), "traceEvents");
    for (size_t size = 1; every_block_size && size <= document->len; size++)
        assert_agreement(document, events, &(WhyLoadOptions){.block_size = size});
    for (unsigned kernels = 0; why_json_kernels()[kernels]; kernels++) {
        assert_agreement(document, events, &(WhyLoadOptions){.kernels = kernels});
        assert_agreement(
            document, events,
            &(WhyLoadOptions){.kernels = kernels, .block_size = g_test_rand_int_range(20, 2000)});
    }
}

static void test_every_boundary(void)
{
    for (int round = 0; round < 4; round++)
        check_document(3, true);
}

static void test_every_kernel(void)
{
    for (int round = 0; round < 100; round++)
        check_document(g_test_rand_int_range(1, 60), false);
}

static void test_kernels_agree(void)
{
    const WhyJsonKernels *const *all = why_json_kernels();
    const WhyJsonKernels *portable = NULL;
    for (const WhyJsonKernels *const *each = all; *each; each++)
        portable = *each;
    g_assert_cmpstr(portable ? portable->name : NULL, ==, "portable");
    char text[100 + WHY_JSON_PADDING] = {0};
    for (int trial = 0; portable && trial < 256 * 100; trial++) {
        memset(text, trial % 2 ? ' ' : 'x', 100);
        text[g_test_rand_int_range(0, 100)] = (char)(trial / 100);
        for (const WhyJsonKernels *const *each = all; *each; each++) {
            g_assert_true((*each)->find_string_stop(text) == portable->find_string_stop(text));
            g_assert_true((*each)->find_structure(text) == portable->find_structure(text));
            g_assert_true((*each)->skip_space(text) == portable->skip_space(text));
            g_assert_cmpuint((*each)->count_lines(text, 100), ==, trial / 100 == '\n');
        }
    }
}

/* Brackets and escapes in strings, at every place within a block of the vector code. */
static void test_skim_alignments(void)
{
    for (const WhyJsonKernels *const *kernels = why_json_kernels(); *kernels; kernels++) {
        for (int shift = 0; shift < 140; shift++) {
            g_autofree char *value =
                g_strdup_printf("[[%*s\"]}\",{\"%*s[\":[1,{}]},%70s\"\\\"]\\\\\",%70s[\"{\"]]]",
                                shift, "", shift, "", "", "");
            g_autofree char *text = g_strdup_printf("%s,[\"]\"]]%200s", value, "");
            const size_t len = strlen(text) - WHY_JSON_PADDING;
            memset(text + len, 0, WHY_JSON_PADDING);
            const WhyJson json = {.end = text + len, .kernels = *kernels};
            uint64_t depth = 0;
            g_assert_cmpint(why_json_skim(&json, text, &depth) - text, ==, strlen(value));
            g_assert_cmpuint(depth, ==, 0);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/every-boundary", test_every_boundary);
    g_test_add_func("/json/every-kernel", test_every_kernel);
    g_test_add_func("/json/kernels-agree", test_kernels_agree);
    g_test_add_func("/json/skim-alignments", test_skim_alignments);
    return g_test_run();
}
