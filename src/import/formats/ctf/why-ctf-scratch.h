/* A private temporary folder that does not outlast this process, however that ends. */
#pragma once

#include "why-ending.h"

#include <gio/gio.h>

typedef struct {
    char *path;
    GSubprocess *sweeper;
    int socket;
    /* On a fatal signal, this removes the folder before the program exits and not just after. */
    WhyCleanup cleanup;
} WhyCtfScratch;

WhyCtfScratch *why_ctf_scratch_new(GError **error);
/* Removes the folder with all that is in it. */
void why_ctf_scratch_free(WhyCtfScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfScratch, why_ctf_scratch_free)
