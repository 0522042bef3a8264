#include "why-utrace-backlog.h"

/* The fixed part follows, and then the length and the bytes of each array that is present. */
typedef struct {
    uint32_t uid;
    uint32_t packet;
    uint32_t serial;
    uint32_t present;
} Header;

bool why_utrace_backlog_add(WhyMemory *memory, WhyBytes *backlog, const WhyUtraceEvent *event)
{
    const Header header = {event->type->uid, event->packet, event->serial, event->present};
    bool ok = why_bytes_append(memory, backlog, &header, sizeof header) &&
              why_bytes_append(memory, backlog, event->fixed, event->type->fixed_size);
    for (uint32_t left = event->present; ok && left; left &= left - 1) {
        const WhyUtraceBytes *array = &event->arrays[__builtin_ctz(left)];
        ok = why_bytes_append(memory, backlog, &array->len, sizeof array->len) &&
             why_bytes_append(memory, backlog, array->at, array->len);
    }
    return ok;
}

size_t why_utrace_backlog_read(const WhyBytes *backlog, size_t offset, const WhyUtraceTypes *types,
                               WhyUtraceEvent *event)
{
    Header header;
    memcpy(&header, backlog->at + offset, sizeof header);
    event->type = types->of_uid.at[header.uid];
    event->fixed = backlog->at + offset + sizeof header;
    event->packet = header.packet;
    event->serial = header.serial;
    event->names_scope = false;
    event->present = header.present;
    offset += sizeof header + event->type->fixed_size;
    for (uint32_t left = header.present; left; left &= left - 1) {
        WhyUtraceBytes *array = &event->arrays[__builtin_ctz(left)];
        memcpy(&array->len, backlog->at + offset, sizeof array->len);
        array->at = backlog->at + offset + sizeof array->len;
        offset += sizeof array->len + array->len;
    }
    return offset;
}
