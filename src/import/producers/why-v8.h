/* V8's CPU profiles, from Chromium and Node: a whole .cpuprofile, one in a "CpuProfile" event, or
 * the chunks of a trace. The calls that add or finish are false when memory is refused. */
#pragma once

#include "why-builder.h"

typedef struct WhyV8Profiles WhyV8Profiles;

/* The profiles live until `memory` is freed. NULL when that is refused. */
WhyV8Profiles *why_v8_new(WhyBuilder *builder, WhyMemory *memory);
/* Whether a sample event, or an instant, is one for why_v8_add_event(). */
bool why_v8_is_profile_sample(const WhyV8Profiles *v8, WhyStr name);
bool why_v8_is_profile_instant(const WhyV8Profiles *v8, WhyStr name, const WhyArgReader *args);
bool why_v8_add_event(WhyV8Profiles *v8, WhyGroupId process, WhyTimePoint point, WhyStr name,
                      WhyId id, WhyArgReader args);
/* Adds one member of a .cpuprofile, as why_json_args() encodes it. `is_cut` if it breaks off. */
bool why_v8_add_file_member(WhyV8Profiles *v8, WhyStr key, WhyArgReader value, bool is_cut);
/* After the last event: gives the builder the samples, and adds their number to `count`. */
bool why_v8_finish(WhyV8Profiles *v8, uint64_t *count);
