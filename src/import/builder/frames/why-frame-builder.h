/* What readers tell the builder about frames, by the rules of why-builder.h. */
#pragma once

#include "why-builder.h"

/* Begins or ends a frame of the series `name` or, with WHY_STR_EMPTY, of the thread's own series.
 * Series are listed in the order of their threads, but a process's named ones in that of their
 * names. The first is the default. */
bool why_builder_mark_frame(WhyBuilder *builder, WhyStr name, WhyTimePoint point, bool begins);

/* For a WhyFrameFinder: adds a series, in the finished capture's times and tracks. Takes the
 * column; an empty one adds nothing. */
bool why_builder_add_frames(WhyBuilder *builder, const char *name, WhyFrameColumn *frames);
/* Adds the series of one of a source's several ranks, as "name (label)". `label` may be NULL. */
bool why_builder_add_frames_of_rank(WhyBuilder *builder, const char *name, const char *label,
                                    WhyFrameColumn *frames);
/* Adds the process and thread to each name that several of the series from `first` on share. */
bool why_builder_tell_frames_apart(WhyBuilder *builder, size_t first);
