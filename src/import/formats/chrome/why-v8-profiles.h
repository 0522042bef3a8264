/* V8's CPU profiles: a whole .cpuprofile, one in a CpuProfile event, or the chunks of a trace. */
#pragma once

#include "why-builder.h"

typedef struct WhyV8Profiles WhyV8Profiles;

/* All fail only when memory is refused. */
WhyV8Profiles *why_v8_profiles_new(WhyBuilder *builder);

/* An event that carries a profile or a part of one. */
typedef struct {
    WhyGroupId process;
    WhyTrackId thread;
    WhyTime time;
    WhyId id;
    WhyArgReader args;
} WhyV8Event;

typedef enum { WHY_V8_START, WHY_V8_CHUNK, WHY_V8_WHOLE, WHY_V8_PARTS } WhyV8Part;
bool why_v8_add_event(WhyV8Profiles *v8, const WhyV8Event *event, WhyV8Part part);

/* One member of a .cpuprofile, as why_json_args() encodes it. */
bool why_v8_add_file_member(WhyV8Profiles *v8, WhyStr key, WhyArgReader value, bool is_cut);

/* Hands in the samples, adds their number to `count`, and frees `v8`. */
bool why_v8_profiles_finish(WhyV8Profiles *v8, uint64_t *count);
