/* Flows and IPC messages: joins their markers into edges, and finds which edge ended each sleep. */
#include "why-firefox-private.h"

#include "why-flow-builder.h"
#include "why-sort.h"

/* Namespaces for link ids. SPACE_EDGES is for the edges given to the builder, and the other two are
 * for matching markers in this file. */
enum { SPACE_EDGES, SPACE_FLOWS, SPACE_MESSAGES };

static bool add_point(WhyFirefox *reader, const WhyLinkPoint *point)
{
    return point->label != WHY_NONE && point->link.space != WHY_NONE &&
           why_column_push(reader->memory, &reader->points, *point);
}

static bool collect_message(WhyFirefox *reader, WhyLinkPoint point, WhyStr category)
{
    WhyBuilder *builder = reader->builder;
    const WhyPayloadField *phase = why_firefox_field(reader, "phase");
    if (phase && !why_payload_is(phase, "endpoint"))
        return true;
    const WhyPayloadField *other = why_firefox_field(reader, "otherPid");
    const WhyPayloadField *type = why_firefox_field(reader, "messageType");
    const WhyPayloadField *direction = why_firefox_field(reader, "direction");
    const int64_t number = why_payload_number(why_firefox_field(reader, "messageSeqno"), 0);
    const bool sends = why_payload_is(direction, "sending");
    if (!other || !type || number == WHY_ABSENT ||
        (!sends && !why_payload_is(direction, "receiving")))
        return true;

    const WhyStr other_pid = why_json_intern(&reader->json, other->text);
    const WhyStr name = why_json_intern(&reader->json, type->text);
    const uint32_t parts[] = {SPACE_MESSAGES, sends ? reader->pid : other_pid,
                              sends ? other_pid : reader->pid, name};
    point.link = (WhyLink){(uint64_t)number, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        point.link.space = why_builder_space(builder, point.link.space, parts[i]);
    point.role = sends ? WHY_POINT_SEND : WHY_POINT_RECEIVE;
    point.label = why_builder_label(builder, name, category, WHY_STR_EMPTY);
    return add_point(reader, &point);
}

bool why_firefox_collect_links(WhyFirefox *reader, WhyLinkPoint point, WhyStr name, WhyStr category)
{
    const WhyPayload *payload = &reader->payload;
    if (why_json_text_is(payload->type_name, "IPC"))
        return collect_message(reader, point, category);
    for (size_t i = 0; i < payload->fields.len; i++) {
        const WhyPayloadField *field = &payload->fields.at[i];
        if (field->format < WHY_PAYLOAD_FLOW || field->number == WHY_STR_EMPTY)
            continue;
        point.link = (WhyLink){field->number, why_builder_space(reader->builder, 0, SPACE_FLOWS)};
        point.role = field->format == WHY_PAYLOAD_FLOW ? WHY_POINT_PASS : WHY_POINT_LAST;
        point.label = why_builder_label(reader->builder, name, category, WHY_STR_EMPTY);
        if (!add_point(reader, &point))
            return false;
    }
    return true;
}

static inline bool linked_earlier(const WhyLinkPoint *a, const WhyLinkPoint *b, const void *context)
{
    if (a->link.space != b->link.space)
        return a->link.space < b->link.space;
    if (a->link.id != b->link.id)
        return a->link.id < b->link.id;
    return a->time != b->time ? a->time < b->time : a->role < b->role;
}

WHY_DEFINE_SORT(sort_points, WhyLinkPoint, linked_earlier)

static inline bool slept_earlier(const WhySleep *a, const WhySleep *b, const void *context)
{
    return a->thread != b->thread ? a->thread < b->thread : a->range.start < b->range.start;
}

WHY_DEFINE_SORT(sort_sleeps, WhySleep, slept_earlier)

/* Considers an edge as the waker of the sleep before its arrival. The waker is the earliest edge
 * that was sent during the sleep. Failing that, a message sent before the sleep will do, since
 * messages pass through other threads. */
static void offer_waker(WhyFirefox *reader, const WhyLinkPoint *from, const WhyLinkPoint *to)
{
    WhySleep *sleeps = reader->sleeps.at;
    const uint32_t next_sleep =
        WHY_BISECT(i, 0, (uint32_t)reader->sleeps.len,
                   sleeps[i].thread != to->thread ? sleeps[i].thread > to->thread
                                                  : sleeps[i].range.start >= to->time);
    WhySleep *sleep = next_sleep > 0 ? &sleeps[next_sleep - 1] : NULL;
    if (!sleep || sleep->thread != to->thread || from->thread == to->thread ||
        to->time < sleep->range.end || from->time > sleep->range.end)
        return;
    const bool sent_during_sleep = from->time >= sleep->range.start;
    const bool has_no_waker = sleep->waker.thread == WHY_NONE;
    if (sent_during_sleep ? has_no_waker || sleep->waker.time < sleep->range.start ||
                                from->time < sleep->waker.time
                          : has_no_waker && to->role == WHY_POINT_RECEIVE)
        sleep->waker = (WhyTimePoint){from->thread, from->time};
}

static bool add_edge(WhyFirefox *reader, const WhyLinkPoint *from, const WhyLinkPoint *to)
{
    WhyBuilder *builder = reader->builder;
    const WhyLink link = {to - reader->points.at, why_builder_space(builder, 0, SPACE_EDGES)};
    const WhyEvent start = {from->track, from->time, from->label, WHY_ARGS_NONE};
    const WhyEvent finish = {to->track, to->time, to->label, WHY_ARGS_NONE};
    offer_waker(reader, from, to);
    return why_builder_add_flow_point(builder, &start, link, WHY_FLOW_START) &&
           why_builder_add_flow_point(builder, &finish, link, WHY_FLOW_FINISH);
}

/* Joins one link's points into edges, and adds to `lone` those that are in none. */
static bool join_chain(WhyFirefox *reader, const WhyLinkPoint *points, size_t len, uint64_t *lone)
{
    /* Received before it was sent: the processes' clocks disagree. */
    if (len == 2 && points[0].role == WHY_POINT_RECEIVE && points[1].role == WHY_POINT_SEND)
        return add_edge(reader, &points[1], &points[0]);
    const WhyLinkPoint *open = NULL;
    const WhyLinkPoint *last_joined = NULL;
    *lone += len;
    for (const WhyLinkPoint *point = points; point < points + len; point++) {
        if (open && point->role != WHY_POINT_SEND) {
            if (!add_edge(reader, open, point))
                return false;
            *lone -= open == last_joined ? 1 : 2;
            last_joined = point;
        }
        /* Only a send or a flow's intermediate point can start the next edge. */
        open = point->role <= WHY_POINT_PASS ? point : NULL;
    }
    return true;
}

bool why_firefox_join_links(WhyFirefox *reader)
{
    const WhyLinkPoint *points = reader->points.at;
    const size_t len = reader->points.len;
    uint64_t lone = 0;
    if (!sort_points(reader->memory, reader->points.at, len, NULL) ||
        !sort_sleeps(reader->memory, reader->sleeps.at, reader->sleeps.len, NULL))
        return false;
    for (size_t first = 0, end; first < len; first = end) {
        for (end = first + 1; end < len && points[end].link.id == points[first].link.id &&
                              points[end].link.space == points[first].link.space;)
            end++;
        if (!join_chain(reader, points + first, end - first, &lone))
            return false;
    }
    why_report_add(why_builder_get_report(reader->builder), WHY_PROBLEM_LONE_FLOW, lone, NULL);
    for (size_t i = 0; i < reader->sleeps.len; i++) {
        const WhySleep *sleep = &reader->sleeps.at[i];
        if (!why_builder_add_sleep(reader->builder, sleep->thread, sleep->range, sleep->waker))
            return false;
    }
    return true;
}
