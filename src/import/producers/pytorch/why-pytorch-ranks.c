/* Which rank each GPU record belongs to, in a file that was merged from several. Every rank counts
 * its correlations from the same start, and a GPU record does not name its process.
 *
 * Tools merge by putting one file after another, so each rank has a section of the file, and a GPU
 * record belongs to the rank whose operators and calls come last before it:
 *
 *     | calls of A, GPU work | calls of B, GPU work |
 *     '---- section of A ----'---- section of B ----'
 *
 * If the file was sorted after merging, the sections are lost. Each GPU then goes to the rank with
 * the most fits. A fit is GPU work for which the rank has an earlier launch of the same
 * correlation. */
#include "why-pytorch-private.h"

#include <glib/gi18n-lib.h>

/* In a sorted file with more ranks than this, GPU work is not assigned to ranks. */
#define MAX_COMPARED_RANKS 64
/* Clocks that disagree spoil a few fits, so the best rank must lead by a tenth of its fits. */
#define LEAD_DIVISOR 10

bool why_pytorch_enter_section(WhyPytorch *pytorch, WhyGroupId process)
{
    Ranks *ranks = &pytorch->ranks;
    if (G_LIKELY(process == ranks->section))
        return true;
    const size_t known = ranks->seen.len;
    const uint32_t number = why_map_number(pytorch->memory, &ranks->seen, process);
    ranks->mixed |= number < known;
    ranks->section = process;
    return number != WHY_NONE;
}

bool why_pytorch_add_call(WhyPytorch *pytorch, ApiCall call, int64_t correlation)
{
    Ranks *ranks = &pytorch->ranks;
    ranks->first = ranks->first == WHY_NONE ? call.rank : ranks->first;
    ranks->several |= call.rank != ranks->first;
    uint32_t *slot = why_map_slot(pytorch->memory, &ranks->first_calls, correlation);
    const uint32_t first = slot ? *slot : WHY_NONE;
    if (first != WHY_NONE && pytorch->calls.at[first].rank != call.rank)
        slot = why_map_slot(pytorch->memory, &ranks->later_calls, why_pair(first, call.rank));
    if (!slot)
        return false;
    if (*slot != WHY_NONE) {
        /* Of a runtime call and the driver call inside it, the outer one is the program's. */
        ApiCall *known = &pytorch->calls.at[*slot];
        call.next_rank = known->next_rank;
        if (call.range.start < known->range.start)
            *known = call;
        return true;
    }
    *slot = (uint32_t)pytorch->calls.len;
    if (first != WHY_NONE) {
        call.next_rank = pytorch->calls.at[first].next_rank;
        pytorch->calls.at[first].next_rank = *slot;
    }
    return why_column_push(pytorch->memory, &pytorch->calls, call);
}

ApiCall *why_pytorch_find_call(const WhyPytorch *pytorch, WhyGroupId rank, int64_t correlation)
{
    uint32_t call = why_map_get(&pytorch->ranks.first_calls, correlation);
    if (call != WHY_NONE && why_pytorch_ranks_collide(pytorch) &&
        pytorch->calls.at[call].rank != rank)
        call = why_map_get(&pytorch->ranks.later_calls, why_pair(call, rank));
    return call == WHY_NONE ? NULL : &pytorch->calls.at[call];
}

WhyTrackId why_pytorch_get_track(const WhyPytorch *pytorch, WhyTrackId track, WhyGroupId rank)
{
    const WhyTrackId own = why_map_get(&pytorch->ranks.own_tracks, why_pair(track, rank));
    return own == WHY_NONE ? track : own;
}

static WhyStr pid_text(const WhyPytorch *pytorch, WhyGroupId process)
{
    return why_builder_id_text(pytorch->builder, why_builder_get_pid(pytorch->builder, process));
}

/* Orders a rank's GPU directly after the rank. An export is written in this order, which keeps the
 * rank's records in one section. */
static void show_together(const WhyPytorch *pytorch, WhyGroupId rank, WhyGroupId gpu)
{
    const int64_t order = 2 * (int64_t)why_map_get(&pytorch->ranks.seen, rank);
    why_builder_set_group_order(pytorch->builder, rank, order);
    why_builder_set_group_order(pytorch->builder, gpu, order + 1);
}

/* Ranks on different machines, or that each see one GPU, all have a GPU 0 with a stream 7. */
bool why_pytorch_split_stream(WhyPytorch *pytorch, const WhyPytorchRecord *record,
                              int64_t correlation)
{
    Ranks *ranks = &pytorch->ranks;
    if (ranks->mixed || ranks->seen.len < 2)
        return true;
    const uint32_t number = why_map_get(&pytorch->stream_of_track, record->thread);
    const GpuStream *stream = number == WHY_NONE ? NULL : &pytorch->streams.at[number];
    if (!stream || stream->rank == ranks->section ||
        why_pytorch_get_track(pytorch, record->thread, ranks->section) != record->thread ||
        (record->range.start >= stream->last_end && correlation > stream->last_correlation))
        return true;

    const WhyStr gpu = pid_text(pytorch, record->process);
    const WhyStr rank = pid_text(pytorch, ranks->section);
    if (gpu == WHY_NONE || rank == WHY_NONE)
        return false;
    const WhyStr pid =
        why_strings_add_printf(why_builder_get_strings(pytorch->builder), "%s (%s)",
                               why_pytorch_text(pytorch, gpu), why_pytorch_text(pytorch, rank));
    const WhyGroupId process = why_builder_process(pytorch->builder, (WhyId){pid, WHY_ID_TEXT});
    const WhyTrackId own = why_builder_thread(pytorch->builder, process, record->tid);
    if (pid == WHY_NONE || own == WHY_NONE)
        return false;
    show_together(pytorch, ranks->section, process);
    return why_map_set(pytorch->memory, &ranks->own_tracks,
                       why_pair(record->thread, ranks->section), own);
}

/* Whether the streams lie in several ranks' sections. A file that is sorted by process has sections
 * too, but all its GPU records lie before the first or in one. */
static bool streams_follow_ranks(const WhyPytorch *pytorch)
{
    bool several = false;
    for (size_t i = 0; i < pytorch->streams.len; i++) {
        if (pytorch->streams.at[i].rank == WHY_NONE)
            return false;
        several |= pytorch->streams.at[i].rank != pytorch->streams.at[0].rank;
    }
    return several;
}

static bool could_launch(const WhyPytorch *pytorch, const ApiCall *call, const GpuRecord *work)
{
    static const char *const verbs[] = {"Launch", "Memcpy", "Memset", "Enqueue", "Append"};
    for (size_t i = 0; call->range.start <= work->range.start && i < G_N_ELEMENTS(verbs); i++)
        if (strstr(why_pytorch_text(pytorch, call->name), verbs[i]))
            return true;
    return false;
}

/* The rank that fits a GPU far better than any other, or WHY_NONE. */
static WhyGroupId find_best_rank(const WhyPytorch *pytorch, const WhyMap *fits, WhyGroupId gpu)
{
    const WhyMap *seen = &pytorch->ranks.seen;
    WhyGroupId best = WHY_NONE;
    uint32_t most = 0;
    uint32_t second = 0;
    for (size_t i = 0; i <= seen->mask; i++) {
        const WhyGroupId rank = (WhyGroupId)seen->entries[i].key;
        const uint32_t count =
            seen->entries[i].used ? why_map_get(fits, why_pair(gpu, rank)) : WHY_NONE;
        if (count == WHY_NONE)
            continue;
        second = MAX(second, MIN(count, most));
        best = count > most ? rank : best;
        most = MAX(most, count);
    }
    return most - second > most / LEAD_DIVISOR ? best : WHY_NONE;
}

/* Counts, for each GPU and rank, the work that the rank could have launched, and gives each GPU to
 * the rank that fits best. */
static bool match_gpus_to_ranks(WhyPytorch *pytorch)
{
    WhyMap fits = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pytorch->work.len; i++) {
        const GpuRecord *work = &pytorch->work.at[i];
        const WhyGroupId gpu = pytorch->streams.at[work->stream].gpu;
        for (uint32_t at = why_map_get(&pytorch->ranks.first_calls, work->correlation);
             ok && at != WHY_NONE; at = pytorch->calls.at[at].next_rank)
            if (could_launch(pytorch, &pytorch->calls.at[at], work))
                ok = why_map_count(pytorch->memory, &fits,
                                   why_pair(gpu, pytorch->calls.at[at].rank));
    }
    for (size_t i = 0; ok && i < pytorch->streams.len; i++) {
        const WhyGroupId gpu = pytorch->streams.at[i].gpu;
        ok = why_map_set(pytorch->memory, &pytorch->ranks.rank_of_gpu, gpu,
                         find_best_rank(pytorch, &fits, gpu));
    }
    return ok;
}

WhyGroupId why_pytorch_get_rank(const WhyPytorch *pytorch, RecordPlace place)
{
    const Ranks *ranks = &pytorch->ranks;
    if (!ranks->several)
        return ranks->first;
    if (why_map_get(&ranks->seen, place.process) != WHY_NONE)
        return place.process;
    return ranks->mixed ? why_map_get(&ranks->rank_of_gpu, place.process) : place.section;
}

bool why_pytorch_assign_ranks(WhyPytorch *pytorch)
{
    Ranks *ranks = &pytorch->ranks;
    ranks->mixed |= !streams_follow_ranks(pytorch);
    if (ranks->several && ranks->mixed && ranks->seen.len <= MAX_COMPARED_RANKS &&
        !match_gpus_to_ranks(pytorch))
        return false;
    /* Goes backwards, so that a GPU that several ranks share ends up next to the first of them. */
    for (size_t i = pytorch->streams.len; why_pytorch_ranks_collide(pytorch) && i-- > 0;) {
        const GpuStream *stream = &pytorch->streams.at[i];
        const WhyGroupId rank =
            why_pytorch_get_rank(pytorch, (RecordPlace){stream->gpu, stream->rank});
        if (rank != WHY_NONE && rank != stream->gpu)
            show_together(pytorch, rank, stream->gpu);
    }
    for (size_t i = 0; i < pytorch->work.len; i++) {
        GpuRecord *work = &pytorch->work.at[i];
        const GpuStream *stream = &pytorch->streams.at[work->stream];
        work->rank = why_pytorch_get_rank(pytorch, (RecordPlace){stream->gpu, stream->rank});
        const ApiCall *call = why_pytorch_find_call(pytorch, work->rank, work->correlation);
        if (call) {
            work->call = (uint32_t)(call - pytorch->calls.at);
            work->rank = call->rank;
        } else if (work->rank == WHY_NONE &&
                   why_map_get(&ranks->first_calls, work->correlation) != WHY_NONE) {
            WhyReport *report = why_builder_get_report(pytorch->builder);
            const bool is_first = report->entries[WHY_PROBLEM_UNKNOWN_RANK].count == 0;
            g_autofree char *place = is_first ? g_strdup_printf(_("GPU %u"), stream->device) : NULL;
            why_report_add(report, WHY_PROBLEM_UNKNOWN_RANK, 1, place);
        }
    }
    return true;
}
