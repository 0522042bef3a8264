/* Perfetto traces written by hand, whole and damaged. */
#include "why-formats.h"
#include "why-proto.h"
#include "why-test.h"

#define THREAD "1{10:1 60{1:7 4{1:1 2:2 5'main'}}} "

static const char interning[] =
    THREAD "1{8:1000 11{9:1 11:7 10:1 4{1:1 11{10'x' 4:-3}}} 12{2{1:1 2'a'} 3{1:1 2'k'}} 10:1} "
           "1{10:2 8:2000 12{2{1:1 2'other'}} 11{9:3 11:7 10:1} 999:1} "
           "1{10:1 8:3000 11{9:3 11:7 10:1}} "
           "1{10:1 13:1 8:4000 12{2{1:1 2'b'}} 11{9:3 11:7 10:1}} "
           "1{10:1 8:5000 11{9:2 11:7}} 1{10:1 38{}} ";
static const char clocks[] =
    THREAD "1{10:9 6{1{1:3 2:1000} 1{1:6 2:101000}}} 1{10:9 6{1{1:3 2:20000} 1{1:6 2:220000}}} "
           "1{10:1 13:1 59{58:64 11{11:7}} 6{1{1:3 2:5000} 1{1:64 2:50 3:1 4:1000}}} "
           "1{10:1 8:1 11{9:3 23'a'}} 1{10:1 8:2} 1{10:1 58:3 8:7000 11{9:3 23'b'}} "
           "1{10:1 8:1 11{9:3 23'c'}} 1{10:1 8:20 11{9:3 23'd'}} "
           "1{10:1 58:9 8:300000 11{9:3 23'e'}} ";
static const char loss[] = THREAD
    "1{10:2 42:1 13:1 8:1000 11{9:3 11:7 23'a'}} 1{10:2 42:1 13:2 8:2000 11{9:3 11:7 23'b'}} "
    "1{10:2 8:3000 11{9:3 11:7 23'c'}} 1{10:2 13:3 8:4000 11{9:3 11:7 23'd'}} ";
static const char tracks[] =
    "1{10:1 8:1000 11{9:1 11:21 23'a' 47#5}} 1{10:1 8:2000 11{9:2 11:21}} "
    "1{10:1 8:3000 11{9:3 11:21 23'b' 48#5 2000{1:1}}} 1{10:1 8:4000 11{9:3 11:21 23'c' 48#5}} "
    "1{10:1 8:1000 11{9:4 11:22 30:2}} 1{10:1 8:2000 11{9:4 11:22 30:3}} "
    "1{60{1:21 5:20 2'in'}} 1{60{1:20 2'out'}} 1{60{1:22 2'n' 8{4:10 5:1}}} "
    "1{72{1{1{2'p' 4{1'M' 2{1'on' 3:1 5:8}} "
    "7{1'ext' 2'.perfetto.protos.TrackEvent' 3:2000 5:11 6'.p.M'}}}}} ";
static const char kernel[] = THREAD
    "1{1{1:0 2{1:2000 2:2 3{2'B|1|work\n'}} 2{1:3000 2:2 50{1:9}} 2{1:4000 2:2 3{2'E|1'}} "
    "2{1:4000 2:2 3{2'G|1|lane|job|4'}} 2{1:6000 2:3 51{1:9}} 2{1:7000 2:3 3{2'H|1|lane|4'}} "
    "4{5'main' 5'peer' 1:1000 1:4000 2:0 2:1 3:2 3:3 6:0 6:1}}} ";
static const char tasks_and_gpu[] = THREAD
    "1{10:1 8:1000 11{9:3 11:7 22'whylate' 23'task.started' 4{10'id' 3:4} 4{10'name' 6'T'}}} "
    "1{10:1 8:2000 11{9:3 11:7 22'whylate' 23'task.finished' 4{10'id' 3:4}}} "
    "1{10:1 8:3000 11{9:1 11:7 23'sync' 3000{1:1 2:1}}} 1{10:1 8:9000 11{9:2 11:7}} "
    "1{10:1 8:4000 12{24{1:1 2'q'} 24{1:2 2'draw'}} 53{1:1 2:4000 13:1 14:2}} "
    "1{10:1 8:5000 12{5{1:1 2'f'} 6{1:1 2:1} 7{1:1 2:1 2:1}} 66{2:1 3:2 4:1}} "
    "1{10:1 8:6000 12{20{1:1 2'hello'}} 11{9:3 11:7 23'log' 21{2:1 3:6}}} "
    "1{8:1000 76{3{1:1 2:5 4:1}}} 1{8:3000 76{5{1:1}}} "
    "1{8:1000 76{4{1:2 2:5 4:1 6:4 9:1024}}} 1{8:8000 76{5{1:2}}} ";

static WhyCapture *load(const char *text)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(text);
    g_autoptr(GError) error = NULL;
    WhyCapture *capture =
        why_test_try_bytes(bytes->data, bytes->len, &(WhyLoadOptions){.block_size = 7}, &error);
    g_assert_no_error(error);
    return capture;
}

static void test_interning(void)
{
    g_autoptr(WhyCapture) capture = load(interning);
    why_assert_text(why_test_dup_slices(capture),
                    "main|0|a 1+4\nmain|1|other 2\nmain|1|a 3\nmain|1|b 4\n");
    why_assert_text(why_test_dup_args(capture, 0), "k.x=-3");
    why_assert_text(why_test_dup_report(capture), "unread-packet=1");
}

static void test_large_iids(void)
{
    g_autoptr(WhyCapture) capture = load(
        THREAD
        "1{10:1 8:1000 12{2{1:1 2'a'} 2{1:1729382256910270465 2'b'} 2{1:144115188075855873 2'c'}}} "
        "1{10:1 8:1000 11{9:3 11:7 10:1}} 1{10:1 8:2000 11{9:3 11:7 10:1729382256910270465}} "
        "1{10:1 8:3000 11{9:3 11:7 10:144115188075855873 34:1}} ");
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\nmain|0|b 2\nmain|0|c 3\n");
    why_assert_text(why_test_dup_report(capture), "undefined-id=1");
}

static void test_clocks(void)
{
    g_autoptr(WhyCapture) capture = load(clocks);
    why_assert_text(why_test_dup_slices(capture),
                    "main|0|a 106\nmain|0|b 107\nmain|0|c 109\nmain|0|d 229\nmain|0|e 300\n");
    why_assert_text(why_test_dup_report(capture), "unrelated-clock=1");
}

static void test_loss(void)
{
    g_autoptr(WhyCapture) capture = load(loss);
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\nmain|0|c 3\nmain|0|d 4\n");
    why_assert_text(why_test_dup_report(capture), "lost-packets=1 stateless-packet=1");
}

static void test_late_descriptors(void)
{
    g_autoptr(WhyCapture) capture = load(tracks);
    why_assert_text(why_test_dup_slices(capture),
                    "out / in|0|a 1+1\nout / in|0|b 3\nout / in|0|c 4\n");
    why_assert_text(why_test_dup_edges(capture), "a@1>b@3");
    why_assert_text(why_test_dup_args(capture, why_test_find(capture, "b")), "ext.on=true");
    g_assert_cmpfloat(capture->tracks.at[0].counter->samples[1].value, ==, 50);
}

static void test_kernel(void)
{
    g_autoptr(WhyCapture) capture = load(kernel);
    g_autofree char *slices = why_test_dup_slices(capture);
    why_assert_contains(slices, "main|0|Running 1+4\n");
    why_assert_contains(slices, "main|0|work 2+2\n");
    why_assert_contains(slices, "lane|0|job 4+3\n");
    why_assert_text(why_test_dup_edges(capture), "binder transaction@3>binder received@6");
    g_assert_cmpuint(capture->counts.threads, ==, 2);
}

static void test_tasks_and_gpu(void)
{
    g_autoptr(WhyCapture) capture = load(tasks_and_gpu);
    g_assert_cmpuint(capture->tasks.list.len, ==, 1);
    why_assert_text(why_test_dup_edges(capture), "sync@3>draw@4 draw@8>Waiting for the GPU@9");
    g_assert_cmpuint(capture->stacks.len, ==, 2);
    g_assert_cmpstr(why_capture_text(capture, capture->log.at[0].text), ==, "hello");
    g_assert_cmpint(capture->log.at[0].level, ==, WHY_LOG_ERROR);
    g_assert_cmpint(capture->frame_series.at[0].frames[0].status, ==, WHY_FRAME_DROPPED);
    g_assert_cmpint(capture->frame_series.at[0].frames[0].budget, ==, 2000);
}

static void test_zstd_packets(void)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(THREAD "1{10:1 8:1000 11{9:3 11:7 23'a'}}");
    const uint8_t len = bytes->len;
    /* A packet with field 133, which holds a zstd frame of one stored block. */
    const uint8_t head[] = {0x0a,     len + 12, 0xaa, 0x08, len + 9, 0x28,
                            0xb5,     0x2f,     0xfd, 0x20, len,     (uint8_t)(len << 3 | 1),
                            len >> 5, 0};
    g_byte_array_prepend(bytes, head, sizeof head);
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, bytes->len, NULL, NULL);
    g_assert_nonnull(capture);
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\n");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_text_is_no_trace(void)
{
    static const char *const texts[] = {
        "\n", "\n\n\n", "\n{\"traceEvents\":[]}", "\n\tPP\n", "\n# tracer: nop\n", "\n\"é\""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const WhyFormat *format =
            why_format_detect((const uint8_t *)texts[i], strlen(texts[i]), NULL);
        g_assert_cmpstr(format ? format->id : "", !=, "perfetto");
    }
}

static void test_cuts(void)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(interning);
    uint32_t kept = 0;
    for (size_t len = 1; len < bytes->len; len++) {
        g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, len, NULL, NULL);
        g_assert_cmpuint(capture ? capture->slices.len : 0, >=, kept);
        kept = capture ? capture->slices.len : 0;
        if (capture && len + 1 == bytes->len)
            why_assert_text(why_test_dup_report(capture), "truncated=1");
    }
    g_assert_cmpuint(kept, ==, 4);
}

static void test_corruption(void)
{
    const char *const texts[] = {interning, clocks, loss, tracks, kernel, tasks_and_gpu};
    const int rounds = g_test_thorough() ? 12000 : 600;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int loaded = 0;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GByteArray) bytes = why_proto_encode(texts[round % G_N_ELEMENTS(texts)]);
        for (int i = 0; i < 3; i++)
            bytes->data[g_rand_int_range(random, 0, (int)bytes->len)] ^= 1
                                                                         << g_rand_int(random) % 8;
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, bytes->len, NULL, &error);
        g_assert_true(!capture != !error);
        loaded += capture != NULL;
    }
    g_assert_cmpint(loaded, >, rounds / 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/perfetto/interning", test_interning);
    g_test_add_func("/perfetto/large-iids", test_large_iids);
    g_test_add_func("/perfetto/clocks", test_clocks);
    g_test_add_func("/perfetto/loss", test_loss);
    g_test_add_func("/perfetto/late-descriptors", test_late_descriptors);
    g_test_add_func("/perfetto/kernel", test_kernel);
    g_test_add_func("/perfetto/tasks-and-gpu", test_tasks_and_gpu);
    g_test_add_func("/perfetto/zstd-packets", test_zstd_packets);
    g_test_add_func("/perfetto/text-is-no-trace", test_text_is_no_trace);
    g_test_add_func("/perfetto/cuts", test_cuts);
    g_test_add_func("/perfetto/corruption", test_corruption);
    return g_test_run();
}
