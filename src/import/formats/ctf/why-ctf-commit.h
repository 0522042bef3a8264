/* Checks the decoder's records about events, and gives what they say to the builder. */
#pragma once

#include "why-ctf-child.h"
#include "why-reader.h"

typedef struct WhyCtfCommit WhyCtfCommit;

typedef enum { WHY_CTF_ACCEPTED, WHY_CTF_INVALID, WHY_CTF_NO_MEMORY } WhyCtfOutcome;

WhyCtfCommit *why_ctf_commit_new(WhyBuilder *builder, const WhyInput *input);
void why_ctf_commit_free(WhyCtfCommit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfCommit, why_ctf_commit_free)

/* Call when a new decoder starts, as it numbers its event classes from 0 again. */
void why_ctf_commit_restart(WhyCtfCommit *commit);
WhyCtfOutcome why_ctf_commit_record(WhyCtfCommit *commit, WhyCtfRecord *record);
uint64_t why_ctf_commit_count_events(const WhyCtfCommit *commit);
/* Reports the events that are not shown. False when memory is refused. */
bool why_ctf_commit_finish(WhyCtfCommit *commit);
