/* A private temporary folder that does not outlast this process, however that ends. */
#pragma once

#include <glib.h>

typedef struct WhyCtfScratch WhyCtfScratch;

WhyCtfScratch *why_ctf_scratch_new(GError **error);
/* Removes the folder with all that is in it. */
void why_ctf_scratch_free(WhyCtfScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfScratch, why_ctf_scratch_free)

const char *why_ctf_scratch_get_path(const WhyCtfScratch *scratch);
