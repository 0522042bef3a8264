/* Opens a trace, also one that the library refuses for some of its stream files. */
#pragma once

#include "why-ctf-reader.h"

/* A stream file that is cut off or has a damaged packet. */
typedef struct {
    char *path;
    /* The path of the link to it, which is the library's name for its stream. */
    char *stand_in;
    /* How many packets begin in it. */
    uint64_t packets;
    /* Why the library refused it; NULL if its index shows it to be cut. */
    char *cause;
} WhyCtfBadFile;

typedef struct {
    /* Lists of WhyCtfReader and WhyCtfBadFile. The bad files have a reader of their own. */
    GPtrArray *readers;
    GPtrArray *bad_files;
} WhyCtfOpened;

/* `folders` hold the trace's parts, and end in NULL. False if nothing can be read. */
bool why_ctf_open(WhyCtfOpened *opened, const bt_component_class_source *class,
                  char *const *folders);
void why_ctf_opened_clear(WhyCtfOpened *opened);
