/* What the parts of the Unreal reader share.
 *
 * Each topic, such as tasks or the log, is a file with a table of the kinds of event that it reads.
 * To read another kind, give it a row there; a new topic also needs a line in why-utrace.c. */
#pragma once

#include "why-stack-writer.h"
#include "why-task-builder.h"
#include "why-utrace-clock.h"
#include "why-utrace-walk.h"

/* When a kind's events are read. One stage is over, in all streams, before the next begins. */
typedef enum {
    /* The clock, and the names that other events refer to. */
    WHY_STAGE_DEFINITIONS,
    /* These two run on all cores, a stream on each, and must leave the builder and their topic as
     * they are. The first is for the values of single scopes, which any thread may carry. */
    WHY_STAGE_INSTANCES,
    WHY_STAGE_SCOPES,
    WHY_STAGE_THREADS,
    /* From here on each stream has its track. */
    WHY_STAGE_TIMELINE,
    /* The only stage that is in the order of serials rather than stream by stream. */
    WHY_STAGE_SERIAL,
    WHY_STAGES
} WhyUtraceStage;

typedef struct WhyUtrace WhyUtrace;

/* Like all else here that returns bool without a comment, false when memory is refused. `state` is
 * the topic's own. */
typedef bool (*WhyUtraceHandler)(WhyUtrace *reader, void *state, const WhyUtraceEvent *event);

#define WHY_UTRACE_MAX_NEEDS 3

struct WhyUtraceKind {
    const char *logger;
    /* NULL for the events of that logger that name timed scopes. */
    const char *name;
    /* NULL for what tells us nothing new. */
    WhyUtraceHandler handle;
    /* The fields without which an event makes no sense. */
    const char *needs[WHY_UTRACE_MAX_NEEDS];
    WhyUtraceStage stage;
    /* Tells apart the kinds that share a handler. */
    int variant;
};

typedef struct {
    const WhyUtraceKind *kinds;
    size_t kind_count;
    /* The state starts as zeroes. */
    size_t state_size;
    /* These may be NULL. */
    bool (*after[WHY_STAGES])(WhyUtrace *reader, void *state);
    void (*clear)(WhyMemory *memory, void *state);
} WhyUtraceTopic;

extern const WhyUtraceTopic why_utrace_session_topic;
extern const WhyUtraceTopic why_utrace_scope_topic;
extern const WhyUtraceTopic why_utrace_landmark_topic;
extern const WhyUtraceTopic why_utrace_counter_topic;
extern const WhyUtraceTopic why_utrace_task_topic;
extern const WhyUtraceTopic why_utrace_gpu_topic;
extern const WhyUtraceTopic why_utrace_switch_topic;

/* A problem in one stream, and where it was first seen. */
typedef struct {
    uint64_t count;
    uint32_t packet;
    const WhyUtraceType *type;
} WhyUtraceFinding;

/* A scope that markers enter and leave. */
typedef struct {
    bool timed;
    /* WHY_TIME_NONE if it cannot be used. */
    WhyTime start;
    /* Its row among the thread's `marked`, or WHY_NONE. */
    uint32_t marked;
} WhyUtraceOpenScope;

/* A template that is filled in, but that the builder has yet to hear of. */
typedef struct {
    uint64_t id;
    WhyStr name;
    WhyStr detail;
    /* The template's own label, or WHY_NONE if `name` and `detail` make another. */
    WhyLabelId label;
    /* The template's own, or if it `has_values`, their place in the list that took them. */
    WhyArgsRef args;
    bool has_values;
} WhyUtraceDraft;

/* What is known of one stream. */
typedef struct {
    WhyTrackId track;
    WhyBytes backlog[WHY_STAGES];
    WhyUtraceWalked walked;
    WhyUtraceFinding findings[WHY_PROBLEM_KINDS];

    /* Scopes in batches. */
    WHY_COLUMN(WhyUtraceDraft) drafts;
    WhyBytes draft_args;
    WhyStackWriter *stack;
    uint64_t batch_cycle;
    bool ended;
    /* Scopes between markers. Those that never end have WHY_TIME_NONE. */
    WHY_COLUMN(WhyUtraceOpenScope) open;
    WHY_COLUMN(WhyRange) marked;
    size_t marked_taken;
    uint64_t marker_cycles;
    bool markers_unsound;

    uint64_t stats_cycle;
} WhyUtraceThread;

struct WhyUtrace {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStrings *strings;
    WhyUtraceFile file;
    WhyUtraceTypes types;
    WhyUtraceClock clock;
    WhyGroupId process;
    /* One for each of the file's streams. */
    WhyUtraceThread *threads;
    /* When game frames begin, in no order. */
    WhyTimes game_frames;
    bool has_events;

    /* Scratch space, not for the stages that run on all cores. */
    GString *text;
    WhyBytes args;
    WhyUtraceValues values;
};

/* Rows found by an id from the file. All zeroes is empty. */
#define WHY_UTRACE_TABLE(Type)                                                                     \
    struct {                                                                                       \
        WhyMap row_of_id;                                                                          \
        WHY_COLUMN(Type) rows;                                                                     \
    }
/* NULL if there is none. */
#define why_table_find(table, id)                                                                  \
    ({                                                                                             \
        const uint32_t found_row = why_map_get(&(table)->row_of_id, id);                           \
        found_row == WHY_NONE ? NULL : &(table)->rows.at[found_row];                               \
    })
/* Adds a row of zeroes if there is none. NULL when memory is refused. */
#define why_table_ensure(memory, table, id)                                                        \
    ({                                                                                             \
        const uint32_t kept_row = why_column_reserve(memory, &(table)->rows, 1)                    \
                                      ? why_map_number(memory, &(table)->row_of_id, id)            \
                                      : WHY_NONE;                                                  \
        if (kept_row == (table)->rows.len)                                                         \
            memset(&(table)->rows.at[(table)->rows.len++], 0, sizeof *(table)->rows.at);           \
        kept_row == WHY_NONE ? NULL : &(table)->rows.at[kept_row];                                 \
    })
#define why_table_clear(memory, table)                                                             \
    (why_map_clear(memory, &(table)->row_of_id), why_column_clear(memory, &(table)->rows))

/* why-utrace-fields.c */

/* Counts a problem with an event. Always true, for a handler to return. */
bool why_utrace_note(WhyUtrace *reader, const WhyUtraceEvent *event, WhyProblem problem);
/* Makes a time part of the capture. False, and noted, if it is out of range or WHY_TIME_NONE. */
bool why_utrace_cover(WhyUtrace *reader, const WhyUtraceEvent *event, WhyTime time);

/* The event's thread, and the time of a cycle, covered. False, and noted, if it cannot be used. */
static inline bool why_utrace_moment(WhyUtrace *reader, const WhyUtraceEvent *event, uint64_t cycle,
                                     WhyTimePoint *moment)
{
    *moment = (WhyTimePoint){reader->threads[event->stream].track,
                             why_utrace_clock_time(&reader->clock, cycle)};
    return why_utrace_cover(reader, event, moment->time);
}

/* These are WHY_NONE when memory is refused. */
WhyStr why_utrace_intern(WhyUtrace *reader, const char *text);
WhyStr why_utrace_intern_value(WhyUtrace *reader, const WhyUtraceValue *value);
WhyStr why_utrace_string(WhyUtrace *reader, const WhyUtraceEvent *event, const char *field);
/* "Main.cpp:12", from a field for the file and "Line"; empty without a file. */
WhyStr why_utrace_origin(WhyUtrace *reader, const WhyUtraceEvent *event, const char *file_field);
/* An argument "source" with that origin, or no arguments if it is empty. */
WhyArgsRef why_utrace_origin_args(WhyUtrace *reader, WhyStr origin);
/* Stores the reader's `args`, and empties them. */
WhyArgsRef why_utrace_take_args(WhyUtrace *reader);

/* What a CPU timer or a GPU pass is called, and what its instances' values are. */
typedef struct {
    WhyStr name;
    WhyStr format;
    /* In the templates' `keys`. */
    uint32_t first_key;
    uint32_t key_count;
    /* Those of an instance without values. */
    WhyLabelId label;
    WhyArgsRef args;
} WhyUtraceTemplate;

typedef struct {
    WHY_UTRACE_TABLE(WhyUtraceTemplate) table;
    WHY_COLUMN(WhyStr) keys;
} WhyUtraceTemplates;

typedef struct {
    WhyLabelId label;
    WhyArgsRef args;
} WhyUtraceInstance;

/* Defines one, or adds to it, from whichever fields of a specification the event has. */
bool why_utrace_define_template(WhyUtrace *reader, WhyUtraceTemplates *templates, uint64_t id,
                                const WhyUtraceEvent *event, const char *name_field);
/* Fills one in with the event's "Metadata", which may be empty, and appends the values to `lists`,
 * aligned as in the store. Any thread may call it. */
bool why_utrace_draft(WhyUtrace *reader, const WhyUtraceTemplates *templates, uint64_t id,
                      const WhyUtraceEvent *event, WhyBytes *lists, WhyUtraceDraft *draft);
/* `lists` is where why_builder_args() put those. */
bool why_utrace_settle_draft(WhyUtrace *reader, const WhyUtraceDraft *draft, WhyArgsRef lists,
                             WhyUtraceInstance *instance);
/* Both steps at once. */
bool why_utrace_instantiate(WhyUtrace *reader, const WhyUtraceTemplates *templates, uint64_t id,
                            const WhyUtraceEvent *event, WhyUtraceInstance *instance);
void why_utrace_templates_clear(WhyMemory *memory, WhyUtraceTemplates *templates);
/* For what the capture gives no name. */
WhyLabelId why_utrace_nameless_label(WhyUtrace *reader);

/* why-utrace-report.c */

void why_utrace_report(WhyUtrace *reader);
void why_utrace_explain_no_events(const WhyUtrace *reader, GError **error);

/* why-utrace-scopes.c, for WHY_STAGE_SCOPES */

bool why_utrace_take_marker(const WhyUtrace *reader, WhyUtraceThread *thread,
                            const WhyUtraceMarker *marker);
/* Makes the scope that was just entered a slice, if it has a time, and says so in `claimed`. */
bool why_utrace_claim_scope(WhyUtrace *reader, const WhyUtraceEvent *event, bool *claimed);
