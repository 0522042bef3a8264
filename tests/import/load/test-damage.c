/* Whatever happens to a file or a load, the result is an error or a sound capture that can be
 * analysed and painted. */
#include "why-test.h"

#include "why-error.h"
#include "why-layout.h"
#include "why-paint.h"
#include "why-search.h"
#include "why-stats.h"

static const char fixture[] =
    "{'otherData':{'a':['x]']},'traceEvents':[\n"
    "{'ph':'M','name':'thread_name','pid':1,'tid':1,'args':{'name':'CrRendererMain'}},\n"
    "{'ph':'X','name':'ProxyMain::BeginMainFrame','pid':1,'tid':1,'ts':1.5,'dur':20,'args':{'k':[1,"
    "{'é':'\\u00e9\\n'}]}},\n"
    "{'ph':'B','name':'b','pid':1,'tid':1,'ts':2,'tts':1,'args':{'a':1}},{'ph':'E','pid':1,'tid':1,"
    "'ts':9,'args':{'b':true}},\n"
    "{'ph':'X','name':'ProxyMain::BeginMainFrame','pid':1,'tid':1,'ts':30,'dur':4,'bind_id':3,'"
    "flow_out':true},\n"
    "{'ph':'X','name':'ProfilerStep#1','cat':'user_annotation','pid':'p','tid':2,'ts':35,'dur':9,'"
    "bind_id':3,'flow_in':true},\n"
    "{'ph':'b','name':'PipelineReporter','id2':{'local':'0x1'},'ts':3},{'ph':'e','id2':{'local':'"
    "0x1'},'ts':8},\n"
    "{'ph':'S','name':'s','id':2,'ts':3},{'ph':'T','name':'s','id':2,'ts':4},{'ph':'F','name':'s','"
    "id':2,'ts':8},\n"
    "{'ph':'s','id':1,'pid':1,'tid':1,'ts':3},{'ph':'f','id':1,'pid':1,'tid':1,'ts':25},\n"
    "{'ph':'C','name':'c','ts':4,'args':{'v':1e308}},{'ph':'C','name':'c','ts':5,'args':{'v':-"
    "1e308}},{'ph':'i','s':'g','ts':50}\n"
    "],'samples':[{'ts':7}]}";

#define RECORD(pid, tid, cat, name, ts, more)                                                      \
    "{'ph':'X','pid':" #pid ",'tid':" #tid ",'cat':'" #cat "','name':'" name "','ts':" #ts         \
    ",'dur':20,5,'args':{'correlation':" more "}},"
#define RANK(pid)                                                                                  \
    "{'traceEvents':[" RECORD(pid, 1, user_annotation, "ProfilerStep", 0, "0")                     \
        RECORD(pid, 1, cuda_runtime, "cudaGraphLaunch", 0, "1") RECORD(0, 7, kernel, "a", 5, "1")  \
            RECORD(0, 8, kernel, "b", 27, "1,'x':0,5")                                             \
                RECORD(pid, 1, cuda_runtime, "Synchronize", 30, "2")                               \
                    RECORD(0, 9, cuda_sync, "Stream Sync", 30, "2,'stream':8") "{}]}"

/* Two PyTorch ranks with decimal commas, wrapped in a reply. */
static const char wrapped[] = "{'a':[1],'r':[" RANK(5) ",{'b':" RANK(6) "}],'z':{}}";

static WhyGlyphs *glyphs;

static void exercise(const WhyCapture *capture)
{
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    g_autoptr(WhyList) found = why_search(capture, "arg:k=1", NULL, NULL);
    g_assert_true(stats && found);

    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    WhyScene scene = why_scene_make(capture, tracks, &palette, 400, 300);
    scene.arrow_choice.all_edges = true;
    scene.selected_slice = capture->slices.len > 0 ? 0 : WHY_NONE;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene.width, scene.height);
    for (int zoomed = 0; zoomed < 2; zoomed++) {
        scene.hover = why_scene_hit(&scene, 300, 100);
        why_layout(&scene, list);
        why_raster_paint(list, glyphs, image);
        scene.viewport = why_viewport_clamp(
            why_viewport_zoom(scene.viewport, 1e30, 1, capture->duration), capture->duration);
    }
    cairo_surface_destroy(image);
}

/* The result must not depend on the blocks either. */
static WhyCapture *try_text(const char *text, size_t len)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(text, len, NULL, &error);
    g_autoptr(WhyCapture) pieced = why_test_try_bytes(
        text, len, &(WhyLoadOptions){.block_size = g_test_rand_int_range(1, 300)}, NULL);
    g_assert_true(!capture != !error && !capture == !pieced);
    if (capture) {
        g_autofree char *whole = why_test_dup_everything(capture);
        why_assert_text(why_test_dup_everything(pieced), whole);
        exercise(capture);
    }
    return capture;
}

static void test_cut_everywhere(void)
{
    g_autofree char *json = why_test_dup_json(fixture);
    uint32_t kept = 0;
    for (size_t len = 0; len < strlen(json); len++) {
        g_autoptr(WhyCapture) capture = try_text(json, len);
        g_assert_cmpuint(capture ? capture->slices.len : 0, >=, kept);
        kept = capture ? capture->slices.len : 0;
        if (capture)
            g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_TRUNCATED].count +
                                 capture->report.entries[WHY_PROBLEM_UNCLOSED_DOCUMENT].count,
                             ==, 1);
    }
    g_assert_cmpuint(kept, ==, 9);
}

static void change_byte(char *json, size_t len)
{
    static const char telling[] = "\"\\{}[],:\n-9e.\0";
    json[g_test_rand_int_range(0, (int)len)] =
        (char)(g_test_rand_bit() ? g_test_rand_int()
                                 : telling[g_test_rand_int_range(0, sizeof telling)]);
}

static void test_wrapped_ranks(void)
{
    const size_t len = sizeof wrapped - 1;
    g_autofree char *json = why_test_dup_json(wrapped);
    g_autoptr(WhyCapture) whole = try_text(json, len);
    g_assert_cmpuint(whole->queues.len, ==, 4);
    for (size_t cut = 0; cut < len; cut += 5) {
        g_autoptr(WhyCapture) capture = try_text(json, cut);
        if (capture)
            g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_TRUNCATED].count +
                                 capture->report.entries[WHY_PROBLEM_UNCLOSED_DOCUMENT].count,
                             ==, 1);
    }
    int opened = 0;
    for (int round = 0; round < 200; round++) {
        g_autofree char *changed = g_strdup(json);
        for (int i = 0; i <= round % 4; i++)
            change_byte(changed, len);
        g_autoptr(WhyCapture) capture = try_text(changed, len);
        opened += capture != NULL;
    }
    g_assert_cmpint(opened, >, 150);
}

static void test_changed_bytes(void)
{
    for (int round = 0; round < 1500; round++) {
        g_autofree char *json = why_test_dup_json(fixture);
        const int changes = round % 4 + 1;
        for (int i = 0; i < changes; i++)
            change_byte(json, sizeof fixture - 1);
        g_autoptr(WhyCapture) capture = try_text(json, sizeof fixture - 1);
        /* One bad byte among the events costs little more than the event that holds it. */
        if (changes == 1 &&
            strncmp(json, "{\"otherData\":{\"a\":[\"x]\"]},\"traceEvents\":[", 41) == 0)
            g_assert_cmpuint(capture->slices.len, >=, 6);
    }
}

static void test_extreme_times(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'X','ts':-4611686018427387,'dur':4611686018427387},{'ph':'X','ts':-"
                      "4611686018427387,'dur':4611686018427387},"
                      "{'ph':'B','ts':-4611686018427387},{'ph':'E','ts':4611686018427387},{'ph':'X'"
                      ",'ts':4611686018427387,'dur':9},"
                      "{'ph':'C','ts':4611686018427387,'args':{'v':1}},{'ph':'s','ts':-"
                      "4611686018427387},{'ph':'f','ts':4611686018427387}]");
    g_assert_cmpint(capture->duration, ==, 2 * 4611686018427387000);
    exercise(capture);
}

/* Each of these takes quadratic time, or the C stack, if handled in the obvious way. */
static void test_awkward_shapes(void)
{
    enum { COUNT = 100000 };
    g_autoptr(GString) deep = g_string_new("[");
    g_autoptr(GString) staggered = g_string_new("[");
    g_autoptr(GString) brackets = g_string_new("[{'ph':'i','ts':0},{'ph':'i','ts':1,'args':");
    for (int i = 0; i < COUNT; i++) {
        g_string_append_printf(deep,
                               "{'ph':'B','ts':%d},{'ph':'b','name':'n%d','id':1,'ts':%d},{'ph':'e'"
                               ",'name':'absent','id':1,'ts':%d},",
                               i, i, i, i);
        g_string_append_printf(staggered, "{'ph':'X','ts':%d,'dur':%d},", i, COUNT);
        g_string_append(brackets, i % 50 ? "[" : "{'a':[");
    }
    g_string_append(brackets, "\n{'ph':'i','ts':2}]");
    g_autoptr(WhyCapture) stacked = why_test_load(deep->str);
    g_assert_cmpuint(stacked->tracks.at[0].row_count, ==, COUNT);
    exercise(stacked);
    g_autoptr(WhyCapture) overlapping = why_test_load(staggered->str);
    g_assert_cmpuint(overlapping->report.entries[WHY_PROBLEM_OVERLAP].count, ==, COUNT - 1);
    exercise(overlapping);
    g_autoptr(WhyCapture) bracketed = why_test_load(brackets->str);
    g_assert_cmpuint(bracketed->slices.len, ==, 2);
}

/* Text that fails far from where it begins, over and over. A reader that goes back to each brace,
 * quote or member needs minutes or hours for each of these, and so runs out of the test's time. */
static void test_repeated_damage(void)
{
    enum { SIZE = 4 << 20 };
    static const char event[] = "{'ph':'i','ts':0}";
    static const struct {
        const char *head;
        const char *unit;
    } shapes[] = {
        {"", "{'a':\n"},
        {"[", "{'ph':'i','a':"},
        {"[", "{'ph':'X','a':[x "},
        {"[x", "'{':',':"},
        {"[x", "{'a':'ph','b':"},
        {"{", "'a':[[ x {'ph':'M'}] "},
        {"", "[{'a':[[ x {'ph':'M'}] "},
        {"{", "'stackFrames':{'a':[{'ph':'M'}],"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "[%s]%s", event, shapes[i].head);
        while (text->len < SIZE)
            g_string_append(text, shapes[i].unit);
        g_string_append(text, "'traceEvents':[{'ph':'i','t");
        g_autoptr(WhyCapture) capture = why_test_load(text->str);
        const WhyReportEntry *entries = capture->report.entries;
        g_assert_cmpuint(capture->slices.len, ==, 1);
        g_assert_cmpuint(entries[WHY_PROBLEM_TRUNCATED].count +
                             entries[WHY_PROBLEM_UNCLOSED_DOCUMENT].count,
                         ==, 1);
    }
}

static void test_every_budget(void)
{
    g_autofree char *json = why_test_dup_json(fixture);
    g_autoptr(WhyCapture) capture = NULL;
    int refusals = 0;
    for (size_t budget = 1; !capture; budget += 997) {
        g_autoptr(GError) error = NULL;
        capture = why_test_try_bytes(json, strlen(json),
                                     &(WhyLoadOptions){.memory_budget = budget, .block_size = 256},
                                     &error);
        if (!capture)
            g_assert_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY);
        refusals += !capture;
    }
    g_assert_cmpint(refusals, >, 0);
    g_assert_cmpuint(capture->slices.len, ==, 9);
}

/* Gives one byte at a time, and then fails or cancels the load. */
typedef struct {
    GInputStream parent_instance;
    const char *next;
    size_t left;
    GCancellable *to_cancel;
} Faulty;
typedef GInputStreamClass FaultyClass;

G_DEFINE_FINAL_TYPE(Faulty, faulty, G_TYPE_INPUT_STREAM)

static gssize read_faulty(GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable,
                          GError **error)
{
    Faulty *self = (Faulty *)stream;
    if (self->left == 0) {
        g_cancellable_cancel(self->to_cancel);
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "disk on fire");
        return -1;
    }
    self->left--;
    *(char *)buffer = *self->next++;
    return 1;
}

static void faulty_class_init(FaultyClass *class)
{
    class->read_fn = read_faulty;
}

static void faulty_init(Faulty *self)
{
}

static WhyCapture *load_faulty(const char *json, size_t len, GCancellable *cancellable,
                               GError **error)
{
    Faulty *faulty = g_object_new(faulty_get_type(), NULL);
    g_autoptr(GInputStream) stream = G_INPUT_STREAM(faulty);
    faulty->next = json;
    faulty->left = len;
    faulty->to_cancel = cancellable;
    return why_load(&(WhyInput){.stream = stream, .name = "faulty"}, 1, NULL, cancellable, error);
}

static void test_failed_reads(void)
{
    g_autofree char *json = why_test_dup_json(fixture);
    for (size_t len = 0; len < strlen(json); len += 7) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = load_faulty(json, len, NULL, &error);
        g_autofree char *message =
            capture ? why_report_dup_message(&capture->report, WHY_PROBLEM_READ_ERROR)
                    : g_strdup(error->message);
        why_assert_contains(message, "disk on fire");

        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_clear_error(&error);
        g_assert_null(load_faulty(json, len, cancellable, &error));
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(WhyGlyphs) owned_glyphs = why_glyphs_new("Sans", 1);
    glyphs = owned_glyphs;
    g_test_add_func("/damage/cut-everywhere", test_cut_everywhere);
    g_test_add_func("/damage/changed-bytes", test_changed_bytes);
    g_test_add_func("/damage/wrapped-ranks", test_wrapped_ranks);
    g_test_add_func("/damage/extreme-times", test_extreme_times);
    g_test_add_func("/damage/awkward-shapes", test_awkward_shapes);
    g_test_add_func("/damage/repeated-damage", test_repeated_damage);
    g_test_add_func("/damage/every-budget", test_every_budget);
    g_test_add_func("/damage/failed-reads", test_failed_reads);
    return g_test_run();
}
