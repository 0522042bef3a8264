/* Times layout and painting of 1920x1080 views of simulated captures. Each view jumps to a random
 * place, zoom and scroll position, which is harder on the caches than any real gesture. The
 * captures take turns, so that they share the machine's noise. The arguments are the generators of
 * slices and of tasks. */
#include "why-layout.h"
#include "why-load.h"
#include "why-paint.h"
#include "why-percentile.h"

#include <math.h>
#include <stdio.h>

#define WIDTH 1920
#define HEIGHT 1080
#define VIEWS 3000
#define WARM_UP_VIEWS 20
#define NARROWEST_NS 1000.0

typedef struct {
    const char *slices;
    const char *threads;
    bool of_tasks;
    /* It has the capture of the subject before, and shows a cause above a typical frame. */
    bool of_cause;
    WhyCapture *capture;
    WhySpotlight *spotlight;
    WhyTrackList *tracks;
    WhyTime costs[VIEWS];
} Subject;

static void generate(Subject *subject, const char *generator)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) child =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error, generator, subject->slices,
                         subject->threads, "1", NULL);
    if (child)
        subject->capture = why_load(
            &(WhyInput){.stream = g_subprocess_get_stdout_pipe(child), .name = "generated"}, 1,
            NULL, NULL, &error);
    if (!subject->capture)
        g_error("%s", error->message);
    subject->tracks = why_track_list_new(subject->capture);
}

/* All tracks stay, as that is the most to paint. */
static void find_cause(Subject *subject, WhyCapture *capture)
{
    g_autoptr(GError) error = NULL;
    const WhyRow *row = capture->tracks.at[why_slice_track(capture, 0)].rows;
    WhySliceId longest = row->first;
    for (WhySliceId slice = row->first; slice < row->first + row->len; slice++)
        if (why_slice_duration(capture, slice) > why_slice_duration(capture, longest))
            longest = slice;
    const WhyQuestion question = why_question_of_slice(capture, longest);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, &question, NULL, NULL, &error);
    subject->spotlight = explanation ? why_spotlight_new(explanation, NULL, &error) : NULL;
    if (!subject->spotlight || !subject->spotlight->typical)
        g_error("%s", error ? error->message : "Nothing is longer than usual");
    subject->capture = (WhyCapture *)why_capture_ref(capture);
    subject->tracks = why_track_list_new(capture);
    why_track_list_raise(subject->tracks, &question.subject.track, 1);
    why_track_list_unfold(subject->tracks);
}

/* The view is of a part of what is explained, or up to twenty times as wide. */
static void show_cause(WhyScene *scene, const WhySpotlight *spotlight, GRand *dice)
{
    const WhyRange window = spotlight->path->subject.window;
    const WhyViewport whole = why_viewport_fit(window, WHY_FIT_MARGIN);
    scene->viewport = why_viewport_zoom(whole, pow(20, g_rand_double_range(dice, -1, 1)),
                                        g_rand_double(dice), scene->capture->duration);
    scene->scroll[WHY_PANE_MAIN] = 0;
    scene->spotlight = spotlight;
    scene->path = spotlight->path;
    scene->shows_typical = true;
}

static WhyScene random_scene(const Subject *subject, const WhyPalette *palette, GRand *dice)
{
    WhyScene scene = why_scene_make(subject->capture, subject->tracks, palette, WIDTH, HEIGHT);
    const double duration = (double)subject->capture->duration;
    const double span = duration * pow(NARROWEST_NS / duration, g_rand_double(dice));
    scene.viewport = (WhyViewport){(WhyTime)((duration - span) * g_rand_double(dice)), 0, span};
    const int64_t height = why_track_list_get_pane(subject->tracks, WHY_PANE_MAIN)->height;
    scene.scroll[WHY_PANE_MAIN] = (int64_t)((double)MAX(height - HEIGHT, 0) * g_rand_double(dice));
    return scene;
}

/* A task in the middle of the view, with its arrows. */
static void select_task(WhyScene *scene, WhyArrows *arrows, GRand *dice)
{
    const WhyCapture *capture = scene->capture;
    const WhyTask *any =
        why_task(capture, (WhyTaskId)capture->tasks.list.len - 1 - g_rand_int_range(dice, 0, 1000));
    const WhyTrack *worker = &capture->tracks.at[why_task_track(any)];
    scene->selected_slice =
        why_row_nearest(capture, &worker->rows[0], why_viewport_time_at(&scene->viewport, 0.5));
    scene->selected_task = why_slice_task(capture, scene->selected_slice);
    why_arrows_find(capture, scene->selected_slice, scene->selected_task, scene->arrow_choice,
                    arrows);
    scene->arrows = arrows;
}

int main(int argc, char **argv)
{
    static Subject subjects[] = {
        {.slices = "1000000", .threads = "32"},
        {.slices = "100000000", .threads = "32"},
        {.of_cause = true},
        {.slices = "1100000", .threads = "10000"},
        {.slices = "16000000", .threads = "10000"},
        {.slices = "10000000", .threads = "32", .of_tasks = true},
    };
    if (argc != 3)
        return 2;
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
        if (subjects[i].of_cause)
            find_cause(&subjects[i], subjects[i - 1].capture);
        else
            generate(&subjects[i], argv[1 + subjects[i].of_tasks]);

    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new("Sans", 1);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    for (int view = -WARM_UP_VIEWS; view < VIEWS; view++) {
        for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
            WhyScene scene = random_scene(&subjects[i], &palette, dice);
            WhyArrows arrows;
            if (subjects[i].of_tasks)
                select_task(&scene, &arrows, dice);
            if (subjects[i].of_cause)
                show_cause(&scene, subjects[i].spotlight, dice);
            const int64_t started = g_get_monotonic_time();
            why_track_list_cover(subjects[i].tracks, why_viewport_range(&scene.viewport));
            why_layout(&scene, list);
            why_raster_paint(list, glyphs, image);
            subjects[i].costs[MAX(view, 0)] = (g_get_monotonic_time() - started) * WHY_MICROSECOND;
        }
    }
    cairo_surface_destroy(image);

    const double baseline = (double)why_percentile(subjects[0].costs, VIEWS, 99);
    printf("%d views each; the ratio is of p99 to that of the first row\n", VIEWS);
    for (Subject *subject = subjects; subject < subjects + G_N_ELEMENTS(subjects); subject++) {
        const WhyTime p99 = why_percentile(subject->costs, VIEWS, 99);
        printf("%9u %s %6zu tracks  median %9s  p99 %9s  ratio %.2f%s\n",
               subject->capture->slices.len, subject->of_tasks ? "tasks " : "slices",
               subject->capture->tracks.len,
               why_time_brief(why_percentile(subject->costs, VIEWS, 50)).text,
               why_time_brief(p99).text, (double)p99 / baseline,
               subject->of_cause ? "  with a cause" : "");
        g_clear_pointer(&subject->spotlight, why_spotlight_unref);
        why_track_list_free(subject->tracks);
        why_capture_unref(subject->capture);
    }
    return 0;
}
