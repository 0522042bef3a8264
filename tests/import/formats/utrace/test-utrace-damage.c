/* Whatever happens to a simulated Unreal trace or its load, the result is an error or a sound
 * capture, and what was lost is reported. */
#include "why-utrace-test.h"

#include "why-error.h"
#include "why-stats.h"
#include "why-stream.h"

#define CLOCK WHY_UTRACE_CLOCK
#define TIMERS WHY_UTRACE_TIMERS
#define GOOD_BATCH " CpuProfiler.EventBatchV3 Data='b@1 v2 e2'\n"
#define HEADER_SIZE 12
/* An even size, so that most packets are plain and a changed byte reaches the events. */
#define CHUNK_SIZE 64
#define FIXTURE_SLICES 12

static const char fixture[] = CLOCK TIMERS
    "1 CpuProfiler.MetadataSpec Id=3 NameFormat='c %s %5.1f' FieldNames='x61 tk'\n"
    "1 Misc.BookmarkSpec BookmarkPoint=1 FormatString='%*d %s' FileName=f\n"
    "1 Logging.LogMessageSpec LogPoint=1 FormatString=%.3f\n"
    "1 Counters.Spec Id=1 Name=n\n1 Stats.Spec Id=1 Name=s ShouldClearEveryFrame=1\n"
    "1 GpuProfiler.EventSpec EventType=1 Name=wOld\n"
    "2 $Trace.ThreadGroupBegin Name=g\n2 $Trace.ThreadInfo ThreadId=2 SystemId=9 Name=t\n"
    "2 Misc.BeginFrame Cycle=@1\n"
    "2 bytes x1002000000000000\n2 Cpu.LoadModule Name=m\n2 bytes x1230000000000000\n"
    "2 CpuProfiler.EventBatchV3 Data='b@1 v2 b2 v4 e0 b1 v3 e4 e50'\n"
    "2 CpuProfiler.Metadata Id=1 SpecId=3 Metadata='x61 tv xf93e00'\n"
    "2 Misc.Bookmark Cycle=@4 BookmarkPoint=1 FormatArgs='3 x4141c2 3 7 wé'\n"
    "2 Logging.LogMessage Cycle=@5 LogPoint=1 FormatArgs='1 x84 x0000c03f'\n"
    "2 Misc.RegionBegin Cycle=@6 RegionName=r\n3 Misc.RegionEnd Cycle=@9 RegionName=r\n"
    "2 Counters.SetValueFloat Cycle=@7 Value=1e308 CounterId=1\n"
    "3 Stats.EventBatch2 Data='v8 v@1 v10 v3 v10'\n"
    "2 TaskTrace.Launched Timestamp=@8 TaskId=1 DebugName=j\n"
    "2 TaskTrace.SubsequentAdded Timestamp=@8 TaskId=1 SubsequentId=2\n"
    "2 TaskTrace.WaitingStarted Timestamp=@9 Tasks=1\n2 TaskTrace.WaitingFinished Timestamp=@20\n"
    "3 TaskTrace.Started Timestamp=@10 TaskId=1\n3 TaskTrace.Completed Timestamp=@15 TaskId=1\n"
    "3 GpuProfiler.EventBeginWork GPUTimestampTOP=@20 CPUTimestamp=@19\n"
    "3 GpuProfiler.EventBeginBreadcrumb GPUTimestampTOP=@20\n3 GpuProfiler.EventStats NumDraws=1\n"
    "3 GpuProfiler.EventEndBreadcrumb GPUTimestampBOP=@30\n"
    "3 GpuProfiler.EventEndWork GPUTimestampBOP=@30\n"
    "3 GpuProfiler.SignalFence CPUTimestamp=@30 Value=1\n3 GpuProfiler.EventFrameBoundary\n"
    "3 GpuProfiler.WaitFence QueueId=1 CPUTimestamp=@30 Value=1\n"
    "3 GpuProfiler.EventWait QueueId=1 StartTime=@25 EndTime=@30\n"
    "3 GpuProfiler.Frame2 TimestampBase=@40 Data='B0 x01000000 E5'\n"
    "2 Misc.EndFrame Cycle=@60\n2 CpuProfiler.EndThread Cycle=@61\n";

static WhyCapture *try_bytes(const uint8_t *bytes, size_t len)
{
    g_autoptr(GError) error = NULL;
    const WhyLoadOptions options = {.block_size = g_test_rand_int_range(1, 3000)};
    WhyCapture *capture = why_test_try_bytes(bytes, len, &options, &error);
    if (!capture) {
        g_assert_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
        return NULL;
    }
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    g_assert_nonnull(stats);
    for (WhyStr text = 0; text < why_strings_count(capture->strings); text++)
        g_assert_true(g_utf8_validate(why_capture_text(capture, text), -1, NULL));
    return capture;
}

static size_t next_packet(const GByteArray *file, size_t packet)
{
    return packet + file->data[packet] + (size_t)file->data[packet + 1] * 256;
}

static void test_cut_everywhere(void)
{
    g_autoptr(GByteArray) file = why_test_write_utrace(7, CHUNK_SIZE, fixture);
    uint32_t kept = 0;
    for (size_t len = 0, packet_end = HEADER_SIZE; len <= file->len; len++) {
        g_autoptr(WhyCapture) capture = try_bytes(file->data, len);
        if (len > packet_end)
            packet_end = next_packet(file, packet_end);
        g_assert_cmpuint(capture ? capture->slices.len : 0, >=, kept);
        kept = capture ? capture->slices.len : 0;
        /* A cut between packets that splits no event leaves no trace. */
        if (capture && len != packet_end)
            g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_TRUNCATED].count, >, 0);
        if (len == file->len)
            why_assert_text(why_test_dup_report(capture), "");
    }
    g_assert_cmpuint(kept, ==, FIXTURE_SLICES);
}

static void test_changed_bytes(void)
{
    static const uint8_t telling[] = {0, 1, 2, 3, 6, 0x10, 0x12, '%', 0x3f, 0x7f, 0x80, 0xff};
    const int rounds = g_test_thorough() ? 100000 : 3000;
    g_autoptr(GByteArray) file = why_test_write_utrace(7, CHUNK_SIZE, fixture);
    int loaded = 0;
    for (int round = 0; round < rounds; round++) {
        g_autofree uint8_t *bytes = g_memdup2(file->data, file->len);
        for (int changes = round % 8; changes >= 0; changes--)
            bytes[g_test_rand_int_range(HEADER_SIZE - 1, (int)file->len)] =
                g_test_rand_bit() ? (uint8_t)g_test_rand_int()
                                  : telling[g_test_rand_int_range(0, sizeof telling)];
        g_autoptr(WhyCapture) capture = try_bytes(bytes, file->len);
        loaded += capture != NULL;
    }
    g_assert_cmpint(loaded, >, rounds / 2);
}

static void check_loss(const WhyCapture *capture, const char *report, WhyProblem problem,
                       const char *place)
{
    g_autofree char *slices = why_test_dup_slices(capture);
    why_assert_contains(slices, "Thread 2|0|a 1+2\n");
    why_assert_text(why_test_dup_report(capture), report);
    why_assert_contains(capture->report.entries[problem].places[0], place);
}

static void test_bad_events(void)
{
    static const struct {
        const char *script;
        const char *report;
        WhyProblem problem;
        const char *place;
    } cases[] = {
        {"3 bytes x0f27\n3" GOOD_BATCH, "broken-stream=1", WHY_PROBLEM_BROKEN_STREAM,
         "(stream 3, undeclared event type 4999)"},
        {"2 open" GOOD_BATCH, "truncated=1", WHY_PROBLEM_TRUNCATED, "(stream 2)"},
        {"3 bytes x02200000 7 x06\n", "bad-event=1", WHY_PROBLEM_BAD_EVENT, "(stream 3)"},
        {"0 bytes x00000200 x6300\n", "bad-event=1", WHY_PROBLEM_BAD_EVENT, "(stream 0)"},
        {"1 bytes x63000100 7\n", "bad-event=1", WHY_PROBLEM_BAD_EVENT, "(stream 1)"},
        {"type Misc.BeginFrame S u8:FrameType\n2 Misc.BeginFrame\n", "bad-event=1",
         WHY_PROBLEM_BAD_EVENT, "Misc.BeginFrame"},
        {"2 CpuProfiler.EventBatchV3 Data='r1 v1 v999999999999'\n", "bad-event=1",
         WHY_PROBLEM_BAD_EVENT, "EventBatchV3"},
        {"2 Stats.EventBatch Data='v8 v5'\n", "bad-time=1", WHY_PROBLEM_BAD_TIME, "Stats"},
        {"2 Misc.BeginFrame Cycle=-1\n", "bad-time=1", WHY_PROBLEM_BAD_TIME, "Misc.BeginFrame"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat(CLOCK TIMERS "2" GOOD_BATCH, cases[i].script, NULL);
        g_autoptr(WhyCapture) capture = why_test_load_utrace(7, script);
        g_assert_cmpuint(capture->slices.len, ==, 1);
        check_loss(capture, cases[i].report, cases[i].problem, cases[i].place);
    }
}

static void test_bad_packets(void)
{
    static const uint8_t corrupt[] = {8, 0, 2, 0x80, 50, 0, 0xff, 0xff};
    static const uint8_t too_short[] = {3, 0, 2, 0, 1, 2, 3};
    g_autoptr(GByteArray) file = why_test_write_utrace(7, 999, CLOCK TIMERS "2" GOOD_BATCH);
    const unsigned len = file->len;
    g_autofree char *place = g_strdup_printf("byte %u", len);
    g_autoptr(WhyCapture) unpackable =
        why_test_load_file(g_byte_array_append(file, corrupt, sizeof corrupt));
    check_loss(unpackable, "broken-stream=1", WHY_PROBLEM_BROKEN_STREAM, place);
    g_byte_array_append(g_byte_array_set_size(file, len), too_short, sizeof too_short);
    g_autoptr(WhyCapture) unframed = why_test_load_file(file);
    check_loss(unframed, "bad-packet=1", WHY_PROBLEM_BAD_PACKET, place);
}

static void test_long_text(void)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (int i = 0; i < 30000; i++)
        g_string_append(name, "€");
    g_autofree char *script =
        g_strconcat(CLOCK "2 Misc.RegionBegin Cycle=@1 RegionName=", name->str, NULL);
    g_autoptr(GByteArray) file = why_test_write_utrace(7, 4000, script);
    g_autoptr(WhyCapture) capture = why_test_load_file(file);
    g_string_append(g_string_truncate(name, 65535), "…");
    g_assert_cmpstr(why_slice_name(capture, 0), ==, name->str);
}

static void test_every_budget(void)
{
    g_autoptr(GByteArray) file = why_test_write_utrace(7, CHUNK_SIZE, fixture);
    g_autoptr(WhyCapture) whole = why_test_load_file(file);
    g_autoptr(WhyCapture) capture = NULL;
    /* The table of strings alone takes more than this. */
    for (size_t budget = 300000; !capture; budget += 40) {
        g_autoptr(GError) error = NULL;
        const WhyLoadOptions options = {.memory_budget = budget, .block_size = 256};
        capture = why_test_try_bytes(file->data, file->len, &options, &error);
        if (!capture || budget == 300000)
            g_assert_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY);
    }
    g_autofree char *expected = why_test_dup_everything(whole);
    why_assert_text(why_test_dup_everything(capture), expected);
}

/* Longer than the head by which a format is told, and compressed. */
static GBytes *write_long_gzip(void)
{
    WhyUtraceWriter *writer = why_utrace_writer_new(7, 4000);
    why_utrace_writer_run(writer, CLOCK TIMERS);
    for (int i = 0; i < 5000; i++)
        why_utrace_writer_printf(writer, "%d CpuProfiler.EventBatchV3 Data='b@%d v2 e%d'",
                                 2 + i % 5, 1000 * i, g_test_rand_int_range(1, 999));
    g_autoptr(GByteArray) file = why_utrace_writer_finish(writer);
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    void *packed = g_malloc(file->len);
    size_t read;
    size_t written;
    g_assert_cmpint(g_converter_convert(G_CONVERTER(gzip), file->data, file->len, packed, file->len,
                                        G_CONVERTER_INPUT_AT_END, &read, &written, NULL),
                    ==, G_CONVERTER_FINISHED);
    return g_bytes_new_take(packed, written);
}

static void test_progress_and_cancel(void)
{
    g_autoptr(GBytes) packed = write_long_gzip();
    WhyProgress progress = {0};
    g_autoptr(WhyCapture) capture =
        why_test_try_bytes(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                           &(WhyLoadOptions){.progress = &progress}, NULL);
    g_assert_cmpuint(capture->slices.len, ==, 5000);
    g_assert_cmpuint(progress.bytes_read, ==, g_bytes_get_size(packed));

    g_autoptr(GByteArray) file = why_test_write_utrace(7, 2, fixture);
    WhyProgress plain = {0};
    g_autoptr(WhyCapture) small =
        why_test_try_bytes(file->data, file->len, &(WhyLoadOptions){.progress = &plain}, NULL);
    g_assert_cmpuint(small->slices.len, ==, FIXTURE_SLICES);
    g_assert_cmpuint(file->len, >, WHY_STREAM_HEAD_SIZE);
    g_assert_cmpuint(plain.bytes_read, ==, file->len);

    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(packed);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_null(
        why_load(&(WhyInput){.stream = stream, .name = "test"}, 1, NULL, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/utrace-damage/cut-everywhere", test_cut_everywhere);
    g_test_add_func("/utrace-damage/changed-bytes", test_changed_bytes);
    g_test_add_func("/utrace-damage/bad-events", test_bad_events);
    g_test_add_func("/utrace-damage/bad-packets", test_bad_packets);
    g_test_add_func("/utrace-damage/long-text", test_long_text);
    g_test_add_func("/utrace-damage/every-budget", test_every_budget);
    g_test_add_func("/utrace-damage/progress-and-cancel", test_progress_and_cancel);
    return g_test_run();
}
