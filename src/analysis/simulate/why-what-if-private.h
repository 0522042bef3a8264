/* The trials of a WhyWhatIf: one simulation for each of the likeliest names, and for pairs. */
#pragma once

#include "why-what-if.h"

/* Sets the trials, and sorts the rows. Names that only wrap others are left unranked, unless
 * `ranks_wrappers`. False when memory is refused or work is cancelled. */
bool why_what_if_rank(WhyWhatIf *what_if, bool ranks_wrappers, GCancellable *cancellable);
