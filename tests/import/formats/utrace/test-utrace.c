/* The Unreal reader, on simulated files. They show that it follows the format as it is known. */
#include "why-sched-test.h"
#include "why-utrace-test.h"

#include "why-error.h"
#include "why-gpu.h"
#include "why-tasks.h"

#define CLOCK WHY_UTRACE_CLOCK
#define TIMERS WHY_UTRACE_TIMERS

static void check(unsigned protocol, const char *script, const char *slices, const char *report)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(protocol, script);
    g_assert_cmpstr(capture->sources.at[0].format, ==, "utrace");
    why_assert_text(why_test_dup_slices(capture), slices);
    why_assert_text(why_test_dup_report(capture), report);
}

static WhyTime microseconds(const WhyCapture *capture, WhyTime time)
{
    return (capture->origin + time) / WHY_MICROSECOND;
}

static const char *detail_of(const WhyCapture *capture, const char *name)
{
    return why_capture_text(capture,
                            why_slice_label(capture, why_test_find(capture, name))->detail);
}

/* Scopes */

static void test_protocols(void)
{
    static const char slices[] = "Thread 2|0|a 10+90\n"
                                 "Thread 2|1|LoadModule 20+60\n"
                                 "Thread 2|2|b 30+5\n";
    check(5,
          CLOCK TIMERS "2 $Trace.ThreadTiming BaseTimestamp=15\n"
                       "2 bytes x1005000000000000\n2 Cpu.LoadModule\n2 bytes x183c000000000000\n"
                       "2 CpuProfiler.EventBatch Data='B@10 v1 B20 v2'\n"
                       "2 CpuProfiler.EndCapture Data='E5 E65'\n",
          slices, "");
    check(6,
          CLOCK TIMERS "type Cpu.LoadModule N ref:Key wide:Name\n"
                       "2 bytes x1014000000000000\n2 Cpu.LoadModule\n2 bytes x183c000000000000\n"
                       "2 CpuProfiler.EventBatchV2 Data='b@10 v1 b20 v2 e5 e65'\n",
          slices, "");
    check(7,
          CLOCK TIMERS "2 bytes x1014000000000000\n2 Cpu.LoadModule\n2 bytes x1250000000000000\n"
                       "2 CpuProfiler.EventBatchV3 Data='b@10 v2 b20 v4'\n"
                       "2 CpuProfiler.EventBatchV3 Data='e@35 e65'\n",
          slices, "");
}

static void expect_refusal(const GByteArray *file, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(why_test_try_bytes(file->data, file->len, NULL, &error));
    g_assert_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
    why_assert_contains(error->message, part);
}

static void test_refusals(void)
{
    static const struct {
        unsigned protocol;
        const char *script;
        const char *message;
    } cases[] = {
        {4, CLOCK, "protocol 4 and transport 4"},
        {8, CLOCK, "protocol 8 and transport 4"},
        {7, "2 Misc.BeginFrame Cycle=5", "how fast its clock runs"},
        {7, "1 $Trace.NewTrace StartCycle=1", "(stream 1, $Trace.NewTrace)"},
        {7, CLOCK TIMERS "2 Memory.MemoryScope", "has no events"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) file = why_test_write_utrace(cases[i].protocol, 99, cases[i].script);
        expect_refusal(file, cases[i].message);
    }
    g_autoptr(GByteArray) file = why_test_write_utrace(7, 99, CLOCK "2 Misc.BeginFrame Cycle=@5");
    file->data[10] = 2;
    expect_refusal(file, "protocol 7 and transport 2");
    expect_refusal(g_byte_array_set_size(file, 9), "inside its header");
    file->data[0] = 'T', file->data[1] = 'R', file->data[2] = 'C', file->data[3] = '2';
    expect_refusal(file, "big-endian");
}

/* The older header, a sync packet, and packets that are flagged with and without a number. */
static void test_other_framing(void)
{
    static const uint8_t start[] = "ECRT\3\5"
                                   "\4\0\xff\x7f\11\0\0\0\0\0\0\0"
                                   "\4\0\xff\x7f";
    g_autoptr(GByteArray) file =
        why_test_write_utrace(5, 99, CLOCK TIMERS "2 CpuProfiler.EventBatch Data='B@1 v1 E2'");
    g_byte_array_prepend(g_byte_array_remove_range(file, 0, 12), start, sizeof start - 1);
    g_autoptr(WhyCapture) capture = why_test_load_file(file);
    why_assert_text(why_test_dup_slices(capture), "Thread 2|0|a 1+2\n");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_clock(void)
{
    /* At 3 GHz, 100 days and 5 cycles; and 1 cycle before the start, which rounds down. */
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, "type $Trace.NewTrace N f64:StartDateTime u64:CycleFrequency u64:StartCycle\n"
           "2 Misc.Bookmark Cycle=@25920000000000005\n2 Misc.Bookmark Cycle=@3\n"
           "2 Misc.Bookmark Cycle=@-1\n"
           "3 $Trace.NewTrace StartCycle=@0 CycleFrequency=3000000000 StartDateTime=1000.5\n");
    g_assert_cmpint(capture->origin, ==, -1);
    g_assert_cmpint(capture->origin + capture->slices.start[1], ==, 1);
    g_assert_cmpint(capture->origin + capture->duration, ==, 8640000 * WHY_SECOND + 1);
    g_assert_cmpint(capture->sources.at[0].clock_base, ==, 1000500 * WHY_MILLISECOND);
}

static void test_threads(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, CLOCK "0x3ffe $Trace.ThreadInfo ThreadId=5 SystemId=70 SortHint=-1 Name=Main\n"
                 "2 $Trace.ThreadGroupBegin Name=Pool\n"
                 "2 $Trace.ThreadInfo ThreadId=2 SystemId=71 SortHint=9 Name='Wörker 1'\n"
                 "2 $Trace.ThreadGroupEnd\n"
                 "3 $Trace.ThreadInfo ThreadId=3 SystemId=71 SortHint=9 Name=Caf\xe9\n"
                 "2 Misc.BeginFrame Cycle=@1\n3 Misc.BeginFrame Cycle=@1\n"
                 "4 Misc.BeginFrame Cycle=@1\n5 Misc.BeginFrame Cycle=@1\n");
    g_autoptr(GString) text = g_string_new(NULL);
    for (const WhyTrack *track = capture->tracks.at;
         track < capture->tracks.at + capture->tracks.len; track++)
        g_string_append_printf(
            text, "%s/%s=%s ", why_capture_text(capture, capture->groups.at[track->group].name),
            why_capture_text(capture, track->name), why_capture_text(capture, track->tid));
    g_assert_cmpstr(text->str, ==,
                    "Unreal/Main=70 Unreal/Café=71#3 Unreal/Thread 4=#4 Pool/Wörker 1=71 ");
}

static void test_batches(void)
{
    /* A late start: differences before any whole value, and an end without its begin. */
    check(7, CLOCK TIMERS "2 CpuProfiler.EventBatchV3 Data='e4 b1 v2 b0 v4 e0 e3 b1 v18'",
          "Thread 2|0|a 5+3\nThread 2|0|(no name) 9+?\nThread 2|1|b 5+0\n",
          "stray-end=1 undefined-id=1 unfinished=1");
    check(7,
          CLOCK TIMERS "1 CpuProfiler.EventSpec Id=4000000000 Name=far\n"
                       "2 CpuProfiler.EventBatchV3 Data='b@1 v2 b1 v8000000000'\n"
                       "2 CpuProfiler.EndThread Cycle=@9\n"
                       "2 CpuProfiler.EventBatchV3 Data='b@10 v2 e1'\n",
          "Thread 2|0|a 1+8\nThread 2|1|far 2+7\n", "after-thread-end=1");
    check(7, CLOCK TIMERS "2 CpuProfiler.EventBatchV3 Data='r@1 v77 v1 b1 v2 e1 s1 v1'",
          "Thread 2|0|Coroutine 1+3\nThread 2|1|(no name) 1+3\nThread 2|2|a 2+1\n", "");
}

static void test_metadata(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, CLOCK "1 CpuProfiler.EventSpec Id=1 Name=Tick File=World.cpp Line=12\n"
                 "1 CpuProfiler.MetadataSpec Id=2 NameFormat='Load %s (%d, %.2f)' "
                 "FieldNames='x64 tPath x63 tLod'\n"
                 "1 CpuProfiler.MetadataSpec Id=3 Name=Odd NameFormat=%d\n"
                 "2 CpuProfiler.EventBatchV3 Data='b@1 v2 b1 v15 b1 v1601 e1 e1 e1'\n"
                 "3 CpuProfiler.Metadata Id=7 SpecId=2 "
                 "Metadata='x63 tmap x3903e7 xf93e00 xf5 xfa47c35000 x420102'\n"
                 "2 CpuProfiler.Metadata Id=800 SpecId=3 Metadata=x8101\n");
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 2|0|Tick 1+5\nThread 2|1|Load 2+3\nThread 2|2|Odd 3+1\n");
    why_assert_text(why_test_dup_args(capture, 0), "source=World.cpp:12");
    why_assert_text(why_test_dup_args(capture, 1),
                    "Path=map Lod=-1000 2=1.5 3=true 4=100000 5=0102");
    g_assert_cmpstr(detail_of(capture, "Load"), ==, "map (-1000, 1.50)");
    g_assert_cmpstr(detail_of(capture, "Odd"), ==, "");
    why_assert_text(why_test_dup_report(capture), "bad-values=1");
}

static void test_markers(void)
{
    /* A leave with nothing open; an untimed tag inside a scope; an empty pair; one left open. */
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, "1 $Trace.NewTrace StartCycle=256 CycleFrequency=1000000\n"
           "type Cpu.Cook N i32:Count wide:Asset f64:Share\n"
           "2 bytes x0a x0c0501000000000000\n2 Cpu.Cook Count=-3 Asset=🌲 Share=0.25\n"
           "2 bytes x08\n2 Memory.MemoryScope\n2 bytes x0a x080a x0e0901000000000000\n"
           "2 Cpu.Cook\n2 bytes x100a000000000000\n2 Cpu.LoadModule\n");
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 2|0|Cook 5+4\nThread 2|0|LoadModule 10+?\n");
    why_assert_text(why_test_dup_args(capture, 0), "Count=-3 Asset=🌲 Share=0.25");
    g_assert_cmpstr(detail_of(capture, "Cook"), ==, "🌲");
    why_assert_text(why_test_dup_report(capture), "unfinished=1 unread-event=2");

    /* Before protocol 7, a recording that began late has lost the markers' base. */
    check(6,
          CLOCK TIMERS "2 CpuProfiler.EventBatchV2 Data='b@500 v1 e1'\n"
                       "2 bytes x1005000000000000\n2 Cpu.LoadModule\n2 bytes x1801000000000000\n",
          "Thread 2|0|a 500+1\n", "bad-time=1");
}

/* The outer batch comes first, though the inner one is whole before it. */
static void test_event_within_event(void)
{
    check(7,
          CLOCK TIMERS "2 open CpuProfiler.EventBatchV3 Data='b@1'\n"
                       "2 CpuProfiler.EventBatchV3 Data='b1 v4 e1 e1'\n"
                       "2 bytes x02200000 v2 x06\n",
          "Thread 2|0|a 1+3\nThread 2|1|b 2+1\n", "");
}

/* Landmarks */

static void check_frame(const WhyCapture *capture, size_t series, const char *name, WhyRange range)
{
    const WhyFrameSeries *found = &capture->frame_series.at[series];
    g_assert_cmpstr(found->name, ==, name);
    g_assert_cmpuint(found->len, ==, 1);
    g_assert_cmpint(microseconds(capture, found->frames[0].start), ==, range.start);
    g_assert_cmpint(microseconds(capture, found->frames[0].end), ==, range.end);
}

static void test_frames(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7,
        CLOCK "2 Misc.BeginFrame Cycle=@20 FrameType=1\n2 Misc.EndFrame Cycle=@45 FrameType=1\n"
              "3 Misc.EndFrame Cycle=@5\n3 Misc.BeginFrame Cycle=@10\n3 Misc.EndFrame Cycle=@30");
    g_assert_cmpuint(capture->frame_series.len, ==, 2);
    check_frame(capture, 0, "Game", (WhyRange){10, 30});
    check_frame(capture, 1, "Render", (WhyRange){20, 45});
    why_assert_text(why_test_dup_report(capture), "lone-mark=1");

    g_autoptr(WhyCapture) old = why_test_load_utrace(
        5, CLOCK "type Misc.BeginRenderFrame S u8[]:Data\ntype Misc.EndRenderFrame S u8[]:Data\n"
                 "2 Misc.BeginRenderFrame Data=v@7\n2 Misc.EndRenderFrame Data=v200\n");
    check_frame(old, 0, "Render", (WhyRange){7, 207});
}

static void test_regions_and_bookmarks(void)
{
    check(7,
          CLOCK "3 Misc.RegionBegin Cycle=@1 RegionName=Load\n"
                "2 Misc.RegionEnd Cycle=@6 RegionName=Load\n"
                "2 Misc.RegionBeginWithId CycleAndId=@2 RegionName=Stream\n"
                "2 Misc.RegionBeginWithId CycleAndId=@3 RegionName=Stream\n"
                "3 Misc.RegionEndWithId Cycle=@8 RegionId=@2\n"
                "3 Misc.RegionEndWithId Cycle=@9 RegionId=@3\n"
                "3 Misc.RegionEndWithId Cycle=@9 RegionId=@4\n"
                "1 Misc.BookmarkSpec BookmarkPoint=9 FormatString='Map %s'\n"
                "2 Misc.Bookmark Cycle=@4 BookmarkPoint=9 FormatArgs='1 xc2 wDock'\n"
                "2 Misc.Bookmark Cycle=@5 BookmarkPoint=8 FormatArgs='2 xc2 x41 wLost 7'\n",
          "Bookmarks|0|Map Dock 4\nBookmarks|0|Lost 7 5\n"
          "Load|0|Load 1+5\nStream|0|Stream 2+6\nStream|0|Stream 3+6\n",
          "stray-async=1 undefined-id=1");
}

static void test_log(void)
{
    static const struct {
        const char *format;
        const char *values;
        const char *text;
    } lines[] = {
        {"%d %u %llx %I64d", "4 x44444848 xfeffffff xfeffffff xff00000000000000 x0700000000000000",
         "-2 4294967294 ff 7"},
        {"[%5d|%-4d|%04d|%+d|%.3d|%#X]", "6 x414141414141 1 2 xfd 4 5 171",
         "[    1|2   |-003|+4|005|0XAB]"},
        {"%.2f %8.1e %g%%", "3 x848888 x0000c03f x0000000000408fc0 x000000000000d03f",
         "1.50 -1.0e+03 0.25%"},
        {"%*s|%.2s|%hs|%c", "5 x41c2c2c141 4 wé wüber tplain 0 65", "   é|üb|plain|A"},
        {"%s", "1 xc2 x00d8 x4100 x0000",
         "\xef\xbf\xbd"
         "A"},
        {"%s %d %n %s 100%", "2 x41c2 9 wtext", "9 text %n %s 100%"},
        {"none", "1 x41 1", "none"},
        {"%d %s", "2 x41c2 1 x41", "1 %s"},
    };
    g_autoptr(GString) script =
        g_string_new(CLOCK "1 Logging.LogCategory CategoryPointer=5 Name=LogNet\n");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(script,
                               "1 Logging.LogMessageSpec LogPoint=%zu CategoryPointer=5 Line=3 "
                               "FileName=Net.cpp Verbosity=%zu FormatString='%s'\n"
                               "2 Logging.LogMessage LogPoint=%zu Cycle=@%zu FormatArgs='%s'\n",
                               i, 64 + i, lines[i].format, i, i, lines[i].values);
    g_autoptr(WhyCapture) capture = why_test_load_utrace(7, script->str);
    static const WhyLogLevel levels[] = {WHY_LOG_INFO,    WHY_LOG_FATAL,  WHY_LOG_ERROR,
                                         WHY_LOG_WARNING, WHY_LOG_INFO,   WHY_LOG_INFO,
                                         WHY_LOG_VERBOSE, WHY_LOG_VERBOSE};
    g_assert_cmpuint(capture->log.len, ==, G_N_ELEMENTS(lines));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const WhyLogLine *line = &capture->log.at[i];
        g_assert_cmpstr(why_capture_text(capture, line->text), ==, lines[i].text);
        g_assert_cmpstr(why_capture_text(capture, line->category), ==, "LogNet");
        g_assert_cmpstr(why_capture_text(capture, line->origin), ==, "Net.cpp:3");
        g_assert_cmpint(line->level, ==, levels[i]);
    }
    why_assert_text(why_test_dup_report(capture), "bad-values=1");
}

/* Counters */

static char *dup_counters(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyCounter *counter = capture->tracks.at[track].counter;
        if (!counter)
            continue;
        g_string_append_printf(text, "%s%s:", why_track_name(capture, track),
                               counter->unit == WHY_UNIT_BYTES ? " (bytes)" : "");
        for (uint32_t i = 0; i < counter->len; i++)
            g_string_append_printf(text, " %g@%d", counter->samples[i].value,
                                   (int)microseconds(capture, counter->samples[i].time));
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static void test_counters(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, CLOCK "1 Counters.Spec Id=1 Name=Heap DisplayHint=1\n1 Counters.Spec Id=2 Name=Heap\n"
                 "1 Counters.Spec Id=3 Name=Unused\n"
                 "2 Counters.SetValueInt Cycle=@5 Value=-7 CounterId=1\n"
                 "3 Counters.SetValueInt Cycle=@2 Value=9 CounterId=1\n"
                 "3 Counters.SetValueFloat Cycle=@3 Value=0.5 CounterId=2\n"
                 "3 Counters.SetValueFloat Cycle=@4 Value=nan CounterId=2\n"
                 "3 Counters.SetValueInt Cycle=@6 Value=1 CounterId=8\n");
    why_assert_text(dup_counters(capture), "#8: 1@6\nHeap (bytes): 9@2 -7@5\nHeap #2: 0.5@3\n");
    why_assert_text(why_test_dup_report(capture), "bad-counter-value=1 undefined-id=1");
}

static void test_stats(void)
{
    /* A record begins with eight times the id, plus the operation. */
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, CLOCK "1 Stats.Spec Id=1 Name=Draws ShouldClearEveryFrame=1\n"
                 "1 Stats.Spec Id=2 Name=Pool IsMemory=1\n"
                 "2 Stats.EventBatch2 Data='v8 v@1 v10 v3 v10 v19 v1 v200'\n"
                 "2 Stats.EventBatch2 Data='v8 v@12 v20 v1 x000000000000e03f'\n"
                 "3 Stats.EventBatch Data='v8 v@2 v17 v5'\n"
                 "3 Stats.EventBatch Data='v18 v1 v3 v21 v22 x0000000000000040'\n"
                 "2 Misc.BeginFrame Cycle=@10\n2 Misc.EndFrame Cycle=@19\n"
                 "2 Misc.BeginFrame Cycle=@20\n2 Misc.EndFrame Cycle=@29\n");
    why_assert_text(dup_counters(capture), "Draws: 1@1 2@2 7@4 0@10 1@12 0@20\n"
                                           "Pool (bytes): 100@5 99@7 97@8 97.5@13 2@30\n");
    why_assert_text(why_test_dup_report(capture), "");
}

/* Tasks */

static void test_tasks(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7,
        CLOCK "type TaskTrace.WaitingStarted S u32[]:Tasks u64:Timestamp\n"
              "type TaskTrace.NestedAdded S u32:NestedId u32:TaskId u64:Timestamp\n"
              "2 TaskTrace.Launched Timestamp=@1 TaskId=0 DebugName=First Tracked=1 "
              "ThreadToExecuteOn=0x4ff TaskSize=48\n"
              "2 TaskTrace.Launched Timestamp=@2 TaskId=1 DebugName=Then ThreadToExecuteOn=0x102\n"
              "2 TaskTrace.SubsequentAdded Timestamp=@2 TaskId=0 SubsequentId=1\n"
              "2 TaskTrace.SubsequentAdded Timestamp=@2 TaskId=0 SubsequentId=-1\n"
              "2 TaskTrace.WaitingStarted Timestamp=@3 Tasks='1 -1'\n"
              "2 TaskTrace.WaitingFinished Timestamp=@12\n"
              "3 TaskTrace.Started Timestamp=@4 TaskId=0\n"
              "3 TaskTrace.NestedAdded Timestamp=@5 TaskId=0 NestedId=2\n"
              "3 TaskTrace.Completed Timestamp=@6 TaskId=2\n"
              "3 TaskTrace.Completed Timestamp=@7 TaskId=0\n"
              "4 TaskTrace.Started Timestamp=@9 TaskId=1\n"
              "4 TaskTrace.Completed Timestamp=@11 TaskId=1\n");
    why_assert_text(why_test_dup_slices(capture), "Thread 2|0|Waiting for tasks 3+9\n"
                                                  "Thread 3|0|First 4+3\nThread 4|0|Then 9+2\n");
    g_assert_cmpuint(capture->tasks.list.len, ==, 3);
    const WhyTask *first = why_task(capture, 0);
    const WhyTask *then = why_task(capture, 1);
    g_assert_true(first->tracked && !first->pinned && first->size == 48);
    g_assert_true(!then->tracked && then->pinned);
    g_assert_cmpstr(why_capture_text(capture, then->target), ==, "RenderThread");
    g_assert_cmpuint(why_task_blocker(capture, 1, WHY_PREREQUISITES), ==, 0);
    g_assert_cmpuint(why_task_relatives(capture, 0, WHY_NESTED).len, ==, 1);
    g_assert_cmpuint(capture->awaited.len, ==, 1);
    g_assert_cmpuint(capture->awaited.at[0], ==, 1);
}

/* The GPU */

static const WhyQueue *queue_at(const WhyCapture *capture, size_t index)
{
    return capture->tracks.at[capture->queues.at[index]].queue;
}

static void test_gpu_queues(void)
{
    /* Two threads take turns with the events, and the serials wrap among them. */
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7,
        CLOCK "serial 0xfffffd\n"
              "1 GpuProfiler.EventBreadcrumbSpec SpecId=1 StaticName=Frame NameFormat='Frame %d' "
              "FieldNames='x61 tN'\n"
              "1 GpuProfiler.EventBreadcrumbSpec SpecId=2 StaticName=Sky\n"
              "3 GpuProfiler.EventBeginWork GPUTimestampTOP=@10 CPUTimestamp=@8\n"
              "3 GpuProfiler.EventBeginBreadcrumb SpecId=1 GPUTimestampTOP=@10 Metadata=7\n"
              "3 GpuProfiler.EventBeginBreadcrumb SpecId=2\n"
              "2 GpuProfiler.EventStats NumDraws=1 NumPrimitives=30\n"
              "3 GpuProfiler.EventEndBreadcrumb\n"
              "2 GpuProfiler.EventBeginBreadcrumb SpecId=2 GPUTimestampTOP=@9\n"
              "3 GpuProfiler.EventStats NumDraws=2\n"
              "2 GpuProfiler.EventEndBreadcrumb GPUTimestampBOP=@20\n"
              "3 GpuProfiler.EventEndBreadcrumb GPUTimestampBOP=@20\n"
              "2 GpuProfiler.EventEndWork GPUTimestampBOP=@20\n"
              "2 GpuProfiler.EventStats NumDraws=4\n"
              "2 GpuProfiler.SignalFence CPUTimestamp=@20 Value=5\n"
              "3 GpuProfiler.EventFrameBoundary FrameNumber=7\n"
              "2 GpuProfiler.WaitFence QueueId=0x20101 CPUTimestamp=@20 Value=5\n"
              "3 GpuProfiler.EventWait QueueId=0x20101 StartTime=@12 EndTime=@20\n"
              "2 GpuProfiler.WaitFence QueueId=0x20101 CPUTimestamp=@25 Value=5\n");
    why_assert_text(why_test_dup_slices(capture), "GPU0-Graphics0|0|GPU work 10+10\n"
                                                  "GPU0-Graphics0|0|Frame 10+10\n"
                                                  "GPU0-Graphics0|1|Sky 10+10\n"
                                                  "GPU1-Compute2|0|Waiting for a fence 12+8\n");
    why_assert_text(why_test_dup_args(capture, 1), "N=7 draws=1 primitives=30");
    why_assert_text(why_test_dup_args(capture, 2), "draws=2");
    g_assert_cmpstr(detail_of(capture, "Frame"), ==, "7");
    why_assert_text(why_test_dup_edges(capture),
                    "GPU work@20>Waiting for a fence@20 GPU work@20>-@25");
    why_assert_text(why_test_dup_report(capture), "backward-gpu-time=1 untimed-gpu-event=2");

    const WhyQueue *graphics = queue_at(capture, 0);
    g_assert_cmpint(graphics->boundaries.at[0].number, ==, 7);
    g_assert_cmpint(microseconds(capture, graphics->boundaries.at[0].time), ==, 20);
    const WhyRange frame = {0, graphics->boundaries.at[0].time};
    g_assert_cmpuint(why_queue_draw_counts(graphics, frame).of[WHY_DRAWS], ==, 7);
}

/* Thread 2 is silent while the serials go round more than once. */
static void test_silent_thread(void)
{
    check(7,
          CLOCK "2 GpuProfiler.EventBeginBreadcrumb GPUTimestampTOP=@1\nflush\n"
                "serial 0x600000\n3 Misc.BeginFrame Cycle=@2\nflush\n"
                "serial 0xc00000\n3 Misc.EndFrame Cycle=@3\nflush\n"
                "serial 0xfffff0\n2 GpuProfiler.EventEndBreadcrumb GPUTimestampBOP=@4\n",
          "GPU0-Graphics0|0|(no name) 1+3\n", "");
}

static void test_old_gpu(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        6, CLOCK "1 GpuProfiler.EventSpec EventType=900 Name=wScene\n"
                 "1 GpuProfiler.EventSpec EventType=7 Name=wBloom\n"
                 "2 GpuProfiler.Frame CalibrationBias=-500 TimestampBase=@600 "
                 "RenderingFrameNumber=4 Data='B0 x84030000 B10 x07000000 E20 E5'\n"
                 "2 GpuProfiler.Frame CalibrationBias=-510 TimestampBase=@640 "
                 "RenderingFrameNumber=5 Data='B0 x84030000 E30'\n"
                 "2 GpuProfiler.Frame TimestampBase=@4000000000 Data='B0 x07000000 E1'\n"
                 "2 GpuProfiler.Frame2 TimestampBase=@-1 Data='B0 x07000000 E1'\n"
                 "2 GpuProfiler.Frame2 TimestampBase=@200 RenderingFrameNumber=5 "
                 "Data='B0 x07000000 E8'\n");
    why_assert_text(why_test_dup_slices(capture),
                    "GPU0-Graphics0|0|Scene 100+35\nGPU0-Graphics0|0|Scene 135+25\n"
                    "GPU0-Graphics0|1|Bloom 110+20\nGPU1-Graphics0|0|Bloom 200+8\n");
    why_assert_text(why_test_dup_report(capture), "bad-time=2 backward-gpu-time=1");
    const WhyQueue *first = queue_at(capture, 0);
    g_assert_cmpint(why_queue_split(first, (WhyRange){0, capture->duration}).busy, ==,
                    60 * WHY_MICROSECOND);
    g_assert_cmpuint(first->boundaries.len, ==, 2);
    g_assert_cmpint(first->boundaries.at[1].number, ==, 5);
}

static void test_context_switches(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_utrace(
        7, CLOCK TIMERS
        "type PlatformEvent.ContextSwitch N u64:StartTime u64:EndTime u32:ThreadId u8:CoreNumber\n"
        "type PlatformEvent.ThreadName N u32:ThreadId u32:ProcessId wide:Name\n"
        "1 $Trace.ThreadInfo ThreadId=2 SystemId=500 Name=GameThread\n"
        "2 CpuProfiler.EventBatchV2 Data='b@10 v1 e40'\n"
        "3 PlatformEvent.ContextSwitch StartTime=@30 EndTime=@50 ThreadId=500 CoreNumber=1\n"
        "3 PlatformEvent.ContextSwitch StartTime=@10 EndTime=@20 ThreadId=500 CoreNumber=0\n"
        "3 PlatformEvent.ContextSwitch StartTime=@20 EndTime=@40 ThreadId=91 CoreNumber=0\n"
        "3 PlatformEvent.ContextSwitch StartTime=@40 EndTime=@50 ThreadId=0 CoreNumber=0\n"
        "3 PlatformEvent.ContextSwitch StartTime=@9 EndTime=@8 ThreadId=91 CoreNumber=0\n"
        "3 PlatformEvent.ThreadName ThreadId=91 ProcessId=90 Name='C:\\Windows\\dwm.exe'\n"
        "3 PlatformEvent.ThreadName ThreadId=500 ProcessId=499 Name=Game.exe\n");
    why_assert_text(why_test_dup_tracks(capture),
                    "CPUs: CPU 0, CPU 1; dwm.exe 90: dwm.exe; Unreal: GameThread");
    why_assert_text(why_test_dup_states(capture, "500"),
                    "running 10-20, unknown 20-30, running 30-50");
    why_assert_text(why_test_dup_vertices(capture, "500"), "");
    g_autofree char *slices = why_test_dup_slices(capture);
    g_assert_true(g_str_has_prefix(slices, "CPU 0|0|GameThread 10+10\nCPU 0|0|dwm.exe 20+20\n"
                                           "CPU 1|0|GameThread 30+20\n"));
    g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_BAD_EVENT].count, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/utrace/protocols", test_protocols);
    g_test_add_func("/utrace/refusals", test_refusals);
    g_test_add_func("/utrace/other-framing", test_other_framing);
    g_test_add_func("/utrace/clock", test_clock);
    g_test_add_func("/utrace/threads", test_threads);
    g_test_add_func("/utrace/batches", test_batches);
    g_test_add_func("/utrace/metadata", test_metadata);
    g_test_add_func("/utrace/markers", test_markers);
    g_test_add_func("/utrace/event-within-event", test_event_within_event);
    g_test_add_func("/utrace/frames", test_frames);
    g_test_add_func("/utrace/regions-and-bookmarks", test_regions_and_bookmarks);
    g_test_add_func("/utrace/log", test_log);
    g_test_add_func("/utrace/counters", test_counters);
    g_test_add_func("/utrace/stats", test_stats);
    g_test_add_func("/utrace/tasks", test_tasks);
    g_test_add_func("/utrace/gpu-queues", test_gpu_queues);
    g_test_add_func("/utrace/silent-thread", test_silent_thread);
    g_test_add_func("/utrace/old-gpu", test_old_gpu);
    g_test_add_func("/utrace/context-switches", test_context_switches);
    return g_test_run();
}
