/* Statistics, search, sorting and related flows, on captures small enough to work by hand. */
#include "why-script.h"

#include "why-error.h"
#include "why-flows.h"
#include "why-histogram.h"
#include "why-search.h"
#include "why-stats.h"

/*  Main   task [0 ............ 100]      task [200 .. 210]   open [300 ...
 *           load [10 .. 40]  load [50 .. 60]
 *             post at 20 -> run
 *  Loader         run [30 ...... 80]
 *                   Größe [35 .. 36]                                         */
static const char trace[] =
    "[{'ph':'M','name':'thread_name','tid':1,'args':{'name':'Main'}},{'ph':'M','name':'thread_name'"
    ",'tid':2,'args':{'name':'Loader'}},"
    "{'ph':'X','name':'task','cat':'sched','tid':1,'ts':0,'dur':100},{'ph':'X','name':'task','tid':"
    "1,'ts':200,'dur':10},{'ph':'B','name':'open','tid':1,'ts':300},"
    "{'ph':'X','name':'load','tid':1,'ts':10,'dur':30,'args':{'file':{'path':'textures/big "
    "rock.png','size':4096}}},"
    "{'ph':'X','name':'load','tid':1,'ts':50,'dur':10,'args':{'count':4096}},{'ph':'i','name':'"
    "post','tid':1,'ts':20},"
    "{'ph':'X','name':'run','tid':2,'ts':30,'dur':50},{'ph':'X','name':'Größe','tid':2,'ts':35,'"
    "dur':1},{'ph':'i','name':'say \\'hi\\'','tid':2,'ts':400},"
    "{'ph':'s','id':1,'tid':1,'ts':20},{'ph':'f','id':1,'tid':2,'ts':30},{'ph':'b','name':'job','"
    "id':1,'ts':0},{'ph':'e','id':1,'ts':7}]";

static char *dup_stats(const WhyCapture *capture, const WhyStats *stats)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < stats->rows.len; i++) {
        const WhyStat *row = &stats->rows.at[i];
        g_string_append_printf(
            text, "%s %u %g %g %g %g %g %g\n", why_capture_text(capture, row->name), row->count,
            why_test_us(row->total), why_test_us(row->self), why_test_us(row->mean),
            why_test_us(row->median), why_test_us(row->p95), why_test_us(row->max));
    }
    return g_string_free(text, FALSE);
}

static char *dup_list(const WhyCapture *capture, const WhyList *list)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < list->items.len; i++)
        g_string_append_printf(text, "%s%s@%d", i > 0 ? " " : "",
                               why_slice_name(capture, list->items.at[i]),
                               (int)(capture->slices.start[list->items.at[i]] / 1000));
    return g_string_free(text, FALSE);
}

/* Each line is name, count, total, self, mean, median, p95 and max. */
static void test_stats(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    g_autoptr(WhyStats) whole = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    why_assert_text(dup_stats(capture, whole),
                    "task 2 110 70 55 10 100 100\nrun 1 50 49 50 50 50 50\nload 2 40 40 20 10 30 "
                    "30\nGröße 1 1 1 1 1 1 1\n");
    g_assert_cmpuint(whole->unfinished, ==, 1);

    /* The second load only touches this range, and the first reaches out of it. */
    g_autoptr(GBytes) main_only = g_bytes_new((bool[]){true, false, true}, 3);
    WhyScope scope = {{30000, 50000}, main_only, true};
    g_autoptr(WhyStats) clipped = why_stats_new(capture, &scope, NULL, NULL, NULL);
    why_assert_text(dup_stats(capture, clipped),
                    "task 1 20 10 20 20 20 20\nload 1 10 10 10 10 10 10\n");
    g_autoptr(WhyList) loads =
        why_stats_list_instances(capture, &scope, NULL, clipped->rows.at[1].name, NULL, NULL, NULL);
    why_assert_text(dup_list(capture, loads), "load@10");

    scope.range = (WhyRange){0, 5000};
    g_autoptr(WhyStats) with_async = why_stats_new(capture, &scope, NULL, NULL, NULL);
    why_assert_text(dup_stats(capture, with_async), "job 1 5 5 5 5 5 5\ntask 1 5 5 5 5 5 5\n");
}

#define RUN(id, name, start, end)                                                                  \
    "0 9 task.launched id=" #id " name=" #name "; " #start " 1 task.started id=" #id "; " #end     \
    " 1 task.completed id=" #id ";"

/* Each row is name, count, total, sum and self. */
static void test_stats_count_once(void)
{
    static const struct {
        const char *script;
        const char *rows;
    } cases[] = {
        {"0 1 Walk dur=10; 1 1 Visit dur=8; 2 1 Walk dur=6; 3 1 Visit dur=1; 0 2 Walk dur=4",
         "Walk 3 14 20 11 Visit 2 8 9 3"},
        /* One that never ends does not stand for those inside it. */
        {"0 1 Walk ph=B; 2 1 Walk dur=6; 10 1 Walk dur=3", "Walk 2 9 9 9"},
        {"0 1 Loop dur=30; 12 1 Solve dur=3;" RUN(1, Physics, 10, 20),
         "Loop 1 30 30 20 Physics 1 10 10 7 Solve 1 3 3 3"},
        {"11 1 Physics dur=8;" RUN(1, Physics, 10, 20), "Physics 1 8 8 8"},
        {"0 1 Cull dur=30;" RUN(1, Cull, 2, 10) RUN(2, Cull, 12, 20), "Cull 3 30 46 30"},
        {RUN(1, Sort, 0, 20) RUN(2, Sort, 5, 10), "Sort 2 20 25 20"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(WhyCapture) capture = why_script_load(cases[i].script);
        g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        for (const WhyStat *row = stats->rows.at; row < stats->rows.at + stats->rows.len; row++)
            why_test_append_word(text, "%s %u %g %g %g", why_capture_text(capture, row->name),
                                 row->count, why_test_us(row->total), why_test_us(row->sum),
                                 why_test_us(row->self));
        g_assert_cmpstr(text->str, ==, cases[i].rows);
    }
}

static void test_search(void)
{
    static const char *const searches[][2] = {
        {"LOAD", "load@10 load@50"},
        {"rock", "load@10"},
        {"name:rock", ""},
        {"\"big rock\"", "load@10"},
        {"\"rock big\"", ""},
        {"4096", "load@10 load@50"},
        {"size", ""},
        {"arg:size", "load@10"},
        {"arg:file.size=4096", "load@10"},
        {"arg:path=4096", ""},
        {"track:loader dur>1us", "run@30"},
        {"track:loader dur>=1us", "run@30 Größe@35"},
        {"dur > 10 us dur<50us", "load@10"},
        {"dur>99us", "task@0"},
        {"cat:sched", "task@0"},
        {"GRÖSSE", "Größe@35"},
        {"name=tas", ""},
        {"name=\"say \"\"hi\"\"\"", "say \"hi\"@400"},
        {"\"dur>1\"", ""},
    };
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        g_autoptr(WhyList) found = why_search(capture, searches[i][0], NULL, NULL);
        g_test_message("%s", searches[i][0]);
        why_assert_text(dup_list(capture, found), searches[i][1]);
    }
    g_autoptr(GError) error = NULL;
    g_assert_null(why_search(capture, "dur>12", NULL, &error));
    g_assert_error(error, WHY_ERROR, WHY_ERROR_USAGE);
    g_clear_error(&error);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_cancellable_cancel(cancellable);
    g_assert_null(why_search(capture, "load", cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_histogram(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    g_autoptr(WhyList) found = why_search(capture, "dur>=30us", NULL, NULL);

    /* ln(50 / 30) / ln(100 / 30) of 40 bins is 16.97. */
    const WhyHistogram histogram = why_histogram_make(capture, found);
    g_assert_true(histogram.counts[0] == 1 && histogram.counts[16] == 1 &&
                  histogram.counts[39] == 1);
    g_assert_cmpuint(histogram.examples[16], ==, why_test_find(capture, "run"));
}

static int64_t label_of_load_or_run(const WhyCapture *capture, uint32_t slice, const void *data)
{
    return strcmp(why_slice_name(capture, slice), "task") == 0 ? WHY_TIME_NONE
                                                               : capture->slices.label[slice];
}

/* A row without a key comes last in either direction. */
static void test_sort_by_name(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    g_autoptr(WhyList) found = why_search(capture, "dur>=30us", NULL, NULL);
    for (int descending = 0; descending < 2; descending++) {
        const WhyListOrder order = {label_of_load_or_run, .by_name = true,
                                    .descending = descending};
        g_autoptr(WhyList) sorted = why_list_sort(capture, found, order, NULL, NULL);
        why_assert_text(dup_list(capture, sorted),
                        descending ? "run@30 load@10 task@0" : "load@10 run@30 task@0");
    }
}

/* Few keys, so that ties run across buckets. */
static int64_t scramble(const WhyCapture *capture, uint32_t row, const void *keys)
{
    return row % 11 == 0 ? WHY_TIME_NONE : (int64_t)(row * 2654435761U % *(const unsigned *)keys);
}

static void test_long_list(void)
{
    enum { LEN = 150000 };
    g_autoptr(WhyList) list = why_list_new();
    for (uint32_t row = 0; row < LEN; row++)
        g_assert_true(why_column_push(list->memory, &list->items, row));
    for (unsigned keys = 1; keys < LEN; keys *= 40) {
        g_autoptr(WhyList) sorted = why_list_sort(
            NULL, list, (WhyListOrder){scramble, .descending = true, .data = &keys}, NULL, NULL);
        g_assert_cmpuint(sorted->items.len, ==, LEN);
        for (const uint32_t *row = sorted->items.at + 1; row < sorted->items.at + LEN; row++) {
            const int64_t before = scramble(NULL, row[-1], &keys);
            const int64_t after = scramble(NULL, *row, &keys);
            g_assert_true(*row < LEN && (before > after || (before == after && row[-1] < *row)));
        }
    }
}

static void test_related_flows(void)
{
    static const struct {
        const char *slice;
        WhyEdgeSide side;
        uint32_t count;
        WhyFlowRelation relation;
    } cases[] = {
        {"post", WHY_FROM, 1, WHY_FLOW_OWN},
        {"task", WHY_FROM, 1, WHY_FLOW_INSIDE},
        {"task", WHY_TO, 0, 0},
        {"run", WHY_TO, 1, WHY_FLOW_OWN},
        {"Größe", WHY_TO, 1, WHY_FLOW_AROUND},
        {"open", WHY_FROM, 0, 0},
    };
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        WhyFlows flows;
        why_flows_find(capture, why_test_find(capture, cases[i].slice), cases[i].side, &flows);
        g_assert_cmpuint(flows.total, ==, cases[i].count);
        g_assert_true(flows.len == 0 || flows.at[0].relation == cases[i].relation);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/slice-queries/stats", test_stats);
    g_test_add_func("/slice-queries/stats-count-once", test_stats_count_once);
    g_test_add_func("/slice-queries/search", test_search);
    g_test_add_func("/slice-queries/histogram", test_histogram);
    g_test_add_func("/slice-queries/sort-by-name", test_sort_by_name);
    g_test_add_func("/slice-queries/long-list", test_long_list);
    g_test_add_func("/slice-queries/related-flows", test_related_flows);
    return g_test_run();
}
