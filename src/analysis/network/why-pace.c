/* Finds the wait that sets a loop's pace, if there is one.
 *
 * The long stints are sorted into sites, such as "the gap after Render on the game thread". A site
 * keeps the pace if it comes once in a frame, its ends are regular, and it gets shorter as the work
 * before it gets longer. Work that hardly varies cannot show that. It is then enough that the wait
 * is for the display, or that the frames' thread is seen to sleep until the ticks of a grid or of
 * 60 Hz. */
#include "why-draft.h"

#include "why-beat.h"
#include "why-percentile.h"
#include "why-samples.h"
#include "why-sort.h"
#include "why-tree-stacks.h"

/* Fewer times can lie on a grid by chance. */
#define LEAST_FOR_GRID 8
/* A wake-up's delay is measured against the promptest of this many ticks on either side. */
#define NEIGHBOURS 4
/* A timer on the frames' own thread counts this much more than one on another. */
#define LEADER_WEIGHT 1024
/* A call to sleep is no further than this many functions above the kernel's innermost. */
#define DEEPEST_SLEEP 64

typedef struct {
    uint32_t site;
    WhyStrandId strand;
    uint32_t stint;
    /* For a wait, it begins when its links are met. */
    WhyRange range;
} Candidate;

typedef struct {
    WhyDraft *draft;
    WHY_COLUMN(Candidate) candidates;
    WhyMap sites;
    /* Each has room for a time of every candidate, and `spare` for three. */
    WhyTime *starts;
    WhyTime *ends;
    WhyTime *spare;
} Finder;

typedef struct {
    const Candidate *first;
    size_t len;
    WhyBeat beat;
    /* The greater, the likelier it is to be what the frames wait for. */
    double weight;
    /* It is a regular sleep of the frames' thread, and the work varies too little to show its kind.
     */
    bool may_be_fixed;
} Site;

static bool comes_before(const Candidate *a, const Candidate *b, const void *context)
{
    return a->site != b->site ? a->site < b->site : a->range.end < b->range.end;
}

WHY_DEFINE_SORT(sort_candidates, Candidate, comes_before)

static WhyStr name_of(const WhyDraft *draft, const WhyStint *stint)
{
    const WhyLabelId label =
        stint->context == WHY_NONE ? WHY_NONE : draft->network->contexts.at[stint->context].label;
    return label == WHY_NONE ? WHY_NONE : draft->capture->labels.at[label].key;
}

/* The name of the code that called a sleep, or that sleeps itself if it calls nothing known. */
static WhyStr name_sleeper(const WhyDraft *draft, WhyContextId id)
{
    const WhyContext *contexts = draft->network->contexts.at;
    for (int depth = 0; depth < DEEPEST_SLEEP && contexts[id].parent != WHY_NONE &&
                        contexts[id].awaits != WHY_AWAITS_NOTHING;
         depth++)
        id = contexts[id].parent;
    const WhyLabelId label = contexts[contexts[id].owner].label;
    return label == WHY_NONE ? WHY_NONE : draft->capture->labels.at[label].key;
}

static bool is_boundary(const WhyDraft *draft, WhyTime time)
{
    const uint32_t len = (uint32_t)draft->boundaries.len;
    const uint32_t found = WHY_BISECT(i, 0, len, draft->boundaries.at[i] >= time);
    return found < len && draft->boundaries.at[found] == time;
}

static uint64_t key_of_site(const WhyDraft *draft, const WhyStrand *strand, uint32_t index)
{
    const WhyStint *stint = &draft->network->stints.at[index];
    const WhyTrackId track = strand->kind == WHY_STRAND_TRACK ? strand->of : WHY_NONE;
    if (stint->is_asleep)
        return why_pair(track, name_sleeper(draft, stint->context));
    const WhyStr name = name_of(draft, stint);
    /* Stints without a name are told apart by what follows them. */
    WhyStr next = WHY_NONE;
    if (name == WHY_NONE && is_boundary(draft, stint->end))
        next = WHY_STR_EMPTY;
    else if (name == WHY_NONE && index + 1 < strand->end_stint)
        next = name_of(draft, stint + 1);
    return why_hash_mix(why_pair(track, name) ^ 0x9e3779b97f4a7c15,
                        why_pair(next, 2 * (uint32_t)stint->kind + 1));
}

/* For each stint that is a wait, when its last link was met; otherwise 0. */
static WhyTime *find_when_waits_are_met(const WhyDraft *draft)
{
    const WhyNetwork *network = draft->network;
    WhyTime *met = why_memory_array(draft->scratch, WhyTime, network->stints.len);
    for (size_t i = 0; met && i < draft->links.len; i++) {
        const WhyDraftLink *link = &draft->links.at[i];
        const WhyStrand *strand = &network->strands.at[link->to];
        const uint32_t stint =
            link->to_time <= strand->range.start
                ? strand->end_stint
                : why_network_stint_at(network, (WhyStrandTime){link->to, link->to_time - 1});
        if (stint < strand->end_stint && network->stints.at[stint].kind == WHY_STINT_WAIT)
            met[stint] = MAX(met[stint], link->met);
    }
    return met;
}

static bool list_candidates(Finder *finder)
{
    WhyDraft *draft = finder->draft;
    const WhyNetwork *network = draft->network;
    WhyTime *met = find_when_waits_are_met(draft);
    for (WhyStrandId id = 0; met && id < network->strands.len; id++) {
        const WhyStrand *strand = &network->strands.at[id];
        for (uint32_t i = strand->first_stint;
             strand->kind != WHY_STRAND_FRAME && i < strand->end_stint; i++) {
            WhyRange range = why_stint_range(network, strand, i);
            range.start = MAX(range.start, met[i]);
            if (range.end - range.start < why_draft_least_sleep(draft) ||
                (range.end == strand->range.end && strand->kind == WHY_STRAND_TRACK &&
                 !is_boundary(draft, range.end)))
                continue;
            const uint32_t site =
                why_map_number(draft->scratch, &finder->sites, key_of_site(draft, strand, i));
            if (site == WHY_NONE || !why_column_push(draft->scratch, &finder->candidates,
                                                     (Candidate){site, id, i, range}))
                return false;
        }
    }
    why_memory_release(draft->scratch, met);
    return met &&
           sort_candidates(draft->scratch, finder->candidates.at, finder->candidates.len, NULL);
}

static WhyTime find_precision(const WhyDraft *draft, const WhyStrand *strand)
{
    const bool is_track = strand->kind == WHY_STRAND_TRACK;
    const WhySamples *samples = is_track && draft->capture->tracks.at[strand->of].vertex_count == 0
                                    ? why_thread_time_samples(draft->capture, strand->of)
                                    : NULL;
    return samples ? MIN(samples->interval + samples->interval / 2, draft->period / 8) : 0;
}

/* Whether frames that miss a tick go on at once, as they do where a loop catches up. */
static bool skips_late_waits(const Finder *finder, size_t len)
{
    size_t late = 0;
    size_t skipped = 0;
    for (size_t i = 1; i < len; i++) {
        const WhyTime interval = finder->ends[i] - finder->ends[i - 1];
        const WhyTime lead = finder->draft->period / 4;
        if (interval - finder->draft->period > 2 * lead) {
            late++;
            skipped +=
                why_draft_count_frames(finder->draft, (WhyRange){finder->ends[i - 1] - lead,
                                                                 finder->ends[i] - lead}) > 1;
        }
    }
    return skipped >= 2 && 3 * skipped > 2 * late;
}

static Site judge_site(const Finder *finder, const Candidate *first, size_t len)
{
    const WhyDraft *draft = finder->draft;
    const WhyStrand *strand = &draft->network->strands.at[first->strand];
    const WhyStint *stint = &draft->network->stints.at[first->stint];
    const bool leads = why_strand_leads(draft, strand);
    const size_t frames =
        why_draft_count_frames(draft, (WhyRange){first->range.end, first[len - 1].range.end});
    Site site = {first, .len = len};
    /* A thread that ticks on while frames are late does not pace them. */
    if (len > frames + 3 + (leads ? frames / 4 : 0) ||
        len < draft->series->len / (stint->is_asleep ? 4 : 2))
        return site;
    double total = 0;
    for (size_t i = 0; i < len; i++) {
        finder->starts[i] = first[i].range.start;
        finder->ends[i] = first[i].range.end;
        total += (double)(finder->ends[i] - finder->starts[i]);
    }
    WhyBeat beat = why_beat_find(finder->ends, len, find_precision(draft, strand), finder->spare);
    if (beat.period == 0 || beat.period - draft->period > draft->period / 8)
        return site;
    const bool is_for_display =
        stint->is_asleep &&
        draft->network->contexts.at[stint->context].awaits == WHY_AWAITS_DISPLAY;
    /* A thread leaves the CPU a varying while after it has set its timer. */
    const bool is_scheduled =
        strand->kind == WHY_STRAND_TRACK && draft->capture->tracks.at[strand->of].vertex_count > 0;
    const WhyAbsorption absorption = why_beat_find_absorption(
        finder->starts, finder->ends, len, beat,
        is_scheduled ? beat.period / 64 : find_precision(draft, strand), finder->spare);
    const bool is_sure = is_for_display || absorption == WHY_ABSORBS_WORK;
    const bool is_own_sleep = stint->is_asleep && leads && len >= LEAST_FOR_GRID;
    const bool is_at_60_hz = absorption == WHY_ABSORPTION_UNKNOWN &&
                             beat.period > WHY_SECOND / 120 &&
                             ABS(why_beat_offset(beat.period, WHY_SECOND / 60)) < beat.period / 256;
    const bool is_timer = is_sure || (is_own_sleep && (beat.is_grid || is_at_60_hz));
    site.may_be_fixed = !is_sure && is_own_sleep && absorption == WHY_ABSORPTION_UNKNOWN &&
                        !(beat.is_grid && beat.was_missed);
    beat.is_grid &= !skips_late_waits(finder, len);
    return is_timer
               ? (Site){first, len, beat, leads ? LEADER_WEIGHT * total : total, site.may_be_fixed}
               : site;
}

/* A loop that always takes two ticks shows only their sum, and never waits for longer than one. If
 * the capture gives the display's rate, that tells. */
static WhyPace measure_grid(const Finder *finder, const Site *site)
{
    const WhyTime period = site->beat.period;
    const WhyTime tick = finder->draft->series->budget;
    for (size_t i = 0; i < site->len; i++)
        finder->spare[i] = site->first[i].range.end - site->first[i].range.start;
    const WhyTime long_wait = why_percentile(finder->spare, site->len, 90);
    if (tick <= 0 || tick / 2 > period || ABS(why_beat_offset(period, tick)) > tick / 64)
        return (WhyPace){WHY_PACE_GRID, period, .may_be_finer = long_wait <= period / 2};
    return (WhyPace){WHY_PACE_GRID, .period = long_wait <= tick
                                                  ? period / MAX((period + tick / 2) / tick, 1)
                                                  : period};
}

static bool add_ticks(WhyDraft *draft, const Site *site, WhyTime period)
{
    WhyNetwork *network = draft->network;
    for (size_t i = 0; i < site->len; i++) {
        const Candidate *wait = &site->first[i];
        WhyTime delay = 0;
        for (size_t k = i - MIN(i, NEIGHBOURS); k < MIN(site->len, i + NEIGHBOURS + 1); k++) {
            const WhyTime offset =
                why_beat_offset(wait->range.end - site->first[k].range.end, period);
            delay = offset < period / 4 ? MAX(delay, offset) : delay;
        }
        const WhyTime until_tick =
            MAX(wait->range.end - delay - wait->range.start - 1, 0) % period + 1;
        network->stints.at[wait->stint].kind = WHY_STINT_TICK;
        if (!why_draft_request_moment(draft, (WhyStrandTime){wait->strand, wait->range.end},
                                      WHY_MOMENT_TICK, (uint32_t)network->ticks.len) ||
            !why_column_push(network->memory, &network->ticks, wait->range.start + until_tick))
            return false;
    }
    return true;
}

static bool adopt_site(const Finder *finder, const Site *site)
{
    WhyDraft *draft = finder->draft;
    WhyNetwork *network = draft->network;

    network->pace = site->beat.is_grid ? measure_grid(finder, site)
                                       : (WhyPace){WHY_PACE_DEADLINE, .period = site->beat.period};
    network->pace.context = network->stints.at[site->first[site->len / 2].stint].context;
    network->pace.may_be_fixed = site->may_be_fixed;
    network->pace.may_not_wait = site->beat.is_grid && !site->beat.was_missed;
    draft->beat = network->pace.period;
    for (size_t i = 0; i < site->len; i++)
        network->stints.at[site->first[i].stint].is_spare = true;
    return !site->beat.is_grid || add_ticks(draft, site, network->pace.period);
}

/* A browser or a UI toolkit begins frames at the display's rate, which is their budget. */
static void adopt_budget(WhyDraft *draft)
{
    WhyNetwork *network = draft->network;
    network->pace = (WhyPace){WHY_PACE_DEADLINE, draft->series->budget, .context = WHY_NONE};
    draft->beat = network->pace.period;
    for (size_t id = 0; id < network->strands.len; id++) {
        const WhyStrand *strand = &network->strands.at[id];
        const bool leads = why_strand_leads(draft, strand);
        for (uint32_t i = strand->first_stint; leads && i < strand->end_stint; i++)
            network->stints.at[i].is_spare = network->stints.at[i].is_gap;
    }
}

bool why_draft_find_pace(WhyDraft *draft)
{
    const WhyFrameSeries *series = draft->series;
    if (series->budget > 0 && !series->is_marked && series->origin == WHY_FRAMES_MARKED) {
        adopt_budget(draft);
        return true;
    }
    Finder finder = {.draft = draft};
    if (!list_candidates(&finder))
        return false;
    const size_t room = MAX(finder.candidates.len, series->len);
    finder.starts = why_memory_array(draft->scratch, WhyTime, 5 * room);
    if (!finder.starts)
        return false;
    finder.ends = finder.starts + room;
    finder.spare = finder.ends + room;

    Site best = {0};
    for (size_t first = 0, end = 0; first < finder.candidates.len; first = end) {
        while (end < finder.candidates.len &&
               finder.candidates.at[end].site == finder.candidates.at[first].site)
            end++;
        const Site site = judge_site(&finder, &finder.candidates.at[first], end - first);
        best = site.weight > best.weight ? site : best;
        draft->network->pace.may_be_fixed |= site.may_be_fixed;
    }
    if (best.first)
        return adopt_site(&finder, &best);

    for (uint32_t i = 0; i < series->len; i++)
        finder.starts[i] = series->frames[i].start;
    const WhyBeat beat = why_beat_find(finder.starts, series->len, 0, finder.spare);
    draft->beat = beat.is_grid ? beat.period : 0;
    return true;
}
