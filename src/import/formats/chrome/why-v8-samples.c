/* A sample's time is the sum of all the deltas before it, and its node may be defined later. So
 * chunks are only gathered while the file is read, and are put together at its end. */
#include "why-v8-private.h"

#include "why-sort.h"

static void report(const WhyV8Profiles *v8, WhyProblem problem, uint64_t count)
{
    why_report_add(why_builder_get_report(v8->builder), problem, count, NULL);
}

/* A .cpuprofile says nothing of its process or thread. */
static bool adopt_file_chunk(WhyV8Profiles *v8)
{
    WhyBuilder *builder = v8->builder;
    Profile *profile = &v8->profiles.at[0];
    const WhyGroupId process = why_builder_process(builder, (WhyId){0, WHY_ID_DECIMAL});
    const WhyStr process_name = why_builder_intern(builder, "V8");
    profile->thread = why_builder_thread(builder, process, (WhyId){0, WHY_ID_DECIMAL});
    if (profile->thread == WHY_NONE || process_name == WHY_NONE)
        return false;
    why_builder_name_process(builder, process, process_name);
    why_builder_name_thread(builder, profile->thread, v8->words[WORD_SCRIPT_CATEGORY]);
    if (profile->start == WHY_TIME_NONE)
        profile->start = 0;
    why_builder_cover(builder, profile->start, 0);
    if (profile->end != WHY_TIME_NONE && profile->end > profile->start)
        why_builder_cover(builder, profile->end, 0);
    return why_column_push(v8->memory, &v8->chunks, v8->file_chunk);
}

/* Without its start, a profile is placed so that its first chunk ends when that was written. */
static WhyTime guess_start(const WhyV8Profiles *v8, const Chunk *chunk)
{
    WhyTime start = chunk->written;
    for (size_t i = 0; i < chunk->deltas.len; i++) {
        const WhyTime delta = v8->deltas.at[chunk->deltas.first + i];
        start = delta == WHY_TIME_NONE ? start : why_time_add_saturating(start, -delta);
    }
    report(v8, WHY_PROBLEM_UNDATED_PROFILE, 1);
    return start;
}

static WhyStackId find_stack(WhyV8Profiles *v8, const Chunk *chunk, size_t i)
{
    const uint32_t row =
        why_nodes_find(&v8->nodes, chunk->profile, v8->leaves.at[chunk->leaves.first + i]);
    const uint32_t line = i < chunk->lines.len ? v8->lines.at[chunk->lines.first + i] : 0;
    return row == WHY_NONE ? WHY_NONE
                           : why_nodes_get_stack(&v8->nodes, row, line == WHY_NONE ? 0 : line);
}

/* Turns a chunk's deltas into times. The profile's start moves on to the last. */
static void date_samples(WhyV8Profiles *v8, const Chunk *chunk)
{
    Profile *profile = &v8->profiles.at[chunk->profile];
    if (profile->start == WHY_TIME_NONE)
        profile->start = guess_start(v8, chunk);
    for (size_t i = 0; i < chunk->deltas.len; i++) {
        WhyTime *time = &v8->deltas.at[chunk->deltas.first + i];
        if (*time == WHY_TIME_NONE)
            continue;
        *time = profile->start = why_time_add_saturating(profile->start, *time);
        profile->span = (WhyRange){MIN(profile->span.start, *time), MAX(profile->span.end, *time)};
    }
}

static inline bool began_earlier(const uint32_t *first, const uint32_t *second, const void *context)
{
    const Profile *a = (const Profile *)context + *first;
    const Profile *b = (const Profile *)context + *second;
    return a->thread != b->thread ? a->thread < b->thread : a->span.start < b->span.start;
}

WHY_DEFINE_SORT(sort_profiles, uint32_t, began_earlier)

static uint64_t length_of(const Profile *profile)
{
    return (uint64_t)profile->span.end - (uint64_t)profile->span.start;
}

/* Gives a profile a track of its own under its thread's. */
static bool set_aside(WhyV8Profiles *v8, Profile *profile)
{
    const WhyStr name = why_strings_add_printf(why_builder_get_strings(v8->builder), "profile-%td",
                                               profile - v8->profiles.at);
    profile->thread =
        why_builder_sampled_event(v8->builder, profile->thread, name, WHY_WEIGHT_SAMPLES);
    return profile->thread != WHY_NONE;
}

/* Profiles that run on a thread at once sample the same work, which must not count twice. */
static bool part_overlapping(WhyV8Profiles *v8)
{
    Profile *profiles = v8->profiles.at;
    uint32_t *order = why_memory_array(v8->memory, uint32_t, v8->profiles.len);
    size_t len = 0;
    for (uint32_t i = 0; order && i < v8->profiles.len; i++)
        if (profiles[i].span.start <= profiles[i].span.end)
            order[len++] = i;
    bool ok = order && sort_profiles(v8->memory, order, len, profiles);
    Profile *kept = NULL;
    for (size_t i = 0; ok && i < len; i++) {
        Profile *next = &profiles[order[i]];
        if (!kept || next->thread != kept->thread || next->span.start >= kept->span.end) {
            kept = next;
        } else if (next->asker < kept->asker ||
                   (next->asker == kept->asker && length_of(next) > length_of(kept))) {
            ok = set_aside(v8, kept);
            kept = next;
        } else {
            ok = set_aside(v8, next);
        }
    }
    why_memory_release(v8->memory, order);
    return ok;
}

static bool add_samples(WhyV8Profiles *v8, const Chunk *chunk, uint64_t *count)
{
    const Profile *profile = &v8->profiles.at[chunk->profile];
    size_t added = 0;
    for (size_t i = 0; i < MIN(chunk->deltas.len, chunk->leaves.len); i++) {
        const WhyTime time = v8->deltas.at[chunk->deltas.first + i];
        if (time == WHY_TIME_NONE || !why_builder_cover(v8->builder, time, 0))
            continue;
        if (!why_builder_add_sample(v8->builder, profile->thread, time, find_stack(v8, chunk, i), 1,
                                    -1))
            return false;
        added++;
    }
    report(v8, why_builder_blame_time(v8->builder, WHY_PROBLEM_BAD_SAMPLE),
           MAX(chunk->leaves.len, chunk->deltas.len) - added);
    *count += added;
    return true;
}

static inline bool written_earlier(const Chunk *a, const Chunk *b, const void *context)
{
    return a->written < b->written;
}

WHY_DEFINE_SORT(sort_chunks, Chunk, written_earlier)

bool why_v8_profiles_finish(WhyV8Profiles *v8, uint64_t *count)
{
    bool ok = sort_chunks(v8->memory, v8->chunks.at, v8->chunks.len, NULL);
    if (v8->file_chunk.leaves.len > 0 && v8->file_chunk.deltas.len > 0)
        ok = ok && adopt_file_chunk(v8);
    else
        report(v8, WHY_PROBLEM_BAD_SAMPLE, v8->file_chunk.leaves.len);
    for (size_t i = 0; ok && i < v8->chunks.len; i++)
        date_samples(v8, &v8->chunks.at[i]);
    ok = ok && part_overlapping(v8);
    for (size_t i = 0; ok && i < v8->chunks.len; i++)
        ok = add_samples(v8, &v8->chunks.at[i], count);

    why_nodes_clear(&v8->nodes);
    WhyMemory *memory = v8->memory;
    void *const spent[] = {v8->profiles.at,
                           v8->id_numbers.entries,
                           v8->profile_of_id.entries,
                           v8->chunks.at,
                           v8->leaves.at,
                           v8->deltas.at,
                           v8->lines.at,
                           v8};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(memory, spent[i]);
    return ok;
}
