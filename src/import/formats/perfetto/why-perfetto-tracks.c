/* Track descriptors, and how their tree becomes the capture's groups and tracks. */
#include "why-perfetto-private.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

/* Also ends a cycle of parents. */
#define MAX_ANCESTORS 32

static uint32_t add_track(WhyPf *pf, uint64_t uuid)
{
    const WhyPfTrack track = {.uuid = uuid,
                              .parent = WHY_NONE,
                              .sum = WHY_NONE,
                              .innermost = WHY_NONE,
                              .multiplier = 1,
                              .placed = WHY_NONE,
                              .lane = WHY_NONE};
    return why_pf_check(pf, pf->tracks.len < WHY_PF_TRACK_MASK) &&
                   why_pf_push(pf, &pf->tracks, track)
               ? (uint32_t)pf->tracks.len - 1
               : 0;
}

uint32_t why_pf_track(WhyPf *pf, uint64_t uuid)
{
    uint32_t *row = why_map_slot(pf->memory, &pf->track_of_uuid, uuid);
    if (!why_pf_check(pf, row != NULL))
        return 0;
    if (*row == WHY_NONE)
        *row = add_track(pf, uuid);
    return *row;
}

uint32_t why_pf_sequence_track(const WhyPf *pf)
{
    const WhyPfSequence *sequence = pf->sequence;
    return sequence->default_track != WHY_NONE ? sequence->default_track
           : sequence->thread != WHY_NONE      ? sequence->thread
                                               : 0;
}

static void describe_thread(WhyPf *pf, WhyPfTrack *track, const WhyMessage *descriptor)
{
    enum { PID = 1, TID = 2, NAME = 5 };
    const WhyStr name = why_pf_string(pf, why_message_bytes(descriptor, NAME));
    track->kind = WHY_PF_THREAD;
    track->pid = why_message_int32(descriptor, PID);
    track->tid = (int64_t)why_message_number(descriptor, TID);
    track->name = name != WHY_STR_EMPTY ? name : track->name;
    track->writer = pf->writer;
    track->machine = pf->machine;
}

void why_pf_read_sequence_thread(WhyPf *pf, WhyWire wire)
{
    enum { REFERENCE_TIME = 6, REFERENCE_CPU_TIME = 7 };
    WhyPfSequence *sequence = pf->sequence;
    WhyMessage descriptor;
    why_pf_read(pf, &descriptor, wire);
    sequence->thread = add_track(pf, 0);
    sequence->old_time = sequence->sample_time = why_message_number(&descriptor, REFERENCE_TIME);
    sequence->has_deltas = true;
    sequence->lacks_time = false;
    sequence->old_cpu_time = why_message_number(&descriptor, REFERENCE_CPU_TIME);
    describe_thread(pf, &pf->tracks.at[sequence->thread], &descriptor);
}

static void describe_counter(WhyPfTrack *track, const WhyMessage *descriptor)
{
    enum { TYPE = 1, UNIT = 3, MULTIPLIER = 4, IS_INCREMENTAL = 5 };
    enum { THREAD_TIME = 1, INSTRUCTIONS = 2 };
    enum { NANOSECONDS = 1, BYTES = 3 };
    const uint64_t unit = why_message_number(descriptor, UNIT);
    const int64_t multiplier = (int64_t)why_message_number(descriptor, MULTIPLIER);
    track->kind = WHY_PF_COUNTER;
    track->is_cpu_time = why_message_number(descriptor, TYPE) == THREAD_TIME;
    track->is_instructions = why_message_number(descriptor, TYPE) == INSTRUCTIONS;
    track->is_incremental = why_message_number(descriptor, IS_INCREMENTAL) != 0;
    track->multiplier = multiplier != 0 ? (double)multiplier : 1;
    track->unit = unit == NANOSECONDS || track->is_cpu_time ? WHY_UNIT_NANOSECONDS
                  : unit == BYTES                           ? WHY_UNIT_BYTES
                                                            : WHY_UNIT_PLAIN;
}

void why_pf_read_track(WhyPf *pf, WhyWire wire)
{
    enum {
        UUID = 1,
        NAME = 2,
        PROCESS = 3,
        THREAD = 4,
        PARENT = 5,
        CHROME_THREAD = 7,
        COUNTER = 8,
        STATIC_NAME = 10,
        ATRACE_NAME = 13
    };
    enum { IS_SANDBOXED_TID = 3 };
    static const uint32_t name_fields[] = {ATRACE_NAME, STATIC_NAME, NAME};
    WhyMessage descriptor;
    why_pf_read(pf, &descriptor, wire);
    const uint32_t row = why_pf_track(pf, why_message_number(&descriptor, UUID));
    const uint32_t parent = why_pf_track(pf, why_message_number(&descriptor, PARENT));
    WhyPfTrack *track = &pf->tracks.at[row];
    track->parent = parent != 0 ? parent : track->parent;
    for (size_t i = 0; i < G_N_ELEMENTS(name_fields); i++)
        if (why_wire_len(why_message_bytes(&descriptor, name_fields[i])) > 0)
            track->name = why_pf_string(pf, why_message_bytes(&descriptor, name_fields[i]));

    WhyMessage part;
    if (why_message_has(&descriptor, THREAD)) {
        why_pf_read(pf, &part, why_message_bytes(&descriptor, THREAD));
        describe_thread(pf, track, &part);
        why_pf_read(pf, &part, why_message_bytes(&descriptor, CHROME_THREAD));
        track->is_sandboxed |= why_message_number(&part, IS_SANDBOXED_TID) != 0;
    } else if (why_message_has(&descriptor, PROCESS)) {
        track->kind = WHY_PF_PROCESS;
        track->writer = pf->writer;
        track->pid = why_pf_read_process(pf, why_message_bytes(&descriptor, PROCESS));
    } else if (why_message_has(&descriptor, COUNTER)) {
        why_pf_read(pf, &part, why_message_bytes(&descriptor, COUNTER));
        describe_counter(track, &part);
    }
}

static WhyStr put_in_front(WhyPf *pf, WhyStr outer, WhyStr name)
{
    if (outer == WHY_STR_EMPTY || name == WHY_STR_EMPTY)
        return name == WHY_STR_EMPTY ? outer : name;
    return why_pf_printf(pf, "%s / %s", why_strings_get(pf->strings, outer),
                         why_strings_get(pf->strings, name));
}

/* A track is named by its path below its process, so a tree stays together when sorted by name.
 * Gives the thread or process that it is under, or NULL. */
static const WhyPfTrack *find_path(WhyPf *pf, const WhyPfTrack *track, WhyStr *path)
{
    for (int depth = 0; depth < MAX_ANCESTORS; depth++) {
        if (track->kind == WHY_PF_THREAD || track->kind == WHY_PF_PROCESS)
            return track;
        *path = put_in_front(pf, track->name, *path);
        if (track->parent == WHY_NONE)
            break;
        track = &pf->tracks.at[track->parent];
    }
    return NULL;
}

static WhyOwnName join(WhyPf *pf, WhyOwnName outer, WhyOwnName inner)
{
    if (!why_pf_check(pf, outer.shown != WHY_NONE && inner.shown != WHY_NONE))
        return (WhyOwnName){WHY_STR_EMPTY, WHY_STR_EMPTY};
    return (WhyOwnName){put_in_front(pf, outer.english, inner.english),
                        put_in_front(pf, outer.shown, inner.shown)};
}

static WhyOwnName title_of_thread(WhyPf *pf, const WhyPfTrack *thread)
{
    g_autofree char *tid = g_strdup_printf("%" PRId64, thread->tid);
    if (thread->name == WHY_STR_EMPTY)
        return why_builder_own_name(pf->builder, N_("Thread %s"), tid);
    const WhyStr title =
        why_pf_printf(pf, "%s %s", why_strings_get(pf->strings, thread->name), tid);
    return (WhyOwnName){title, title};
}

static WhyStr add_number(WhyPf *pf, WhyStr name, uint32_t number)
{
    return why_strings_add_printf(pf->strings, "%s (%" PRIu32 ")",
                                  why_strings_get(pf->strings, name), number);
}

/* Two counters' values never mix. The first has the name, and its namesakes get numbers. */
static WhyTrackId claim_counter(WhyPf *pf, WhyGroupId process, WhyOwnName name)
{
    for (;;) {
        const WhyTrackId counter = why_builder_counter(pf->builder, process, name.english);
        uint32_t *claims = why_map_slot(pf->memory, &pf->counter_claims, counter);
        if (!claims || counter == WHY_NONE || name.shown == WHY_NONE)
            return WHY_NONE;
        *claims = *claims == WHY_NONE ? 1 : *claims + 1;
        if (*claims == 1)
            return why_builder_show_as(pf->builder, counter, name);
        name = (WhyOwnName){add_number(pf, name.english, *claims),
                            add_number(pf, name.shown, *claims)};
    }
}

void why_pf_place_track(WhyPf *pf, WhyPfTrack *track)
{
    WhyBuilder *builder = pf->builder;
    WhyOwnName path = {WHY_STR_EMPTY, WHY_STR_EMPTY};
    const WhyPfTrack *owner = find_path(pf, track, &path.english);
    path.shown = path.english;
    if (owner && owner->kind == WHY_PF_THREAD && path.english != WHY_STR_EMPTY)
        path = join(pf, title_of_thread(pf, owner), path);
    track->is_placed = true;
    track->process = why_builder_process(builder, owner ? why_id_of_number(owner->pid)
                                                        : (WhyId){0, WHY_ID_ABSENT});

    if (track->kind == WHY_PF_THREAD) {
        track->placed = why_pf_thread(pf, track->pid, track->tid);
    } else if (track->kind == WHY_PF_COUNTER) {
        if (track->name == WHY_STR_EMPTY)
            path = join(pf, path,
                        why_builder_own_name(builder, N_("Counter %ju"), (uintmax_t)track->uuid));
        track->placed = claim_counter(pf, track->process, path);
        if (track->placed != WHY_NONE)
            why_builder_set_counter_unit(builder, track->placed, track->unit);
    } else if (track->is_worker) {
        track->placed =
            why_builder_thread(builder, track->process, (WhyId){track->uuid, WHY_ID_DECIMAL});
        if (track->placed != WHY_NONE)
            why_builder_name_thread(builder, track->placed, track->name);
    } else if (path.english != WHY_STR_EMPTY) {
        track->placed = why_builder_show_as(
            builder, why_builder_async_track(builder, track->process, path.english), path);
    } else {
        why_pf_check(pf, track->process != WHY_NONE);
        return;
    }
    why_pf_check(pf, track->placed != WHY_NONE);
}
