/* One numbering for the names of two captures, each of which has its own ids for texts. Slices,
 * tasks and functions go by their names without per-instance numbers. One that the other
 * capture lacks goes without any number that stands apart, such as a line that an edit has moved.
 * So does every thread and queue, since ids change from run to run and it is chance which of a
 * pool's workers takes a job. */
#pragma once

#include "why-tree.h"

typedef enum { WHY_OLD, WHY_NEW, WHY_SIDES } WhySide;

static inline WhySide why_other_side(WhySide side)
{
    return side == WHY_OLD ? WHY_NEW : WHY_OLD;
}

typedef uint32_t WhySharedId;

typedef struct {
    /* Not made printable. */
    const char *text;
    /* The first of each capture's names that has this number. Its key is WHY_NONE if none has. */
    WhyNodeName in[WHY_SIDES];
} WhySharedName;

/* Start with zeroes and the first three members. Texts live as long as `strings`. */
typedef struct {
    WhyMemory *memory;
    WhyStrings *strings;
    const WhyCapture *const *captures;
    WHY_COLUMN(WhySharedName) list;
    WhyMap id_of_text;
    WhyMap id_of_name[WHY_SIDES];
} WhySharedNames;

/* Whether two names of threads differ only in numbers that stand apart. */
bool why_track_names_match(const char *a, const char *b);

/* Adds the name if it is new. WHY_NONE, false or NULL mean here that memory was refused. */
WhySharedId why_shared_names_add(WhySharedNames *names, WhySide side, WhyNodeName name);
/* Gives two tracks one number, whatever they are called. This must come first. */
bool why_shared_names_join_tracks(WhySharedNames *names, const WhyTrackId tracks[WHY_SIDES]);
/* The number of each of a tree's totals. */
WhySharedId *why_shared_names_of_totals(WhySharedNames *names, WhySide side, const WhyTree *tree);
