/* What the tests of the Unreal reader share. Their files are simulated: see why-utrace-writer.h. */
#pragma once

#include "why-test.h"
#include "why-utrace-writer.h"

/* A cycle is a microsecond. */
#define WHY_UTRACE_CLOCK "1 $Trace.NewTrace StartCycle=@0 CycleFrequency=1000000\n"
#define WHY_UTRACE_TIMERS                                                                          \
    "1 CpuProfiler.EventSpec Id=1 Name=a\n"                                                        \
    "1 CpuProfiler.EventSpec Id=2 Name=b\n"

static inline GByteArray *why_test_write_utrace(unsigned protocol, size_t chunk_size,
                                                const char *script)
{
    WhyUtraceWriter *writer = why_utrace_writer_new(protocol, chunk_size);
    why_utrace_writer_run(writer, script);
    return why_utrace_writer_finish(writer);
}

static inline WhyCapture *why_test_load_file(const GByteArray *file)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(file->data, file->len, NULL, &error);
    g_assert_no_error(error);
    return capture;
}

/* Also checks that it makes no difference where packets and blocks end. */
static inline WhyCapture *why_test_load_utrace(unsigned protocol, const char *script)
{
    g_autoptr(GByteArray) whole = why_test_write_utrace(protocol, 4000, script);
    g_autoptr(GByteArray) splintered = why_test_write_utrace(protocol, 3, script);
    WhyCapture *capture = why_test_load_file(whole);
    g_autoptr(WhyCapture) other = why_test_load_file(splintered);
    g_autofree char *slices = why_test_dup_slices(capture);
    g_autofree char *report = why_test_dup_report(capture);
    why_assert_text(why_test_dup_slices(other), slices);
    why_assert_text(why_test_dup_report(other), report);
    return capture;
}
