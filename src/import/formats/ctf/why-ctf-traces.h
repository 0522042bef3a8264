/* Finds the CTF traces in a folder. */
#pragma once

#include "why-ctf-files.h"
#include "why-report.h"

#include <gio/gio.h>

/* A folder with a metadata file. */
typedef struct {
    char *path;
    /* What messages call the trace. */
    char *name;
    uint64_t bytes;
    /* For a folder of an archive: how many files were unpacked into it, indexes aside. */
    unsigned files;
    bool has_metadata;
} WhyCtfTrace;

/* An empty list of WhyCtfTrace. */
GPtrArray *why_ctf_traces_new(void);
WhyCtfTrace *why_ctf_traces_add(GPtrArray *traces, const char *path, const char *name,
                                uint64_t bytes);

/* The traces in or below a folder, or NULL and an error if there is none. Folders that cannot be
 * read are reported. */
GPtrArray *why_ctf_find_traces(GFile *folder, WhyReport *report, GCancellable *cancellable,
                               GError **error);
