/* Cells, columns and sorting, on made-up captures whose results were worked out by hand. */
#include "why-plan.h"

#include "why-search.h"
#include "why-table-writer.h"
#include "why-tables.h"
#include "why-text.h"

/* Main:    [Tick 0-100                      ] [Tick 200-210] [Open 300-
 *              [Load 10-40] [Load 50-60]
 * Worker:            [Job 10: 30-80] [Job 9: 90-130] */
static const char slices[] = "0 1 Tick dur=100; 10 1 Load dur=30; 50 1 Load dur=10;"
                             "200 1 Tick dur=10; 300 1 Open ph=B;"
                             "30 2 Job~10 dur=50; 90 2 Job~9 dur=40; 400 2 End dur=0";

/* Main launches A, B and C. C needs A and B, and B needs Z. N is nested in C. */
static const char tasks[] =
    "0 1 Tick dur=5; 0 2 task.started id=Z; 2 2 task.completed id=Z;"
    "1 1 task.launched id=A name=Audio; 3 2 task.started id=A; 10 2 task.completed id=A;"
    "2 1 task.launched id=B name=Bones; 2 1 task.depends id=B on=Z; 6 3 task.started id=B;"
    "20 3 task.completed id=B;"
    "3 1 task.launched id=C name=Cloth; 3 1 task.depends id=C on=A; 3 1 task.depends id=C on=B;"
    "20 3 task.scheduled id=C; 22 2 task.started id=C; 30 2 task.finished id=C;"
    "41 3 task.completed id=C;"
    "24 2 task.launched id=N name=Clothes; 24 2 task.depends id=C on=N; 26 3 task.started id=N;"
    "40 3 task.completed id=N; 43 1 task.launched id=Never name=Late";

/* "window|terminal|JSON|CSV". Takes the cell. */
static char *dup_forms(WhyCellType type, WhyCell taken)
{
    g_auto(WhyCell) cell = taken;
    cell.type = type;
    g_autofree char *window = why_cell_dup_for_window(&cell);
    g_autofree char *terminal = why_cell_dup_for_terminal(&cell);
    GString *forms = g_string_new(NULL);
    g_string_printf(forms, "%s|%s|", window, terminal);
    why_cell_append_json(&cell, forms);
    why_cell_append_csv(&cell, true, g_string_append_c(forms, '|'));
    return g_string_free(forms, FALSE);
}

static WhyCell make_list(const char *first, const char *second)
{
    GPtrArray *texts = g_ptr_array_new();
    g_ptr_array_add(texts, (char *)first);
    g_ptr_array_add(texts, (char *)second);
    return why_cell_take_list(texts);
}

static void test_cells(void)
{
    why_assert_text(dup_forms(WHY_CELL_DURATION, why_cell_value(16654321)),
                    "16.65 ms|16.65 ms|16654321|16654321");
    why_assert_text(dup_forms(WHY_CELL_CHANGE, why_cell_value(2000)), "+2 µs|2 µs|2000|2000");
    why_assert_text(dup_forms(WHY_CELL_INDEX, why_cell_value(-INT64_MAX)),
                    "-9223372036854775807|-9223372036854775807|-9223372036854775807|"
                    "-9223372036854775807");
    why_assert_text(dup_forms(WHY_CELL_COUNT, why_cell_value(-1)),
                    "18446744073709551615|18446744073709551615|18446744073709551615|"
                    "18446744073709551615");
    why_assert_text(dup_forms(WHY_CELL_INDEX, why_cell_id(0)), "0|0|0|0");
    why_assert_text(dup_forms(WHY_CELL_SHARE, why_cell_share(1, 3)),
                    "33.3%|33.3333|33.3333|33.3333");
    why_assert_text(dup_forms(WHY_CELL_REAL, why_cell_real(12345.5)),
                    "12.35k|12345.5|12345.5|12345.5");
    why_assert_text(dup_forms(WHY_CELL_FLAG, why_cell_value(false)), "|false|false|false");

    why_assert_text(dup_forms(WHY_CELL_INDEX, why_cell_id(WHY_NONE)), "|-|null|");
    why_assert_text(dup_forms(WHY_CELL_TIME, why_cell_value(WHY_TIME_NONE)), "|-|null|");
    why_assert_text(dup_forms(WHY_CELL_DURATION, why_cell_text("never")), "never|-|null|");
    why_assert_text(dup_forms(WHY_CELL_TEXT, why_cell_text(NULL)), "|-|null|");

    why_assert_text(dup_forms(WHY_CELL_TEXT, why_cell_text("=a,\n")),
                    "=a,\\n|=a,\\n|\"=a,\\u000a\"|\"'=a,\\n\"");
    why_assert_text(dup_forms(WHY_CELL_TEXT, (WhyCell){.text = "a", .indent = 2}),
                    "        a|  a|\"a\"|        a");
    why_assert_text(dup_forms(WHY_CELL_LIST, make_list("a", "b")), "a b|a b|[\"a\",\"b\"]|a b");
    why_assert_text(dup_forms(WHY_CELL_STACK, make_list("a", "b")),
                    "a;b|a;b|[\"a\",\"b\"]|\"a;b\"");
    why_assert_text(dup_forms(WHY_CELL_LIST, why_cell_take_list(g_ptr_array_new())), "|-|[]|");
}

static const WhyTableColumn *find_by_title(const WhyTable *table, const char *title)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (g_strcmp0(table->columns[i].title, title) == 0)
            return &table->columns[i];
    g_error("%s has no column “%s”", table->name, title);
}

/* The cells of the column with key `shown`, after sorting by the column with that title. */
static char *dup_sorted(WhyTableRows *rows, const char *title, bool descending, const char *shown)
{
    const WhyTableOrder order = {find_by_title(rows->table, title), descending};
    g_autoptr(WhyTableRows) sorted = why_table_rows_sort(rows, order, NULL, NULL);
    GString *cells = g_string_new(NULL);
    for (uint32_t number = 0; number < sorted->len; number++) {
        g_auto(WhyCell) cell =
            why_table_rows_get_cell(sorted, number, why_table_find_column(rows->table, shown));
        g_autofree char *text = why_cell_dup_for_window(&cell);
        g_string_append_printf(cells, "%s%s", number > 0 ? "," : "", text);
    }
    return g_string_free(cells, FALSE);
}

/* Without the byte order mark, which it checks. */
static char *dup_window_csv(WhyTableRows *rows)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(why_content_of_rows(out, rows, NULL, NULL));
    g_assert_true(g_output_stream_write_all(out, "", 1, NULL, NULL, NULL));
    const char *csv = g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(out));
    g_assert_true(g_str_has_prefix(csv, "\xef\xbb\xbf"));
    return g_strdup(csv + 3);
}

static char *dup_for_scripts(const WhyTableRows *rows, WhyOutputFormat format)
{
    char *text = NULL;
    size_t len;
    FILE *file = open_memstream(&text, &len);
    WhyTableWriter *writer = why_table_writer_new(rows->table, format, file);
    for (uint32_t number = 0; number < rows->len; number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        why_table_writer_add(&row, writer);
    }
    why_table_writer_free(writer);
    g_assert_cmpint(fclose(file), ==, 0);
    return text;
}

static WhyTableRows *find_slices(const WhyTable *table, const WhyCapture *capture,
                                 const char *query)
{
    return why_table_rows_new(
        (WhyTableRows){table, capture, .list = why_search(capture, query, NULL, NULL)});
}

static WhyCell get_end(const WhyTableRow *row)
{
    return why_cell_value(row->capture->slices.end[row->index]);
}

static WhyCell get_initial(const WhyTableRow *row)
{
    const char *name = why_slice_name(row->capture, row->index);
    return *name == 'T' ? WHY_NO_CELL : why_cell_take_text(g_strndup(name, 1));
}

static WhyCell get_inverse(const WhyTableRow *row)
{
    return why_cell_real(1e5 / (double)why_slice_duration(row->capture, row->index));
}

/* What the head of why-table.h promises: one entry is all that a column needs. */
static void test_one_entry_for_a_column(void)
{
    static const WhyTableColumn columns[] = {
        {"end_ns", "End", WHY_CELL_TIME, .get = get_end},
        {"initial", "Initial", WHY_CELL_TEXT, .get = get_initial, .place = 1},
        {NULL, "Inverse", WHY_CELL_REAL, .get = get_inverse},
        {"last_ns", NULL, WHY_CELL_TIME, .get = get_end},
    };
    static const WhyTable table = {"made-up", WHY_COLUMNS(columns)};
    g_autoptr(WhyCapture) capture = why_script_load(slices);
    g_autoptr(WhyTableRows) two = find_slices(&table, capture, "dur>=50us");
    why_assert_text(dup_for_scripts(two, WHY_OUTPUT_TEXT), "   end  initial    last\n"
                                                           "100 µs  -        100 µs\n"
                                                           " 80 µs  J         80 µs\n");
    why_assert_text(dup_for_scripts(two, WHY_OUTPUT_JSON),
                    "[\n{\"end_ns\":100000,\"initial\":null,\"last_ns\":100000},\n"
                    "{\"end_ns\":80000,\"initial\":\"J\",\"last_ns\":80000}\n]\n");
    why_assert_text(dup_for_scripts(two, WHY_OUTPUT_CSV),
                    "end_ns,initial,last_ns\n100000,,100000\n80000,J,80000\n");
    why_assert_text(dup_window_csv(two), "Initial,End (ns),Inverse\n,100000,1\nJ,80000,2\n");

    g_autoptr(WhyTableRows) four = find_slices(&table, capture, "dur>=30us");
    why_assert_text(dup_sorted(four, "End", false, "end_ns"), "40 µs,80 µs,100 µs,130 µs");
    why_assert_text(dup_sorted(four, "Inverse", true, "end_ns"), "40 µs,130 µs,80 µs,100 µs");
    /* The two jobs tie and keep their order, and Tick's absent cell is last both ways. */
    why_assert_text(dup_sorted(four, "Initial", false, "end_ns"), "80 µs,130 µs,40 µs,100 µs");
    why_assert_text(dup_sorted(four, "Initial", true, "end_ns"), "40 µs,80 µs,130 µs,100 µs");
}

static void test_slices(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(slices);
    g_autoptr(WhyTableRows) rows = find_slices(&why_slices_table, capture, "dur>=30us");
    why_assert_text(dup_sorted(rows, "Self", true, "self_ns"), "60 µs,50 µs,40 µs,30 µs");
    why_assert_text(dup_sorted(rows, "Name", false, "name"), "Job 9,Job 10,Load,Tick");
    why_assert_text(dup_sorted(rows, "Track", true, "name"), "Job 10,Job 9,Tick,Load");

    /* An unfinished slice shows no duration, but sorts by its length so far, which is 100. */
    g_autoptr(WhyTableRows) with_o = find_slices(&why_instances_table, capture, "name:o");
    why_assert_text(dup_sorted(with_o, "Duration", true, "dur_ns"),
                    "unfinished,50 µs,40 µs,30 µs,10 µs");
}

static void test_stats(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(slices);
    g_autoptr(WhyTableRows) rows =
        why_stat_rows_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    why_assert_text(dup_sorted(rows, "Total", true, "name"), "Tick,Job 10,Job 9,Load,End");
    why_assert_text(dup_sorted(rows, "Name", true, "name"), "Tick,Load,Job 9,Job 10,End");
    /* Ties go by name, upwards in both directions. */
    why_assert_text(dup_sorted(rows, "Count", true, "name"), "Load,Tick,End,Job 10,Job 9");
    why_assert_text(dup_sorted(rows, "Median", false, "name"), "End,Load,Tick,Job 9,Job 10");

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    const WhyTableOrder by_count = {find_by_title(rows->table, "Count"), false};
    g_assert_null(why_table_rows_sort(rows, by_count, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_tasks(void)
{
    static const struct {
        const char *title;
        bool descending;
        const char *ids;
    } orders[] = {
        {"Name", false, "A,B,C,N,Never,Z"},    {"Ran On", false, "Z,A,C,B,N,Never"},
        {"Launched", true, "Never,N,C,B,A,Z"}, {"Prerequisites", true, "C,A,B,N,Z,Never"},
        {"Queued", true, "B,A,C,N,Z,Never"},   {"Running", false, "A,C,B,N,Z,Never"},
        {"Nested", true, "C,A,B,N,Z,Never"},   {"Total", false, "A,N,B,C,Z,Never"},
    };
    g_autoptr(WhyCapture) capture = why_script_load(tasks);
    WhyList *all = why_tasks_list(capture, &WHY_SCOPE_EVERYTHING, WHY_TASKS_ALIVE, "", NULL, NULL);
    g_autoptr(WhyTableRows) rows = why_table_rows_new(
        (WhyTableRows){&why_tasks_table, capture, .list = all, WHY_RECORDS(capture->tasks.list)});
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        why_assert_text(dup_sorted(rows, orders[i].title, orders[i].descending, "id"),
                        orders[i].ids);
    why_assert_text(dup_sorted(rows, "Ran On", true, "track_name"),
                    "Thread 3,Thread 3,Thread 2,Thread 2,Thread 2,never ran");
}

/* Of 200 in all, A has 120 and B 80. C has 90 of A's, and so opens with it. */
static void test_call_tree(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 A dur=120; 0 1 C dur=90; 0 1 D dur=10; 120 1 B dur=80; 120 1 E dur=80");
    g_autoptr(WhyTableRows) rows = why_call_rows_new(
        capture, &(WhyCallQuery){.scope = WHY_SCOPE_EVERYTHING}, false, NULL, NULL);
    static const char opened[] = "Depth,Share (%),Total (ns),Self (ns),Function\n"
                                 "0,60.0000,120000,30000,A\n1,45.0000,90000,80000,C\n"
                                 "2,5.0000,10000,10000,D\n0,40.0000,80000,,B\n";
    why_assert_text(dup_window_csv(rows), opened);
    g_assert_true(why_calls_table.describe(rows, 0).is_open);
    g_assert_false(why_calls_table.describe(rows, 2).has_children);
    g_assert_false(why_calls_table.describe(rows, 3).is_open);

    g_autoptr(WhyTableRows) frozen = why_table_rows_freeze(rows, NULL);
    why_calls_table.toggle(rows, 3);
    why_calls_table.toggle(rows, 0);
    why_assert_text(dup_window_csv(rows), "Depth,Share (%),Total (ns),Self (ns),Function\n"
                                          "0,60.0000,120000,30000,A\n0,40.0000,80000,,B\n"
                                          "1,40.0000,80000,80000,E\n");
    why_assert_text(dup_window_csv(frozen), opened);
}

/* Samples at 0, 2, 4, 7 and 9 ms: load, a collection between two of load, load, save and save. */
static void test_samples_as_time(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,3,4]},"
        "{'id':2,'callFrame':{'functionName':'load'}},{'id':3,'callFrame':{'functionName':'save'}},"
        "{'id':4,'callFrame':{'functionName':'(garbage collector)'}}],'startTime':0,"
        "'endTime':11000,'samples':[2,4,2,3,3],'timeDeltas':[0,2000,2000,3000,2000]}");
    const WhyCallQuery query = {
        .scope = {.range = US_RANGE(1500, 9500)}, .of_samples = true, .as_time = true};
    g_autoptr(WhyTableRows) rows = why_call_rows_new(capture, &query, false, NULL, NULL);
    why_assert_text(dup_window_csv(rows), "Depth,Share (%),Total (ns),Self (ns),Function\n"
                                          "0,68.7500,5500000,3500000,load\n"
                                          "1,25.0000,2000000,2000000,(garbage collector)\n"
                                          "0,31.2500,2500000,2500000,save\n");
}

static bool has_column(const WhyTableRows *rows, const char *title)
{
    return why_table_rows_have(rows, find_by_title(rows->table, title));
}

static void test_idle_columns(void)
{
    g_autoptr(WhyCapture) flat = why_script_load(slices);
    g_autoptr(WhyCapture) nested = why_script_load("0 1 Walk dur=10; 2 1 Walk dur=5");
    g_autoptr(WhyTableRows) once = why_stat_rows_new(flat, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    g_autoptr(WhyTableRows) twice =
        why_stat_rows_new(nested, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    g_assert_false(has_column(once, "Sum"));
    g_assert_true(has_column(twice, "Sum"));

    g_autoptr(WhyPath) path = why_path_new();
    g_autoptr(WhyTableRows) by_state = why_path_rows_new(flat, path, WHY_PATH_BY_STATE, NULL, NULL);
    g_autoptr(WhyTableRows) by_name = why_path_rows_new(flat, path, WHY_PATH_BY_NAME, NULL, NULL);
    g_autoptr(WhyTableRows) in_order =
        why_path_rows_new(flat, path, WHY_PATH_BY_INTERVAL, NULL, NULL);
    g_assert_false(has_column(by_state, "State") || has_column(by_state, "Thread"));
    g_assert_true(has_column(by_name, "Thread") && !has_column(by_name, "Start"));
    g_assert_true(has_column(in_order, "Start"));
}

/* Ten frames of 20 µs. In each, Step runs for 2 itself and calls a Step of `inner`, and then the
 * thread sleeps until the next. */
static WhyCapture *load_steps(int inner)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int time = 0; time < 200; time += 20)
        g_string_append_printf(script,
                               "%d 1 frame.begin; %d 1 Tick dur=%d; %d 1 Step dur=%d; %d 1 Step "
                               "dur=%d; %d 1 nanosleep dur=%d; %d 1 frame.end;",
                               time, time, inner + 3, time + 1, inner + 2, time + 2, inner,
                               time + inner + 3, 17 - inner, time + 20);
    return why_script_load(script->str);
}

/* Step's 5 µs more count once for it and once for its caller, and come out of the sleep. */
static void test_changes(void)
{
    g_autoptr(WhyCapture) old = load_steps(1);
    g_autoptr(WhyCapture) new = load_steps(6);
    g_autoptr(WhyTableRows) rows =
        why_diff_rows_new(&(WhyDiffQuery){{old, new},
                                          {old->frame_series.at, new->frame_series.at},
                                          .least_change = WHY_LEAST_CHANGE},
                          NULL, NULL);
    why_assert_text(dup_window_csv(rows),
                    "Name,Verdict,Ran Before (ns),Ran Now (ns),Running (ns),On the Path (ns),\"Of "
                    "That, Waits (ns)\",With Callees (ns)\n"
                    "Step,\"Slower, but hidden\",3000,8000,5000,5000,,5000\n"
                    "nanosleep,Spare time,,,,-5000,-5000,-5000\n"
                    "Tick,Noise,1000,1000,,,,5000\n");
}

/* Animation is queued in frames 1 and 6, which take 31 and 29 against the usual 9. */
static void test_findings(void)
{
    static const WhyPlan plans[] = {{6, 5, 0}, {6, 5, 22}, {6, 5, 0},  {6, 5, 0},
                                    {6, 5, 0}, {6, 5, 0},  {6, 5, 20}, {6, 5, 0}};
    g_autoptr(WhyCapture) capture = why_plan_load(plans, G_N_ELEMENTS(plans));
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, series, usual, 0, WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    g_autoptr(WhyTableRows) alone = why_finding_rows_new(capture, findings);
    why_assert_text(dup_sorted(alone, "Time Lost", true, "kind"), "Hitch,Bound");
    why_assert_text(dup_sorted(alone, "Time Lost", true, "frame_count"), "2,");

    g_autoptr(WhyTableRows) rows =
        why_listed_finding_rows_new(capture, (WhyListedFindings){findings, .series = series}, true);
    why_assert_text(dup_sorted(rows, "Time Lost", true, "lost_ns"), "42 µs,22 µs,20 µs,");
    g_autofree char *sentences = dup_sorted(rows, "Time Lost", true, "sentence");
    why_assert_contains(sentences, ",    Frame 1 (31 µs): Animation · Queued"
                                   ",    Frame 6 (29 µs): Animation · Queued,");
}

/* Columns may be added after these, but these keep their places. */
static void test_window_columns(void)
{
    static const struct {
        const WhyTable *table;
        const char *titles;
    } panels[] = {
        {&why_slices_table, "Start,Duration,Self,Track,Name,"},
        {&why_stats_table, "Name,Thread,Value,Count,Total,CPU,Self,Mean,Median,p95,Max,Sum,"},
        {&why_tasks_table, "Name,Ran On,Launched,Prerequisites,Queued,Running,Nested,Total,Slack,"},
        {&why_passes_table, "Queue and Pass,Count,Busy,Own Busy,Wait,Idle,Slack,Draws,Dispatches,"
                            "Primitives,Vertices,"},
        {&why_log_table, "Time,Level,Thread,Category,Message,"},
        {&why_marks_table, "Start,Duration,Note,"},
        {&why_path_table, "Name,State,Thread,Time,Share,Start,"},
        {&why_findings_table, "Kind,Time Lost,Frames,Finding,"},
        {&why_what_if_table, "Name,On the Path,Slack,Estimated Frame,Change,"},
        {&why_diff_table, "Name,Verdict,Ran Before,Ran Now,Running,On the Path,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        g_autoptr(GPtrArray) columns = why_table_list_columns(panels[i].table, true);
        g_autoptr(GString) titles = g_string_new(NULL);
        for (unsigned each = 0; each < columns->len; each++)
            g_string_append_printf(titles, "%s,", ((WhyTableColumn *)columns->pdata[each])->title);
        g_assert_cmpstr(g_string_truncate(titles, strlen(panels[i].titles))->str, ==,
                        panels[i].titles);
    }
    g_autoptr(GPtrArray) instances = why_table_list_columns(&why_instances_table, true);
    g_assert_false(g_ptr_array_find(instances, find_by_title(&why_slices_table, "Name"), NULL));
}

/* `table`'s keys must each stand in backquotes in the manual, between `start` and the next `end`.
 * The manual leaves out a track's name, and the keys that repeat others with a prefix. */
static void assert_documented(const char *manual, const WhyTable *table, const char *start,
                              const char *end)
{
    g_autoptr(GRegex) repeats = g_regex_new("^(to|from|total)_(?!ns)|(?<=track)_name$", 0, 0, NULL);
    const char *from = strstr(manual, start);
    g_assert_nonnull(from);
    g_autofree char *part = g_strndup(from, strstr(from + 1, end) - from);
    g_autoptr(GPtrArray) columns = why_table_list_columns(table, false);
    for (unsigned i = 0; i < columns->len; i++) {
        const char *key = ((WhyTableColumn *)columns->pdata[i])->key;
        g_autofree char *bare = g_regex_replace_literal(repeats, key, -1, 0, "", 0, NULL);
        g_autofree char *pattern =
            g_strdup_printf("`(from_)?%s`", strcmp(key, "to_ns") ? bare : "ns");
        if (!g_regex_match_simple(pattern, part, 0, 0))
            g_error("docs/cli.md does not describe “%s” of the table “%s”", key, table->name);
    }
}

static void test_keys_are_documented(void)
{
    g_autofree char *manual =
        why_test_dup_contents(g_test_get_filename(G_TEST_DIST, "..", "docs", "cli.md", NULL));
    for (const WhyTable *const *table = why_capture_tables; *table; table++) {
        g_autofree char *row = g_strdup_printf("| `%s` |", (*table)->name);
        assert_documented(manual, *table, row, "\n");
    }
    assert_documented(manual, &why_path_table, "\n## path", "\n## ");
    assert_documented(manual, &why_causes_table, "\n## why", "\n## ");
    assert_documented(manual, &why_hitches_table, "\n## why", "\n## ");
    assert_documented(manual, &why_findings_table, "\n## findings", "\n## ");
    assert_documented(manual, &why_what_if_table, "\n## what-if", "\n## ");
    assert_documented(manual, &why_diff_table, "\n## diff", "\n## ");
    assert_documented(manual, &why_budgets_table, "\n## check", "\n## ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tables/cells", test_cells);
    g_test_add_func("/tables/one-entry-for-a-column", test_one_entry_for_a_column);
    g_test_add_func("/tables/slices", test_slices);
    g_test_add_func("/tables/stats", test_stats);
    g_test_add_func("/tables/tasks", test_tasks);
    g_test_add_func("/tables/call-tree", test_call_tree);
    g_test_add_func("/tables/samples-as-time", test_samples_as_time);
    g_test_add_func("/tables/idle-columns", test_idle_columns);
    g_test_add_func("/tables/changes", test_changes);
    g_test_add_func("/tables/findings", test_findings);
    g_test_add_func("/tables/window-columns", test_window_columns);
    g_test_add_func("/tables/keys-are-documented", test_keys_are_documented);
    return g_test_run();
}
