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
/* Loops for audio and input usually turn faster than this. */
#define LONGEST_HELPER_PERIOD (12 * WHY_MILLISECOND)

typedef bool (*LoopFinder)(WhyMemory *memory, const WhyCapture *capture, WhyTrackId thread,
                           WhyLoop *loop);

/* A loop that never sleeps may still show in its samples. */
static bool find_uninstrumented_loop(WhyMemory *memory, const WhyCapture *capture,
                                     WhyTrackId thread, WhyLoop *loop)
{
    return why_find_cadence(memory, capture, thread, loop) &&
           (loop->frames.len > 0 || why_find_repeating_function(memory, capture, thread, loop));
}

/* In order of trust. Each is tried only if those before it find nothing on any thread. */
static const LoopFinder finders[] = {why_find_repeating_slice, find_uninstrumented_loop,
                                     why_find_short_loop};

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

static bool in_one_process(const WhyCapture *capture, const Candidate *a, const Candidate *b)
{
    return capture->tracks.at[a->track].group == capture->tracks.at[b->track].group;
}

/* A loop that does little beside the busiest thread is a heartbeat, unless it runs that thread's
 * process. */
static bool matters(const WhyCapture *capture, const Candidate *thread, const Candidate *busiest)
{
    return thread->busy >= busiest->busy / MIN_SHARE_OF_BUSIEST ||
           (is_main_thread(capture, thread->track) && in_one_process(capture, thread, busiest));
}

/* Audio and input also come in a rhythm, but seldom on the main thread or at a display's rate. A
 * worker only passes on the rhythm of the thread that wakes it. */
static double weigh_loop(const WhyCapture *capture, const Candidate *thread)
{
    return thread->weight * (is_main_thread(capture, thread->track) ? 2 : 1) *
           (why_vsync_match_refresh(thread->loop.frames.at[0].budget) > 0 ? 4 : 1) /
           (thread->loop.is_driven && !is_main_thread(capture, thread->track) ? 8 : 1);
}

/* Whether the loop only serves a busier thread of its process, as one that mixes audio does. */
static bool is_helper(const WhyCapture *capture, const Candidate *thread, const Candidate *busiest)
{
    const WhyFrameColumn *frames = &thread->loop.frames;
    const WhyTime period =
        (frames->at[frames->len - 1].end - frames->at[0].start) / (WhyTime)frames->len;
    return thread->busy < busiest->busy && !is_main_thread(capture, thread->track) &&
           in_one_process(capture, thread, busiest) &&
           why_vsync_match_refresh(frames->at[0].budget) == 0 &&
           (is_main_thread(capture, busiest->track) || period < LONGEST_HELPER_PERIOD);
}

static bool list_loops(WhyMemory *memory, const WhyCapture *capture, const Candidates *threads,
                       LoopFinder find, Candidates *loops)
{
    const Candidate *busiest = threads->at;
    bool all_help = true;
    for (const Candidate *each = threads->at; each < threads->at + threads->len; each++) {
        busiest = each->input == busiest->input ? busiest : each;
        if (each - busiest >= MAX_SEARCHED_THREADS || !matters(capture, each, busiest))
            continue;
        Candidate thread = *each;
        if (!find(memory, capture, thread.track, &thread.loop))
            return false;
        if (thread.loop.frames.len + 1 <
            (find == why_find_short_loop ? WHY_MIN_STRICT_ITERATIONS : WHY_MIN_ITERATIONS))
            continue;
        const bool helps = is_helper(capture, &thread, busiest);
        all_help &= helps;
        thread.weight = helps ? 0 : weigh_loop(capture, &thread);
        if (!why_column_push(memory, loops, thread))
            return false;
    }
    /* A helper's loop is offered beside another, but is not what a recording is made for. */
    loops->len = all_help ? 0 : loops->len;
    return sort_candidates(memory, loops->at, loops->len, NULL);
}

static bool add_series(WhyCapture *capture, const WhyLoop *loop)
{
    WhyFrameColumn frames = {0};
    WhyFrameSeries series;
    for (size_t i = 0; i < loop->frames.len; i++)
        if (!why_column_push(capture->memory, &frames, loop->frames.at[i]))
            return false;
    if (!why_frame_series_init(capture->memory, &series, why_capture_text(capture, loop->name),
                               &frames))
        return false;
    series.origin = loop->origin;
    return why_frame_series_measure_gpu(capture->memory, capture, &series) &&
           why_column_push(capture->memory, &capture->frame_series, series);
}

static WhyTime find_worst(const WhyLoop *loop)
{
    WhyTime worst = 0;
    for (size_t i = 0; i < loop->frames.len; i++)
        worst = MAX(worst, why_frame_duration(&loop->frames.at[i]));
    return worst;
}

/* Of the threads that run the first loop, as the workers of a pool do, puts first the one that has
 * the worst frame. */
static void promote_worst(Candidates *loops)
{
    WhyTime worst = -1;
    for (Candidate *each = loops->at; each < loops->at + loops->len; each++) {
        const Candidate first = loops->at[0];
        if (each->input != first.input || each->loop.name != first.loop.name ||
            each->weight < first.weight / 3 || find_worst(&each->loop) <= worst)
            continue;
        worst = find_worst(&each->loop);
        loops->at[0] = *each;
        *each = first;
    }
}

static bool infer_frames(WhyMemory *scratch, WhyCapture *capture, const Candidates *threads)
{
    Candidates loops = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && loops.len == 0; i++)
        if (!list_loops(scratch, capture, threads, finders[i], &loops))
            return false;
    if (loops.len == 0)
        return true;
    promote_worst(&loops);
    for (size_t i = 0; i < loops.len; i++)
        if ((i < MAX_SERIES || loops.at[i - MAX_SERIES].input != loops.at[i].input) &&
            !add_series(capture, &loops.at[i].loop))
            return false;
    return why_series_tell_apart(capture->memory, capture, capture->frame_series.at,
                                 capture->frame_series.len);
}

static bool add_busiest_span(WhyCapture *capture, const Candidates *tracks)
{
    const Candidate *busiest = tracks->at;
    for (const Candidate *each = tracks->at; each < tracks->at + tracks->len; each++)
        busiest = each->weight > busiest->weight ? each : busiest;
    return why_column_push(capture->memory, &capture->spans,
                           (WhySpan){WHY_SPAN_BUSIEST, why_busiest_stretch(capture, busiest->track),
                                     busiest->track, .name = WHY_STR_EMPTY});
}

bool why_infer_frames_or_span(WhyCapture *capture)
{
    if (capture->frame_series.len > 0 ||
        (capture->spans.len > 0 && capture->spans.at[0].outranks_frames))
        return true;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(capture->memory);
    /* Other tracks count only in a capture whose threads do nothing. */
    static const WhyTrackKind kinds[] = {WHY_TRACK_THREAD, WHY_TRACK_GPU, WHY_TRACK_ASYNC};
    Candidates tracks = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && tracks.len == 0; i++)
        if (!list_busy(scratch, capture, kinds[i], &tracks))
            return false;
    return tracks.len == 0 || (infer_frames(scratch, capture, &tracks) &&
                               (capture->frame_series.len > 0 || capture->spans.len > 0 ||
                                add_busiest_span(capture, &tracks)));
}
