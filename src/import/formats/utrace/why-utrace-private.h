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
    /* These two stages run on all cores, and must change neither the builder nor their topic's
     * state. An instance is the set of values attached to one scope, and can be in any stream. */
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

/* `state` is the topic's own. Here and below, false means that memory was refused unless a comment
 * says otherwise. */
typedef bool (*WhyUtraceHandler)(WhyUtrace *reader, void *state, const WhyUtraceEvent *event);

#define WHY_UTRACE_MAX_NEEDS 3

/* A kind of event that is read, matched to a declared type by its two names. */
struct WhyUtraceKind {
    const char *logger;
    /* NULL matches any of the logger's events that names a timed scope. */
    const char *name;
    /* NULL for events that are ignored without a report. */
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
    /* What to do when a stage is over, or NULL. */
    bool (*after[WHY_STAGES])(WhyUtrace *reader, void *state);
} WhyUtraceTopic;

extern const WhyUtraceTopic why_utrace_thread_topic;
extern const WhyUtraceTopic why_utrace_scope_topic;
extern const WhyUtraceTopic why_utrace_landmark_topic;
extern const WhyUtraceTopic why_utrace_counter_topic;
extern const WhyUtraceTopic why_utrace_task_topic;
extern const WhyUtraceTopic why_utrace_gpu_topic;
extern const WhyUtraceTopic why_utrace_switch_topic;

/* An open scope, begun by an enter marker in the stream and not by a batch. */
typedef struct {
    bool timed;
    /* WHY_TIME_NONE if the marker has no usable time. */
    WhyTime start;
    /* The scope's row in the thread's `marked`, or WHY_NONE. */
    uint32_t marked;
} WhyUtraceOpenScope;

/* What a slice gets from a template, once that is filled in with the slice's own values. */
typedef struct {
    WhyLabelId label;
    WhyArgsRef args;
} WhyUtraceInstance;

/* A draft is an instance made during a parallel stage, and not yet stored in the builder. */
typedef struct {
    uint64_t id;
    /* The template's label and arguments. The label is WHY_NONE if it must be made from `name` and
     * `detail`. With `has_values`, `args` is an offset into the lists of why_utrace_draft(). */
    WhyUtraceInstance instance;
    WhyStr name;
    WhyStr detail;
    bool has_values;
} WhyUtraceDraft;

/* What is known of one stream. */
typedef struct {
    WhyTrackId track;
    WhyBytes backlog[WHY_STAGES];
    WhyUtraceWalked walked;
    WhyUtraceTally problems[WHY_PROBLEM_KINDS];

    /* The state for scopes that come packed in batch events. */
    WHY_COLUMN(WhyUtraceDraft) drafts;
    WhyBytes draft_args;
    WhyStackWriter *stack;
    uint64_t batch_cycle;
    bool ended;
    /* The state for scopes between enter and leave markers. An unfinished one ends at
     * WHY_TIME_NONE. */
    WHY_COLUMN(WhyUtraceOpenScope) open;
    WHY_COLUMN(WhyRange) marked;
    size_t marked_added;
    uint64_t marker_cycles;
    bool marker_times_wrong;

    uint64_t stats_cycle;
} WhyUtraceThread;

struct WhyUtrace {
    WhyBuilder *builder;
    /* Freed, with all that the topics keep in it, when the reader is done. */
    WhyMemory *memory;
    WhyStrings *strings;
    WhyUtraceFile file;
    WhyUtraceTypes types;
    WhyUtraceClock clock;
    WhyGroupId process;
    /* The label of a scope or pass that the capture gives no name. */
    WhyLabelId nameless;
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
/* The row with that id, or NULL. */
#define why_utrace_find(table, id)                                                                 \
    ({                                                                                             \
        const uint32_t found_row = why_map_get(&(table)->row_of_id, id);                           \
        found_row == WHY_NONE ? NULL : &(table)->rows.at[found_row];                               \
    })
/* The row with that id, added as zeroes if it is new. NULL when memory is refused. */
#define why_utrace_ensure(memory, table, id)                                                       \
    ({                                                                                             \
        const uint32_t kept_row = why_column_reserve(memory, &(table)->rows, 1)                    \
                                      ? why_map_number(memory, &(table)->row_of_id, id)            \
                                      : WHY_NONE;                                                  \
        if (kept_row == (table)->rows.len)                                                         \
            memset(&(table)->rows.at[(table)->rows.len++], 0, sizeof *(table)->rows.at);           \
        kept_row == WHY_NONE ? NULL : &(table)->rows.at[kept_row];                                 \
    })

/* why-utrace-fields.c */

/* Counts a problem with an event. Always true, for a handler to return. */
bool why_utrace_report(WhyUtrace *reader, const WhyUtraceEvent *event, WhyProblem problem);
/* Extends the capture's range to `time`. Reports an unusable time and returns false. */
bool why_utrace_cover(WhyUtrace *reader, const WhyUtraceEvent *event, WhyTime time);

/* Sets `when` to the event's thread at `cycle`. Calls why_utrace_cover() and returns its result. */
static inline bool why_utrace_time_point(WhyUtrace *reader, const WhyUtraceEvent *event,
                                         uint64_t cycle, WhyTimePoint *when)
{
    *when = (WhyTimePoint){reader->threads[event->stream].track,
                           why_utrace_clock_time(&reader->clock, cycle)};
    return why_utrace_cover(reader, event, when->time);
}

/* The functions that give a string, arguments or a label give WHY_NONE when memory is refused. */
WhyStr why_utrace_string(WhyUtrace *reader, const WhyUtraceEvent *event, const char *field);
/* "Main.cpp:12", from a field for the file and "Line"; empty without a file. */
WhyStr why_utrace_origin(WhyUtrace *reader, const WhyUtraceEvent *event, const char *file_field);
/* An argument "source" with that origin, or no arguments if it is empty. */
WhyArgsRef why_utrace_origin_args(WhyUtrace *reader, WhyStr origin);
/* Stores the reader's `args`, and empties them. */
WhyArgsRef why_utrace_store_args(WhyUtrace *reader);
/* A label with a name of our own making, which is marked with N_. */
WhyLabelId why_utrace_own_label(WhyUtrace *reader, const char *english);

/* The definition of a CPU timer or a GPU pass: its name, and the keys of its instances' values. */
typedef struct {
    WhyStr name;
    WhyStr format;
    /* A range of WhyUtraceTemplates' `keys`. */
    uint32_t first_key;
    uint32_t key_count;
    /* What an instance without values gets. */
    WhyUtraceInstance bare;
} WhyUtraceTemplate;

typedef struct {
    WHY_UTRACE_TABLE(WhyUtraceTemplate) table;
    WHY_COLUMN(WhyStr) keys;
} WhyUtraceTemplates;

/* Defines a template, or adds to it, from whichever fields of a specification the event has. */
bool why_utrace_define_template(WhyUtrace *reader, WhyUtraceTemplates *templates,
                                const WhyUtraceEvent *event, const char *id_field,
                                const char *name_field);
/* Fills in a template with the event's "Metadata", which may be empty. The values are appended to
 * `lists`, aligned as why_builder_args() stores them. Any thread may call this. */
bool why_utrace_draft(WhyUtrace *reader, const WhyUtraceTemplates *templates, uint64_t id,
                      const WhyUtraceEvent *event, WhyBytes *lists, WhyUtraceDraft *draft);
/* Completes a draft's `instance`. `lists` is what why_builder_args() gave for the drafts' lists. */
bool why_utrace_resolve_draft(WhyUtrace *reader, WhyUtraceDraft *draft, WhyArgsRef lists);

/* why-utrace-report.c */

/* False, with an error that says why, if the capture has no events. */
bool why_utrace_finish_report(WhyUtrace *reader, GError **error);

/* why-utrace-scopes.c, for WHY_STAGE_SCOPES */

bool why_utrace_read_marker(const WhyUtrace *reader, WhyUtraceThread *thread,
                            const WhyUtraceMarker *marker, uint64_t cycles);
/* If the event names a timed scope that was just entered, keeps that scope as a slice and sets
 * `is_kept`. */
bool why_utrace_keep_scope(WhyUtrace *reader, const WhyUtraceEvent *event, bool *is_kept);
