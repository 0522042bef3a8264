/* Everything that an import skipped or repaired, counted by kind. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define PROBLEM(name, ...) name,
#include "why-problems.h"
#undef PROBLEM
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
/* Whether the report would keep another place. If not, the caller need not format one. */
bool why_report_wants_place(const WhyReport *report, WhyProblem problem);
/* `place` may be NULL. */
void why_report_add(WhyReport *report, WhyProblem problem, uint64_t count, const char *place);

const char *why_problem_get_id(WhyProblem problem);
WhySeverity why_problem_get_severity(WhyProblem problem);
/* Whether the problem means that a part of the recording is missing, and perhaps a slow frame. */
bool why_report_can_hide_frames(const WhyReport *report, WhyProblem problem);
/* The loss that a user should hear of first, or WHY_PROBLEM_KINDS if all are harmless. */
WhyProblem why_report_find_loss(const WhyReport *report);
/* Whether the problem's `places` hold advice instead of places. */
bool why_problem_gives_advice(WhyProblem problem);
/* What happened and how often. */
char *why_report_dup_summary(const WhyReport *report, WhyProblem problem);
/* The summary and the first place. */
char *why_report_dup_message(const WhyReport *report, WhyProblem problem);
