/* Statistics that are filtered and grouped, and their CPU times, worked out by hand. */
#include "why-run.h"
#include "why-script.h"

#include "why-error.h"
#include "why-samples.h"
#include "why-stacks.h"
#include "why-stats.h"

/*  Thread 1   Draw [0 ........ 20]             Draw [30 .. 36]
 *               Mul [2 . 6] Mul [10 . 13]
 *  Thread 2   Mul [0 . 5]   Load [10 .. 17]   Load [20 ...                    */
static const char script[] =
    "0 1 Draw dur=20 tdur=12; 2 1 Mul dur=4 tdur=4 dims=[[8,3],[]] op={\"kind\":1};"
    "10 1 Mul dur=3 tdur=1 dims=[[2]]; 30 1 Draw dur=6 tdur=6; 0 2 Mul dur=5 dims=[[8,3],[]];"
    "10 2 Load dur=7 file.name=Mul; 20 2 Load ph=B late=1";

/* Each row is name, group, count, total and self. */
static char *dup_rows(const WhyCapture *capture, WhyGrouping grouping)
{
    g_autoptr(WhyStats) stats =
        why_stats_new(capture, &WHY_SCOPE_EVERYTHING, &grouping, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < stats->rows.len; i++) {
        const WhyStat *row = &stats->rows.at[i];
        const char *group = row->group ? row->group : "";
        const char *process = strstr(group, " · ");
        why_test_append_word(text, "%s(%.*s) %u %g %g;",
                             row->name == WHY_NONE ? "" : why_capture_text(capture, row->name),
                             (int)(process ? (size_t)(process - group) : strlen(group)), group,
                             row->count, why_test_us(row->total), why_test_us(row->self));
        g_autoptr(WhyList) instances = why_stats_list_instances(
            capture, &WHY_SCOPE_EVERYTHING, &grouping, row->name, row->group, NULL, NULL);
        WhyTime sum = 0;
        for (size_t each = 0; each < instances->items.len; each++)
            sum += why_slice_duration(capture, instances->items.at[each]);
        g_assert_cmpuint(instances->items.len, ==, row->count);
        g_assert_cmpint(sum, ==, row->sum);
    }
    return g_string_free(text, FALSE);
}

static void test_groups(void)
{
    static const struct {
        WhyGrouping grouping;
        const char *rows;
    } cases[] = {
        {{.by = WHY_BY_THREAD}, "(Thread 1) 4 26 26; (Thread 2) 2 12 12;"},
        {{.by = WHY_BY_NAME_AND_THREAD},
         "Draw(Thread 1) 2 26 19; Load(Thread 2) 1 7 7; Mul(Thread 1) 2 7 7; Mul(Thread 2) 1 5 5;"},
        {{WHY_BY_NAME_AND_ARGUMENT, .argument = "dims"},
         "Mul([[8, 3], []]) 2 9 9; Mul([[2]]) 1 3 3;"},
        {{WHY_BY_NAME_AND_ARGUMENT, .argument = "op.kind"}, "Mul(1) 1 4 4;"},
        {{WHY_BY_NAME_AND_ARGUMENT, .argument = "op"}, "Mul({kind: 1}) 1 4 4;"},
        {{WHY_BY_NAME_AND_ARGUMENT, .argument = "file.name"}, "Load(Mul) 1 7 7;"},
        {{WHY_BY_NAME_AND_ARGUMENT, .argument = "kind"}, ""},
        /* A word does not match Load's argument. */
        {{.filter = "mul"}, "Mul() 3 12 12;"},
        /* The children that are left out are still no self time. */
        {{.filter = "draw dur>10us"}, "Draw() 1 20 13;"},
        {{WHY_BY_THREAD, .filter = "mul"}, "(Thread 1) 2 7 7; (Thread 2) 1 5 5;"},
    };
    g_autoptr(WhyCapture) capture = why_script_load(script);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        why_assert_text(dup_rows(capture, cases[i].grouping), cases[i].rows);

    g_autoptr(GError) error = NULL;
    g_assert_null(why_stats_new(capture, &WHY_SCOPE_EVERYTHING,
                                &(WhyGrouping){.filter = "dur>soon"}, NULL, &error));
    g_assert_error(error, WHY_ERROR, WHY_ERROR_USAGE);
}

static void test_thread_titles(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "{'traceEvents':[{'ph':'M','name':'process_name','pid':7,'args':{'name':'python'}},"
        "{'ph':'M','name':'thread_name','pid':7,'tid':7,'args':{'name':'thread 7 (main)'}},"
        "{'ph':'M','name':'thread_name','pid':7,'tid':8,'args':{'name':'loader'}},"
        "{'ph':'X','name':'A','pid':7,'tid':7,'ts':0,'dur':9},"
        "{'ph':'X','name':'A','pid':7,'tid':8,'ts':0,'dur':5}]}");
    const WhyGrouping brief = {WHY_BY_THREAD, .has_brief_titles = true};
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, &brief, NULL, NULL);
    g_assert_cmpstr(stats->rows.at[0].group, ==, "thread 7 (main) · python");
    g_assert_cmpstr(stats->rows.at[1].group, ==, "loader 8 · python 7");
}

static void test_arguments(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    g_auto(GStrv) all = why_list_arguments(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    why_assert_text(g_strjoinv(" ", all), "dims file.name op.kind");
    g_auto(GStrv) later =
        why_list_arguments(capture, &(WhyScope){.range = US_RANGE(9, 40)}, "mul", NULL, NULL);
    why_assert_text(g_strjoinv(" ", later), "dims");

    g_autoptr(WhyCapture) numbered = why_script_load(
        "0 1 A dur=1 id=1 shape=8; 2 1 A dur=1 id=2 shape=8; 0 2 A dur=1 id=1 shape=8;"
        "2 2 A dur=1 id=2 shape=8");
    g_auto(GStrv) keys = why_list_arguments(numbered, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    why_assert_text(g_strjoinv(" ", keys), "shape id");
}

static void test_sampled_match(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_stacks((const char *[]){"main>load", NULL});
    g_autoptr(WhyStats) found =
        why_stats_new(capture, &WHY_SCOPE_EVERYTHING, &(WhyGrouping){.filter = "loa"}, NULL, NULL);
    g_assert_cmpuint(found->sampled_match, <, capture->functions.len);
    g_assert_cmpstr(why_function_name(capture, &capture->functions.at[found->sampled_match]), ==,
                    "load");
    g_autoptr(WhyStats) none =
        why_stats_new(capture, &WHY_SCOPE_EVERYTHING, &(WhyGrouping){.filter = "save"}, NULL, NULL);
    g_assert_cmpuint(none->sampled_match, ==, WHY_NONE);
}

/* Each row is name, CPU time, and for how long that is known. */
static char *dup_cpu(const WhyCapture *capture, WhyRange range)
{
    g_autoptr(WhyStats) stats =
        why_stats_new(capture, &(WhyScope){.range = range}, NULL, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < stats->rows.len; i++) {
        const WhyStat *row = &stats->rows.at[i];
        why_test_append_word(text, "%s %g/%g", why_capture_text(capture, row->name),
                             why_test_us(row->cpu), why_test_us(row->cpu_known_for));
    }
    return g_string_free(text, FALSE);
}

#define SWITCH(time, from, to)                                                                     \
    "t-" #from " [000] 1.0000" #time ": sched_switch: prev_comm=t prev_pid=" #from                 \
    " prev_prio=120 prev_state=S ==> next_comm=t next_pid=" #to " next_prio=120\n"
#define MARK(time, text) "t-7 [000] 1.0000" #time ": tracing_mark_write: " text "\n"

static void test_cpu(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    why_assert_text(dup_cpu(capture, WHY_RANGE_ALL), "Draw 18/26 Mul 5/7 Load 0/0");
    /* The range cuts the first Draw, whose CPU time could lie on either side. */
    why_assert_text(dup_cpu(capture, US_RANGE(9, 40)), "Draw 6/6 Load 0/0 Mul 1/3");

    g_autoptr(WhyCapture) barely_cut = why_script_load("0 1 Run dur=1000 tdur=700");
    why_assert_text(dup_cpu(barely_cut, US_RANGE(5, 2000)), "Run 700/995");

    /* Read lasts from 10 to 60, with another Read inside, and its thread sleeps from 20 to 50. */
    g_autoptr(WhyCapture) scheduled = why_test_load(
        "# tracer: nop\n" SWITCH(00, 8, 7) MARK(10, "B|7|Read") MARK(12, "B|7|Read") MARK(14, "E")
            SWITCH(20, 7, 8) SWITCH(50, 8, 7) MARK(60, "E") SWITCH(70, 7, 8));
    why_assert_text(dup_cpu(scheduled, WHY_RANGE_ALL), "Read 20/50");
    why_assert_text(dup_cpu(scheduled, US_RANGE(15, 40)), "Read 5/25");
}

static void test_commands(void)
{
    g_autofree char *json = why_script_dup_json(script);
    /* One call of the first row has no CPU time. */
    g_assert_cmpstr(
        why_run_cli("table stats - --format csv --group-by name,arg:dims --filter mul", json).out,
        ==,
        "name,count,total_ns,self_ns,mean_ns,median_ns,p95_ns,max_ns,sum_ns,cpu_ns,group\n"
        "Mul,2,9000,9000,4500,4000,5000,5000,9000,,\"[[8, 3], []]\"\n"
        "Mul,1,3000,3000,3000,3000,3000,3000,3000,1000,[[2]]\n");
    g_assert_cmpint(why_run_cli("table stats - --group-by colour", json).status, ==, 2);
    g_assert_cmpint(why_run_cli("table stats - --filter 'dur>soon'", json).status, ==, 2);
    g_assert_cmpint(why_run_cli("table slices - --filter mul", json).status, ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stats-groups/groups", test_groups);
    g_test_add_func("/stats-groups/thread-titles", test_thread_titles);
    g_test_add_func("/stats-groups/arguments", test_arguments);
    g_test_add_func("/stats-groups/cpu", test_cpu);
    g_test_add_func("/stats-groups/commands", test_commands);
    g_test_add_func("/stats-groups/sampled-match", test_sampled_match);
    return g_test_run();
}
