/* What `check` has found, for why-cli-check.c and why-cli-markdown.c. */
#pragma once

#include "why-cli.h"

typedef struct {
    WhyCli *cli;
    WhySeriesList series;
    WHY_COLUMN(WhyBudgetResult) results;
    /* Sentences that say why the run is incomplete. */
    GPtrArray *incomplete_reasons;
    /* A WhyDiff for the first series that has a baseline, and for each other that changed. */
    GPtrArray *comparisons;
    size_t compared_count;
} WhyGate;

/* Writes a summary to --markdown. `failed` is the first result that failed, or NULL. */
bool why_cli_write_markdown(const WhyGate *gate, const WhyBudgetResult *failed);
