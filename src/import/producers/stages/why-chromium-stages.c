/* Finds the stages of Chromium's reporters. A reporter's children say when the frame was in which
 * stage, and `known_stages` says which thread has it then. cc begins no main frame while an earlier
 * one is on its way to the display compositor, so a frame can be behind another:
 *
 *     reporter 1   [SendBeginMainFrameToCommit.........][Commit][...]
 *     reporter 2            [BeginImplFrameToSendBeginMainFrame.....][SendBeginMainFrame...
 *     stages of 2           [behind: main thread.......][behind.....][main thread..........
 */
#include "why-stages.h"

#include "why-chromium-stages-private.h"

/* How many frames back the one can be whose swap holds up a draw. */
#define MAX_PENDING_SWAPS 4

typedef enum { NOBODY, MAIN, COMPOSITOR, RASTER, VIZ, GPU, ROLES } Role;

/* A frame's progress. From `SUBMITTED` on, the GPU process has it. */
typedef enum {
    WAITING,
    MAIN_FRAME,
    RASTERING,
    SUBMITTING,
    SUBMITTED,
    RECEIVED,
    DRAWING,
    SWAPPING,
    SWAPPED,
    PHASES
} Phase;

typedef struct {
    const char *name;
    Phase phase;
    Role worker;
    Role helper;
    WhyPathState idle;
    WhyAwaited awaits;
} KnownStage;

/* The first row is also for a reporter without stages. */
static const KnownStage known_stages[] = {
    {"BeginImplFrameToSendBeginMainFrame", WAITING, COMPOSITOR, NOBODY, WHY_PATH_TIMER,
     WHY_AWAITS_DISPLAY},
    {"SendBeginMainFrameToCommit", MAIN_FRAME, MAIN, NOBODY, WHY_PATH_QUEUED, WHY_AWAITS_NOTHING},
    {"Commit", RASTERING, COMPOSITOR, NOBODY, WHY_PATH_QUEUED, WHY_AWAITS_NOTHING},
    {"EndCommitToActivation", RASTERING, COMPOSITOR, RASTER, WHY_PATH_BLOCKED, WHY_AWAITS_NOTHING},
    {"Activation", RASTERING, COMPOSITOR, NOBODY, WHY_PATH_QUEUED, WHY_AWAITS_NOTHING},
    {"EndActivateToSubmitCompositorFrame", SUBMITTING, COMPOSITOR, NOBODY, WHY_PATH_TIMER,
     WHY_AWAITS_DISPLAY},
    {"SubmitToReceiveCompositorFrame", SUBMITTED, VIZ, NOBODY, WHY_PATH_QUEUED, WHY_AWAITS_NOTHING},
    {"ReceiveCompositorFrameToStartDraw", RECEIVED, VIZ, NOBODY, WHY_PATH_TIMER,
     WHY_AWAITS_DISPLAY},
    {"StartDrawToSwapStart", DRAWING, VIZ, GPU, WHY_PATH_BLOCKED, WHY_AWAITS_NOTHING},
    {"Swap", SWAPPING, GPU, NOBODY, WHY_PATH_BLOCKED, WHY_AWAITS_GPU},
    {"SwapStartToBufferAvailable", SWAPPING, NOBODY, NOBODY, WHY_PATH_BLOCKED, WHY_AWAITS_DISPLAY},
    {"BufferAvailableToBufferReady", SWAPPING, NOBODY, NOBODY, WHY_PATH_BLOCKED, WHY_AWAITS_GPU},
    {"BufferReadyToLatch", SWAPPING, NOBODY, NOBODY, WHY_PATH_TIMER, WHY_AWAITS_DISPLAY},
    {"LatchToSwapEnd", SWAPPING, NOBODY, NOBODY, WHY_PATH_TIMER, WHY_AWAITS_DISPLAY},
    {"SwapEndToPresentationCompositorFrame", SWAPPED, NOBODY, NOBODY, WHY_PATH_TIMER,
     WHY_AWAITS_DISPLAY},
};

static const KnownStage unknown_stage = {NULL,   SWAPPED,          NOBODY,
                                         NOBODY, WHY_PATH_BLOCKED, WHY_AWAITS_NOTHING};

/* The slices of raster work, with the Performance panel's categories and with "cc". */
static const char *const raster_tasks[] = {"RasterTask", "ImageDecodeTask", "Decode Image",
                                           "TaskGraphRunner::RunTask"};

/* When a frame left each phase, or 0 if it never was in it. */
typedef struct {
    WhyTime left[PHASES];
} Progress;

static inline bool ends_earlier(const WhyEnding *a, const WhyEnding *b, const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_endings, WhyEnding, ends_earlier)

/* One compositor's frames, in order. */
typedef struct {
    const WhyCapture *capture;
    WhyTrackId threads[ROLES];
    /* Their rows are threads. */
    WhyEndings raster_ends;
    WhyFrame *frames;
    Progress *progress;
    /* Of the frames so far, the one that the display compositor drew last, or WHY_NONE. */
    uint32_t last_drawn;
} Pipeline;

/* From this time on, a frame no longer keeps the next from beginning. */
static WhyTime drawn_at(const Progress *progress)
{
    WhyTime time = 0;
    for (Phase phase = MAIN_FRAME; phase <= DRAWING; phase++)
        time = MAX(time, progress->left[phase]);
    return time;
}

static bool list_raster_ends(WhyMemory *scratch, const WhyCapture *capture, const WhyGroup *process,
                             WhyEndings *ends)
{
    WhyStr names[G_N_ELEMENTS(raster_tasks)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        names[i] = why_strings_find(capture->strings, raster_tasks[i]);
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++) {
        const char *thread = why_track_name(capture, id);
        if (!strstr(thread, "Worker"))
            continue;
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[id], WHY_TIER_STACK);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
                if (why_slice_label(capture, slice)->name == names[i] &&
                    !why_column_push(scratch, ends, (WhyEnding){capture->slices.end[slice], id}))
                    return false;
    }
    return sort_endings(scratch, ends->at, ends->len, NULL);
}

static void find_threads(const WhyCapture *capture, WhyTrackId reporters, WhyTrackId *threads)
{
    /* The browser's own compositor runs on its main thread. */
    const WhyTrackId browser = why_find_thread_of_process(capture, reporters, "CrBrowserMain");
    const bool is_browser = browser != WHY_NONE;
    threads[NOBODY] = threads[RASTER] = WHY_NONE;
    threads[MAIN] =
        is_browser ? browser : why_find_thread_of_process(capture, reporters, "CrRendererMain");
    threads[COMPOSITOR] =
        is_browser ? browser : why_find_thread_of_process(capture, reporters, "Compositor");
    threads[VIZ] = why_find_thread_of_source(capture, reporters, "VizCompositorThread");
    threads[GPU] = why_find_thread_of_source(capture, reporters, "CrGpuMain");
}

/* Holds the frame up until a time, behind the stages that an earlier frame is in meanwhile. */
static void wait_behind(WhyStageList *list, const WhyFrame *earlier, WhyTime until)
{
    for (uint32_t i = 0; i < earlier->stages.len; i++) {
        WhyStage stage = earlier->stages.at[i];
        stage.end = MIN(stage.end, until);
        stage.is_behind = true;
        why_stage_list_add(list, stage);
    }
}

static bool is_busy(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    return thread != WHY_NONE &&
           why_track_slice_at(capture, thread, WHY_TIER_STACK, time) != WHY_NONE;
}

/* Of a stage's two threads, the one that is at work halfway through it. The helper's tasks are the
 * longer, so it comes first. */
static WhyTrackId find_holder(const WhyCapture *capture, const WhyStage *stage, WhyTime start)
{
    const WhyTime halfway = start + (stage->end - start) / 2;
    const bool worker_is_busy =
        is_busy(capture, stage->worker, halfway) && !is_busy(capture, stage->helper, halfway);
    return worker_is_busy || stage->helper == WHY_NONE ? stage->worker : stage->helper;
}

void why_chromium_wait_for_reporter(WhyStageList *list, const WhyCapture *capture,
                                    WhyTrackId main_thread, const WhyFrame *reporter, WhyTime until)
{
    for (uint32_t i = 0; i < reporter->stages.len; i++) {
        WhyStage stage = reporter->stages.at[i];
        stage.end = MIN(stage.end, until);
        const WhyTrackId holder = find_holder(capture, &stage, why_stage_list_end(list));
        stage.worker = main_thread;
        stage.helper = holder != main_thread ? holder : WHY_NONE;
        stage.is_behind = false;
        why_stage_list_add(list, stage);
    }
}

/* The display compositor draws no frame while too many swaps are pending. */
static void wait_for_swaps(WhyStageList *list, const Pipeline *pipeline, uint32_t index,
                           WhyTime draw)
{
    for (uint32_t back = 1; back <= MIN(index, MAX_PENDING_SWAPS); back++) {
        const WhyTime swapped = pipeline->progress[index - back].left[SWAPPING];
        if (swapped > 0 && swapped <= draw) {
            wait_behind(list, &pipeline->frames[index - back], swapped);
            return;
        }
    }
}

/* Adds the time for which an earlier frame keeps this one in a stage that ends at `end`. */
static void wait_for_earlier(WhyStageList *list, const Pipeline *pipeline, uint32_t index,
                             Phase phase, WhyTime end)
{
    if (pipeline->last_drawn == WHY_NONE)
        return;
    const WhyFrame *earlier = &pipeline->frames[pipeline->last_drawn];
    const Progress *progress = &pipeline->progress[pipeline->last_drawn];
    const WhyTime drawn = drawn_at(progress);
    /* A frame without an update from the main thread can overtake the one that waits for it. */
    if (phase == WAITING || (phase == SUBMITTING && drawn <= end))
        wait_behind(list, earlier, MIN(end, drawn));
    /* The main thread may begin while tiles are rastered, but cannot commit. */
    else if (phase == MAIN_FRAME && progress->left[RASTERING] <= end &&
             pipeline->threads[MAIN] != WHY_NONE)
        why_chromium_wait_for_reporter(list, pipeline->capture, pipeline->threads[MAIN], earlier,
                                       progress->left[RASTERING]);
    else if (phase == RECEIVED)
        wait_for_swaps(list, pipeline, index, end);
}

static void add_stage(WhyStageList *list, Pipeline *pipeline, uint32_t index, WhySliceId slice,
                      const KnownStage *known)
{
    const WhyRange range = why_slice_range(pipeline->capture, slice);
    const WhyEnding *raster =
        known->helper == RASTER ? why_endings_find_last(&pipeline->raster_ends, range) : NULL;
    const WhyStage stage = {range.end,
                            pipeline->threads[known->worker],
                            raster ? raster->row : pipeline->threads[known->helper],
                            slice,
                            known->idle,
                            .awaits = known->awaits};
    wait_for_earlier(list, pipeline, index, known->phase, range.end);
    /* A wait for the next vsync explains only so much time. */
    if (stage.idle == WHY_PATH_TIMER && range.end - why_stage_list_end(list) > 2 * WHY_USUAL_VSYNC)
        why_stage_list_add(list, (WhyStage){range.end - WHY_USUAL_VSYNC, stage.worker, WHY_NONE,
                                            slice, .idle = WHY_PATH_BLOCKED});
    why_stage_list_add(list, stage);
    pipeline->progress[index].left[known->phase] = range.end;
}

static const KnownStage *find_known_stage(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_stages); i++)
        if (strcmp(name, known_stages[i].name) == 0)
            return &known_stages[i];
    return &unknown_stage;
}

/* The last stage is broken down into those of the GPU process. */
static void add_stages_of_reporter(WhyStageList *list, Pipeline *pipeline, uint32_t index)
{
    const WhyCapture *capture = pipeline->capture;
    const WhySliceId reporter = list->frame->slice;
    const WhySliceRun stages = why_slice_children(capture, reporter);
    if (stages.first == stages.end)
        add_stage(list, pipeline, index, reporter, &known_stages[0]);
    for (WhySliceId stage = stages.first; stage < stages.end; stage++) {
        const KnownStage *known = find_known_stage(why_slice_name(capture, stage));
        const WhySliceRun parts =
            known == &unknown_stage ? why_slice_children(capture, stage) : (WhySliceRun){0};
        for (WhySliceId part = parts.first; part < parts.end; part++)
            add_stage(list, pipeline, index, part, find_known_stage(why_slice_name(capture, part)));
        add_stage(list, pipeline, index, stage, known);
    }
}

/* Gives the reporters of one process their stages, from `memory`. */
static bool run_pipeline(WhyMemory *memory, WhyMemory *scratch, Pipeline *pipeline, uint32_t len)
{
    const WhyCapture *capture = pipeline->capture;
    WhyFrame *frames = pipeline->frames;
    pipeline->progress = why_memory_array(scratch, Progress, len);
    pipeline->last_drawn = WHY_NONE;
    if (!pipeline->progress ||
        !list_raster_ends(scratch, capture, why_process_of_track(capture, frames->subject),
                          &pipeline->raster_ends))
        return false;
    find_threads(capture, frames->subject, pipeline->threads);
    for (uint32_t i = 0; i < len; i++) {
        WhyStageList list = {.frame = &frames[i]};
        add_stages_of_reporter(&list, pipeline, i);
        if (!why_stage_list_finish(&list, memory))
            return false;
        if (pipeline->last_drawn == WHY_NONE ||
            drawn_at(&pipeline->progress[i]) > drawn_at(&pipeline->progress[pipeline->last_drawn]))
            pipeline->last_drawn = i;
    }
    return true;
}

bool why_chromium_add_reporter_stages(WhyMemory *memory, const WhyCapture *capture,
                                      WhyFrameColumn *frames)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
    for (uint32_t first = 0, end = 0; first < frames->len; first = end) {
        Pipeline pipeline = {capture, .frames = &frames->at[first]};
        const WhyGroup *process = why_process_of_track(capture, pipeline.frames->subject);
        while (end < frames->len &&
               why_process_of_track(capture, frames->at[end].subject) == process)
            end++;
        if (!run_pipeline(memory, scratch, &pipeline, end - first))
            return false;
    }
    return true;
}

bool why_chromium_list_releases(WhyMemory *scratch, const WhyCapture *capture,
                                WhyTrackId main_thread, WhyFrameColumn *reporters,
                                WhyEndings *releases)
{
    const WhyGroup *process = why_process_of_track(capture, main_thread);
    const WhyFrameMarker marker = {why_strings_find(capture->strings, WHY_CHROMIUM_REPORTER),
                                   WHY_NONE, WHY_FRAMES_ARE_SLICES};
    for (uint32_t i = 0; reporters->len == 0 && i < process->track_count; i++)
        if (capture->tracks.at[process->first_track + i].kind == WHY_TRACK_ASYNC &&
            !why_frames_collect(scratch, capture, process->first_track + i, &marker, reporters))
            return false;
    Pipeline pipeline = {capture, .frames = reporters->at};
    if (reporters->len > 0 && !run_pipeline(scratch, scratch, &pipeline, (uint32_t)reporters->len))
        return false;
    for (uint32_t i = 0; i < reporters->len; i++) {
        const WhyTime *left = pipeline.progress[i].left;
        for (Phase phase = MAIN_FRAME; left[RASTERING] > 0 && phase <= DRAWING; phase++)
            if (left[phase] > 0 && !why_column_push(scratch, releases, (WhyEnding){left[phase], i}))
                return false;
    }
    return sort_endings(scratch, releases->at, releases->len, NULL);
}
