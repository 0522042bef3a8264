/* Loading small captures, temporary files, and captures as text that a test can compare. */
#pragma once

#include "why-frames.h"
#include "why-load.h"

#include <json-glib/json-glib.h>

WhyCapture *why_test_try_bytes(const void *bytes, size_t len, const WhyLoadOptions *options,
                               GError **error);
/* Turns single quotes into double ones, so that JSON in C stays readable. */
char *why_test_dup_json(const char *quoted);
/* Loads JSON that is given with single quotes, and checks that the capture is sound. */
WhyCapture *why_test_load(const char *quoted);
WhyCapture *why_test_load_path(const char *path);
/* The bundled recordings of Chromium and of the example game. */
char *why_test_dup_sample_path(void);
char *why_test_dup_example_path(void);
/* Writes a file in a folder that lasts for the test. */
char *why_test_dup_temp_file(const char *name, const void *bytes, gssize len);
/* The same for JSON that is given with single quotes. */
char *why_test_dup_json_file(const char *name, const char *quoted);
/* The path of `name` in the folder that `path` is in. */
char *why_test_dup_sibling_path(const char *path, const char *name);
/* A new folder, which is deleted with its contents when the test ends. */
const char *why_test_make_folder(void);
/* Makes the folder in which views are stored a new, temporary one until the test ends. */
void why_test_empty_user_data_dir(void);
char *why_test_dup_contents(const char *path);

/* Makes one category of the locale German until the test ends. */
void why_test_use_german(int category);

/* Checks what every capture promises: order, nesting, and references within bounds. */
void why_test_assert_sound(const WhyCapture *capture);

/* A line for each slice, such as "Thread 1|1|parse 100+50": track, depth, name, start and duration
 * in microseconds on the file's clock. An instant has no duration, and an unfinished slice "+?". */
char *why_test_dup_slices(const WhyCapture *capture);
/* "a@1>b@5" for each edge, with "-" where there is no slice. */
char *why_test_dup_edges(const WhyCapture *capture);
/* "overlap=2 unfinished=1". */
char *why_test_dup_report(const WhyCapture *capture);
/* "key=value" for each leaf. */
char *why_test_dup_args(const WhyCapture *capture, WhySliceId slice);
/* All of the above and more, for comparing two loads. */
char *why_test_dup_everything(const WhyCapture *capture);

#define why_assert_text(made, expected)                                                            \
    do {                                                                                           \
        g_autofree char *made_text = (made);                                                       \
        g_assert_cmpstr(made_text, ==, expected);                                                  \
    } while (0)

#define why_assert_contains(text, part)                                                            \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            g_error("%s: “%s” is not in “%s”", G_STRLOC, part, text);                              \
    } while (0)

/* The first slice of that name, which must exist. */
WhySliceId why_test_find(const WhyCapture *capture, const char *name);
JsonNode *why_test_parse_file(const char *path);
