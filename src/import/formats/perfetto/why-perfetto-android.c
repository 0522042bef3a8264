/* Decodes Android's frame timeline, which why-android.h interprets, and Android's log. */
#include "why-perfetto-private.h"

void why_perfetto_read_frame_event(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { EXPECTED_DISPLAY = 1, ACTUAL_DISPLAY, EXPECTED_APP, ACTUAL_APP, END };
    enum { COOKIE = 1, TOKEN = 2 };
    enum { DISPLAY_PID = 3, DISPLAY_PRESENT = 4, DISPLAY_JANK = 7 };
    enum { DISPLAY_TOKEN = 3, APP_PID = 4, LAYER = 5, APP_PRESENT = 6, APP_JANK = 9 };
    WhyWireField event;
    WhyTime time;
    if (!why_wire_next(&wire, &event) || event.number > END) {
        why_perfetto_report(reader, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (!why_perfetto_packet_time(reader, &time))
        return;
    const WhyMessage fields = why_perfetto_decode(reader, event.bytes);
    const uint64_t cookie = fields.values[COOKIE];
    if (event.number == END) {
        why_perfetto_check(reader, why_android_end_frame(&reader->timeline, cookie, time));
        return;
    }
    const bool is_app = event.number >= EXPECTED_APP;
    const WhyAndroidFrameStart start = {
        .time = time,
        .cookie = cookie,
        .token = fields.values[TOKEN],
        .pid = (int32_t)fields.values[is_app ? APP_PID : DISPLAY_PID],
        .is_app = is_app,
        .is_actual = event.number == ACTUAL_DISPLAY || event.number == ACTUAL_APP,
        .display_token = fields.values[DISPLAY_TOKEN],
        .layer = why_perfetto_text(reader, &fields, LAYER),
        .present_type = (uint32_t)fields.values[is_app ? APP_PRESENT : DISPLAY_PRESENT],
        .jank_type = (uint32_t)fields.values[is_app ? APP_JANK : DISPLAY_JANK]};
    why_perfetto_check(reader, why_android_start_frame(&reader->timeline, &start));
}

WhyLogLevel why_perfetto_log_level(uint64_t priority)
{
    static const WhyLogLevel levels[] = {WHY_LOG_INFO,    WHY_LOG_INFO, WHY_LOG_VERBOSE,
                                         WHY_LOG_VERBOSE, WHY_LOG_INFO, WHY_LOG_WARNING,
                                         WHY_LOG_ERROR,   WHY_LOG_FATAL};
    return priority < G_N_ELEMENTS(levels) ? levels[priority] : WHY_LOG_INFO;
}

void why_perfetto_read_log(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { EVENTS = 1 };
    enum { PID = 2, TID = 3, TIMESTAMP = 5, TAG = 6, PRIORITY = 7, MESSAGE = 8 };
    for (WhyWireField event; why_perfetto_next(reader, &wire, &event);) {
        if (event.number != EVENTS)
            continue;
        const WhyMessage fields = why_perfetto_decode(reader, event.bytes);
        const WhyTime time =
            why_message_has(&fields, TIMESTAMP)
                ? why_perfetto_convert(reader, WHY_PERFETTO_REALTIME, fields.values[TIMESTAMP])
                : WHY_TIME_NONE;
        if (!why_perfetto_cover(reader, time))
            continue;
        const WhyLogLine line = {
            time,
            why_perfetto_thread(reader, (int32_t)fields.values[PID], (int32_t)fields.values[TID]),
            why_perfetto_text(reader, &fields, MESSAGE),
            why_perfetto_text(reader, &fields, TAG),
            WHY_STR_EMPTY,
            why_perfetto_log_level(fields.values[PRIORITY])};
        why_perfetto_check(reader, why_builder_add_log_line(reader->builder, &line));
    }
}
