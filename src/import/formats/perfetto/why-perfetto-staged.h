/* Track events between decoding (why-perfetto-events.c) and committing (why-perfetto-commit.c).
 * What an event means depends on its track's descriptor, which may come later in the file, so all
 * are staged until the end. */
#pragma once

#include "why-convention.h"
#include "why-trace-event.h"

#define WHY_PERFETTO_TRACK_BITS 28
#define WHY_PERFETTO_TRACK_MASK ((1U << WHY_PERFETTO_TRACK_BITS) - 1)
#define WHY_PERFETTO_KIND_MASK 7U

/* The first four are TrackEvent's own types. */
typedef enum {
    WHY_PERFETTO_BEGIN = 1,
    WHY_PERFETTO_END,
    WHY_PERFETTO_INSTANT,
    WHY_PERFETTO_VALUE,
    WHY_PERFETTO_EXTRA_VALUE,
    WHY_PERFETTO_CONVENTION,
    WHY_PERFETTO_LEGACY,
} WhyPerfettoEventKind;

typedef struct {
    WhyTime time;
    union {
        struct {
            WhyTime cpu_clock;
            WhyLabelId label;
            /* With `has_rest`, a row of `rests`. */
            WhyArgsRef args;
        };
        /* A counter's value, and its running sum. The descriptor says which of the two is meant. */
        struct {
            double value;
            double sum;
        };
    };
    uint32_t track : WHY_PERFETTO_TRACK_BITS;
    WhyPerfettoEventKind kind : 3;
    uint32_t has_rest : 1;
    /* The event's first row of `links`, or WHY_NONE. */
    uint32_t link;
} WhyPerfettoEvent;

/* The extra data of an event whose arguments cannot be stored yet. `at` is an offset in
 * `rest_bytes`, where an unclosed list of arguments is followed by the fields that need a
 * schema. */
typedef struct {
    size_t at;
    size_t args_len;
    size_t typed_len;
    uint64_t offset;
    WhyStr name;
    /* A row of `legacy`. */
    uint32_t legacy;
} WhyPerfettoRest;

typedef enum __attribute__((packed)) {
    WHY_PERFETTO_FLOW,
    WHY_PERFETTO_FLOW_END,
    /* Flows by a legacy bind_id, in the order of FlowDirection. */
    WHY_PERFETTO_BOUND_IN,
    WHY_PERFETTO_BOUND_OUT,
    WHY_PERFETTO_BOUND_BOTH,
    WHY_PERFETTO_SUBMITS,
    WHY_PERFETTO_AWAITS,
    /* A log line. The id is the pair of its text and its origin. */
    WHY_PERFETTO_LOGS,
} WhyPerfettoLinkKind;

/* A flow, a reference to a GPU stage, or a log line that an event carries. An event's links are
 * consecutive rows, and the last has `is_last`. */
typedef struct {
    uint64_t id;
    WhyPerfettoLinkKind kind;
    uint8_t priority;
    bool is_last;
} WhyPerfettoLink;

/* The running sum of an incremental counter on one sequence. It starts again with each epoch. */
typedef struct {
    uint32_t epoch;
    double sum;
} WhyPerfettoSum;

typedef struct {
    WHY_COLUMN(WhyPerfettoEvent) events;
    WHY_COLUMN(WhyPerfettoRest) rests;
    WhyBytes rest_bytes;
    WHY_COLUMN(WhyTraceEvent) legacy;
    WHY_COLUMN(WhyPerfettoLink) links;
    WHY_COLUMN(WhyPerfettoSum) sums;
    WhyMap sum_of_track;
    WhyMap joined_categories;
    /* The current event's fields that only a schema can name. */
    WhyBytes typed;
    WhyConvention convention;
    /* The label without a name or a category. */
    WhyLabelId bare_label;
    WhyStr function_call;
} WhyPerfettoStaged;
