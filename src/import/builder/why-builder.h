/* What every reader tells the builder: sources, groups, tracks, labels, counters and the log. Each
 * other kind of event has a tracker in a folder of its own, with a why-*-builder.h like this one.
 *
 * These rules hold for all of those headers:
 * - Events may come in any order, with the source's own times and ids. They are staged until
 *   why_builder_finish() sorts, nests and links them.
 * - Every time passes through why_builder_cover() before it is given to any other call.
 * - False or WHY_NONE means that memory was refused. Calls accept WHY_NONE from an earlier call and
 *   pass the failure on, so a reader need only check the last.
 * - One thread calls the builder at a time. */
#pragma once

#include "why-frames.h"
#include "why-map.h"

typedef struct WhyBuilder WhyBuilder;

/* Takes `memory`, which becomes the capture's. */
WhyBuilder *why_builder_new(WhyMemory *memory, GCancellable *cancellable);
void why_builder_free(WhyBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyBuilder, why_builder_free)

/* Unlike the builder itself, its memory and its strings may be used by many threads at once. */
WhyMemory *why_builder_get_memory(const WhyBuilder *builder);
WhyStrings *why_builder_get_strings(const WhyBuilder *builder);
WhyStr why_builder_intern(WhyBuilder *builder, const char *text);
GCancellable *why_builder_get_cancellable(const WhyBuilder *builder);
WhyReport *why_builder_get_report(WhyBuilder *builder);

/* Sources */

/* Adds a source's frame series (why-frame-builder.h), and anything else that its producer implies.
 * It runs while the builder finishes, once the capture's slices and edges can be looked up. */
typedef bool (*WhyFrameFinder)(WhyBuilder *builder, WhyCapture *capture, uint32_t source);

/* Starts a source, with its own ids and clock. `format` is static; `find_frames` may be NULL. */
bool why_builder_begin_source(WhyBuilder *builder, const char *name, const char *format,
                              WhyTime offset, WhyFrameFinder find_frames);
/* Forgets a source that turned out to hold no events. */
void why_builder_drop_source(WhyBuilder *builder);
/* Corrects the source's format, where that shows only as the source is read. */
void why_builder_set_format(WhyBuilder *builder, const char *format);
/* These tie the source's clock to others: they give the Unix time at its zero, and what the
 * machine's monotonic clock read at `time`. With several files, a call after the first event can
 * make the loader read them all again. */
void why_builder_set_clock_base(WhyBuilder *builder, WhyTime unix_time);
void why_builder_set_monotonic_time(WhyBuilder *builder, WhyTime time, WhyTime monotonic);
/* What is added to the current source's times to put them on the clock that all sources share. */
WhyTime why_builder_get_offset(const WhyBuilder *builder);
/* Says that scheduler events and the programs' own shared a buffer, and so end together. */
void why_builder_set_one_buffer(WhyBuilder *builder);
/* The machine that was recorded, and the process's rank in a distributed job. */
void why_builder_set_host(WhyBuilder *builder, WhyStr name);
void why_builder_set_rank(WhyBuilder *builder, uint32_t rank);
/* Of two slices with the same start and end, makes the later record the parent. */
void why_builder_set_parents_come_last(WhyBuilder *builder);
/* Widens the capture's extent to hold an event. False means that the event must be left out: its
 * time is out of range, or is a stray (why-strays.h). */
bool why_builder_cover(WhyBuilder *builder, WhyTime own_start, WhyTime duration);
/* The problem to report after why_builder_cover() refused a time: a stray, or else `otherwise`. */
WhyProblem why_builder_blame_time(WhyBuilder *builder, WhyProblem otherwise);
/* Says that no time of the source is a stray, however far it is from the others. */
void why_builder_trust_clock(WhyBuilder *builder);

/* Names of our own making. Mark them with N_, and never translate them any other way. */

/* Track keys are stored in views, so they are made of the English form in every language. */
typedef struct {
    WhyStr english;
    WhyStr shown;
} WhyOwnName;

void why_builder_set_english_names(WhyBuilder *builder, bool english);
/* Translates a name that is only shown, and is part of no key. */
const char *why_builder_translate(const WhyBuilder *builder, const char *english) G_GNUC_FORMAT(2);
/* Both forms are WHY_NONE when memory is refused. */
WhyOwnName why_builder_own_name(WhyBuilder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* why_builder_part() with a title that is translated. */
WhyGroupId why_builder_own_part(WhyBuilder *builder, WhyGroupId process, const char *english);
/* The part of a process for tracks that are worked out from other events. Exports leave it out. */
WhyGroupId why_builder_derived_part(WhyBuilder *builder, WhyGroupId process, const char *english);
/* Gives a track that was looked up by `name.english` its shown name, and returns the track. */
WhyTrackId why_builder_show_as(WhyBuilder *builder, WhyTrackId track, WhyOwnName name);

/* Groups and tracks. Each is made at its first look-up, and left out if it gets no events. */

/* An absent pid gives the group of events that belong to no process. */
WhyGroupId why_builder_process(WhyBuilder *builder, WhyId pid);
/* A named part of a process, such as a GPU, shown as a group of its own after the process. */
WhyGroupId why_builder_part(WhyBuilder *builder, WhyGroupId process, WhyStr name);
WhyTrackId why_builder_thread(WhyBuilder *builder, WhyGroupId process, WhyId tid);
WhyTrackId why_builder_counter(WhyBuilder *builder, WhyGroupId process, WhyStr name);
/* A track shown straight under a thread, for that thread's slices that need not nest. */
WhyTrackId why_builder_side_track(WhyBuilder *builder, WhyTrackId thread, WhyStr name);
/* Async events that give this track as their thread stay on it, whatever their names. */
WhyTrackId why_builder_async_track(WhyBuilder *builder, WhyGroupId process, WhyStr name);
WhyStr why_builder_id_text(WhyBuilder *builder, WhyId id);
WhyId why_builder_get_pid(const WhyBuilder *builder, WhyGroupId process);
void why_builder_name_process(WhyBuilder *builder, WhyGroupId process, WhyStr name);
/* The same for a name that the process gives itself. Chromium gives "Renderer" and its command line
 * by turns, and the former is then the short name, whichever comes last. */
void why_builder_let_process_name_itself(WhyBuilder *builder, WhyGroupId process, WhyStr name);
/* `label` is shown in brackets after the process's name. */
void why_builder_label_process(WhyBuilder *builder, WhyGroupId process, WhyStr label);
void why_builder_name_track(WhyBuilder *builder, WhyTrackId track, WhyStr name);
void why_builder_name_unnamed_thread(WhyBuilder *builder, WhyTrackId thread, WhyStr name);
/* Groups and tracks are shown by rising sort index, which is 0 unless it is set. */
void why_builder_set_group_order(WhyBuilder *builder, WhyGroupId group, int64_t sort_index);
void why_builder_set_track_order(WhyBuilder *builder, WhyTrackId track, int64_t sort_index);
/* Maps each decimal tid of the source to its thread: of several, the one with the most slices. */
bool why_builder_map_tids(WhyBuilder *builder, WhyMap *threads);
/* Shows a thread in a part of its process. It is still looked up by the process. */
void why_builder_move_thread(WhyBuilder *builder, WhyTrackId thread, WhyGroupId part);
/* Says that between its slices a thread runs untraced code, and does not wait. */
void why_builder_set_runs_in_gaps(WhyBuilder *builder, WhyTrackId thread);
void why_builder_set_counter_unit(WhyBuilder *builder, WhyTrackId counter, WhyUnit unit);

/* What events are made of */

WhyLabelId why_builder_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail);
/* The label's name without its per-instance number. */
WhyStr why_builder_get_key(const WhyBuilder *builder, WhyLabelId label);
/* Says that slices with this label are the recorder's own work, which statistics leave out. */
void why_builder_mark_bookkeeping(WhyBuilder *builder, WhyLabelId label);
/* Copies a closed list of arguments (why-args.h), or gives WHY_ARGS_NONE for a length of 0. */
WhyArgsRef why_builder_args(WhyBuilder *builder, const uint8_t *list, size_t len);
/* The arguments of both lists, where `later` wins. Safe from any thread while finishing. */
WhyArgsRef why_builder_merge_args(WhyBuilder *builder, WhyArgsRef earlier, WhyArgsRef later);

/* What joins async events or flow points: an id, within a namespace from why_builder_space(). */
typedef struct {
    uint64_t id;
    uint32_t space;
} WhyLink;

/* Numbers the namespace `part` inside `outer`, which is an earlier result or 0 for the source. */
uint32_t why_builder_space(WhyBuilder *builder, uint32_t outer, uint32_t part);

typedef struct {
    WhyTrackId thread;
    WhyTime time;
} WhyTimePoint;

typedef struct {
    WhyTrackId thread;
    WhyTime time;
    WhyLabelId label;
    WhyArgsRef args;
} WhyEvent;

/* Events that need no tracker, only sorting */

bool why_builder_add_counter_sample(WhyBuilder *builder, WhyTrackId counter, WhyTime time,
                                    double value);
bool why_builder_add_log_line(WhyBuilder *builder, const WhyLogLine *line);
