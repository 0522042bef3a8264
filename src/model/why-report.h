/* Everything that an import skipped or repaired, counted by kind. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    WHY_PROBLEM_READ_ERROR,
    WHY_PROBLEM_CUT_STREAM,
    WHY_PROBLEM_BAD_CHECKSUM,
    WHY_PROBLEM_CORRUPT_STREAM,
    WHY_PROBLEM_UNREAD_FOLDER,
    WHY_PROBLEM_UNDECODED_TRACE,
    WHY_PROBLEM_DISCARDED_EVENTS,
    WHY_PROBLEM_DISCARDED_PACKETS,
    WHY_PROBLEM_LOST_PACKETS,
    WHY_PROBLEM_STATELESS_PACKET,
    WHY_PROBLEM_TRUNCATED,
    WHY_PROBLEM_UNCLOSED_DOCUMENT,
    WHY_PROBLEM_DAMAGED_TEXT,
    WHY_PROBLEM_BAD_PACKET,
    WHY_PROBLEM_BROKEN_STREAM,
    WHY_PROBLEM_BAD_EVENT,
    WHY_PROBLEM_BAD_TIME,
    WHY_PROBLEM_BAD_VALUES,
    WHY_PROBLEM_NOT_AN_EVENT,
    WHY_PROBLEM_NO_TIME,
    WHY_PROBLEM_TIME_OUT_OF_RANGE,
    WHY_PROBLEM_STRAY_TIME,
    WHY_PROBLEM_BAD_SAMPLE,
    WHY_PROBLEM_STRAY_END,
    WHY_PROBLEM_STRAY_ASYNC,
    WHY_PROBLEM_BAD_COUNTER_VALUE,
    WHY_PROBLEM_BAD_CONVENTION,
    WHY_PROBLEM_REPEATED_STAMP,
    WHY_PROBLEM_SELF_DEPENDENCY,
    WHY_PROBLEM_UNKNOWN_RANK,
    WHY_PROBLEM_UNREADABLE_LINE,
    WHY_PROBLEM_LOST_EVENTS,
    WHY_PROBLEM_NO_SWITCHES,
    WHY_PROBLEM_APART,
    WHY_PROBLEM_LATE_BASE,
    WHY_PROBLEM_KEPT_STRAYS,
    WHY_PROBLEM_AMBIGUOUS_THREAD,
    WHY_PROBLEM_UNCLOSED_BLOCK,
    WHY_PROBLEM_UNENDED_LINE,
    WHY_PROBLEM_ODD_PAYLOAD,
    WHY_PROBLEM_TICK_CLOCK,
    WHY_PROBLEM_UNRELATED_CLOCK,
    WHY_PROBLEM_MISSING_SWITCH,
    WHY_PROBLEM_OVERLAPPING_SCHED_SLICE,
    WHY_PROBLEM_REPAIRED_TEXT,
    WHY_PROBLEM_DECIMAL_COMMA,
    WHY_PROBLEM_NO_DURATION,
    WHY_PROBLEM_OVERLAP,
    WHY_PROBLEM_BACKWARD_FLOW,
    WHY_PROBLEM_BAD_FENCE,
    WHY_PROBLEM_UNDEFINED_ID,
    WHY_PROBLEM_BROKEN_STACK,
    WHY_PROBLEM_UNDATED_PROFILE,
    WHY_PROBLEM_MISSING_ROW,
    WHY_PROBLEM_NEWER_VERSION,
    WHY_PROBLEM_BACKWARD_TIME,
    WHY_PROBLEM_UNTIMED_GPU_EVENT,
    WHY_PROBLEM_AFTER_THREAD_END,
    WHY_PROBLEM_RACING_STAMP,
    WHY_PROBLEM_PARTLY_RECORDED_CPU,
    WHY_PROBLEM_OVERWRITTEN_STATE,
    WHY_PROBLEM_STACKLESS_SAMPLE,
    WHY_PROBLEM_PRIVATE_THREAD,
    WHY_PROBLEM_OTHER_MACHINE,
    WHY_PROBLEM_UNSEEN_SIGNAL,
    WHY_PROBLEM_LONE_MARK,
    WHY_PROBLEM_UNBOUND_FLOW,
    WHY_PROBLEM_UNFINISHED,
    WHY_PROBLEM_LONE_FLOW,
    WHY_PROBLEM_DEEP_STACK_CHART,
    WHY_PROBLEM_UNREAD_SAMPLES,
    WHY_PROBLEM_UNREAD_BLOCK,
    WHY_PROBLEM_UNREAD_METADATA,
    WHY_PROBLEM_UNREAD_FLOW_ARGS,
    WHY_PROBLEM_UNREAD_EVENT,
    WHY_PROBLEM_UNREAD_KERNEL_EVENT,
    WHY_PROBLEM_UNREAD_PACKET,
    WHY_PROBLEM_UNREAD_FIELD,
    WHY_PROBLEM_UNREAD_MEMBER,
    WHY_PROBLEM_KINDS,
} WhyProblem;

typedef enum {
    /* Usual in healthy captures. */
    WHY_SEVERITY_NOTE,
    WHY_SEVERITY_REPAIRED,
    WHY_SEVERITY_LOST,
} WhySeverity;

#define WHY_REPORT_PLACES 5

typedef struct {
    uint64_t count;
    /* The first few places where it happened, as printable text. NULL-terminated. */
    char *places[WHY_REPORT_PLACES + 1];
    /* The names of the files that have the problem; NULL in a capture of one file. */
    GPtrArray *files;
} WhyReportEntry;

typedef struct {
    WhyReportEntry entries[WHY_PROBLEM_KINDS];
    /* While several files are loaded: the name of the one being read, in the capture's strings. */
    const char *file;
    /* One of an archive's unread members looks like a capture. */
    bool has_unread_capture;
} WhyReport;

void why_report_clear(WhyReport *report);
/* Whether another place would be kept, and so is worth putting into words. */
bool why_report_wants_place(const WhyReport *report, WhyProblem problem);
/* `place` may be NULL. */
void why_report_add(WhyReport *report, WhyProblem problem, uint64_t count, const char *place);

const char *why_problem_get_id(WhyProblem problem);
WhySeverity why_problem_get_severity(WhyProblem problem);
/* Whether the problem means that a part of the recording is missing, and perhaps a slow frame. */
bool why_report_can_hide_frames(const WhyReport *report, WhyProblem problem);
/* Whether the problem's `places` hold advice instead of places. */
bool why_problem_gives_advice(WhyProblem problem);
/* What happened and how often. */
char *why_report_dup_summary(const WhyReport *report, WhyProblem problem);
/* The summary and the first place. */
char *why_report_dup_message(const WhyReport *report, WhyProblem problem);
