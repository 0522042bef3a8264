#include "why-test.h"

#include "why-ending.h"
#include "why-error.h"
#include "why-headroom.h"
#include "why-map.h"
#include "why-nearest.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-text.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void test_time_scan(void)
{
    static const struct {
        const char *microseconds;
        WhyTime expected;
    } cases[] = {
        {"0", 0},
        {"1712195495406752.797", 1712195495406752797},
        {"-1.5", -1500},
        {"1e3", 1000000},
        {"1.5E-3", 2},
        {"0.0004", 0},
        {"0.0005", 1},
        {"12.3456789", 12346},
        {"1.712195495406752797e15", 1712195495406752797},
        {"0000000000000000000000007", 7000},
        {"0e999999999999", 0},
        {"1e-999999999999", 0},
        {"4611686018427387.903", WHY_TIME_LIMIT - 1},
        {"4611686018427387.904", WHY_TIME_NONE},
        {"18446744073709551617", WHY_TIME_NONE},
        {"1e400", WHY_TIME_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        WhyTime time;
        g_assert_cmpstr(why_time_scan(cases[i].microseconds, 3, &time), ==, "");
        g_assert_cmpint(time, ==, cases[i].expected);
    }
}

static void test_time_with_unit(void)
{
    WhyTime time;
    g_assert_true(why_time_parse("16.6ms", &time, NULL) && time == 16600000);
    g_assert_true(why_time_parse("250us", &time, NULL) && time == 250000);
    g_assert_true(why_time_parse("250 µs", &time, NULL) && time == 250000);
    g_assert_true(why_time_parse("2s", &time, NULL) && time == 2000000000);
    g_assert_true(why_time_parse("0", &time, NULL) && time == 0);
    for (const char *const *bad = (const char *[]){"", "12", "ms", "1,5ms", "3min", "1e30s", NULL};
         *bad; bad++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(why_time_parse(*bad, &time, &error));
        g_assert_error(error, WHY_ERROR, WHY_ERROR_USAGE);
    }
}

static void test_time_text(void)
{
    g_assert_cmpstr(why_time_brief(16654321).text, ==, "16.65 ms");
    g_assert_cmpstr(why_time_brief(999999).text, ==, "1 ms");
    g_assert_cmpstr(why_time_brief(-2000).text, ==, "-2 µs");
    g_assert_cmpstr(why_time_brief(INT64_MAX).text, ==, "9223372036 s");
    g_assert_cmpstr(why_time_exact(1250300000).text, ==, "1.250 300 s");
    g_assert_cmpstr(why_time_exact(7).text, ==, "7 ns");
    g_assert_cmpstr(why_time_to_step(980000000, 1050000000, 20000000).text, ==, "0.98 s");
}

static void test_printable(void)
{
    why_assert_text(why_text_dup_printable("a\033[2J\n\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xff", 100),
                    "a\\u001b[2J\\n\\u009b\\u202e\\u202c\\xff");
    why_assert_text(why_text_dup_printable("ééé", 2), "éé…");
    g_assert_true(why_text_contains("Größe", "grösse") && why_text_contains("RunTask", "ntas"));
    g_assert_false(why_text_contains("Run", "runt"));
}

static int compare_keyed(const void *first, const void *second)
{
    const WhyKeyed *a = first;
    const WhyKeyed *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (int)a->row - (int)b->row;
}

static void test_sort_and_percentile(void)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    for (int round = 0; round < 200; round++) {
        const int len = g_test_rand_int_range(1, 700);
        const int disorder = g_test_rand_int_range(1, 1000);
        WhyKeyed *keyed = why_memory_array(memory, WhyKeyed, len);
        WhyTime *values = why_memory_array(memory, WhyTime, len);
        uint32_t *sorted = why_memory_array(memory, uint32_t, len);
        for (int i = 0; i < len; i++) {
            values[i] = i / 2 + g_test_rand_int_range(0, disorder);
            keyed[i] = (WhyKeyed){values[i], i};
        }
        g_autofree WhyKeyed *expected = g_memdup2(keyed, len * sizeof *keyed);
        qsort(expected, len, sizeof *expected, compare_keyed);
        g_assert_true(why_sort_keyed(memory, keyed, len, sorted));
        for (int i = 0; i < len; i++)
            g_assert_cmpuint(sorted[i], ==, expected[i].row);

        int rank = 1;
        while (rank * 100 < len * 95)
            rank++;
        g_assert_cmpint(why_percentile(values, len, 95), ==, expected[rank - 1].key);
    }
}

static void test_memory_budget(void)
{
    g_autoptr(WhyMemory) memory = why_memory_new(1 << 20);
    g_assert_null(why_memory_alloc(memory, SIZE_MAX / 2, 4));
    WhyIndexes column = {0};
    for (uint32_t next = 0; why_column_push(memory, &column, next);)
        next++;
    g_assert_cmpuint(column.len, >=, 1 << 17);
    g_assert_cmpuint(column.len, <, 1 << 18);
    for (uint32_t i = 0; i < column.len; i++)
        g_assert_true(column.at[i] == i);
    g_assert_null(why_memory_alloc(memory, 1, 900000));
    why_column_clear(memory, &column);
    g_assert_nonnull(why_memory_alloc(memory, 1, 900000));
}

static void test_child_memory(void)
{
    g_autoptr(WhyMemory) parent = why_memory_new(1000000);
    WhyMemory *child = why_memory_new_child(parent);
    char *kept = why_memory_alloc(parent, 1, 300000);
    kept[299999] = 'k';
    g_assert_true(why_memory_alloc(child, 1, 300000) && why_memory_alloc(child, 1, 300000));
    g_assert_null(why_memory_alloc(parent, 1, 300000));
    why_memory_refuse(child, "Too much.");
    why_memory_free(child);
    g_assert_true(why_memory_alloc(parent, 1, 600000) && kept[299999] == 'k');
    g_autoptr(GError) error = NULL;
    why_memory_explain_failure(parent, NULL, &error);
    g_assert_cmpstr(error->message, ==, "Too much.");
}

static void remove_file(const void *path)
{
    unlink(path);
}

/* Of three cleanups, the one that was removed does not run. */
static void test_ending_signal(void)
{
    g_autofree char *first = why_test_dup_temp_file("first", "", -1);
    g_autofree char *second = why_test_dup_temp_file("second", "", -1);
    g_autofree char *third = why_test_dup_temp_file("third", "", -1);
    const WhyCleanup cleanups[] = {
        {remove_file, first}, {remove_file, second}, {remove_file, third}};
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGTERM, SIG_DFL);
        for (size_t i = 0; i < G_N_ELEMENTS(cleanups); i++)
            why_ending_add(&cleanups[i]);
        why_ending_remove(&cleanups[1]);
        _exit(raise(SIGTERM));
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, SIGTERM);
    for (size_t i = 0; i < G_N_ELEMENTS(cleanups); i++)
        g_assert_cmpint(g_file_test(cleanups[i].data, G_FILE_TEST_EXISTS), ==, i == 1);
}

static void test_limits_and_cancelling(void)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(WhyMemory) memory = why_memory_new_scratch(cancellable);
    g_autoptr(GError) error = NULL;
    WhyIndexes column = {0};
    g_assert_false(why_column_reserve(memory, &column, UINT32_MAX));
    why_memory_explain_failure(memory, cancellable, &error);
    g_assert_error(error, WHY_ERROR, WHY_ERROR_PAST_LIMIT);
    why_assert_contains(error->message, "4294967294");

    WhyTime times[] = {2, 1};
    g_cancellable_cancel(cancellable);
    g_assert_null(why_memory_alloc(memory, 1, 1));
    g_assert_false(why_sort_times(memory, times, G_N_ELEMENTS(times)));
}

static void put_file(const char *root, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(g_mkdir_with_parents(folder, 0700) == 0 &&
                  g_file_set_contents(path, text, -1, NULL));
}

static void test_headroom(void)
{
    const char *root = why_test_make_folder();
    put_file(root, "proc/meminfo", "MemFree: 1 kB\nMemAvailable:    1000 kB\n");
    g_assert_cmpuint(why_headroom(root), ==, 1024000);

    put_file(root, "proc/self/cgroup", "4:memory:/job\n3:cpu:/\n0::/user/app\n");
    put_file(root, "sys/fs/cgroup/user/app/memory.max", "max\n");
    put_file(root, "sys/fs/cgroup/user/memory.max", "900000\n");
    put_file(root, "sys/fs/cgroup/user/memory.stat", "anon 200000\nfile 600000\n");
    g_assert_cmpuint(why_headroom(root), ==, 700000);

    put_file(root, "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "500000\n");
    put_file(root, "sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 100000\n");
    g_assert_cmpuint(why_headroom(root), ==, 400000);
}

static void test_strings_and_maps(void)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyStrings *strings = why_strings_new(memory);
    WhyStringCache *cache = why_memory_array(memory, WhyStringCache, 1);
    WhyMap map = {0};
    for (uint32_t i = 0; i < 100000; i++) {
        const uint32_t number = i % 50000;
        g_autofree char *text = g_strdup_printf("%*u", (int)(number % 40), number);
        g_assert_cmpuint(why_strings_add_cached(strings, cache, text, strlen(text)), ==,
                         number + 1);
        g_assert_cmpstr(why_strings_get(strings, number + 1), ==, text);
        g_autofree char *padded = g_strdup_printf("%s%0*u", text, WHY_STRING_PADDING, i);
        for (int again = 0; again < 2; again++)
            g_assert_cmpuint(why_strings_add_padded(strings, cache, padded, strlen(text)), ==,
                             number + 1);
        g_assert_cmpuint(why_map_number(memory, &map, (uint64_t)number << 40), ==, number);
    }
    g_assert_cmpuint(why_strings_find(strings, "absent"), ==, WHY_NONE);
    g_assert_cmpuint(why_map_get(&map, 1), ==, WHY_NONE);
}

static void test_nearest(void)
{
    WhyNearest nearest = {.wanted = "frme"};
    for (const char *const *name = (const char *[]){"Audio", "BeginFrame", "Frame", "Frame", NULL};
         *name; name++)
        why_nearest_offer(&nearest, *name);
    why_assert_text(why_nearest_dup_list(&nearest), "“Frame”, “BeginFrame”, “Audio”");
}

static void test_name_parts(void)
{
    static const char *const cases[] = {
        "org.|example.|app:|render_|thread",
        "std::|vector<|int>::|at(|v1.25)",
        "/usr/|lib/|größe.|so",
        "TrivialStartupFullyDrawn|Activity",
        "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) parts = g_strsplit(cases[i], "|", -1);
        g_autofree char *name = g_strjoinv("", parts);
        const char *rest = name;
        for (char **part = parts; *part; rest += strlen(*part++))
            g_assert_cmpuint(why_name_part_length(rest, strlen(rest)), ==, strlen(*part));
    }
}

static void test_short_commands(void)
{
    static const char *const cases[][2] = {
        {"/system/bin/surfaceflinger", "surfaceflinger"},
        {"./node", "node"},
        {"/usr/bin/python3 /srv/train.py --data /mnt/a", "python3 train.py"},
        {"/usr/lib/chromium/chromium --type=renderer --lang=de", "chromium (renderer)"},
        {"/Applications/My Game.app/Contents/MacOS/My Game -windowed", "My Game"},
        {"\"C:\\Program Files\\Game\\game.exe\" -dx12", "game.exe"},
        {"node --prof server.js", "node"},
        {"org.app:sandbox0:org.app.Service0:15", "org.app:sandbox0"},
        {"org.app:remote", "org.app:remote"},
        {"kworker/u8:0-events", "kworker/u8:0-events"},
        {"Service: network.mojom.NetworkService", "Service: network.mojom.NetworkService"},
        {"file:// Content", "file:// Content"},
        {" --x", " --x"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = why_command_dup_short(cases[i][0]);
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/base/time-scan", test_time_scan);
    g_test_add_func("/base/time-with-unit", test_time_with_unit);
    g_test_add_func("/base/time-text", test_time_text);
    g_test_add_func("/base/name-parts", test_name_parts);
    g_test_add_func("/base/short-commands", test_short_commands);
    g_test_add_func("/base/printable", test_printable);
    g_test_add_func("/base/sort-and-percentile", test_sort_and_percentile);
    g_test_add_func("/base/memory-budget", test_memory_budget);
    g_test_add_func("/base/child-memory", test_child_memory);
    g_test_add_func("/base/ending-signal", test_ending_signal);
    g_test_add_func("/base/limits-and-cancelling", test_limits_and_cancelling);
    g_test_add_func("/base/headroom", test_headroom);
    g_test_add_func("/base/strings-and-maps", test_strings_and_maps);
    g_test_add_func("/base/nearest", test_nearest);
    return g_test_run();
}
