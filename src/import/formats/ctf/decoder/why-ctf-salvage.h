/* Opens a trace, even if libbabeltrace2 refuses it because some stream files are damaged. */
#pragma once

#include "why-ctf-reader.h"

typedef enum { WHY_CTF_SOUND, WHY_CTF_BAD, WHY_CTF_GROUPS } WhyCtfGroup;

typedef struct {
    char *path;
    /* Which of the trace's folders it is in. */
    unsigned part;
    /* WHY_CTF_GROUPS once the file is given up. */
    WhyCtfGroup group;
    /* The path of its link in each group, which is also the library's name for its stream. */
    char *links[WHY_CTF_GROUPS];
    bool is_linked[WHY_CTF_GROUPS];
    /* For a bad file: how many packets begin in it, and why the library refused it. `error_text` is
     * NULL if its index shows it to be cut. */
    uint64_t packets;
    char *error_text;
    bool is_reported;
} WhyCtfStreamFile;

typedef struct {
    const bt_component_class_source *class;
    /* One WhyCtfReader, or one for each group. */
    GPtrArray *readers;
    /* Every WhyCtfStreamFile, and those that are cut off or have a damaged packet. */
    GPtrArray *files;
    GPtrArray *bad_files;
    /* For each group, a temporary folder of links for each of the trace's folders. */
    GPtrArray *folders[WHY_CTF_GROUPS];
} WhyCtfOpened;

/* `parts` are the trace's folders, and end in NULL. False if nothing can be read. */
bool why_ctf_open(WhyCtfOpened *opened, const bt_component_class_source *class, char *const *parts);
void why_ctf_opened_clear(WhyCtfOpened *opened);
