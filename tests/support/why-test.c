#include "why-test.h"

#include "why-sched.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <locale.h>

/* build-aux/fuzz starts from the small inputs that the tests write. */
static void offer_as_seed(const WhyCapture *capture, const void *bytes, size_t len)
{
    const size_t max_len = 8192;
    const char *seeds = g_getenv("WHYLATE_FUZZ_SEEDS");
    if (!seeds || len > max_len)
        return;
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes, len);
    g_autofree char *folder = g_build_filename(seeds, capture->sources.at[0].format, NULL);
    g_autofree char *path = g_build_filename(folder, sum, NULL);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0777));
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)len, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

WhyCapture *why_test_try_bytes(const void *bytes, size_t len, const WhyLoadOptions *options,
                               GError **error)
{
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(bytes, (gssize)len, NULL);
    WhyCapture *capture =
        why_load(&(WhyInput){.stream = stream, .name = "test"}, 1, options, NULL, error);
    if (capture) {
        why_test_assert_sound(capture);
        offer_as_seed(capture, bytes, len);
    }
    return capture;
}

char *why_test_dup_json(const char *quoted)
{
    return g_strdelimit(g_strdup(quoted), "'", '"');
}

WhyCapture *why_test_load(const char *quoted)
{
    g_autofree char *json = why_test_dup_json(quoted);
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(json, strlen(json), NULL, &error);
    g_assert_no_error(error);
    return capture;
}

WhyCapture *why_test_load_path(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_load(&(WhyInput){.file = file, .name = path}, 1, NULL, NULL, &error);
    g_assert_no_error(error);
    why_test_assert_sound(capture);
    return capture;
}

char *why_test_dup_sample_path(void)
{
    return g_test_build_filename(G_TEST_DIST, "..", "data", "samples",
                                 "chromium-animation.json.zst", NULL);
}

static int delete_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return g_remove(path);
}

static void delete_folder(void *path)
{
    const int open_folders = 8;
    g_assert_cmpint(nftw(path, delete_entry, open_folders, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(path);
}

const char *why_test_make_folder(void)
{
    char *folder = g_dir_make_tmp("whylate-test-XXXXXX", NULL);
    g_test_queue_destroy(delete_folder, folder);
    return folder;
}

/* GLib reads the variable only once, so every test gets the same path. Its own
 * G_TEST_OPTION_ISOLATE_DIRS leaks. */
void why_test_empty_user_data_dir(void)
{
    static bool is_set;
    if (!is_set) {
        is_set = g_setenv("XDG_DATA_HOME", why_test_make_folder(), TRUE);
    } else {
        g_assert_cmpint(g_mkdir(g_get_user_data_dir(), 0700), ==, 0);
        g_test_queue_destroy(delete_folder, g_strdup(g_get_user_data_dir()));
    }
    g_assert_cmpstr(g_get_user_data_dir(), ==, g_getenv("XDG_DATA_HOME"));
}

char *why_test_dup_contents(const char *path)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return text;
}

char *why_test_dup_temp_file(const char *name, const void *bytes, gssize len)
{
    char *path = g_build_filename(why_test_make_folder(), name, NULL);
    g_assert_true(g_file_set_contents(path, bytes, len, NULL));
    return path;
}

static void assert_row_sound(const WhyCapture *capture, const WhyRow *row)
{
    const WhySlices *slices = &capture->slices;
    g_assert_cmpuint(row->len, >, 0);
    for (WhySliceId slice = row->first; slice < row->first + row->len; slice++) {
        const WhySliceId parent = slices->parent[slice];
        g_assert_true(slices->start[slice] >= (slice == row->first ? 0 : slices->end[slice - 1]));
        g_assert_true(slices->start[slice] <= slices->end[slice] &&
                      slices->end[slice] <= capture->duration);
        g_assert_true(slices->label[slice] < capture->labels.len);
        g_assert_true((parent == WHY_NONE) == (row->depth == 0));
        if (parent == WHY_NONE)
            continue;
        g_assert_true(parent >= row[-1].first && parent < row->first);
        g_assert_true(slices->start[parent] <= slices->start[slice] &&
                      slices->end[parent] >= slices->end[slice]);
    }
}

static void assert_vertices_sound(const WhyCapture *capture, const WhyTrack *track)
{
    for (uint32_t i = 0; i < track->vertex_count; i++) {
        const WhyVertex *vertex = &track->vertices[i];
        g_assert_true(vertex->time >= (i > 0 ? vertex[-1].time : 0));
        g_assert_true(vertex->time <= capture->duration && (i > 0 || !vertex->joined));
        if (vertex->source == WHY_NONE)
            continue;
        g_assert_true(vertex->source < capture->tracks.len);
        const WhyTrack *source = &capture->tracks.at[vertex->source];
        g_assert_true(vertex->source_vertex < source->vertex_count);
        g_assert_true(source->vertices[vertex->source_vertex].time <= vertex->time);
    }
}

static void assert_states_sound(const WhyCapture *capture, const WhyTrack *track)
{
    g_assert_cmpuint(track->tier_rows[WHY_TIER_STATES + 1], <=, 1);
    const WhySliceRun run = why_tier_slices(track, WHY_TIER_STATES);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
        g_assert_true(!span == (track->kind == WHY_TRACK_CPU));
        const WhyTrackId thread = span ? span->waker : why_slice_thread_on_cpu(capture, slice);
        g_assert_true(thread < capture->tracks.len || (span && thread == WHY_NONE));
        g_assert_true(!span || span->cpu == WHY_NONE ||
                      capture->tracks.at[span->cpu].kind == WHY_TRACK_CPU);
    }
}

void why_test_assert_sound(const WhyCapture *capture)
{
    WhySliceId next = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        g_assert_cmpuint(track->first_slice, ==, next);
        for (uint32_t row = 0; row < track->row_count; next += track->rows[row++].len) {
            g_assert_cmpuint(track->rows[row].first, ==, next);
            assert_row_sound(capture, &track->rows[row]);
        }
        assert_vertices_sound(capture, track);
        assert_states_sound(capture, track);
    }
    g_assert_cmpuint(next, ==, capture->slices.len);
    for (size_t i = 0; i < capture->labels.len; i++)
        g_assert_true(
            g_utf8_validate(why_capture_text(capture, capture->labels.at[i].name), -1, NULL));
    for (uint32_t i = 0; i < 2 * capture->edges.len; i++) {
        const WhyEdgeEnd *end = &capture->edges.at[i / 2].ends[i % 2];
        g_assert_true(end->track < capture->tracks.len);
        g_assert_true(end->slice == WHY_NONE || why_slice_track(capture, end->slice) == end->track);
    }
}

static void append_microseconds(GString *text, const char *prefix, WhyTime time)
{
    g_string_append_printf(text, "%s%s%" PRId64, prefix, time < 0 ? "-" : "", ABS(time) / 1000);
    if (time % 1000)
        g_string_append_printf(text, ".%03d", (int)(ABS(time) % 1000));
}

char *why_test_dup_slices(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        const WhyTrackId id = why_slice_track(capture, slice);
        const WhyTrack *track = &capture->tracks.at[id];
        g_string_append_printf(text, "%s|%u|%s", why_track_name(capture, id),
                               track->rows[why_slice_row(track, slice)].depth,
                               why_slice_name(capture, slice));
        append_microseconds(text, " ", capture->origin + capture->slices.start[slice]);
        if (why_slice_is_unfinished(capture, slice))
            g_string_append(text, "+?");
        else if (why_slice_kind(capture, slice) != WHY_SLICE_INSTANT)
            append_microseconds(text, "+", why_slice_duration(capture, slice));
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

char *why_test_dup_edges(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < 2 * capture->edges.len; i++) {
        const WhyEdgeEnd *end = &capture->edges.at[i / 2].ends[i % 2];
        g_string_append(text, i == 0 ? "" : i % 2 ? ">" : " ");
        g_string_append(text, end->slice == WHY_NONE ? "-" : why_slice_name(capture, end->slice));
        append_microseconds(text, "@", capture->origin + end->time);
    }
    return g_string_free(text, FALSE);
}

char *why_test_dup_report(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (capture->report.entries[problem].count > 0)
            g_string_append_printf(text, "%s%s=%" PRIu64, text->len ? " " : "",
                                   why_problem_get_id(problem),
                                   capture->report.entries[problem].count);
    return g_string_free(text, FALSE);
}

static bool append_leaf(const char *path, const WhyArg *arg, void *data)
{
    GString *text = data;
    char buffer[WHY_ARG_TEXT_SIZE];
    g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", path,
                           why_arg_format(arg, buffer));
    return true;
}

char *why_test_dup_args(const WhyCapture *capture, WhySliceId slice)
{
    GString *text = g_string_new(NULL);
    why_args_foreach_leaf(why_slice_args(capture, slice), append_leaf, text);
    return g_string_free(text, FALSE);
}

static void append_taken(GString *text, char *part)
{
    g_string_append_printf(text, "%s\n", part);
    g_free(part);
}

char *why_test_dup_everything(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    append_taken(text, why_test_dup_slices(capture));
    append_taken(text, why_test_dup_edges(capture));
    append_taken(text, why_test_dup_report(capture));
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
        append_taken(text, why_test_dup_args(capture, slice));
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        append_taken(text, g_strjoinv(";", (char **)capture->report.entries[problem].places));
    g_string_append_printf(text, "%" PRIu64 " samples", capture->counts.counter_samples);
    return g_string_free(text, FALSE);
}

WhySliceId why_test_find(const WhyCapture *capture, const char *name)
{
    WhySliceId slice = 0;
    while (slice < capture->slices.len && strcmp(why_slice_name(capture, slice), name) != 0)
        slice++;
    g_assert_cmpuint(slice, <, capture->slices.len);
    return slice;
}

JsonNode *why_test_parse_file(const char *path)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) error = NULL;
    json_parser_load_from_file(parser, path, &error);
    g_assert_no_error(error);
    return json_parser_steal_root(parser);
}

static void use_c_locale(void *category)
{
    g_assert_nonnull(setlocale(GPOINTER_TO_INT(category), "C"));
}

void why_test_use_german(int category)
{
    if (!setlocale(category, "de_DE.UTF-8"))
        g_error("There is no German locale. Meson builds one, and names its folder in LOCPATH.");
    g_test_queue_destroy(use_c_locale, GINT_TO_POINTER(category));
    if (category == LC_NUMERIC || category == LC_ALL)
        why_assert_text(g_strdup_printf("%.1f", 0.5), "0,5");
}

char *why_test_dup_example_path(void)
{
    return g_test_build_filename(G_TEST_DIST, "..", "data", "samples", "example-game.json.zst",
                                 NULL);
}

char *why_test_dup_json_file(const char *name, const char *quoted)
{
    g_autofree char *json = why_test_dup_json(quoted);
    return why_test_dup_temp_file(name, json, -1);
}

char *why_test_dup_sibling_path(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_build_filename(folder, name, NULL);
}
