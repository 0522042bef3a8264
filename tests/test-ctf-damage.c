/* Simulated CTF traces that are damaged or badly packed, and decoders that misbehave. */
#include "why-ctf-sim.h"

#include "ctf/why-ctf-child.h"
#include "why-config.h"
#include "why-error.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>

#define EVENTS 1000
#define EVENTS_PER_PACKET 100
#define EVENT_SIZE (WHY_SIM_EVENT_HEAD + 8)
#define PACKET_SIZE (WHY_SIM_PACKET_HEAD + EVENTS_PER_PACKET * EVENT_SIZE)
/* The library hands over messages in batches, and drops the batch that an error falls in. */
#define BATCH 15
#define FOREVER (3600 * WHY_SECOND)

static const char *write_ticks(const char *name)
{
    WhySim *sim = why_sim_new(WHY_SIM_PROGRAM);
    for (int i = 1; i <= EVENTS; i++) {
        why_sim_add(sim, 0, i, "tick", "$vtid=1");
        if (i % EVENTS_PER_PACKET == 0)
            why_sim_end_packet(sim, 0, i, 0);
    }
    return why_sim_write(sim, name);
}

/* `event` counts from 0. */
static long offset_of(long event)
{
    return event / EVENTS_PER_PACKET * PACKET_SIZE + WHY_SIM_PACKET_HEAD +
           event % EVENTS_PER_PACKET * EVENT_SIZE;
}

static void overwrite(const char *name, long offset, uint8_t byte)
{
    FILE *file = fopen(why_sim_path(name), "r+e");
    g_assert_true(file && fseek(file, offset, SEEK_SET) == 0 && fputc(byte, file) == byte &&
                  fclose(file) == 0);
}

static void assert_loss(const WhyCapture *capture, const char *place)
{
    why_assert_text(why_test_dup_report(capture), "undecoded-trace=1");
    why_assert_contains(capture->report.entries[WHY_PROBLEM_UNDECODED_TRACE].places[0], place);
}

static void test_corrupt(void)
{
    static const struct {
        long byte;
        uint8_t value;
        const char *cause;
    } cases[] = {
        {0, 77, "in stream class: stream-class-id=0, event-class-id=77"},
        /* The top of the time, and then a part that moves it back. */
        {WHY_SIM_EVENT_HEAD - 1, 0x70, "of “ust”"},
        {6, 0, "of “ust”"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = write_ticks("ust");
        overwrite("ust/cpu0", offset_of(550) + cases[i].byte, cases[i].value);
        g_autoptr(WhyCapture) capture = why_sim_load(folder, NULL);
        g_assert_cmpuint(capture->slices.len, <=, 550);
        g_assert_cmpuint(capture->slices.len, >=, 550 - 2 * BATCH);
        assert_loss(capture, cases[i].cause);
    }
}

/* libbabeltrace2 2.0 never gets past a packet of no size, and aborts on an endless sequence. */
static void test_library_failures(void)
{
    const WhyLoadOptions options = {.ctf_patience = 2 * WHY_SECOND};
    const char *folder = write_ticks("ust");
    for (long byte = 20; byte < 36; byte++)
        overwrite("ust/cpu0", PACKET_SIZE + byte, 0);
    g_autoptr(GError) error = NULL;
    g_assert_null(why_sim_try(folder, &options, NULL, &error));
    why_assert_contains(error->message, "Decoding stopped at the start of “ust”");
    g_test_message("%s", error->message);

    /* Or a sanitizer would end the decoder in its own way, before the library can. */
    g_setenv("ASAN_OPTIONS", "allocator_may_return_null=1", TRUE);
    WhySim *sim = why_sim_new(WHY_SIM_PROGRAM);
    for (int i = 0; i < EVENTS; i++)
        why_sim_add(sim, 0, i, "tick", i == 100 ? "n=2000000000" : "n=0");
    why_sim_write(sim, "ust");
    why_sim_shell("sed -i 's/i64 _n;/u64 _n; u64 _values[_n];/' ust/metadata");
    g_autoptr(WhyCapture) capture = why_sim_load(folder, &options);
    g_assert_cmpuint(capture->slices.len, >=, 100 - 2 * BATCH);
    assert_loss(capture, "of “ust”");
    g_test_message("%s", capture->report.entries[WHY_PROBLEM_UNDECODED_TRACE].places[0]);
}

static void test_cut(void)
{
    const char *folder = write_ticks("session/a");
    write_ticks("session/b");
    write_ticks("session/c");
    why_sim_shell("tar -cf cut.tar session/a session/b/metadata session/b/cpu0 -b1\n"
                  "truncate -s -5000 cut.tar; head -c 600 cut.tar >early.tar\n"
                  "truncate -s -5 session/a/cpu0; truncate -s 100 session/b/metadata\n"
                  "tar -cf a.tar session/a");
    why_sim_assert_refused(folder, NULL, "Decoding stopped at the start of “a”");
    why_sim_assert_refused(why_sim_path("a.tar"), NULL, "session/a/cpu0");
    why_sim_assert_refused(why_sim_path("session/b"), NULL, "At line 3 in metadata");
    why_sim_assert_refused(why_sim_path("early.tar"), NULL, "cut off");

    g_autoptr(WhyCapture) session = why_sim_load(why_sim_path("session"), NULL);
    g_assert_cmpuint(session->slices.len, ==, EVENTS);
    why_assert_text(why_test_dup_report(session), "undecoded-trace=2");
    g_autoptr(WhyCapture) archive = why_sim_load(why_sim_path("cut.tar"), NULL);
    g_assert_cmpuint(archive->slices.len, ==, EVENTS);
    why_assert_text(why_test_dup_report(archive), "cut-stream=1 undecoded-trace=1");
}

static void test_random_damage(void)
{
    for (int round = 0; round < 30; round++) {
        const char *folder = write_ticks("ust");
        const int reach[] = {WHY_SIM_PACKET_HEAD, 10 * PACKET_SIZE, 600};
        overwrite(round % 3 == 2 ? "ust/metadata" : "ust/cpu0",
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
    const char *folder = write_ticks("ust");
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
        g_assert_cmpuint(capture->slices.len, ==, EVENTS);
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
            overwrite("garbled", g_test_rand_int_range(0, (int)whole.st_size),
                      (uint8_t)(round % 2 ? g_test_rand_int() : g_test_rand_int() % 16));
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_sim_try(folder, &options, NULL, &error);
        g_assert_true(!capture != !error);
    }
}

/* The first decoder gets as far as naming the first trace. */
static void test_other_traces_survive(void)
{
    write_ticks("session/a");
    write_ticks("session/b");
    const WhyLoadOptions options = with_decoder(
        "[ $# = 2 ] || exec \"$real\" \"$@\"\n\"$real\" \"$@\" | head -c 32; kill -SEGV $$",
        FOREVER);
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path("session"), &options);
    g_assert_cmpuint(capture->slices.len, ==, EVENTS);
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
    write_ticks("ust");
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
    const char *folder = write_ticks("ust");
    why_sim_shell("tar -czf ust.tgz ust");
    why_sim_assert_refused(why_sim_path("ust.tgz"), &(WhyLoadOptions){.unpack_limit = 10000},
                           "Unpack it yourself");
    unsigned refusals = 0;
    for (size_t budget = 1024;; budget += budget / 4, refusals++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture =
            why_sim_try(folder, &(WhyLoadOptions){.memory_budget = budget}, NULL, &error);
        if (capture) {
            g_assert_cmpuint(capture->slices.len, ==, EVENTS);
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
    write_ticks("ust");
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
        g_assert_cmpuint(capture->slices.len, ==, G_N_ELEMENTS(folders) * EVENTS);
        /* The last two; and a zip that is read from the front shows a link as a file. */
        g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_UNREAD_MEMBER].count, >=, 2);
    }
}

int main(int argc, char **argv)
{
    why_sim_test_init(&argc, &argv);
    if (!WHY_HAVE_CTF)
        return why_sim_test_run();
    g_test_add_func("/ctf-damage/corrupt", test_corrupt);
    g_test_add_func("/ctf-damage/library-failures", test_library_failures);
    g_test_add_func("/ctf-damage/cut", test_cut);
    g_test_add_func("/ctf-damage/random", test_random_damage);
    g_test_add_func("/ctf-damage/bad-decoders", test_bad_decoders);
    g_test_add_func("/ctf-damage/garbled-records", test_garbled_records);
    g_test_add_func("/ctf-damage/other-traces-survive", test_other_traces_survive);
    g_test_add_func("/ctf-damage/cancel", test_cancel);
    g_test_add_func("/ctf-damage/limits", test_limits);
    g_test_add_func("/ctf-damage/hostile-paths", test_hostile_paths);
    return why_sim_test_run();
}
