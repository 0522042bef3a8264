/* What the loader and the builder do to put several files on one timeline. */
#pragma once

#include "why-builder.h"

/* Sources from here on are of this input. With a name, the report's places begin with it. */
bool why_builder_begin_input(WhyBuilder *builder, uint32_t input, const char *name_in_report);
/* NULL, unless a source's base was known too late for its events. Then these are all the sources'
 * bases, counted from the first's, for a builder that reads the inputs again. */
GArray *why_builder_dup_missed_bases(const WhyBuilder *builder);
/* `bases` may be NULL, and must outlive the builder. */
void why_builder_set_known_bases(WhyBuilder *builder, const GArray *bases);

/* Steps of why_builder_finish(), in the order they run. */

/* Finds the whole extent, labels the sources, and reports clocks that do not fit. */
bool why_sources_settle(WhyBuilder *builder);
/* Finds the threads of programs that another file's scheduler data is about. */
bool why_shared_threads_match(WhyBuilder *builder);
/* Moves all that is staged for such a thread to the program's track. */
bool why_shared_threads_join(WhyBuilder *builder);
/* Orders frame series by file, and tells those of different files apart. */
bool why_sources_name_series(WhyBuilder *builder);
