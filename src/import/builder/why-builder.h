/* What readers talk to. It takes events in any order, on the source's own clock and ids, and the
 * trackers behind it turn them into a capture. One thread calls it at a time.
 *
 * Calls return false or WHY_NONE when memory is refused. They take WHY_NONE from an earlier call
 * and pass the failure on, so a reader need only check the last. */
#pragma once

#include "why-frames.h"
#include "why-map.h"

typedef struct WhyBuilder WhyBuilder;

/* What joins async events or flow points: an id, within a space from why_builder_space(). */
typedef struct {
    uint64_t id;
    uint32_t space;
} WhyLink;

/* Takes `memory`, which becomes the capture's. */
WhyBuilder *why_builder_new(WhyMemory *memory, GCancellable *cancellable);
void why_builder_free(WhyBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyBuilder, why_builder_free)

/* Unlike the builder itself, these two may be used by many threads at once. */
WhyMemory *why_builder_get_memory(const WhyBuilder *builder);
WhyStrings *why_builder_get_strings(const WhyBuilder *builder);
WhyStr why_builder_intern(WhyBuilder *builder, const char *text);
GCancellable *why_builder_get_cancellable(const WhyBuilder *builder);
WhyReport *why_builder_get_report(WhyBuilder *builder);

/* Sources */

/* Adds the source's frames once its slices can be looked up. */
typedef bool (*WhyFrameFinder)(WhyBuilder *builder, const WhyCapture *capture, uint32_t source);

/* Starts a new scope of ids. `format` is static; `find_frames` may be NULL. */
bool why_builder_begin_source(WhyBuilder *builder, const char *name, const char *format,
                              WhyTime offset, WhyFrameFinder find_frames);
/* Forgets a source that turned out to hold no events. */
void why_builder_drop_source(WhyBuilder *builder);
/* For a format that shows itself only as it is read. */
void why_builder_set_format(WhyBuilder *builder, const char *format);
/* With several files, a call after the first event can cost a second reading. */
void why_builder_set_clock_base(WhyBuilder *builder, WhyTime unix_time);
/* Says what the machine's monotonic clock read at a time of the source's. The same cost applies. */
void why_builder_set_monotonic_time(WhyBuilder *builder, WhyTime time, WhyTime monotonic);
/* Says that the scheduler's events and the programs' own went into one buffer, and so end together.
 */
void why_builder_set_one_buffer(WhyBuilder *builder);
/* The machine that was recorded, and the process's rank in a distributed job. */
void why_builder_set_host(WhyBuilder *builder, WhyStr name);
void why_builder_set_rank(WhyBuilder *builder, uint32_t rank);
/* Of two slices with the same start and end, makes the later record the parent. */
void why_builder_set_parents_come_last(WhyBuilder *builder);
/* Makes a time part of the capture's extent. Every time must pass through here before it is
 * given to the builder; false means that it is out of range or a stray, and cannot be used. */
bool why_builder_cover(WhyBuilder *builder, WhyTime own_start, WhyTime duration);
/* What to report for a time that was just refused: that it is a stray, or else `otherwise`. */
WhyProblem why_builder_blame_time(WhyBuilder *builder, WhyProblem otherwise);
/* Says that no time of the source is a stray (why-strays.h), however far from the others. */
void why_builder_trust_clock(WhyBuilder *builder);

/* Names of our own making. Mark them with N_, and never translate them any other way. */

/* Keys are stored in views, so they are made of the English form in every language. */
typedef struct {
    WhyStr english;
    WhyStr shown;
} WhyOwnName;

void why_builder_set_english_names(WhyBuilder *builder, bool english);
/* For a name that is only shown. */
const char *why_builder_translate(const WhyBuilder *builder, const char *english) G_GNUC_FORMAT(2);
/* Both forms are WHY_NONE when memory is refused. */
WhyOwnName why_builder_own_name(WhyBuilder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
WhyGroupId why_builder_own_part(WhyBuilder *builder, WhyGroupId process, const char *english);
/* Such a part for what is worked out from other events, which an export therefore leaves out. */
WhyGroupId why_builder_derived_part(WhyBuilder *builder, WhyGroupId process, const char *english);
/* Names a track that was looked up by `name.english`, and passes it on, even WHY_NONE. */
WhyTrackId why_builder_show_as(WhyBuilder *builder, WhyTrackId track, WhyOwnName name);

/* Tracks. Those that get no events are left out of the capture. */

/* An absent pid gives the group of events that belong to no process. */
WhyGroupId why_builder_process(WhyBuilder *builder, WhyId pid);
/* A named part of a process, shown as a group of its own after it. */
WhyGroupId why_builder_part(WhyBuilder *builder, WhyGroupId process, WhyStr name);
WhyTrackId why_builder_thread(WhyBuilder *builder, WhyGroupId process, WhyId tid);
WhyTrackId why_builder_counter(WhyBuilder *builder, WhyGroupId process, WhyStr name);
/* A track straight under a thread, for intervals of that thread's that need not nest. */
WhyTrackId why_builder_side_track(WhyBuilder *builder, WhyTrackId thread, WhyStr name);
/* Async events that give this as their thread stay on it, whatever their names. */
WhyTrackId why_builder_async_track(WhyBuilder *builder, WhyGroupId process, WhyStr name);
WhyStr why_builder_id_text(WhyBuilder *builder, WhyId id);
WhyId why_builder_get_pid(const WhyBuilder *builder, WhyGroupId process);
void why_builder_name_process(WhyBuilder *builder, WhyGroupId process, WhyStr name);
void why_builder_label_process(WhyBuilder *builder, WhyGroupId process, WhyStr label);
void why_builder_rank_process(WhyBuilder *builder, WhyGroupId process, int64_t rank);
void why_builder_name_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name);
void why_builder_name_unnamed_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name);
/* Maps each decimal tid of the source to the thread with the most slices among those with it. */
bool why_builder_map_tids(WhyBuilder *builder, WhyMap *threads);
void why_builder_rank_thread(WhyBuilder *builder, WhyTrackId thread, int64_t rank);
/* Shows a thread in a part of its process. It is still looked up by the process. */
void why_builder_move_thread(WhyBuilder *builder, WhyTrackId thread, WhyGroupId part);
/* Says that between its slices a thread runs untraced code, and does not wait. */
void why_builder_set_runs_in_gaps(WhyBuilder *builder, WhyTrackId thread);
void why_builder_set_counter_unit(WhyBuilder *builder, WhyTrackId counter, WhyUnit unit);

/* Events */

WhyLabelId why_builder_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail);
/* The label's name without its per-instance number. */
WhyStr why_builder_get_key(const WhyBuilder *builder, WhyLabelId label);
void why_builder_mark_bookkeeping(WhyBuilder *builder, WhyLabelId label);
/* Copies a closed list, or gives WHY_ARGS_NONE for a length of 0. */
WhyArgsRef why_builder_args(WhyBuilder *builder, const uint8_t *list, size_t len);
/* The arguments of both, where `later` wins. Safe from any thread while finishing. */
WhyArgsRef why_builder_merge_args(WhyBuilder *builder, WhyArgsRef earlier, WhyArgsRef later);
/* A space within `outer`, which is 0 or an earlier result. */
uint32_t why_builder_space(WhyBuilder *builder, uint32_t outer, uint32_t part);

typedef struct {
    WhyTrackId thread;
    WhyTime time;
    WhyLabelId label;
    WhyArgsRef args;
} WhyEvent;

/* A `duration` of WHY_TIME_NONE leaves the slice unfinished. CPU times may be that too. */
bool why_builder_add_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                           WhyTime cpu_duration);
bool why_builder_begin_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);
/* Ends the innermost begun slice, whatever its name. */
bool why_builder_end_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);
/* The same, but where a thread's ends repeat the names of their begins, it ends the latest of its
 * name. */
bool why_builder_end_named_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);

/* Which end of an interval was not recorded, so that its time is only a bound. */
typedef enum { WHY_LACKS_NOTHING, WHY_LACKS_START, WHY_LACKS_END } WhyLack;
/* `event->thread` is a side track. Only intervals of one family nest in each other; families are
 * small numbers of the reader's choosing. */
bool why_builder_add_interval(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                              uint32_t family, WhyLack lack);

typedef enum { WHY_SCOPE_THREAD, WHY_SCOPE_PROCESS, WHY_SCOPE_GLOBAL } WhyInstantScope;
bool why_builder_add_instant(WhyBuilder *builder, const WhyEvent *event, WhyInstantScope scope);
/* A landmark that the program set, such as a level load. They stay in sight under the ruler. */
bool why_builder_add_bookmark(WhyBuilder *builder, const WhyEvent *event);
bool why_builder_add_log_line(WhyBuilder *builder, const WhyLogLine *line);

typedef enum {
    /* Nests in what is open on its link. */
    WHY_ASYNC_BEGIN,
    WHY_ASYNC_BEGIN_UNNESTED,
    /* Counts only if nothing is open on its link. */
    WHY_ASYNC_BEGIN_ONCE,
    /* Closes the latest begin of its name, or, without a name, the latest of all. */
    WHY_ASYNC_END,
    WHY_ASYNC_INSTANT,
    /* Names the part of the open slice that follows, or that has passed. */
    WHY_ASYNC_STEP_INTO,
    WHY_ASYNC_STEP_PAST,
} WhyAsyncRole;
bool why_builder_add_async(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                           WhyAsyncRole role);

/* At one time, points take effect in this order. */
typedef enum {
    WHY_FLOW_START,
    WHY_FLOW_STEP,
    WHY_FLOW_FINISH,
    /* Binds to the next slice that begins, not to the one around it. */
    WHY_FLOW_FINISH_AT_NEXT,
    /* The event is itself a slice, which produces for or consumes from its link, or both. */
    WHY_FLOW_PRODUCE,
    WHY_FLOW_RELAY,
    WHY_FLOW_CONSUME,
    /* Consumes and frees the link. At one time it keeps its place among the relays. */
    WHY_FLOW_LAST_RELAY,
    /* A bit to add to the last four: the point takes effect when its slice ends. */
    WHY_FLOW_AT_END = 8,
} WhyFlowRole;
bool why_builder_add_flow_point(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                                WhyFlowRole role);

bool why_builder_add_counter_sample(WhyBuilder *builder, WhyTrackId counter, WhyTime time,
                                    double value);

/* For frame finders. Takes the column, which may be empty. The first series is the default. */
bool why_builder_add_frames(WhyBuilder *builder, const char *name, WhyFrameColumn *frames);

/* The same for one of several ranks in a source, which `label` tells apart; it may be NULL. */
bool why_builder_add_frames_of_rank(WhyBuilder *builder, const char *name, const char *label,
                                    WhyFrameColumn *frames);

/* For frame finders too: the edge asks for work that is to start only after a delay. */
void why_builder_mark_delayed(WhyBuilder *builder, uint32_t edge);

/* Nests, links and indexes everything. NULL when cancelled or refused memory. */
WhyCapture *why_builder_finish(WhyBuilder *builder);
