/* Merges one trace's streams by time, and turns their messages into records. */
#pragma once

#include "why-ctf-salvage.h"

/* Damage ends only the stream that it is in. */
void why_ctf_merge(const WhyCtfOpened *opened);
