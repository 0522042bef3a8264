/* Simulated CTF traces whose stream files are cut off or damaged. */
#include "why-ctf-sim.h"

#include "why-config.h"
#include "why-sched-test.h"

#include <unistd.h>

/* `event` counts from 0. */
static long offset_of(long event)
{
    return event / WHY_SIM_TICKS_PER_PACKET * WHY_SIM_TICK_PACKET_SIZE + WHY_SIM_PACKET_HEAD +
           event % WHY_SIM_TICKS_PER_PACKET * WHY_SIM_TICK_SIZE;
}

static void assert_kept(const char *name, size_t events, const char *report)
{
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path(name), NULL);
    why_assert_text(why_test_dup_report(capture), report);
    g_assert_cmpuint(capture->slices.len, ==, events);
}

static void test_cut(void)
{
    const long packet = 5L * WHY_SIM_TICK_PACKET_SIZE;
    const struct {
        long size;
        size_t events;
    } cuts[] = {
        {offset_of(WHY_SIM_TICKS - 1) + 1, WHY_SIM_TICKS - 1},
        {offset_of(550) + WHY_SIM_TICK_SIZE - 1, 550},
        {offset_of(550), 550},
        /* After a packet's header, inside it, and inside its magic number. */
        {packet + WHY_SIM_PACKET_HEAD, 500},
        {packet + 30, 500},
        {packet + 2, 500},
        {offset_of(1), 1},
    };
    const char *folder = why_sim_write_ticks("ust");
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        g_assert_no_errno(truncate(why_sim_path("ust/cpu0"), cuts[i].size));
        why_sim_shell("rm -rf before; cp -r ust before");
        assert_kept("ust", cuts[i].events, "truncated=1");
        why_sim_shell("diff -r before ust");
    }
    why_sim_shell("truncate -s 50 ust/cpu0");
    why_sim_assert_refused(folder, NULL, "at the end of “ust/cpu0”, which is cut off");
    why_sim_shell("truncate -s 30 ust/cpu0");
    why_sim_assert_refused(folder, NULL, "Decoding stopped at “ust/cpu0”");
}

static void test_several_files(void)
{
    why_sim_write_ticks("ust");
    why_sim_shell("cd ust; head -c 2100 cpu0 >cpu1; head -c 9 cpu0 >cpu10; head -c 108 cpu0 >cpu2");
    assert_kept("ust", WHY_SIM_TICKS + 100 + 3, "truncated=2 broken-stream=1");
}

static void test_cut_archive(void)
{
    why_sim_write_ticks("session/a");
    why_sim_write_ticks("session/b");
    /* tar pads the last file's 20,480 bytes with nothing, and ends with two empty blocks. */
    why_sim_shell("tar -cf cut.tar session/a session/b/metadata session/b/cpu0 -b1\n"
                  "truncate -s -$((1024 + 2048 + 30)) cut.tar; head -c 600 cut.tar >early.tar\n"
                  "truncate -s -5 session/a/cpu0; truncate -s 100 session/b/metadata\n"
                  "tar -cf a.tar session/a");
    assert_kept("cut.tar", WHY_SIM_TICKS + 898, "cut-stream=1 truncated=1");
    why_sim_assert_refused(why_sim_path("early.tar"), NULL, "cut off");
    why_sim_shell("tar -c session/b/cpu0 session/b/metadata | head -c 9000 >late.tar");
    why_sim_assert_refused(why_sim_path("late.tar"), NULL,
                           "stops before the CTF trace’s “metadata”");
    why_sim_assert_refused(why_sim_path("session/b"), NULL, "At line 3 in metadata");
    assert_kept("session", WHY_SIM_TICKS - 1, "undecoded-trace=1 truncated=1");

    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path("a.tar"), NULL);
    g_assert_cmpstr(capture->report.entries[WHY_PROBLEM_TRUNCATED].places[0], ==,
                    "the end of “session/a/cpu0”, which is cut off");
}

/* As LTTng's version 1.0: a header, then each packet's offset, sizes in bits, times, and more. */
static void write_index(const char *name)
{
    const uint32_t header[] = {GUINT32_TO_BE(0xc1f1dcc1), GUINT32_TO_BE(1), 0, GUINT32_TO_BE(56)};
    g_autoptr(GString) index = g_string_new_len((const char *)header, sizeof header);
    for (uint64_t i = 0; i < WHY_SIM_TICKS / WHY_SIM_TICKS_PER_PACKET; i++) {
        const uint64_t bits = GUINT64_TO_BE(8 * WHY_SIM_TICK_PACKET_SIZE);
        const uint64_t entry[7] = {GUINT64_TO_BE(i * WHY_SIM_TICK_PACKET_SIZE), bits, bits,
                                   GUINT64_TO_BE(i * 100000), GUINT64_TO_BE((i + 1) * 100000)};
        g_string_append_len(index, (const char *)entry, sizeof entry);
    }
    g_assert_true(g_file_set_contents(why_sim_path(name), index->str, (gssize)index->len, NULL));
}

static void test_cut_between_packets(void)
{
    why_sim_write_ticks("ust");
    why_sim_shell("mkdir ust/index");
    write_index("ust/index/cpu0.idx");
    assert_kept("ust", WHY_SIM_TICKS, "");
    g_assert_no_errno(truncate(why_sim_path("ust/cpu0"), 3L * WHY_SIM_TICK_PACKET_SIZE));
    why_sim_shell("tar -cf ust.tar ust");
    assert_kept("ust", 300, "truncated=1");
    assert_kept("ust.tar", 300, "truncated=1");
}

static void test_damage(void)
{
    const struct {
        long byte;
        uint8_t value;
        size_t events;
        const char *report;
    } cases[] = {
        /* An unknown event, also in the last packet. */
        {offset_of(550), 77, 550, "broken-stream=1"},
        {offset_of(950), 77, 950, "broken-stream=1"},
        /* The top of a time, and then a part that moves it back. */
        {offset_of(550) + WHY_SIM_EVENT_HEAD - 1, 0x70, WHY_SIM_TICKS - 1, "bad-time=1"},
        {offset_of(550) + 6, 0, WHY_SIM_TICKS - 1, "bad-time=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        why_sim_write_ticks("ust");
        why_sim_overwrite("ust/cpu0", cases[i].byte, cases[i].value);
        assert_kept("ust", cases[i].events, cases[i].report);
    }
    /* No packet begins where the last one ends. */
    why_sim_write_ticks("ust");
    why_sim_shell("yes | head -c 4096 >>ust/cpu0");
    assert_kept("ust", WHY_SIM_TICKS, "broken-stream=1");
}

/* Thread 1 is on CPU 0 when its stream ends, and turns up on CPU 1 much later. */
static void test_other_cpus_go_on(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    why_sim_switch(sim, 1, 0, 0, 0, 2);
    why_sim_switch(sim, 0, 10, 0, 0, 1);
    why_sim_add(sim, 0, 20, "sched_waking", "comm=t3 tid=3");
    why_sim_switch(sim, 0, 30, 1, 1, 0);
    why_sim_switch(sim, 1, 80, 2, 1, 1);
    why_sim_switch(sim, 1, 90, 1, 1, 0);
    const char *folder = why_sim_write(sim, "kernel");
    why_sim_shell("truncate -s -5 kernel/cpu0");
    g_autoptr(WhyCapture) capture = why_sim_load(folder, NULL);
    why_assert_text(why_test_dup_report(capture), "truncated=1 lost-events=1");
    why_assert_text(why_test_dup_states(capture, "1"),
                    "running 10-20?, unknown 20-80, running 80-90");
}

int main(int argc, char **argv)
{
    why_sim_test_init(&argc, &argv);
    if (!WHY_HAVE_CTF)
        return why_sim_test_run();
    g_test_add_func("/ctf-streams/cut", test_cut);
    g_test_add_func("/ctf-streams/several-files", test_several_files);
    g_test_add_func("/ctf-streams/cut-archive", test_cut_archive);
    g_test_add_func("/ctf-streams/cut-between-packets", test_cut_between_packets);
    g_test_add_func("/ctf-streams/damage", test_damage);
    g_test_add_func("/ctf-streams/other-cpus-go-on", test_other_cpus_go_on);
    return why_sim_test_run();
}
