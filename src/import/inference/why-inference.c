/* Chooses, among the loops of all threads, those that the recording was made for; or without any,
 * the busiest stretch. */
#include "why-inference.h"

#include "why-gpu.h"
#include "why-inference-private.h"
#include "why-series.h"
#include "why-vsync.h"

/* A thread counts if it has one part in this many of the busiest thread's work. */
#define MIN_SHARE_OF_BUSIEST 20
/* Loops are looked for in this many threads of a file, and this many are offered. */
#define MAX_SEARCHED_THREADS 64
#define MAX_SERIES 4

typedef bool (*LoopFinder)(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                           WhyLoop *loop);

/* In order of trust. A later way is tried only if the earlier ones find nothing at all. */
static const LoopFinder finders[] = {why_find_repeating_slice, why_find_cadence,
                                     why_find_repeating_function};

typedef struct {
    WhyTrackId track;
    uint32_t input;
    WhyTime busy;
    /* How likely it is that the recording was made for it. */
    double weight;
    WhyLoop loop;
} Candidate;

typedef WHY_COLUMN(Candidate) Candidates;

static inline bool comes_first(const Candidate *a, const Candidate *b, const void *context)
{
    return a->input != b->input ? a->input < b->input : a->weight > b->weight;
}

WHY_DEFINE_SORT(sort_candidates, Candidate, comes_first)

static bool is_main_thread(const WhyCapture *capture, WhyTrackId id)
{
    const WhyTrack *track = &capture->tracks.at[id];
    return track->tid != WHY_NONE && track->tid == capture->groups.at[track->group].pid;
}

/* Lists the tracks of one kind that did any work, by file and falling weight. */
static bool list_busy(WhyMemory *memory, const WhyCapture *capture, WhyTrackKind kind,
                      Candidates *all)
{
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyTime busy =
            capture->tracks.at[track].kind == kind ? why_busy_time(capture, track) : 0;
        const Candidate candidate = {track,
                                     capture->sources.at[why_track_source(capture, track)].input,
                                     busy,
                                     (double)busy * (is_main_thread(capture, track) ? 2 : 1),
                                     {.name = WHY_STR_EMPTY}};
        if (busy > 0 && !why_column_push(memory, all, candidate))
            return false;
    }
    return sort_candidates(memory, all->at, all->len, NULL);
}

/* A loop that does little beside the busiest thread is a heartbeat, unless it runs that thread's
 * process. */
static bool matters(const WhyCapture *capture, const Candidate *thread, const Candidate *busiest)
{
    return thread->busy >= busiest->busy / MIN_SHARE_OF_BUSIEST ||
           (is_main_thread(capture, thread->track) &&
            capture->tracks.at[thread->track].group == capture->tracks.at[busiest->track].group);
}

/* Audio and input also come in a rhythm, but seldom on the main thread or at a display's rate. */
static double weigh_loop(const WhyCapture *capture, const Candidate *thread)
{
    return thread->weight * (is_main_thread(capture, thread->track) ? 2 : 1) *
           (why_vsync_match_refresh(thread->loop.frames.at[0].budget) > 0 ? 4 : 1);
}

static bool list_loops(WhyMemory *memory, const WhyCapture *capture, const Candidates *threads,
                       LoopFinder find, Candidates *loops)
{
    const Candidate *busiest = threads->at;
    for (const Candidate *each = threads->at; each < threads->at + threads->len; each++) {
        busiest = each->input == busiest->input ? busiest : each;
        if (each - busiest >= MAX_SEARCHED_THREADS || !matters(capture, each, busiest))
            continue;
        Candidate thread = *each;
        if (!find(memory, capture, thread.track, &thread.loop))
            return false;
        if (thread.loop.frames.len + 1 < WHY_MIN_ITERATIONS)
            continue;
        thread.weight = weigh_loop(capture, &thread);
        if (!why_column_push(memory, loops, thread))
            return false;
    }
    return sort_candidates(memory, loops->at, loops->len, NULL);
}

static bool add_series(WhyCapture *capture, const WhyLoop *loop)
{
    WhyFrameColumn frames = {0};
    WhyFrameSeries series;
    if (!why_column_reserve(capture->memory, &frames, loop->frames.len))
        return false;
    frames.len = loop->frames.len;
    memcpy(frames.at, loop->frames.at, frames.len * sizeof *frames.at);
    if (!why_frame_series_init(capture->memory, &series, why_capture_text(capture, loop->name),
                               &frames))
        return false;
    series.origin = loop->origin;
    return why_frame_series_measure_gpu(capture->memory, capture, &series) &&
           why_column_push(capture->memory, &capture->frame_series, series);
}

static bool infer_frames(WhyMemory *scratch, WhyCapture *capture, const Candidates *threads)
{
    Candidates loops = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && loops.len == 0; i++)
        if (!list_loops(scratch, capture, threads, finders[i], &loops))
            return false;
    for (size_t i = 0; i < loops.len; i++)
        if ((i < MAX_SERIES || loops.at[i - MAX_SERIES].input != loops.at[i].input) &&
            !add_series(capture, &loops.at[i].loop))
            return false;
    return why_series_tell_apart(capture->memory, capture, capture->frame_series.at,
                                 capture->frame_series.len);
}

static bool add_busiest_span(WhyMemory *scratch, WhyCapture *capture, Candidates *tracks)
{
    if ((tracks->len == 0 && !list_busy(scratch, capture, WHY_TRACK_GPU, tracks)) ||
        (tracks->len == 0 && !list_busy(scratch, capture, WHY_TRACK_ASYNC, tracks)))
        return false;
    const Candidate *busiest = NULL;
    for (const Candidate *each = tracks->at; each < tracks->at + tracks->len; each++)
        busiest = !busiest || each->weight > busiest->weight ? each : busiest;
    return !busiest ||
           why_column_push(capture->memory, &capture->spans,
                           (WhySpan){WHY_SPAN_BUSIEST, why_busiest_stretch(capture, busiest->track),
                                     busiest->track, WHY_STR_EMPTY, false});
}

bool why_infer_frames_or_span(WhyCapture *capture)
{
    if (capture->frame_series.len > 0 ||
        (capture->spans.len > 0 && capture->spans.at[0].outranks_frames))
        return true;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(capture->memory);
    Candidates threads = {0};
    return list_busy(scratch, capture, WHY_TRACK_THREAD, &threads) &&
           infer_frames(scratch, capture, &threads) &&
           (capture->frame_series.len > 0 || capture->spans.len > 0 ||
            add_busiest_span(scratch, capture, &threads));
}
