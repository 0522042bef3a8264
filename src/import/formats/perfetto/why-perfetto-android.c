/* Android's frame timeline, as slices that why-perfetto-frames.c makes frames of; and its log. */
#include "why-perfetto-private.h"

#include <glib/gi18n-lib.h>

/* Apart from the spaces of track events, Binder and atrace. */
#define FRAME_SPACE ((1U << 30) + 3)

typedef enum { EXPECTED_DISPLAY = 1, ACTUAL_DISPLAY, EXPECTED_APP, ACTUAL_APP, END } Kind;

typedef struct {
    WhyTime time;
    uint64_t cookie;
    uint64_t token;
    uint64_t display_token;
    int32_t pid;
    WhyStr layer;
    uint32_t present_type;
    uint32_t jank_type;
    Kind kind;
} Start;

struct WhyPfTimeline {
    WHY_COLUMN(Start) starts;
    WHY_COLUMN(WhyTime) ends;
    WhyMap end_of_cookie;
    /* By frame_key(). */
    WhyMap expected_start;
};

WhyPfTimeline *why_pf_timeline_new(WhyPf *pf)
{
    return why_memory_array(pf->memory, WhyPfTimeline, 1);
}

void why_pf_timeline_free(WhyPf *pf)
{
    WhyPfTimeline *timeline = pf->timeline;
    if (!timeline)
        return;
    why_column_clear(pf->memory, &timeline->starts);
    why_column_clear(pf->memory, &timeline->ends);
    why_map_clear(pf->memory, &timeline->end_of_cookie);
    why_map_clear(pf->memory, &timeline->expected_start);
    why_memory_release(pf->memory, timeline);
}

static bool is_actual(Kind kind)
{
    return kind == ACTUAL_DISPLAY || kind == ACTUAL_APP;
}

/* Tokens count up by one, so their low half tells them apart. */
static uint64_t frame_key(const Start *start)
{
    return why_pair((uint32_t)start->pid << 1 | (start->kind >= EXPECTED_APP),
                    (uint32_t)start->token);
}

static void read_start(WhyPf *pf, Kind kind, WhyTime time, const WhyMessage *fields)
{
    enum { COOKIE = 1, TOKEN = 2 };
    enum { DISPLAY_PID = 3, DISPLAY_PRESENT = 4, DISPLAY_JANK = 7 };
    enum { DISPLAY_TOKEN = 3, APP_PID = 4, LAYER = 5, APP_PRESENT = 6, APP_JANK = 9 };
    WhyPfTimeline *timeline = pf->timeline;
    const bool of_app = kind >= EXPECTED_APP;
    const Start start = {
        time,
        why_message_number(fields, COOKIE),
        why_message_number(fields, TOKEN),
        of_app ? why_message_number(fields, DISPLAY_TOKEN) : 0,
        why_message_int32(fields, of_app ? APP_PID : DISPLAY_PID),
        why_pf_string(pf, why_message_bytes(fields, LAYER)),
        (uint32_t)why_message_number(fields, of_app ? APP_PRESENT : DISPLAY_PRESENT),
        (uint32_t)why_message_number(fields, of_app ? APP_JANK : DISPLAY_JANK),
        kind,
    };
    if (why_pf_push(pf, &timeline->starts, start) && !is_actual(kind))
        why_pf_set(pf, &timeline->expected_start, frame_key(&start),
                   (uint32_t)timeline->starts.len - 1);
}

void why_pf_read_frame_event(WhyPf *pf, WhyWire wire)
{
    const uint32_t cookie = 1;
    WhyPfTimeline *timeline = pf->timeline;
    WhyField event;
    WhyMessage fields;
    WhyTime time;
    if (!why_wire_next(&wire, &event) || event.number > END) {
        why_pf_report(pf, WHY_PROBLEM_UNREAD_EVENT);
        return;
    }
    if (!why_pf_packet_time(pf, &time))
        return;
    why_pf_read(pf, &fields, event.bytes);
    if (event.number != END)
        read_start(pf, (Kind)event.number, time, &fields);
    else if (why_pf_push(pf, &timeline->ends, time))
        why_pf_set(pf, &timeline->end_of_cookie, why_message_number(&fields, cookie),
                   (uint32_t)timeline->ends.len - 1);
}

/* WHY_TIME_NONE if it has no end, or one before its start. */
static WhyTime find_end(const WhyPfTimeline *timeline, const Start *start)
{
    const uint32_t row = why_map_get(&timeline->end_of_cookie, start->cookie);
    return row != WHY_NONE && timeline->ends.at[row] >= start->time ? timeline->ends.at[row]
                                                                    : WHY_TIME_NONE;
}

/* In Android's terms. The lowest bit says that there was none. */
static WhyStr describe_jank(WhyPf *pf, uint32_t mask)
{
    static const char *const causes[] = {NULL,
                                         "SurfaceFlinger scheduling",
                                         "prediction error",
                                         "display HAL",
                                         "SurfaceFlinger CPU deadline missed",
                                         "SurfaceFlinger GPU deadline missed",
                                         "app deadline missed",
                                         "buffer stuffing",
                                         "unknown",
                                         "SurfaceFlinger stuffing",
                                         "dropped",
                                         "not animating",
                                         "app resynced",
                                         "display not on",
                                         "display mode changing",
                                         "display power mode changing"};
    if (mask <= 1)
        return WHY_STR_EMPTY;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t bit = 1; bit < G_N_ELEMENTS(causes); bit++)
        if (mask >> bit & 1)
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", causes[bit]);
    if (mask >> G_N_ELEMENTS(causes) != 0)
        g_string_append_printf(text, "%sother", text->len > 0 ? ", " : "");
    return why_pf_word(pf, text->str);
}

/* Nobody sees the delay of a frame that does not animate, or that goes to a dark display. */
static bool is_janky(uint32_t mask)
{
    enum { NONE = 1, NOT_ANIMATING = 2048, DISPLAY_NOT_ON = 8192, POWER_MODE_CHANGING = 32768 };
    return mask & ~(uint32_t)(NONE | NOT_ANIMATING | DISPLAY_NOT_ON | POWER_MODE_CHANGING);
}

static void put_outcome(WhyPf *pf, const Start *start, WhyStr jank)
{
    static const char *const present_types[] = {"unknown", "on time", "late", "early", "dropped"};
    const WhyPfTimeline *timeline = pf->timeline;
    const uint32_t present =
        start->present_type < G_N_ELEMENTS(present_types) ? start->present_type : 0;
    why_pf_put_string(pf, why_pf_word(pf, "present"), why_pf_word(pf, present_types[present]));
    if (jank != WHY_STR_EMPTY)
        why_pf_put_string(pf, why_pf_word(pf, is_janky(start->jank_type) ? "jank" : "unseen_delay"),
                          jank);
    const uint32_t row = why_map_get(&timeline->expected_start, frame_key(start));
    const Start *expected = row == WHY_NONE ? NULL : &timeline->starts.at[row];
    const WhyTime due = expected ? find_end(timeline, expected) : WHY_TIME_NONE;
    if (expected && due != WHY_TIME_NONE)
        why_pf_put_signed(pf, why_pf_word(pf, "budget_ns"), due - expected->time);
}

static void commit_frame(WhyPf *pf, uint32_t row)
{
    static const char *const names[] = {[EXPECTED_DISPLAY] = "Expected display frame",
                                        [ACTUAL_DISPLAY] = WHY_PF_DISPLAY_FRAME,
                                        [EXPECTED_APP] = "Expected app frame",
                                        [ACTUAL_APP] = WHY_PF_APP_FRAME};
    WhyBuilder *builder = pf->builder;
    const Start *start = &pf->timeline->starts.at[row];
    const WhyStr jank =
        is_actual(start->kind) ? describe_jank(pf, start->jank_type) : WHY_STR_EMPTY;
    why_pf_put_signed(pf, why_pf_word(pf, "token"), (int64_t)start->token);
    if (start->kind >= EXPECTED_APP) {
        why_pf_put_signed(pf, why_pf_word(pf, "display_token"), (int64_t)start->display_token);
        why_pf_put_string(pf, why_pf_word(pf, "layer"), start->layer);
    }
    if (is_actual(start->kind))
        put_outcome(pf, start, jank);

    const WhyOwnName name = why_builder_own_name(
        builder, is_actual(start->kind) ? N_("Actual timeline") : N_("Expected timeline"));
    const WhyTrackId track =
        why_builder_async_track(builder, why_pf_process(pf, start->pid), name.english);
    WhyEvent event = {why_builder_show_as(builder, track, name), start->time,
                      why_builder_label(builder, why_pf_word(pf, names[start->kind]),
                                        why_pf_word(pf, WHY_PF_FRAME_CATEGORY), jank),
                      why_pf_store_args(pf)};
    const WhyLink link = {row, why_builder_space(builder, 0, FRAME_SPACE)};
    if (!why_pf_check(pf, why_builder_add_async(builder, &event, link, WHY_ASYNC_BEGIN)))
        return;
    event.time = find_end(pf->timeline, start);
    event.args = WHY_ARGS_NONE;
    why_pf_check(pf, event.time == WHY_TIME_NONE ||
                         why_builder_add_async(builder, &event, link, WHY_ASYNC_END));
}

void why_pf_commit_timeline(WhyPf *pf)
{
    const WhyPfTimeline *timeline = pf->timeline;
    size_t ended = 0;
    for (uint32_t row = 0; row < timeline->starts.len && !pf->failed; row++) {
        commit_frame(pf, row);
        ended += find_end(timeline, &timeline->starts.at[row]) != WHY_TIME_NONE;
    }
    if (ended < timeline->ends.len)
        why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_LONE_MARK,
                       timeline->ends.len - ended, NULL);
}

WhyLogLevel why_pf_log_level(uint64_t priority)
{
    static const WhyLogLevel levels[] = {WHY_LOG_INFO,    WHY_LOG_INFO, WHY_LOG_VERBOSE,
                                         WHY_LOG_VERBOSE, WHY_LOG_INFO, WHY_LOG_WARNING,
                                         WHY_LOG_ERROR,   WHY_LOG_FATAL};
    return priority < G_N_ELEMENTS(levels) ? levels[priority] : WHY_LOG_INFO;
}

void why_pf_read_log(WhyPf *pf, WhyWire wire)
{
    enum { EVENTS = 1 };
    enum { PID = 2, TID = 3, TIMESTAMP = 5, TAG = 6, PRIORITY = 7, MESSAGE = 8 };
    for (WhyField event; why_wire_find(&wire, EVENTS, &event);) {
        WhyMessage fields;
        why_pf_read(pf, &fields, event.bytes);
        const WhyTime time =
            why_message_has(&fields, TIMESTAMP)
                ? why_pf_convert(pf, WHY_PF_REALTIME, why_message_number(&fields, TIMESTAMP))
                : WHY_TIME_NONE;
        if (!why_pf_cover(pf, time))
            continue;
        const WhyLogLine line = {
            time,
            why_pf_thread(pf, why_message_int32(&fields, PID), why_message_int32(&fields, TID)),
            why_pf_string(pf, why_message_bytes(&fields, MESSAGE)),
            why_pf_string(pf, why_message_bytes(&fields, TAG)),
            WHY_STR_EMPTY,
            why_pf_log_level(why_message_number(&fields, PRIORITY))};
        why_pf_check(pf, why_builder_add_log_line(pf->builder, &line));
    }
    why_pf_expect_end(pf, wire);
}
