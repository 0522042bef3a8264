#include "why-exercise.h"

#include "why-diff.h"
#include "why-findings.h"
#include "why-flame.h"
#include "why-forecast.h"
#include "why-frame-chart.h"
#include "why-layout.h"
#include "why-paint.h"
#include "why-passes.h"
#include "why-script.h"
#include "why-search.h"
#include "why-stats.h"
#include "why-trace-export.h"
#include "why-what-if.h"

enum { WIDTH = WHY_NAMES_WIDTH + 64, HEIGHT = 180, CHART = 48, PICKS = 4, MAX_SERIES = 2 };

/* A few of a table's rows, so that the work stays in proportion to the input. */
#define FOR_SOME(row, count)                                                                       \
    for (uint32_t row = 0; (row) < (count); (row) += (uint32_t)(count) / PICKS + 1)

static WhyScope middle_of(const WhyCapture *capture)
{
    return (WhyScope){{capture->duration / 4, capture->duration / 4 * 3}, NULL, true};
}

static const WhyPalette *get_palette(void)
{
    static WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    return &palette;
}

static void paint(const WhyDrawList *list, int width, int height)
{
    /* Loading a font takes longer than all the rest. */
    static WhyGlyphs *glyphs;
    if (!glyphs)
        glyphs = why_glyphs_new("Sans", 1);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    why_raster_paint(list, glyphs, image);
    cairo_surface_destroy(image);
}

static void paint_scene(WhyScene *scene)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    for (int y = 0; y < HEIGHT; y += WHY_ROW_HEIGHT)
        scene->hover = why_scene_hit(scene, WIDTH - 50, y);
    why_layout(scene, list);
    paint(list, WIDTH, HEIGHT);
}

static void paint_cause(const WhyExplanation *explanation)
{
    const WhyCapture *capture = explanation->diagnosis->capture;
    g_autoptr(WhySpotlight) spotlight = why_spotlight_new(explanation, NULL, NULL);
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    WhyPalette colors;
    why_palette_init(&colors, (WhyStyle){0});
    WhyScene scene = why_scene_make(capture, tracks, &colors, WIDTH, HEIGHT);
    scene.viewport = why_viewport_fit(spotlight->path->subject.window, WHY_FIT_MARGIN);
    scene.spotlight = spotlight;
    scene.path = spotlight->path;
    scene.shows_typical = spotlight->typical != NULL;
    why_track_list_raise(tracks, (const WhyTrackId *)(void *)spotlight->tracks->data,
                         spotlight->tracks->len);
    why_track_list_cover(tracks, why_viewport_range(&scene.viewport));
    paint_scene(&scene);
}

static void paint_timeline(const WhyCapture *capture, const WhyPath *path, const WhyList *found)
{
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    why_track_list_collapse_groups(tracks, false);
    WhyScene scene = why_scene_make(capture, tracks, get_palette(), WIDTH, HEIGHT);
    scene.arrow_choice.all_edges = true;
    paint_scene(&scene);

    WhyArrows arrows;
    scene.selected_slice = capture->slices.len > 0 ? capture->slices.len / 2 : WHY_NONE;
    scene.selected_task = capture->tasks.list.len > 0 ? 0 : WHY_NONE;
    why_arrows_find(capture, scene.selected_slice, scene.selected_task,
                    (WhyArrowChoice){.all_depths = true}, &arrows);
    scene.arrows = &arrows;
    scene.path = path;
    scene.highlighted = found;
    scene.scroll[WHY_PANE_MAIN] = why_track_list_get_pane(tracks, WHY_PANE_MAIN)->height / 2;
    if (scene.selected_slice != WHY_NONE)
        scene.viewport = why_viewport_clamp(
            why_viewport_fit((WhyRange){capture->slices.start[scene.selected_slice],
                                        capture->slices.end[scene.selected_slice]},
                             WHY_FIT_MARGIN),
            capture->duration);
    paint_scene(&scene);
}

static void check_tables(const WhyCapture *capture, const WhyScope *scope)
{
    g_autoptr(WhyStats) stats = why_stats_new(capture, scope, NULL, NULL, NULL);
    for (size_t i = 0; i < stats->rows.len; i++) {
        const WhyStat *stat = &stats->rows.at[i];
        g_assert_true(stat->self >= 0 && stat->self <= stat->total);
        g_assert_true(stat->median >= 0 && stat->median <= stat->max && stat->max <= stat->total);
    }
    why_list_unref(why_log_list(capture, scope, WHY_LOG_VERBOSE, "a", NULL, NULL));
    const WhyTaskFilter filter = capture->slices.len % WHY_TASK_FILTERS;
    g_autoptr(WhyList) tasks = why_tasks_list(capture, scope, filter, "", NULL, NULL);
    FOR_SOME (i, tasks->items.len) {
        const WhyTime total = why_task_get_field(capture, tasks->items.at[i], WHY_TASK_TOTAL);
        g_assert_true(total >= 0 || total == WHY_TIME_NONE);
    }
    g_autoptr(WhyPassTree) passes = why_pass_tree_new();
    FOR_SOME (i, capture->queues.len)
        g_assert_true(
            why_pass_tree_add(passes, capture, capture->queues.at[i], scope->range, NULL, NULL));
}

static void find_path(WhyPath *path, const WhyCapture *capture, WhySubject subject)
{
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    why_test_assert_tiles(path);
}

/* NULL if nothing in the capture has one. */
static WhyPath *find_paths(const WhyCapture *capture)
{
    if (capture->slices.len == 0)
        return NULL;
    WhyPath *path = why_path_new();
    FOR_SOME (task, capture->tasks.list.len) {
        const WhySubject subject = why_subject_of_task(capture, task);
        if (subject.track != WHY_NONE)
            find_path(path, capture, subject);
        const WhyOccupants occupants = why_task_occupants(capture, task);
        g_assert_true(occupants.busy >= 0 && occupants.busy <= occupants.available);
    }
    FOR_SOME (slice, capture->slices.len)
        find_path(path, capture, why_subject_of_slice(capture, slice));
    FOR_SOME (slice, capture->slices.len)
        find_path(path, capture, why_subject_of_track(capture, why_slice_track(capture, slice)));
    return path;
}

static void check_calls(const WhyCapture *capture, WhyCallQuery query)
{
    g_autoptr(WhyCallTree) tree = why_call_tree_new(capture, &query, NULL, NULL);
    for (size_t i = 0; i < tree->calls.len; i++)
        g_assert_true(tree->calls.at[i].self >= 0 &&
                      tree->calls.at[i].self <= tree->calls.at[i].total);
    if (tree->calls.len < 2)
        return;
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    for (WhyCallViewKind way = 0; way <= WHY_CALLS_CALLEES; way++) {
        g_autoptr(WhyCallView) view = why_call_view_new(tree, way, tree->calls.at[1].callee);
        why_flame_layout(
            &(WhyFlame){capture, view, get_palette(), 0, WHY_NONE, CHART, CHART, .scale = 1}, list);
    }
    paint(list, CHART, CHART);
}

/* `series` is NULL for a capture without frames. */
static void explain(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyUsual) usual = series ? why_usual_new(capture, series, NULL, NULL) : NULL;
    g_autoptr(WhyFindings) findings = why_findings_new(
        capture, series, usual, series ? series->budget : 0, WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    g_assert_cmpuint(findings->list->len, >, 0);
    for (unsigned i = 0; i < findings->list->len; i++)
        g_assert_true(
            g_utf8_validate(g_array_index(findings->list, WhyFinding, i).sentence, -1, NULL));

    WhyQuestion question;
    if (!why_question_find_default(capture, series, &question))
        return;
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, &question, question.series ? usual : NULL, NULL, NULL);
    why_test_assert_tiles(explanation->diagnosis->path);
    g_assert_cmpint(explanation->diagnosis->tree->time.all, ==,
                    why_explanation_duration(explanation));
    g_autofree char *text = why_explanation_dup_text(explanation);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    paint_cause(explanation);
}

static void simulate(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyNetwork) network = why_network_new(capture, series, NULL, NULL);
    const WhyScale scale = {capture->slices.len > 0 ? why_slice_name(capture, 0) : "", 3, false};
    const WhyPoolId pool = why_network_busiest_pool(network);
    const WhyStaffing staffing = {NULL, 1 + capture->slices.len % 5};
    const WhyChanges changes = {&scale, capture->slices.len > 0, &staffing, pool != WHY_NONE};
    /* A name may be refused, as not every slice is known by its whole name. */
    g_autoptr(WhyWhatIf) what_if = why_what_if_new(
        network, &(WhyWhatIfQuery){WHY_NONE, changes, .trial_factor = 0.5}, NULL, NULL);
    if (!what_if)
        return;
    g_assert_true(what_if->estimate >= 0);
    g_free(why_what_if_dup_advice(what_if));
    why_forecast_unref(why_forecast_new(network, &changes, series->worst, NULL, NULL));
    if (pool != WHY_NONE)
        why_curve_free(why_curve_new(network, &changes, pool, NULL, NULL));
}

static void check_frames(const WhyCapture *capture, const WhyFrameSeries *series)
{
    for (uint32_t i = 0; i < series->len; i++) {
        const WhyFrame *frame = &series->frames[i];
        g_assert_true(frame->start >= (i > 0 ? frame[-1].start : 0));
        g_assert_true(frame->start <= frame->end && frame->end <= capture->duration);
        g_assert_true(frame->subject < capture->tracks.len);
    }
    explain(capture, series);
    simulate(capture, series);

    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    const WhyPlotSource source = {
        WHY_NONE,
        {capture->labels.len > 0 ? capture->labels.at[0].key : WHY_STR_EMPTY, WHY_STR_EMPTY}};
    g_autoptr(WhyFramePlot) causes =
        usual ? why_frame_plot_new_of_causes(capture, series, usual, series->budget, NULL, NULL)
              : NULL;
    g_autoptr(WhyFramePlot) name = why_frame_plot_new(capture, series, source, NULL, NULL);
    const WhyFramePlot *plots[] = {NULL, causes, name};
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        why_frame_chart_layout(&(WhyFrameChart){series, get_palette(), 0, series->len, CHART, CHART,
                                                1, series->budget, middle_of(capture).range,
                                                series->worst, WHY_NONE, .plot = plots[i]},
                               list);
    paint(list, CHART, CHART);
}

static void compare_with_itself(const WhyCapture *capture)
{
    const WhyFrameSeries *series = capture->frame_series.len > 0 ? capture->frame_series.at : NULL;
    WhyDiffQuery query = {{capture, capture}, {series, series}, .least_change = WHY_LEAST_CHANGE};
    g_autoptr(WhyDiff) diff = why_diff_new(&query, NULL, NULL);
    g_assert_cmpint(diff->verdict, ==, WHY_VERDICT_NOISE);
    for (size_t i = 0; i < diff->changes.len; i++)
        g_assert_cmpint(diff->changes.at[i].verdict, ==, WHY_VERDICT_NOISE);
    if (!series)
        return;
    /* Its first frames against all of them do differ. */
    WhyFrameSeries first = *series;
    first.len = series->len / 2 + series->len % 2;
    query.series[WHY_OLD] = &first;
    g_autoptr(WhyDiff) other = why_diff_new(&query, NULL, NULL);
    g_assert_true(g_utf8_validate(other->sentence, -1, NULL));
}

static void export_and_load(const WhyCapture *capture, const WhyScope *scope)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    WhyExportSummary summary;
    g_assert_true(why_export_trace(capture, scope, out, &summary, NULL, NULL));
    GMemoryOutputStream *written = G_MEMORY_OUTPUT_STREAM(out);
    g_autoptr(WhyCapture) again =
        why_test_try_bytes(g_memory_output_stream_get_data(written),
                           g_memory_output_stream_get_data_size(written), NULL, NULL);
    if (again) {
        g_assert_cmpuint(again->report.entries[WHY_PROBLEM_DAMAGED_TEXT].count, ==, 0);
        g_assert_cmpuint(again->report.entries[WHY_PROBLEM_REPAIRED_TEXT].count, ==, 0);
    }
}

void why_exercise_capture(const WhyCapture *capture)
{
    const WhyScope middle = middle_of(capture);
    check_tables(capture, &WHY_SCOPE_EVERYTHING);
    check_tables(capture, &middle);
    g_autoptr(WhyList) found = why_search(capture, "a dur>1ns", NULL, NULL);
    why_list_unref(why_search(capture, "arg:a=1", NULL, NULL));
    g_autoptr(WhyPath) path = find_paths(capture);
    check_calls(capture, (WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = false});
    check_calls(capture, (WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = true});
    check_calls(capture,
                (WhyCallQuery){middle, capture->counts.samples > 0, path, found,
                               WHY_CALLS_HIDE_IDLE | WHY_CALLS_OWN_CODE | WHY_CALLS_FOLD_RECURSION,
                               true});
    if (capture->frame_series.len == 0)
        explain(capture, NULL);
    for (size_t i = 0; i < MIN(capture->frame_series.len, MAX_SERIES); i++)
        check_frames(capture, &capture->frame_series.at[i]);
    compare_with_itself(capture);
    paint_timeline(capture, path, found);
    export_and_load(capture, capture->slices.len % 2 ? &middle : &WHY_SCOPE_EVERYTHING);
}

void why_exercise_view(const WhyCapture *capture, WhySavedView *view)
{
    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    why_arrangement_apply(&view->arrangement, (uint32_t)capture->sources.len, tracks);
    WhyScene scene = why_scene_make(capture, tracks, get_palette(), WIDTH, HEIGHT);
    if (view->origin != capture->origin)
        why_place_shift(view->place, why_time_add_saturating(capture->origin, -view->origin));
    WhyViewState state = why_place_resolve(view->place, capture, tracks, scene.frames);
    scene.viewport = state.viewport;
    scene.selected_slice = state.slice;
    scene.selected_task = state.task;
    scene.selected_sample = state.sample;
    scene.current = state.current;
    scene.selected_range = state.has_range ? &state.range : NULL;
    scene.notes = view->notes;
    scene.budget = MAX(view->frames.budget, 0);
    paint_scene(&scene);
    if (state.has_range) {
        check_tables(capture, &state.range);
        export_and_load(capture, &state.range);
    }

    why_place_free(view->place);
    view->place = why_place_new(capture, tracks, &state);
    why_scope_clear(&state.range);
    g_autofree char *text = why_saved_view_dup_text(view, NULL);
    g_autoptr(GFile) folder = g_file_new_for_path("/");
    g_autoptr(GError) error = NULL;
    WhySavedView *again = why_saved_view_parse(text, strlen(text), folder, &error);
    g_assert_no_error(error);
    why_saved_view_free(again);
}
