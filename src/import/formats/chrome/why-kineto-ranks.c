/* Which rank each GPU record belongs to, in a file that was merged from several. Every rank counts
 * its correlations from the same start, and a GPU record does not name its process.
 *
 * Tools merge by putting one file after another, so a record belongs to the rank whose operators
 * and calls come last before it. If the file was sorted since, a GPU goes to the one rank whose
 * launches fit its work. */
#include "why-kineto-private.h"

#include <glib/gi18n-lib.h>

/* In a sorted file of more ranks than this, no work is given to any. */
#define MAX_COMPARED_RANKS 64
/* Clocks that disagree spoil a few fits, so a rank must lead by this share of the work. */
#define LEAD_DIVISOR 10

bool why_ranks_take_turn(WhyKineto *kineto, WhyGroupId process)
{
    Ranks *ranks = &kineto->ranks;
    if (G_LIKELY(process == ranks->turn))
        return true;
    const size_t known = ranks->seen.len;
    const uint32_t number = why_map_number(kineto->memory, &ranks->seen, process);
    ranks->mixed |= number < known;
    ranks->turn = process;
    return number != WHY_NONE;
}

bool why_ranks_add_call(WhyKineto *kineto, Call call, int64_t correlation)
{
    Ranks *ranks = &kineto->ranks;
    ranks->first = ranks->first == WHY_NONE ? call.rank : ranks->first;
    ranks->several |= call.rank != ranks->first;
    uint32_t *slot = why_map_slot(kineto->memory, &ranks->first_calls, correlation);
    const uint32_t first = slot ? *slot : WHY_NONE;
    if (first != WHY_NONE && kineto->calls.at[first].rank != call.rank)
        slot = why_map_slot(kineto->memory, &ranks->later_calls, why_pair(first, call.rank));
    if (!slot)
        return false;
    if (*slot != WHY_NONE) {
        /* Of a runtime call and the driver call inside it, the outer one is the program's. */
        Call *known = &kineto->calls.at[*slot];
        call.namesake = known->namesake;
        if (call.range.start < known->range.start)
            *known = call;
        return true;
    }
    *slot = (uint32_t)kineto->calls.len;
    if (first != WHY_NONE) {
        call.namesake = kineto->calls.at[first].namesake;
        kineto->calls.at[first].namesake = *slot;
    }
    return why_column_push(kineto->memory, &kineto->calls, call);
}

Call *why_ranks_find_call(const WhyKineto *kineto, WhyGroupId rank, int64_t correlation)
{
    uint32_t call = why_map_get(&kineto->ranks.first_calls, correlation);
    if (call != WHY_NONE && why_ranks_collide(kineto) && kineto->calls.at[call].rank != rank)
        call = why_map_get(&kineto->ranks.later_calls, why_pair(call, rank));
    return call == WHY_NONE ? NULL : &kineto->calls.at[call];
}

WhyTrackId why_ranks_get_track(const WhyKineto *kineto, WhyTrackId track, WhyGroupId rank)
{
    const WhyTrackId own = why_map_get(&kineto->ranks.own_tracks, why_pair(track, rank));
    return own == WHY_NONE ? track : own;
}

static WhyStr pid_text(const WhyKineto *kineto, WhyGroupId process)
{
    return why_builder_id_text(kineto->builder, why_builder_get_pid(kineto->builder, process));
}

/* Shows a rank's GPU straight after it. An export is written in that order, and so keeps them
 * together. */
static void show_together(const WhyKineto *kineto, WhyGroupId rank, WhyGroupId gpu)
{
    const int64_t place = 2 * (int64_t)why_map_get(&kineto->ranks.seen, rank);
    why_builder_rank_process(kineto->builder, rank, place);
    why_builder_rank_process(kineto->builder, gpu, place + 1);
}

/* Ranks on different machines, or that each see one GPU, all have a GPU 0 with a stream 7. */
bool why_ranks_part_stream(WhyKineto *kineto, const WhyKinetoRecord *record, int64_t correlation)
{
    Ranks *ranks = &kineto->ranks;
    if (ranks->mixed || ranks->seen.len < 2)
        return true;
    const uint32_t number = why_map_get(&kineto->stream_of_track, record->thread);
    const Stream *stream = number == WHY_NONE ? NULL : &kineto->streams.at[number];
    if (!stream || stream->rank == ranks->turn ||
        why_ranks_get_track(kineto, record->thread, ranks->turn) != record->thread ||
        (record->range.start >= stream->last_end && correlation > stream->last_correlation))
        return true;

    const WhyStr gpu = pid_text(kineto, record->process);
    const WhyStr rank = pid_text(kineto, ranks->turn);
    if (gpu == WHY_NONE || rank == WHY_NONE)
        return false;
    const WhyStr pid =
        why_strings_add_printf(why_builder_get_strings(kineto->builder), "%s (%s)",
                               why_kineto_text(kineto, gpu), why_kineto_text(kineto, rank));
    uint32_t *own =
        why_map_slot(kineto->memory, &ranks->own_tracks, why_pair(record->thread, ranks->turn));
    const WhyGroupId process =
        pid == WHY_NONE ? WHY_NONE
                        : why_builder_process(kineto->builder, (WhyId){pid, WHY_ID_TEXT});
    if (process == WHY_NONE || !own)
        return false;
    show_together(kineto, ranks->turn, process);
    *own = why_builder_thread(kineto->builder, process, record->tid);
    return *own != WHY_NONE;
}

/* A file that is sorted by process has its ranks in turn too, but not each before its GPU. */
static bool streams_follow_ranks(const WhyKineto *kineto)
{
    bool several = false;
    for (size_t i = 0; i < kineto->streams.len; i++) {
        if (kineto->streams.at[i].rank == WHY_NONE)
            return false;
        several |= kineto->streams.at[i].rank != kineto->streams.at[0].rank;
    }
    return several;
}

static bool could_launch(const WhyKineto *kineto, const Call *call, const Work *work)
{
    static const char *const verbs[] = {"Launch", "Memcpy", "Memset", "Enqueue", "Append"};
    for (size_t i = 0; call->range.start <= work->range.start && i < G_N_ELEMENTS(verbs); i++)
        if (strstr(why_kineto_text(kineto, call->name), verbs[i]))
            return true;
    return false;
}

/* Counts, for each GPU and rank, the work that the rank could have launched. */
static bool count_fits(const WhyKineto *kineto, WhyMap *fits)
{
    for (size_t i = 0; i < kineto->work.len; i++) {
        const Work *work = &kineto->work.at[i];
        const WhyGroupId gpu = kineto->streams.at[work->stream].gpu;
        for (uint32_t at = why_map_get(&kineto->ranks.first_calls, work->correlation);
             at != WHY_NONE; at = kineto->calls.at[at].namesake) {
            const Call *call = &kineto->calls.at[at];
            if (!could_launch(kineto, call, work))
                continue;
            uint32_t *count = why_map_slot(kineto->memory, fits, why_pair(gpu, call->rank));
            if (!count)
                return false;
            *count = *count == WHY_NONE ? 1 : *count + 1;
        }
    }
    return true;
}

/* The rank that fits a GPU far better than any other, or WHY_NONE. */
static WhyGroupId find_leader(const WhyKineto *kineto, const WhyMap *fits, WhyGroupId gpu)
{
    const WhyMap *seen = &kineto->ranks.seen;
    WhyGroupId leader = WHY_NONE;
    uint32_t most = 0;
    uint32_t second = 0;
    for (size_t i = 0; i <= seen->mask; i++) {
        const WhyGroupId rank = (WhyGroupId)seen->entries[i].key;
        const uint32_t count =
            seen->entries[i].used ? why_map_get(fits, why_pair(gpu, rank)) : WHY_NONE;
        if (count == WHY_NONE)
            continue;
        second = MAX(second, MIN(count, most));
        leader = count > most ? rank : leader;
        most = MAX(most, count);
    }
    return most - second > most / LEAD_DIVISOR ? leader : WHY_NONE;
}

static bool elect_ranks(WhyKineto *kineto)
{
    Ranks *ranks = &kineto->ranks;
    if (ranks->seen.len > MAX_COMPARED_RANKS)
        return true;
    WhyMap fits = {0};
    bool ok = count_fits(kineto, &fits);
    for (size_t i = 0; ok && i < kineto->streams.len; i++) {
        const WhyGroupId gpu = kineto->streams.at[i].gpu;
        uint32_t *rank = why_map_slot(kineto->memory, &ranks->rank_of_gpu, gpu);
        if ((ok = rank != NULL))
            *rank = find_leader(kineto, &fits, gpu);
    }
    why_map_clear(kineto->memory, &fits);
    return ok;
}

WhyGroupId why_ranks_get_owner(const WhyKineto *kineto, Origin origin)
{
    const Ranks *ranks = &kineto->ranks;
    if (!ranks->several)
        return ranks->first;
    if (why_map_get(&ranks->seen, origin.process) != WHY_NONE)
        return origin.process;
    return ranks->mixed ? why_map_get(&ranks->rank_of_gpu, origin.process) : origin.turn;
}

static void report_unknown_rank(const WhyKineto *kineto, const Stream *stream)
{
    WhyReport *report = why_builder_get_report(kineto->builder);
    const bool is_first = report->entries[WHY_PROBLEM_UNKNOWN_RANK].count == 0;
    g_autofree char *place = is_first ? g_strdup_printf(_("GPU %u"), stream->device) : NULL;
    why_report_add(report, WHY_PROBLEM_UNKNOWN_RANK, 1, place);
}

bool why_ranks_assign(WhyKineto *kineto)
{
    Ranks *ranks = &kineto->ranks;
    ranks->mixed |= !streams_follow_ranks(kineto);
    if (ranks->several && ranks->mixed && !elect_ranks(kineto))
        return false;
    /* Backwards, as a GPU number that ranks share stays with the first. */
    for (size_t i = kineto->streams.len; why_ranks_collide(kineto) && i-- > 0;) {
        const Stream *stream = &kineto->streams.at[i];
        const WhyGroupId rank = why_ranks_get_owner(kineto, (Origin){stream->gpu, stream->rank});
        if (rank != WHY_NONE && rank != stream->gpu)
            show_together(kineto, rank, stream->gpu);
    }
    for (size_t i = 0; i < kineto->work.len; i++) {
        Work *work = &kineto->work.at[i];
        const Stream *stream = &kineto->streams.at[work->stream];
        work->rank = why_ranks_get_owner(kineto, (Origin){stream->gpu, stream->rank});
        const Call *call = why_ranks_find_call(kineto, work->rank, work->correlation);
        if (call) {
            work->call = (uint32_t)(call - kineto->calls.at);
            work->rank = call->rank;
        } else if (work->rank == WHY_NONE &&
                   why_map_get(&ranks->first_calls, work->correlation) != WHY_NONE) {
            report_unknown_rank(kineto, stream);
        }
    }
    return true;
}

void why_ranks_clear(WhyKineto *kineto)
{
    Ranks *ranks = &kineto->ranks;
    WhyMap *const maps[] = {&ranks->seen, &ranks->first_calls, &ranks->later_calls,
                            &ranks->own_tracks, &ranks->rank_of_gpu};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        why_map_clear(kineto->memory, maps[i]);
}
