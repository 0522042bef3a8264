#include "why-fuzz-targets.h"

#include "why-ctf-read.h"
#include "why-error.h"
#include "why-exercise.h"
#include "why-finish.h"
#include "why-script.h"
#include "why-sources.h"

#include <glib/gstdio.h>

/* No input of a few kilobytes needs this much, unless a number in it sizes an allocation. */
#define MEMORY_BUDGET ((size_t)128 << 20)
#define UNPACK_LIMIT ((uint64_t)1 << 20)

static bool check_result(const WhyCapture *capture, const GError *error)
{
    g_assert_true(!capture != !error);
    if (!capture) {
        g_assert_false(g_error_matches(error, WHY_ERROR, WHY_ERROR_NO_MEMORY));
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return false;
    }
    for (WhyStr text = 0; text < why_strings_count(capture->strings); text++)
        g_assert_true(g_utf8_validate(why_capture_text(capture, text), -1, NULL));
    why_exercise_capture(capture);
    return true;
}

/* The result must not depend on where blocks end, or on the scanner's instructions. */
static bool run_reader(const uint8_t *bytes, size_t len)
{
    WhyLoadOptions options = {.memory_budget = MEMORY_BUDGET};
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, len, &options, &error);
    if (!check_result(capture, error))
        return false;
    options.block_size = len / 3 + 1;
    options.kernels = 1;
    g_autoptr(WhyCapture) in_blocks = why_test_try_bytes(bytes, len, &options, &error);
    g_assert_no_error(error);
    g_autofree char *whole = why_test_dup_everything(capture);
    why_assert_text(why_test_dup_everything(in_blocks), whole);
    return true;
}

/* CTF members are unpacked, but go to a decoder that says nothing. */
static bool run_container(const uint8_t *bytes, size_t len)
{
    const WhyLoadOptions options = {
        .memory_budget = MEMORY_BUDGET, .ctf_decoder = "true", .unpack_limit = UNPACK_LIMIT};
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, len, &options, &error);
    return check_result(capture, error);
}

/* With `cat` for a decoder, a trace's path is the file of its records. */
static bool run_ctf_records(const uint8_t *bytes, size_t len)
{
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp("whylate-fuzz-XXXXXX", &path, NULL);
    g_assert_cmpint(write(file, bytes, len), ==, len);
    g_close(file, NULL);
    g_autoptr(GPtrArray) traces = why_ctf_traces_new();
    why_ctf_traces_add(traces, path, "first", len);
    why_ctf_traces_add(traces, "/dev/null", "second", 0);

    g_autoptr(WhyBuilder) builder = why_builder_new(why_memory_new(MEMORY_BUDGET), NULL);
    g_autoptr(GError) error = NULL;
    const bool read = why_builder_begin_input(builder, 0, NULL) &&
                      why_ctf_read_traces(builder, &(WhyInput){.name = "test"}, traces,
                                          &(WhyLoadOptions){.ctf_decoder = "cat"}, &error);
    g_remove(path);
    g_autoptr(WhyCapture) capture = read ? why_builder_finish(builder) : NULL;
    if (capture)
        why_test_assert_sound(capture);
    return check_result(capture, error);
}

static bool run_view(const uint8_t *bytes, size_t len)
{
    static WhyCapture *capture;
    if (!capture)
        capture = why_script_load(
            "0 1 frame.begin; 0 1 Tick dur=40; 5 1 Draw dur=9; 40 1 frame.end; 2 2 Load dur=30;"
            "1 1 task.launched id=1; 3 3 task.started id=1; 9 3 task.completed id=1;"
            "4 1 task.launched id=2; 0 1 Heap ph=C bytes=1; 20 1 Heap ph=C bytes=5");
    g_autoptr(GFile) folder = g_file_new_for_path("/");
    g_autoptr(GError) error = NULL;
    g_autoptr(WhySavedView) view = why_saved_view_parse((const char *)bytes, len, folder, &error);
    g_assert_true(!view != !error);
    if (view)
        why_exercise_view(capture, view);
    return view != NULL;
}

/* Readers share a way in, as a format is known by its content. Their seeds set them apart. */
const WhyFuzzTarget why_fuzz_targets[] = {
    {"chrome-json", WHY_FUZZ_TEXT, run_reader},
    {"cpuprofile", WHY_FUZZ_TEXT, run_reader},
    {"utrace", WHY_FUZZ_BINARY, run_reader},
    {"perfetto", WHY_FUZZ_PROTOBUF, run_reader},
    {"firefox-gecko", WHY_FUZZ_TEXT, run_reader},
    {"firefox-processed", WHY_FUZZ_TEXT, run_reader},
    {"ftrace-text", WHY_FUZZ_TEXT, run_reader},
    {"perf-script", WHY_FUZZ_TEXT, run_reader},
    {"systrace-html", WHY_FUZZ_TEXT, run_reader},
    {"ctf-records", WHY_FUZZ_BINARY, run_ctf_records},
    {"container", WHY_FUZZ_BINARY, run_container},
    {"view", WHY_FUZZ_TEXT, run_view},
    {0},
};
