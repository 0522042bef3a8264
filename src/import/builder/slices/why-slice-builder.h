/* What readers tell the builder about slices, instants and async events, by the rules of
 * why-builder.h. */
#pragma once

#include "why-builder.h"

/* A `duration` of WHY_TIME_NONE leaves the slice unfinished. A CPU time that is not known is
 * WHY_TIME_NONE too. */
bool why_builder_add_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                           WhyTime cpu_duration);
bool why_builder_begin_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);
/* Ends the thread's innermost begun slice, whatever its name. */
bool why_builder_end_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);
/* Ends the latest begun slice of the event's name, on a thread whose ends repeat the names of their
 * begins. On any other thread it ends the innermost. */
bool why_builder_end_named_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime cpu_clock);

/* Which end of a slice was not recorded, so that its time is only a bound. */
typedef enum { WHY_LACKS_NOTHING, WHY_LACKS_START, WHY_LACKS_END } WhyLack;
/* Adds a whole slice to the side track `event->thread`. Only slices of one family nest in each
 * other; families are small numbers of the reader's choosing. */
bool why_builder_add_side_slice(WhyBuilder *builder, const WhyEvent *event, WhyTime duration,
                                uint32_t family, WhyLack lack);

typedef enum { WHY_SCOPE_THREAD, WHY_SCOPE_PROCESS, WHY_SCOPE_GLOBAL } WhyInstantScope;
bool why_builder_add_instant(WhyBuilder *builder, const WhyEvent *event, WhyInstantScope scope);
/* Adds an instant that the program set as a landmark, such as a level load. Bookmarks stay in sight
 * under the ruler. */
bool why_builder_add_bookmark(WhyBuilder *builder, const WhyEvent *event);

typedef enum {
    /* Begins a slice inside the one that is open on its link. */
    WHY_ASYNC_BEGIN,
    WHY_ASYNC_BEGIN_UNNESTED,
    /* Begins a slice only if none is open on its link. */
    WHY_ASYNC_BEGIN_ONCE,
    /* Ends the latest slice of its name or, without a name, the latest of all. */
    WHY_ASYNC_END,
    WHY_ASYNC_INSTANT,
    /* These name the part of the open slice that follows, or that has just passed. */
    WHY_ASYNC_STEP_INTO,
    WHY_ASYNC_STEP_PAST,
} WhyAsyncRole;
bool why_builder_add_async(WhyBuilder *builder, const WhyEvent *event, WhyLink link,
                           WhyAsyncRole role);
