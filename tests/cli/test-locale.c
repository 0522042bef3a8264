/* What scripts and stored views rely on is the same in every language. */
#include "why-config.h"
#include "why-run.h"
#include "why-test.h"

#include <libintl.h>
#include <locale.h>

#define GERMAN "de_DE.UTF-8"

/* One thread sleeps, and another wakes it. */
static const char kernel_trace[] =
    "# tracer: nop\n"
    "a-7 [000] d..2 1.000000: sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=S ==> "
    "next_comm=b next_pid=8 next_prio=120\n"
    "b-8 [000] d..2 1.001500: sched_waking: comm=a pid=7 prio=120 target_cpu=000\n"
    "b-8 [000] d..2 1.002500: sched_switch: prev_comm=b prev_pid=8 prev_prio=120 prev_state=R ==> "
    "next_comm=a next_pid=7 next_prio=120\n";

typedef struct {
    /* In data/samples, or with a folder, in the corpus. */
    const char *file;
    /* Part of a key that is made of a name that German changes; may be NULL. */
    const char *key;
    /* Separated by semicolons. */
    const char *commands;
} Case;

#define INFO "info --format json;"
#define TRACKS "table tracks --format csv;"
#define EXPORT "export -o -;"

static const Case cases[] = {
    {"example-game.json.zst", "part:derived",
     INFO TRACKS "why --format json;path --format csv;what-if --frame 50 --format json;"
                 "check --budget max=1s --format json;table counters --to 50ms --format csv;"
                 "export --frame 50 -o -;"},
    {"chromium-animation.json.zst", NULL, "why --format json;"},
    {"chrome/kineto-simple-add.json.gz", NULL, INFO TRACKS EXPORT},
    {"chrome/node.cpuprofile", NULL, "folded;table calltree --format json;" EXPORT},
    {"firefox/gecko-v13.json", "Markers", INFO TRACKS EXPORT},
    {"firefox/processed-v58.json", NULL, TRACKS "table counters --format json;" EXPORT},
    {"kernel/ftrace-desktop-waking.txt", "part:CPUs", INFO "table states --format csv;" EXPORT},
    {"kernel/perf-script-pipeline.txt", "part:Threads", TRACKS "table slices --format json;"},
#if WHY_HAVE_CTF
    {"kernel/perf-ctf-taskset.tar.zst", "part:CPUs", INFO},
#endif
    {"perfetto/android-frame-timeline.perfetto-trace", "Actual timeline",
     "table frames --series 'Process 9305';"},
    {"perfetto/android-startup.perfetto-trace", "Frequency and idle states", ""},
    {"perfetto/nested-tracks.perfetto-trace", NULL, INFO TRACKS},
    {"perfetto/synthetic-gpu-counters.pftrace", "GPU 0 counter", TRACKS EXPORT},
    {"perfetto/synthetic-gpu-render-stages.pftrace", "0:Queue", TRACKS EXPORT},
    {"simulated/engine.utrace", NULL, INFO TRACKS "why --format csv;" EXPORT},
};

static char *dup_keys(const WhyCapture *capture)
{
    GString *keys = g_string_new(NULL);
    for (size_t i = 0; i < capture->groups.len; i++)
        g_string_append_printf(keys, "%s\n", why_capture_text(capture, capture->groups.at[i].key));
    for (size_t i = 0; i < capture->tracks.len; i++)
        g_string_append_printf(keys, "%s\n", why_capture_text(capture, capture->tracks.at[i].key));
    return g_string_free(keys, FALSE);
}

static void assert_same_keys(const char *path, const char *part_of_key)
{
    g_autoptr(WhyCapture) english = why_test_load_path(path);
    why_test_use_german(LC_ALL);
    g_assert_cmpstr(dgettext(GETTEXT_PACKAGE, "Tasks running"), ==, "Laufende Tasks");
    g_autoptr(WhyCapture) german = why_test_load_path(path);
    g_autofree char *keys = dup_keys(english);
    why_assert_text(dup_keys(german), keys);
    if (part_of_key)
        why_assert_contains(keys, part_of_key);

    g_assert_cmpuint(german->slices.len, ==, english->slices.len);
    g_assert_cmpint(german->origin, ==, english->origin);
    g_assert_cmpint(german->duration, ==, english->duration);
    g_assert_cmpuint(german->frame_series.len, ==, english->frame_series.len);
    for (size_t i = 0; i < english->frame_series.len; i++) {
        /* A view finds its series by the subject, as the name can be a translated one. */
        const WhyFrameSeries *wanted = &english->frame_series.at[i];
        g_assert_cmpuint(german->frame_series.at[i].frames[0].subject, ==,
                         wanted->frames[0].subject);
        g_assert_cmpuint(german->frame_series.at[i].len, ==, wanted->len);
    }
}

static void assert_same_output(const char *command, const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *arguments = g_strjoin(" ", command, quoted, NULL);
    const WhyOutcome english = why_run_cli(arguments, "");
    const WhyOutcome german = why_run_cli_in(GERMAN, arguments, "");
    if (english.status != 0 || german.status != 0 || !*english.out)
        g_error("%s failed: %s%s", arguments, english.err, german.err);
    if (strcmp(english.out, german.out) != 0)
        g_error("The output of %s depends on the locale", arguments);
}

static void test_case(const void *data)
{
    const Case *each = data;
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    const bool is_sample = !strchr(each->file, '/');
    if (!is_sample && !corpus) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *path =
        is_sample ? g_test_build_filename(G_TEST_DIST, "..", "data", "samples", each->file, NULL)
                  : g_build_filename(corpus, each->file, NULL);
    assert_same_keys(path, each->key);
    g_auto(GStrv) commands = g_strsplit(each->commands, ";", -1);
    for (char **command = commands; *command && **command; command++)
        assert_same_output(*command, path);
}

static void test_kernel_trace(void)
{
    g_autofree char *path = why_test_dup_temp_file("trace.txt", kernel_trace, -1);
    assert_same_keys(path, "part:CPUs");
    assert_same_output("table slices --format csv", path);
    assert_same_output("export -o -", path);
}

static void test_counter_units(void)
{
#define POWER "{'name':'P','category':'power','pid':4,'samples':{'time':[0,3.6],'count':[0,2e6]}}"
    why_test_use_german(LC_ALL);
    g_autoptr(WhyCapture) capture = why_test_load(
        "{'meta':{'version':24,'preprocessedProfileVersion':25},'counters':[" POWER "," POWER "]}");
    const WhyTrackId second = why_capture_find_track(capture, "0/process:4/counter:P (watts) #2");
    g_assert_cmpuint(second, !=, WHY_NONE);
    g_assert_cmpstr(why_track_name(capture, second), ==, "P (Watt) #2");
    g_assert_cmpfloat_with_epsilon(capture->tracks.at[second].counter->max, 2, 1e-9);
}

static void test_shown_names(void)
{
    why_test_use_german(LC_ALL);
    g_autofree char *path = why_test_dup_temp_file("trace.txt", kernel_trace, -1);
    g_autoptr(WhyCapture) kernel = why_test_load_path(path);
    g_assert_cmpstr(why_capture_text(kernel, kernel->groups.at[0].name), ==, "Prozessoren");
    g_autoptr(WhyCapture) instants =
        why_test_load("[{'ph':'i','s':'p','name':'a','ts':1.5,'pid':3}]");
    g_assert_cmpstr(why_capture_text(instants, instants->groups.at[0].name), ==, "Prozess 3");
    g_assert_cmpstr(why_track_name(instants, 0), ==, "Zeitpunkte");
}

/* Text output is translated, which also shows that the other comparisons ran in German. */
static void test_names_in_options(void)
{
    static const char trace[] = "[{'ph':'i','s':'p','name':'a','ts':1.5,'pid':3},{'ph':'i','s':'p',"
                                "'name':'a','ts':4,'pid':3}]";
    why_assert_contains(why_run_cli_in(GERMAN, "info -", trace).out, "\nLänge             2.5");
    const WhyOutcome listed = why_run_cli_in(GERMAN, "table slices - --track Instants", trace);
    g_assert_cmpint(listed.status, ==, 0);
    why_assert_contains(listed.out, "Instants");
    const WhyOutcome refused = why_run_cli_in(GERMAN, "table slices - --track Zeitpunkte", trace);
    g_assert_cmpint(refused.status, ==, 2);
    why_assert_contains(refused.err, "Die ähnlichsten Namen sind: ");

    g_autofree char *game =
        g_test_build_filename(G_TEST_DIST, "..", "data", "samples", "example-game.json.zst", NULL);
    g_autofree char *quoted = g_shell_quote(game);
    g_autofree char *arguments = g_strconcat(
        "what-if --frame 50 --scale Animation=0.5 --scale 'Waiting for tasks=1' ", quoted, NULL);
    why_assert_contains(why_run_cli_in(GERMAN, arguments, "").out, "Der Frame dauerte");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *catalogs = g_test_build_filename(G_TEST_BUILT, "..", "po", NULL);
    bindtextdomain(GETTEXT_PACKAGE, catalogs);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    g_test_add_func("/locale/small/shown-names", test_shown_names);
    g_test_add_func("/locale/small/counter-units", test_counter_units);
    g_test_add_func("/locale/small/names-in-options", test_names_in_options);
    g_test_add_func("/locale/small/kernel-trace", test_kernel_trace);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("/locale/same/", cases[i].file, NULL);
        g_test_add_data_func(name, &cases[i], test_case);
    }
    return g_test_run();
}
