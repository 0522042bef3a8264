/* Simulated CTF traces that are badly packed or defeat the library, and decoders that misbehave. */
#include "why-ctf-sim.h"

#include "why-config.h"
#include "why-ctf-child.h"
#include "why-error.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>

/* The library hands over messages in batches, and takes one with it when it aborts. */
#define BATCH 15
#define FOREVER (3600 * WHY_SECOND)

static void assert_loss(const WhyCapture *capture, const char *place)
{
    why_assert_text(why_test_dup_report(capture), "undecoded-trace=1");
    why_assert_contains(capture->report.entries[WHY_PROBLEM_UNDECODED_TRACE].places[0], place);
}

/* libbabeltrace2 2.0 never gets past a packet of no size, and aborts on an endless sequence. */
static void test_library_failures(void)
{
    const WhyLoadOptions options = {.ctf_patience = 2 * WHY_SECOND};
    const char *folder = why_sim_write_ticks("ust");
    for (long byte = 20; byte < 36; byte++)
        why_sim_overwrite("ust/cpu0", WHY_SIM_TICK_PACKET_SIZE + byte, 0);
    g_autoptr(GError) error = NULL;
    g_assert_null(why_sim_try(folder, &options, NULL, &error));
    why_assert_contains(error->message, "Decoding stopped at the start of “ust”");
    g_test_message("%s", error->message);

    /* Or a sanitizer would end the decoder in its own way, before the library can. */
    g_setenv("ASAN_OPTIONS", "allocator_may_return_null=1", TRUE);
    WhySim *sim = why_sim_new(WHY_SIM_PROGRAM);
    for (int i = 0; i < WHY_SIM_TICKS; i++)
        why_sim_add(sim, 0, i, "tick", i == 100 ? "n=2000000000" : "n=0");
    why_sim_write(sim, "ust");
    why_sim_shell("sed -i 's/i64 _n;/u64 _n; u64 _values[_n];/' ust/metadata");
    g_autoptr(WhyCapture) capture = why_sim_load(folder, &options);
    g_assert_cmpuint(capture->slices.len, >=, 100 - BATCH);
    assert_loss(capture, "of “ust”");
    g_test_message("%s", capture->report.entries[WHY_PROBLEM_UNDECODED_TRACE].places[0]);
}

static void test_random_damage(void)
{
    for (int round = 0; round < 30; round++) {
        const char *folder = why_sim_write_ticks("ust");
        const int reach[] = {WHY_SIM_PACKET_HEAD, 10 * WHY_SIM_TICK_PACKET_SIZE, 600};
        why_sim_overwrite(round % 3 == 2 ? "ust/metadata" : "ust/cpu0",
                          g_test_rand_int_range(0, reach[round % 3]), (uint8_t)g_test_rand_int());
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture =
            why_sim_try(folder, &(WhyLoadOptions){.ctf_patience = WHY_SECOND}, NULL, &error);
        g_assert_true(!capture != !error);
    }
}

/* A shell script in the decoder's place, which knows the real one as $real. */
static WhyLoadOptions with_decoder(const char *body, WhyTime patience)
{
    g_autofree char *real = why_ctf_dup_decoder_path(NULL);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nreal='%s'\ncd '%s'\nulimit -c 0\n%s\n",
                                              real, why_sim_path("."), body);
    const char *path = why_sim_path("decoder");
    g_assert_true(
        g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
    return (WhyLoadOptions){.ctf_decoder = path, .ctf_patience = patience};
}

static void test_bad_decoders(void)
{
    const char *folder = why_sim_write_ticks("ust");
    g_autofree char *real = why_ctf_dup_decoder_path(NULL);
    /* All its records but the last, which says that it is done. */
    g_autofree char *record =
        g_strdup_printf("'%s' ust >records; truncate -s -%zu records", real, sizeof(WhyCtfHeader));
    why_sim_shell(record);
    static const struct {
        const char *script;
        WhyTime patience;
        const char *cause;
    } cases[] = {
        {"cat records; exec sleep 3600", 2 * WHY_SECOND,
         "001 of “ust”: the decoder made no progress"},
        {"cat records; printf 'noise\\nAssertion failed\\n' >&2; kill -ABRT $$", FOREVER,
         "the decoder died (Aborted): Assertion failed"},
        {"cat records; printf 'half a rec'", FOREVER, "the decoder died (exit status 0)"},
        {"cat records; exec yes", FOREVER, "makes no sense"},
        {"cat records; exec cat /dev/zero", FOREVER, "makes no sense"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const WhyLoadOptions options = with_decoder(cases[i].script, cases[i].patience);
        g_autoptr(WhyCapture) capture = why_sim_load(folder, &options);
        g_assert_cmpuint(capture->slices.len, ==, WHY_SIM_TICKS);
        assert_loss(capture, cases[i].cause);
    }

    /* The last event, over and over. */
    g_autofree char *loop = g_strdup_printf(
        "cat records; tail -c %zu records >event; yes event | head -n 40000 | xargs cat >events\n"
        "exec cat events",
        sizeof(WhyCtfHeader) + sizeof(WhyCtfThread) + 1);
    WhyLoadOptions options = with_decoder(loop, FOREVER);
    g_autoptr(WhyCapture) endless = why_sim_load(folder, &options);
    assert_loss(endless, "more events than the files can hold");

    options = with_decoder("exit 127", FOREVER);
    why_sim_assert_refused(folder, &options, "the decoder died (exit status 127)");
    options = with_decoder("exec tail -c +17 records", FOREVER);
    why_sim_assert_refused(folder, &options, "another version");
    options.ctf_decoder = why_sim_path("absent");
    why_sim_assert_refused(folder, &options, "absent");
}

static void test_garbled_records(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    for (int i = 0; i < 6; i++) {
        why_sim_add(sim, 0, (int64_t)10 * i, "sched_waking", "comm=t tid=1 pid=2");
        why_sim_switch(sim, 0, (int64_t)10 * i + 5, i % 2, 1, 1 - i % 2);
        why_sim_end_packet(sim, 0, (int64_t)10 * i + 6, i);
    }
    why_sim_write(sim, "session/kernel");
    sim = why_sim_new(WHY_SIM_PROGRAM);
    why_sim_add(sim, 0, 3, "tick", "$vtid=1 a=1 b=0.5 c=text");
    why_sim_write(sim, "session/ust");
    const char *folder = why_sim_path("session");
    WhyLoadOptions options = with_decoder("\"$real\" \"$@\" >whole; exec cat whole", FOREVER);
    why_capture_unref(why_sim_load(folder, &options));
    GStatBuf whole;
    g_assert_no_errno(g_stat(why_sim_path("whole"), &whole));

    options = with_decoder("exec cat garbled", FOREVER);
    for (int round = 0; round < 300; round++) {
        why_sim_shell("cp whole garbled");
        for (int i = 0; i <= round % 3; i++)
            why_sim_overwrite("garbled", g_test_rand_int_range(0, (int)whole.st_size),
                              (uint8_t)(round % 2 ? g_test_rand_int() : g_test_rand_int() % 16));
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_sim_try(folder, &options, NULL, &error);
        g_assert_true(!capture != !error);
    }
}

/* The first decoder gets as far as naming the first trace. */
static void test_other_traces_survive(void)
{
    why_sim_write_ticks("session/a");
    why_sim_write_ticks("session/b");
    const WhyLoadOptions options = with_decoder(
        "[ $# = 2 ] || exec \"$real\" \"$@\"\n\"$real\" \"$@\" | head -c 32; kill -SEGV $$",
        FOREVER);
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path("session"), &options);
    g_assert_cmpuint(capture->slices.len, ==, WHY_SIM_TICKS);
    assert_loss(capture, "the start of “a”: the decoder died (Segmentation fault)");
}

typedef struct {
    const char *signal_file;
    GCancellable *cancellable;
} Canceller;

static void *cancel_when_started(void *data)
{
    const Canceller *canceller = data;
    while (!g_file_test(canceller->signal_file, G_FILE_TEST_EXISTS))
        g_usleep(1000);
    g_cancellable_cancel(canceller->cancellable);
    return NULL;
}

static void test_cancel(void)
{
    why_sim_write_ticks("ust");
    why_sim_shell("tar -cf ust.tar ust");
    const WhyLoadOptions options =
        with_decoder("trap '' TERM INT; : >started; exec sleep 3600", FOREVER);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    Canceller canceller = {why_sim_path("started"), cancellable};
    GThread *thread = g_thread_new("cancel", cancel_when_started, &canceller);
    g_autoptr(GError) error = NULL;
    g_assert_null(why_sim_try(why_sim_path("ust.tar"), &options, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_thread_join(thread);
}

static void test_limits(void)
{
    const char *folder = why_sim_write_ticks("ust");
    why_sim_shell("tar -czf ust.tgz ust");
    why_sim_assert_refused(why_sim_path("ust.tgz"), &(WhyLoadOptions){.unpack_limit = 10000},
                           "Unpack it yourself");
    unsigned refusals = 0;
    for (size_t budget = 1024;; budget += budget / 4, refusals++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture =
            why_sim_try(folder, &(WhyLoadOptions){.memory_budget = budget}, NULL, &error);
        if (capture) {
            g_assert_cmpuint(capture->slices.len, ==, WHY_SIM_TICKS);
            break;
        }
        g_assert_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY);
    }
    g_assert_cmpuint(refusals, >, 0);
}

/* A link to `source`, or a copy of it. */
static void add_member(struct archive *archive, const char *folder, const char *name,
                       const char *source, bool is_link)
{
    g_autofree char *path = g_strconcat(folder, "/", name, NULL);
    g_autofree char *bytes = NULL;
    size_t len = 0;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_filetype(entry, is_link ? AE_IFLNK : AE_IFREG);
    if (is_link)
        archive_entry_set_symlink(entry, source);
    else
        g_assert_true(g_file_get_contents(source, &bytes, &len, NULL));
    archive_entry_set_size(entry, (la_int64_t)len);
    g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
    if (bytes)
        g_assert_cmpint(archive_write_data(archive, bytes, len), ==, len);
    archive_entry_free(entry);
}

/* Every path leads to the test's folder "outside", which the decoder's stand-in looks into while
 * the archive is unpacked. */
static void test_hostile_paths(void)
{
    why_sim_write_ticks("ust");
    why_sim_shell("mkdir outside");
    const char *outside = why_sim_path("outside");
    const char *stream = why_sim_path("ust/cpu0");
    const char *const folders[] = {outside, "../test/outside", "../../test/outside", "top/link"};
    const WhyLoadOptions options =
        with_decoder("[ -z \"$(ls -A outside)\" ] && exec \"$real\" \"$@\"", FOREVER);
    static const int formats[] = {ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FORMAT_ZIP};
    for (size_t format = 0; format < G_N_ELEMENTS(formats); format++) {
        struct archive *archive = archive_write_new();
        archive_write_set_format(archive, formats[format]);
        g_assert_cmpint(archive_write_open_filename(archive, why_sim_path("packed")), ==,
                        ARCHIVE_OK);
        add_member(archive, "top", "link", outside, true);
        for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
            add_member(archive, folders[i], "cpu0", stream, false);
            add_member(archive, folders[i], "metadata", why_sim_path("ust/metadata"), false);
        }
        add_member(archive, "top/link", "..", stream, false);
        add_member(archive, "top/link", "cpu0", stream, false);
        archive_write_free(archive);

        g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path("packed"), &options);
        g_assert_cmpuint(capture->slices.len, ==, G_N_ELEMENTS(folders) * WHY_SIM_TICKS);
        /* The last two; and a zip that is read from the front shows a link as a file. */
        g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_UNREAD_MEMBER].count, >=, 2);
    }
}

static void test_long_paths(void)
{
    why_sim_write_ticks("a");
    why_sim_write_ticks("b");
    /* The two folders' names differ only past PATH_MAX. */
    why_sim_shell("tar -cf long.tar --transform \"s,^,$(printf 'folder/%.0s' $(seq 700)),\" a b");
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path("long.tar"), NULL);
    g_assert_cmpuint(capture->slices.len, ==, 2L * WHY_SIM_TICKS);
    why_assert_text(why_test_dup_report(capture), "");
}

static bool has_entries(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    return g_dir_read_name(dir) != NULL;
}

/* The program is still waiting for the rest of the archive when its whole group gets the signal. */
static void test_signals(void)
{
    why_sim_write_ticks("ust");
    why_sim_shell("mkdir temp; head -c 1M /dev/zero >>ust/cpu0; tar -cf ust.tar ust/cpu0");
    g_autoptr(GMappedFile) archive = g_mapped_file_new(why_sim_path("ust.tar"), FALSE, NULL);
    const char *temp = why_sim_path("temp");
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        g_autoptr(GSubprocessLauncher) launcher =
            g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE);
        g_subprocess_launcher_setenv(launcher, "TMPDIR", temp, TRUE);
        g_autoptr(GSubprocess) cli =
            g_subprocess_launcher_spawn(launcher, NULL, "env", "--default-signal", "setsid",
                                        g_getenv("WHYLATE_CLI"), "info", "-", NULL);
        g_assert_true(g_output_stream_write_all(g_subprocess_get_stdin_pipe(cli),
                                                g_mapped_file_get_contents(archive), 1 << 20, NULL,
                                                NULL, NULL));
        g_assert_true(has_entries(temp));
        const pid_t group = (pid_t)g_ascii_strtoll(g_subprocess_get_identifier(cli), NULL, 10);
        g_assert_no_errno(kill(-group, signals[i]));
        g_assert_true(g_subprocess_wait(cli, NULL, NULL));
        g_assert_cmpint(g_subprocess_get_term_sig(cli), ==, signals[i]);
        const int64_t deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
        while (signals[i] == SIGKILL && has_entries(temp) && g_get_monotonic_time() < deadline)
            g_usleep(1000);
        g_assert_false(has_entries(temp));
    }
}

int main(int argc, char **argv)
{
    why_sim_test_init(&argc, &argv);
    if (!WHY_HAVE_CTF)
        return why_sim_test_run();
    g_test_add_func("/ctf-damage/library-failures", test_library_failures);
    g_test_add_func("/ctf-damage/random", test_random_damage);
    g_test_add_func("/ctf-damage/bad-decoders", test_bad_decoders);
    g_test_add_func("/ctf-damage/garbled-records", test_garbled_records);
    g_test_add_func("/ctf-damage/other-traces-survive", test_other_traces_survive);
    g_test_add_func("/ctf-damage/cancel", test_cancel);
    g_test_add_func("/ctf-damage/limits", test_limits);
    g_test_add_func("/ctf-damage/hostile-paths", test_hostile_paths);
    g_test_add_func("/ctf-damage/long-paths", test_long_paths);
    g_test_add_func("/ctf-damage/signals", test_signals);
    return why_sim_test_run();
}
