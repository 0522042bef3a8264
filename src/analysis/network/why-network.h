/* The network: a recording as a graph that can be run again with other times and workers.
 *
 * A strand is something that does one thing after another: a thread, a GPU queue, or a task that
 * any worker of a pool may take. Its recorded time is cut into stints of work and of waiting, and
 * into moments wherever it meets another strand. A moment comes when the strand has done the work
 * before it, and each link that leads to it is met.
 *
 *     Game      o--Input--o - - - - - wait - - - - - - o--Submit--o - - tick - - o
 *                         |\                          /|
 *     Physics             | o=========o--------------' |
 *     Animation           o===============o------------'
 *                         ^ a claim on one of the pool's slots
 *
 * Tasks and lock holds are claims on a resource. They queue in a line for one of its slots.
 * All delays are measured so that a run without changes repeats the recording exactly.
 *
 * why-draft.h makes a network, and why-simulation.h runs one. A network never changes once made, so
 * threads share it. docs/what-if.md has the rules. */
#pragma once

#include "why-frames.h"
#include "why-result.h"
#include "why-tasks.h"

typedef uint32_t WhyContextId;
typedef uint32_t WhyStrandId;
typedef uint32_t WhyMomentId;
typedef uint32_t WhyClaimId;
typedef uint32_t WhySlotId;
typedef uint32_t WhyPoolId;

/* A call stack: a task, the slices in it, and the sampled functions in those. */
typedef struct {
    /* WHY_NONE for the time that `track` spends outside all of them. */
    WhyLabelId label;
    WhyTrackId track;
    /* It comes before its children. WHY_NONE at a root. */
    WhyContextId parent;
    /* The names that its time is listed under: the deepest slice or function that means something
     * to the user, and the task or WHY_NONE. */
    WhyContextId owner;
    WhyContextId task;
    WhyAwaited awaits;
} WhyContext;

typedef enum __attribute__((packed)) {
    /* It takes its recorded time, times the factors of its context's names. */
    WHY_STINT_WORK,
    /* It lasts until the links to its end are met. */
    WHY_STINT_WAIT,
    /* It lasts until the next tick of the pace. */
    WHY_STINT_TICK,
} WhyStintKind;

/* It begins where the one before it ends. */
typedef struct {
    WhyTime end;
    /* WHY_NONE for a wait. */
    WhyContextId context;
    WhyStintKind kind;
    /* The capture shows that the thread slept, and not for the disk or another thread. */
    bool is_asleep : 1;
    /* The thread waited, and the capture does not say for what. */
    bool is_blind : 1;
    /* It lies between the thread's tasks and calls, and is not known to be work. */
    bool is_gap : 1;
    /* It is time that a paced loop has to spare. */
    bool is_spare : 1;
} WhyStint;

typedef enum __attribute__((packed)) {
    WHY_STRAND_TRACK,
    WHY_STRAND_TASK,
    /* One moment, at which a task completes that never runs or that has nested tasks. */
    WHY_STRAND_COMPLETION,
    /* A frame that passes from worker to worker, with a stint for each stage. */
    WHY_STRAND_FRAME,
} WhyStrandKind;

typedef struct {
    WhyRange range;
    WhyStrandKind kind;
    /* The track, task or frame. */
    uint32_t of;
    uint32_t first_stint;
    uint32_t end_stint;
    WhyMomentId first_moment;
    WhyMomentId end_moment;
} WhyStrand;

/* A strand at a recorded time. */
typedef struct {
    WhyStrandId strand;
    WhyTime time;
} WhyStrandTime;

/* What happens at a moment. Those of one strand and time happen in this order. */
typedef enum __attribute__((packed)) {
    WHY_MOMENT_START,
    WHY_MOMENT_TICK,
    /* A thread that runs a pool's tasks while it waits stops doing so. */
    WHY_MOMENT_STOP_HELPING,
    WHY_MOMENT_UNLOCK,
    WHY_MOMENT_LOCK,
    WHY_MOMENT_HELP,
    WHY_MOMENT_FINISH,
    WHY_MOMENT_PLAIN,
} WhyMomentKind;

typedef struct {
    WhyTime recorded;
    /* Time since the moment before that no change affects. For a strand's first moment without
     * links, its whole time. */
    WhyTime fixed;
    /* The first stint since the moment before, or WHY_NONE if that time is not work. */
    uint32_t first_stint;
    /* The links that leave it end where those of the next moment begin. */
    uint32_t first_link;
    /* How many links, and the moment before it, lead to it. */
    uint32_t inputs;
    /* The claim, slot or tick that the kind is about. */
    uint32_t of;
    WhyMomentKind kind;
    bool is_first;
} WhyMoment;

typedef struct {
    WhyTime lag;
    WhyMomentId to;
    /* The lag is there to keep the pace. */
    bool is_paced;
} WhyMomentLink;

#define WHY_PRIORITY_LEVELS 4

/* A task's run on a worker, or a hold of a lock. Claims are ordered by their recorded starts. */
typedef struct {
    WhyMomentId start;
    WhyMomentId end;
    /* The slot that it had in the recording. */
    WhySlotId slot;
    /* The resource's line, and that of a wait that helps with this task, or WHY_NONE. */
    uint32_t lines[2];
    /* Its priority. It is taken before all claims of a higher level, however long they queue. */
    uint8_t level;
    /* From being ready until a slot can take it, as when a worker has to wake up. */
    WhyTime latency;
    /* It keeps the place in line of a claim that is ready this much later. */
    WhyTime setback;
    /* From its end until its slot is free. */
    WhyTime cooldown;
} WhyClaim;

/* A worker, a lock, or a thread for as long as it helps a pool during a wait. */
typedef struct {
    uint32_t line;
    /* The worker's thread; WHY_NONE for a lock or a helper. */
    WhyTrackId track;
    /* For a helper, its WHY_MOMENT_STOP_HELPING; otherwise WHY_NONE. */
    WhyMomentId stop;
    /* How long a helper needs to take its first task, how long it still takes tasks once its wait
     * is met, and how long it then needs to go on. */
    WhyTime warmup;
    WhyTime linger;
    WhyTime resume;
} WhySlot;

/* A pool's line has the pool's number, and its workers are consecutive slots. */
typedef struct {
    /* Its threads' name without their numbers. It is unique, and not made printable. */
    const char *name;
    WhySlotId first_slot;
    uint32_t workers;
    uint32_t tasks;
    /* The recorded time of its tasks. */
    WhyTime busy;
} WhyPool;

typedef enum {
    WHY_PACE_NONE,
    /* A wait ends at the next tick of a grid, so work that is late waits for the tick after. */
    WHY_PACE_GRID,
    /* A frame begins no sooner than a period after the last one, and at once if that is late. */
    WHY_PACE_DEADLINE,
} WhyPaceKind;

typedef struct {
    WhyPaceKind kind;
    WhyTime period;
    /* Of the wait that keeps the pace, or WHY_NONE. */
    WhyContextId context;
    /* A grid with twice the ticks, of which every other is missed, would look the same. */
    bool may_be_finer;
    /* No tick was missed, so a loop that goes on at once when it is late would look the same. */
    bool may_not_wait;
    /* The work hardly varies, so a sleep until a tick and one of a fixed length look the same. */
    bool may_be_fixed;
} WhyPace;

typedef struct {
    WhyStrandTime start;
    WhyStrandTime end;
} WhyFrameEnds;

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    WHY_COLUMN(WhyContext) contexts;
    WHY_COLUMN(WhyStrand) strands;
    WHY_COLUMN(WhyStint) stints;
    WHY_COLUMN(WhyMoment) moments;
    WHY_COLUMN(WhyMomentLink) links;
    WHY_COLUMN(WhyClaim) claims;
    WHY_COLUMN(WhySlot) slots;
    uint32_t line_count;
    /* The busiest is not necessarily the first. */
    WHY_COLUMN(WhyPool) pools;
    WhyPace pace;
    /* For each wait that ends on the grid, the first tick after it began. */
    WhyTimes ticks;
    /* One for each frame of the series. */
    WHY_COLUMN(WhyFrameEnds) frames;
    /* For each track and task, its strand or WHY_NONE. A task that is bound to a thread or to the
     * task around it has that strand. */
    WhyStrandId *strand_of_track;
    WhyStrandId *strand_of_task;
} WhyNetwork;

/* It has only the strands that the series' frames depend on, and borrows both. */
WhyNetwork *why_network_new(const WhyCapture *capture, const WhyFrameSeries *series,
                            GCancellable *cancellable, GError **error);
WHY_DEFINE_SHARED_RESULT(WhyNetwork, why_network_ref, why_network_unref)

/* The strand's last moment at or before a place, or else its first. */
WhyMomentId why_network_moment_before(const WhyNetwork *network, WhyStrandTime place);
/* The strand's first moment at or after a place, or else its last. */
WhyMomentId why_network_moment_after(const WhyNetwork *network, WhyStrandTime place);
/* The strand's stint that lasts at a place's time or begins then, or else its `end_stint`. */
uint32_t why_network_stint_at(const WhyNetwork *network, WhyStrandTime place);
const WhyStrand *why_network_strand_of(const WhyNetwork *network, WhyMomentId moment);
/* WHY_NONE without pools. */
WhyPoolId why_network_busiest_pool(const WhyNetwork *network);

/* The thread or queue that a track's or a task's strand was recorded on. */
static inline WhyTrackId why_strand_track(const WhyNetwork *network, const WhyStrand *strand)
{
    return strand->kind == WHY_STRAND_TASK ? why_task_track(why_task(network->capture, strand->of))
                                           : strand->of;
}

/* Whether a stint is time that a user could make shorter. */
static inline bool why_stint_is_work(const WhyStint *stint)
{
    return stint->kind == WHY_STINT_WORK && !stint->is_spare;
}

static inline bool why_stint_is_busy(const WhyStint *stint)
{
    return why_stint_is_work(stint) && !stint->is_gap;
}

static inline WhyRange why_stint_range(const WhyNetwork *network, const WhyStrand *strand,
                                       uint32_t stint)
{
    return (WhyRange){stint > strand->first_stint ? network->stints.at[stint - 1].end
                                                  : strand->range.start,
                      network->stints.at[stint].end};
}

static inline uint32_t why_moment_end_link(const WhyNetwork *network, WhyMomentId moment)
{
    return moment + 1 < network->moments.len ? network->moments.at[moment + 1].first_link
                                             : (uint32_t)network->links.len;
}

/* Whether another moment follows on the same strand. */
static inline bool why_moment_has_next(const WhyNetwork *network, WhyMomentId moment)
{
    return moment + 1 < network->moments.len && !network->moments.at[moment + 1].is_first;
}
