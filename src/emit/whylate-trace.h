/* whylate-trace.h: records scopes, tasks, locks and GPU queues as Trace Event JSON, for Whylate and
 * other viewers. The manual is docs/instrumenting.md in Whylate's sources.
 *
 * Include it wherever you like, from C11 or C++11, and link with -pthread. One file of the program
 * starts with:
 *
 *     #define WHYLATE_TRACE_IMPLEMENTATION
 *     #include "whylate-trace.h"
 *
 * Define WHYLATE_TRACE_DISABLE everywhere to compile all calls away, with their arguments. Their
 * results are then constants, so use them for tracing only.
 *
 * Any thread may make any call at any time, except from a signal handler. Names are copied and
 * may be NULL; bytes that are not UTF-8 become U+FFFD. Outside a recording, events are ignored, but
 * thread and process names, queues and calibrations are kept for the next one.
 *
 * SPDX-License-Identifier: MIT */
#if defined(WHYLATE_TRACE_IMPLEMENTATION) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE 1 /* -std=c11 hides POSIX. */
#endif

#ifndef WHYLATE_TRACE_H
#define WHYLATE_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Nanoseconds of CLOCK_MONOTONIC. */
typedef uint64_t WhylateTime;
/* A reading of a GPU's own clock. */
typedef uint64_t WhylateTicks;
/* Any number that no other task of the recording has. Addresses will not do: they are reused. */
typedef uint64_t WhylateTask;
/* What whylate_gpu_queue() returns. */
typedef uint32_t WhylateQueue;

typedef enum {
    WHYLATE_TASK_ANY_WORKER,
    WHYLATE_TASK_PINNED /* Only one particular thread may run it. */
} WhylateAffinity;

typedef enum {
    WHYLATE_LOCK_EXCLUSIVE,
    WHYLATE_LOCK_SHARED /* As a reader, beside other readers. */
} WhylateLockMode;

typedef enum {
    WHYLATE_QUEUE_GRAPHICS,
    WHYLATE_QUEUE_COMPUTE,
    WHYLATE_QUEUE_COPY,
    WHYLATE_QUEUE_SWAPCHAIN
} WhylateQueueType;

/* When, and by which thread, work was handed to a queue. */
typedef struct {
    WhylateTime time;
    uint64_t thread;
} WhylateSubmission;

/* What a pass did itself, without the passes inside it. */
typedef struct {
    uint64_t draws;
    uint64_t dispatches;
    uint64_t primitives;
    uint64_t vertices;
} WhylatePassCounts;

/* Starts recording into a new file. Returns 0 or an errno value: EBUSY if already recording or if
 * another process records to that file, EINVAL for NULL. */
int whylate_trace_start(const char *path);
/* Completes the file, as exit() and dlclose() do too. Returns 0, or the errno value of the first
 * thing that lost events: a failed write, ENOMEM, or ENODATA for ticks of a GPU that had not been
 * calibrated. */
int whylate_trace_stop(void);
bool whylate_trace_is_recording(void);
WhylateTime whylate_now(void);

void whylate_name_process(const char *name);
void whylate_name_thread(const char *name);

/* Scopes nest on the calling thread. WHYLATE_SCOPE(name) makes both calls for a block. */
void whylate_scope_begin(const char *name);
void whylate_scope_end(void);
void whylate_instant(const char *name);
/* Infinities and NaN are skipped, as JSON has none. */
void whylate_counter(const char *name, double value);
void whylate_frame_begin(void);
void whylate_frame_end(void);

/* A fresh id, for job systems that have none of their own. Never 0. */
WhylateTask whylate_task_new_id(void);
/* A task's life in order, each call on the thread where it happens. Launched, started and finished
 * are enough. `size` is in bytes, or 0. */
void whylate_task_created(WhylateTask task, size_t size);
void whylate_task_launched(WhylateTask task, const char *name, WhylateAffinity affinity);
void whylate_task_scheduled(WhylateTask task);
void whylate_task_started(WhylateTask task);
void whylate_task_finished(WhylateTask task);
void whylate_task_completed(WhylateTask task);
void whylate_task_destroyed(WhylateTask task);
/* `on` must complete before `task` starts or, if that has started already, before it completes. */
void whylate_task_depends(WhylateTask task, WhylateTask on);

/* These record that the calling thread waits, and do not block. The thread may run tasks during the
 * wait, and waits may nest. */
void whylate_wait_begin_tasks(const WhylateTask *tasks, size_t count);
void whylate_wait_begin_fence(WhylateQueue queue, uint64_t value);
void whylate_wait_end(void);

/* These record what the calling thread does with the lock at that address, and do not touch it.
 * Call the first before you block, or leave it out after a try that succeeded. Then call the second
 * once you have the lock, or the third if you give up. Call the last before you unlock. In C++,
 * WhylateMutex makes these calls. */
void whylate_lock_wait(const void *lock, const char *name, WhylateLockMode mode);
void whylate_lock_acquired(const void *lock, const char *name, WhylateLockMode mode);
void whylate_lock_abandoned(const void *lock);
void whylate_lock_released(const void *lock);

/* Declares a queue. The same arguments give the same queue. */
WhylateQueue whylate_gpu_queue(uint8_t gpu, WhylateQueueType type, uint8_t index);
/* Says that the GPU's clock read `ticks` at `time`. Ticks between two such pairs are interpolated;
 * others are extrapolated at `ticks_per_second`. Fewer ticks at a later time mean that the clock
 * has restarted, and the earlier pairs are forgotten. */
void whylate_gpu_calibrate(uint8_t gpu, uint64_t ticks_per_second, WhylateTicks ticks,
                           WhylateTime time);

/* Make these three calls as you enqueue, in the queue's order. A submission records nothing yet:
 * keep it for whylate_gpu_work(). */
void whylate_gpu_wait(WhylateQueue queue, WhylateQueue signaller, uint64_t value);
WhylateSubmission whylate_gpu_submission(void);
void whylate_gpu_signal(WhylateQueue queue, uint64_t value);

/* Make these once the results are back, on any thread, after calibrating. `counts` may be NULL. */
void whylate_gpu_work(WhylateQueue queue, WhylateSubmission submission, WhylateTicks begin,
                      WhylateTicks end);
void whylate_gpu_pass(WhylateQueue queue, const char *name, WhylateTicks begin, WhylateTicks end,
                      const WhylatePassCounts *counts);
void whylate_gpu_frame_end(WhylateQueue queue, uint64_t number, WhylateTicks end);
/* Displays report on the CPU's clock, so these take times. */
void whylate_gpu_flip(WhylateQueue queue, WhylateTime time);
void whylate_gpu_vsync(WhylateQueue queue, WhylateTime time);

#ifdef __cplusplus
}
#endif

/* From here on, only WHYLATE_SCOPE and WhylateMutex are public. */

#define WHYLATE_PASTE_(a, b) a##b
#define WHYLATE_JOIN_(a, b) WHYLATE_PASTE_(a, b)

#if defined(WHYLATE_TRACE_DISABLE)

/* The compiler still checks each call and sees its variables used, but emits nothing. Results go
 * through a function so that ignoring one draws no warning. */
static inline int whylate_off_status_(int status)
{
    return status;
}

static inline WhylateSubmission whylate_off_submission_(void)
{
    const WhylateSubmission none = {0, 0};
    return none;
}

static inline WhylateQueue whylate_off_queue_(WhylateQueue queue)
{
    return queue;
}

#define WHYLATE_OFF_(call) (0 ? (call) : (void)0)
#define WHYLATE_SCOPE(name) whylate_scope_begin(name)
#define whylate_trace_start(...) whylate_off_status_(0 ? whylate_trace_start(__VA_ARGS__) : 0)
#define whylate_trace_stop() whylate_off_status_(0)
#define whylate_trace_is_recording() false
#define whylate_now() UINT64_C(0)
#define whylate_name_process(...) WHYLATE_OFF_(whylate_name_process(__VA_ARGS__))
#define whylate_name_thread(...) WHYLATE_OFF_(whylate_name_thread(__VA_ARGS__))
#define whylate_scope_begin(...) WHYLATE_OFF_(whylate_scope_begin(__VA_ARGS__))
#define whylate_scope_end() ((void)0)
#define whylate_instant(...) WHYLATE_OFF_(whylate_instant(__VA_ARGS__))
#define whylate_counter(...) WHYLATE_OFF_(whylate_counter(__VA_ARGS__))
#define whylate_frame_begin() ((void)0)
#define whylate_frame_end() ((void)0)
#define whylate_task_new_id() UINT64_C(1)
#define whylate_task_created(...) WHYLATE_OFF_(whylate_task_created(__VA_ARGS__))
#define whylate_task_launched(...) WHYLATE_OFF_(whylate_task_launched(__VA_ARGS__))
#define whylate_task_scheduled(...) WHYLATE_OFF_(whylate_task_scheduled(__VA_ARGS__))
#define whylate_task_started(...) WHYLATE_OFF_(whylate_task_started(__VA_ARGS__))
#define whylate_task_finished(...) WHYLATE_OFF_(whylate_task_finished(__VA_ARGS__))
#define whylate_task_completed(...) WHYLATE_OFF_(whylate_task_completed(__VA_ARGS__))
#define whylate_task_destroyed(...) WHYLATE_OFF_(whylate_task_destroyed(__VA_ARGS__))
#define whylate_task_depends(...) WHYLATE_OFF_(whylate_task_depends(__VA_ARGS__))
#define whylate_wait_begin_tasks(...) WHYLATE_OFF_(whylate_wait_begin_tasks(__VA_ARGS__))
#define whylate_wait_begin_fence(...) WHYLATE_OFF_(whylate_wait_begin_fence(__VA_ARGS__))
#define whylate_wait_end() ((void)0)
#define whylate_lock_wait(...) WHYLATE_OFF_(whylate_lock_wait(__VA_ARGS__))
#define whylate_lock_acquired(...) WHYLATE_OFF_(whylate_lock_acquired(__VA_ARGS__))
#define whylate_lock_abandoned(...) WHYLATE_OFF_(whylate_lock_abandoned(__VA_ARGS__))
#define whylate_lock_released(...) WHYLATE_OFF_(whylate_lock_released(__VA_ARGS__))
#define whylate_gpu_queue(...) whylate_off_queue_(0 ? whylate_gpu_queue(__VA_ARGS__) : 0)
#define whylate_gpu_calibrate(...) WHYLATE_OFF_(whylate_gpu_calibrate(__VA_ARGS__))
#define whylate_gpu_wait(...) WHYLATE_OFF_(whylate_gpu_wait(__VA_ARGS__))
#define whylate_gpu_submission() whylate_off_submission_()
#define whylate_gpu_signal(...) WHYLATE_OFF_(whylate_gpu_signal(__VA_ARGS__))
#define whylate_gpu_work(...) WHYLATE_OFF_(whylate_gpu_work(__VA_ARGS__))
#define whylate_gpu_pass(...) WHYLATE_OFF_(whylate_gpu_pass(__VA_ARGS__))
#define whylate_gpu_frame_end(...) WHYLATE_OFF_(whylate_gpu_frame_end(__VA_ARGS__))
#define whylate_gpu_flip(...) WHYLATE_OFF_(whylate_gpu_flip(__VA_ARGS__))
#define whylate_gpu_vsync(...) WHYLATE_OFF_(whylate_gpu_vsync(__VA_ARGS__))

#elif defined(__cplusplus)

struct WhylateScope_ {
    explicit WhylateScope_(const char *name)
    {
        whylate_scope_begin(name);
    }
    ~WhylateScope_()
    {
        whylate_scope_end();
    }
    WhylateScope_(const WhylateScope_ &) = delete;
    WhylateScope_ &operator=(const WhylateScope_ &) = delete;
};

#define WHYLATE_SCOPE(name) const WhylateScope_ WHYLATE_JOIN_(whylate_scope_, __COUNTER__)((name))

#else

static inline void whylate_scope_leave_(const char *guard)
{
    (void)guard;
    whylate_scope_end();
}

#define WHYLATE_SCOPE(name)                                                                        \
    __attribute__((cleanup(whylate_scope_leave_), unused)) const char WHYLATE_JOIN_(               \
        whylate_scope_, __COUNTER__) = (whylate_scope_begin(name), 0)

#endif

#ifdef __cplusplus
/* A template needs this linkage, even if the header is included inside extern "C". */
extern "C++" {

/* A std::mutex, std::shared_mutex or the like that records its use. `name` must outlive it. */
template <class Mutex> class WhylateMutex
{
  public:
    explicit WhylateMutex(const char *name) : name_(name)
    {
    }
    void lock()
    {
        if (!mutex_.try_lock()) {
            whylate_lock_wait(this, name_, WHYLATE_LOCK_EXCLUSIVE);
            mutex_.lock();
        }
        record_(true, WHYLATE_LOCK_EXCLUSIVE);
    }
    bool try_lock()
    {
        return record_(mutex_.try_lock(), WHYLATE_LOCK_EXCLUSIVE);
    }
    void unlock()
    {
        whylate_lock_released(this);
        mutex_.unlock();
    }
    void lock_shared()
    {
        if (!mutex_.try_lock_shared()) {
            whylate_lock_wait(this, name_, WHYLATE_LOCK_SHARED);
            mutex_.lock_shared();
        }
        record_(true, WHYLATE_LOCK_SHARED);
    }
    bool try_lock_shared()
    {
        return record_(mutex_.try_lock_shared(), WHYLATE_LOCK_SHARED);
    }
    void unlock_shared()
    {
        whylate_lock_released(this);
        mutex_.unlock_shared();
    }

  private:
    bool record_(bool acquired, WhylateLockMode mode)
    {
        if (acquired)
            whylate_lock_acquired(this, name_, mode);
        return acquired;
    }

    Mutex mutex_;
    const char *name_;
};
}
#endif
#endif /* WHYLATE_TRACE_H */

#if defined(WHYLATE_TRACE_IMPLEMENTATION) && !defined(WHYLATE_TRACE_DISABLE) &&                    \
    !defined(WHYLATE_TRACE_IMPLEMENTED_)
#define WHYLATE_TRACE_IMPLEMENTED_

/* Each thread appends binary records to a ring of its own, without a lock. Every 10 ms a collector
 * thread turns them into JSON, in one of two buffers, while a file thread writes out the other.
 *
 *     thread A --> ring A --+
 *                           +--> collector --> text buffer --> file thread --> trace.json
 *     thread B --> ring B --+    (holds the lock)
 *
 * A ring lives as long as its thread, so stopping frees nothing that a thread could still be using.
 * Each record carries the number of its recording, and one that is collected too late is dropped.
 *
 * Memory comes from mmap(). The recording is completed inside exit(), which programs call from
 * signal handlers too, and malloc() may be locked there.
 *
 * Atomics are the compiler's built-ins, the only spelling that C11 and C++11 share. */

#if !defined(__linux__) || !defined(__SIZEOF_INT128__)
#error "whylate-trace.h records on 64-bit Linux. Elsewhere, define WHYLATE_TRACE_DISABLE."
#endif

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if !defined(O_CLOEXEC) || !defined(MAP_ANONYMOUS)
#error "Where WHYLATE_TRACE_IMPLEMENTATION is defined, include whylate-trace.h first."
#endif

/* NOLINTBEGIN(misc-definitions-in-headers): one file of the program asks for them. */

#define WHYT_RING_BYTES ((size_t)512 * 1024)
#define WHYT_MAX_RECORD_BYTES ((size_t)4096)
#define WHYT_TEXT_BYTES ((size_t)512 * 1024)
/* The most JSON for an event without its payload, and for each byte of payload (\u0001). */
#define WHYT_EVENT_TEXT_BYTES ((size_t)512)
#define WHYT_TEXT_PER_PAYLOAD_BYTE 6
#define WHYT_CACHE_LINE 64
#define WHYT_NAME_BYTES ((size_t)4096)
#define WHYT_PERIOD_MS 10
/* How often to look for threads that have ended. */
#define WHYT_PERIODS_PER_CHECK 5
/* How long an exit waits for a pipe that nobody reads. */
#define WHYT_PATIENCE_MS 2000
#define WHYT_OWN_THREAD_NAME "whylate-trace"
/* close_range() and its CLOSE_RANGE_UNSHARE, which older system headers lack. */
#define WHYT_SYS_CLOSE_RANGE 436
#define WHYT_CLOSE_RANGE_UNSHARE 2U
#define WHYT_SECOND UINT64_C(1000000000)
#define WHYT_MAX_PAIRS 4096
/* A queue's tid is this plus a byte each of GPU, type and index. Linux's own stay below 2^22. */
#define WHYT_FIRST_QUEUE UINT32_C(0x40000000)
#define WHYT_MAX_QUEUES (256 * 4 * 256)

/* Record kinds, with their values. From WHYT_GPU_QUEUE on, the first value is the queue. */
typedef enum {
    WHYT_PROCESS_NAME,
    WHYT_THREAD_NAME,
    WHYT_STALL, /* end */
    WHYT_SCOPE_BEGIN,
    WHYT_SCOPE_END,
    WHYT_INSTANT,
    WHYT_COUNTER, /* the double's bits */
    WHYT_FRAME_BEGIN,
    WHYT_FRAME_END,
    WHYT_TASK_CREATED,   /* id, size */
    WHYT_TASK_LAUNCHED,  /* id, pinned */
    WHYT_TASK_SCHEDULED, /* id, as for the next four */
    WHYT_TASK_STARTED,
    WHYT_TASK_FINISHED,
    WHYT_TASK_COMPLETED,
    WHYT_TASK_DESTROYED,
    WHYT_TASK_DEPENDS, /* id, on */
    WHYT_WAIT_TASKS,
    WHYT_WAIT_FENCE, /* queue, value */
    WHYT_WAIT_END,
    WHYT_LOCK_WAIT,      /* address, shared */
    WHYT_LOCK_ACQUIRED,  /* address, shared */
    WHYT_LOCK_ABANDONED, /* address */
    WHYT_LOCK_RELEASED,  /* address */
    WHYT_GPU_QUEUE,
    WHYT_GPU_WAIT,   /* signaller, value */
    WHYT_GPU_SIGNAL, /* value */
    WHYT_GPU_FLIP,   /* time */
    WHYT_GPU_VSYNC,  /* time */
    WHYT_GPU_WORK,   /* begin, end, submitted, by */
    WHYT_GPU_PASS,   /* begin, end, the four counts */
    WHYT_GPU_FRAME   /* end, number */
} WhytKind;

typedef struct {
    WhytKind kind;
    WhylateTime time;
    const uint64_t *values;
    const void *payload; /* A name without its terminator, or task ids. */
    size_t payload_bytes;
} WhytEvent;

/* An event in a ring. Its values and payload follow, padded to 8 bytes. */
typedef struct {
    WhylateTime time;
    uint32_t recording;
    uint16_t payload_bytes;
    uint8_t value_count;
    uint8_t kind;
} WhytRecord;

/* The text `,"pid":1,"tid":2`, copied whole because a fixed size is faster. */
typedef struct {
    char text[40];
    size_t len;
} WhytTrack;

typedef struct {
    size_t scopes, frames, waits;
} WhytDepths;

typedef struct WhytThread {
    /* Written by the thread itself. `head` and `tail` count bytes and never wrap. `known_tail` is a
     * cached copy of `tail`. Padding keeps writer and reader on separate cache lines. */
    uint64_t head;
    uint64_t known_tail;
    uint32_t id;
    char apart[WHYT_CACHE_LINE];
    /* Written under the lock. */
    uint64_t tail;
    struct WhytThread *next;
    char *name;
    WhytTrack track;
    WhytDepths open;
    char apart_too[WHYT_CACHE_LINE];
    /* A record that starts near the end runs on into the spare room, so none is ever split. */
    uint64_t ring[(WHYT_RING_BYTES + WHYT_MAX_RECORD_BYTES) / sizeof(uint64_t)];
} WhytThread;

typedef struct {
    WhylateTicks ticks;
    WhylateTime time;
    bool extrapolated;
} WhytPair;

typedef struct {
    uint64_t ticks_per_second;
    WhylateTicks latest_converted;
    size_t count;
    WhytPair pairs[WHYT_MAX_PAIRS];
} WhytClock;

typedef enum { WHYT_OPEN, WHYT_WRITE, WHYT_LIST_THREADS, WHYT_CLOSE } WhytJob;

/* The recording in progress, or 0. Every event reads it, so it has its own cache line. */
static struct {
    uint32_t number;
} __attribute__((aligned(WHYT_CACHE_LINE))) whyt_recording;

/* Guards `whyt`, the reading side of every ring, and the right to give the file thread a job. */
static pthread_mutex_t whyt_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint32_t last_recording;
    uint32_t process;
    int error;
    pthread_t collector, file_thread;
    bool job_is_pending;
    sigset_t starter_mask;
    /* One buffer is filled while the other is written. */
    char texts[2][WHYT_TEXT_BYTES];
    size_t filling, text_len;
    bool has_events;
    WhytThread *threads;
    size_t thread_count, threads_last_alive;
    char *process_name;
    size_t queue_count;
    WhylateQueue queues[WHYT_MAX_QUEUES];
} whyt;

/* The file thread's job. Only that thread uses it between the posts of `asked` and of `done`. */
static struct {
    sem_t asked, done;
    WhytJob job;
    const char *bytes; /* The path, or the text to write. */
    size_t len;
    int fd;
    int error;
    bool shares_descriptors;
    struct stat opened;
    bool program_has_ended;
} whyt_file;

/* Set for good once the process exits or this code is being unloaded. */
static bool whyt_leaving;

/* Guards the clocks. It is separate from `whyt_mutex` so that GPU calls never wait for the disk. */
static pthread_mutex_t whyt_clock_mutex = PTHREAD_MUTEX_INITIALIZER;
static WhytClock *whyt_clocks[UINT8_MAX + 1];

static pthread_once_t whyt_once = PTHREAD_ONCE_INIT;
static int whyt_setup_error;
static __thread WhytThread *whyt_self;
static __thread volatile sig_atomic_t whyt_self_in_lock;
/* Set before a fork. whyt_part_from_parent() clears it, so that a child is reset only once. */
static __thread bool whyt_self_forked;

static inline uint32_t whyt_current_recording(void)
{
    return __atomic_load_n(&whyt_recording.number, __ATOMIC_RELAXED);
}

static bool whyt_is_leaving(void)
{
    return __atomic_load_n(&whyt_leaving, __ATOMIC_RELAXED);
}

static void whyt_fail(int error)
{
    if (!whyt.error && whyt_current_recording())
        whyt.error = error;
}

/* Zeroed memory, or NULL. */
static void *whyt_map(size_t bytes)
{
    const int callers_error = errno;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = callers_error;
    return memory == MAP_FAILED ? NULL : memory;
}

static size_t whyt_name_bytes(const char *name)
{
    return name ? (strlen(name) / WHYT_NAME_BYTES + 1) * WHYT_NAME_BYTES : 0;
}

/* Replaces `*kept` with a copy of `name`. NULL frees it. */
static void whyt_keep_name(char **kept, const char *name)
{
    char *const old = *kept;
    const size_t old_bytes = whyt_name_bytes(old), bytes = whyt_name_bytes(name);
    char *const copy = !name ? NULL : bytes == old_bytes ? old : (char *)whyt_map(bytes);
    if (copy)
        memcpy(copy, name, strlen(name) + 1);
    __atomic_store_n(kept, copy, __ATOMIC_RELEASE);
    if (old && old != copy)
        munmap(old, old_bytes);
}

static void whyt_sleep_a_period(void)
{
    const struct timespec period = {0, WHYT_PERIOD_MS * 1000000L};
    nanosleep(&period, NULL);
}

/* GPU clocks. Each has calibration pairs of ticks and CPU time, sorted by ticks. Ticks between two
 * pairs are interpolated, and those outside are extrapolated at the stated frequency. */

/* value * numerator / denominator, rounded, and at most INT64_MAX. */
static uint64_t whyt_scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    const __uint128_t scaled = ((__uint128_t)value * numerator + denominator / 2) / denominator;
    return scaled < INT64_MAX ? (uint64_t)scaled : (uint64_t)INT64_MAX;
}

static WhylateTime whyt_clock_time(const WhytClock *clock, WhylateTicks ticks)
{
    size_t after = 0;
    for (size_t end = clock->count; after < end;) {
        const size_t middle = (after + end) / 2;
        if (clock->pairs[middle].ticks <= ticks)
            after = middle + 1;
        else
            end = middle;
    }
    const WhytPair *next = &clock->pairs[after];
    if (after == 0) {
        const uint64_t back = whyt_scale(next->ticks - ticks, WHYT_SECOND, clock->ticks_per_second);
        return back < next->time ? next->time - back : 0;
    }
    const WhytPair *last = next - 1;
    const uint64_t elapsed = ticks - last->ticks;
    if (after == clock->count || next->extrapolated)
        return last->time + whyt_scale(elapsed, WHYT_SECOND, clock->ticks_per_second);
    return last->time + whyt_scale(elapsed, next->time - last->time, next->ticks - last->ticks);
}

static void whyt_clock_append(WhytClock *clock, WhytPair pair)
{
    if (clock->count == WHYT_MAX_PAIRS) {
        clock->count /= 2;
        memcpy(clock->pairs, clock->pairs + clock->count, clock->count * sizeof pair);
    }
    clock->pairs[clock->count++] = pair;
}

static void whyt_clock_calibrate(WhytClock *clock, uint64_t ticks_per_second, WhytPair pair)
{
    const WhytPair *newest = clock->count > 0 ? &clock->pairs[clock->count - 1] : NULL;
    if (newest && pair.ticks < newest->ticks && pair.time > newest->time) {
        clock->count = 0;
        clock->latest_converted = 0;
    } else if (newest) {
        WhytPair last = *newest;
        if (pair.ticks <= last.ticks || pair.ticks <= clock->latest_converted)
            return;
        /* Pins the latest extrapolated tick as a pair. Otherwise the new pair would change times
         * that are already recorded, and later work could overlap earlier work. */
        if (clock->latest_converted > last.ticks) {
            last.ticks = clock->latest_converted;
            last.time = whyt_clock_time(clock, last.ticks);
            last.extrapolated = true;
            whyt_clock_append(clock, last);
        }
        if (pair.time < last.time)
            pair.time = last.time;
    }
    clock->ticks_per_second = ticks_per_second;
    whyt_clock_append(clock, pair);
}

static void whyt_forget_clocks(void)
{
    for (size_t gpu = 0; gpu <= UINT8_MAX; gpu++) {
        if (whyt_clocks[gpu])
            munmap(whyt_clocks[gpu], sizeof(WhytClock));
        whyt_clocks[gpu] = NULL;
    }
}

static uint8_t whyt_queue_gpu(uint64_t queue)
{
    return (uint8_t)(queue >> 16);
}

/* JSON. Each function writes at `at`, where room has been made, and returns the new end. */

static inline char *whyt_put_bytes(char *at, const void *bytes, size_t len)
{
    memcpy(at, bytes, len);
    return at + len;
}

#define WHYT_PUT(at, literal) whyt_put_bytes(at, literal, sizeof(literal) - 1)
#define WHYT_PUT_MARK(at, name)                                                                    \
    WHYT_PUT(at, "{\"ph\":\"i\",\"cat\":\"whylate\",\"name\":\"" name "\"")
#define WHYT_PUT_ARG(at, key, value) whyt_put_number(WHYT_PUT(at, ",\"" key "\":"), value)
/* These two leave the "args" object open, and the caller closes it. */
#define WHYT_PUT_FIRST_ARG(at, key, value)                                                         \
    whyt_put_number(WHYT_PUT(at, ",\"args\":{\"" key "\":"), value)
#define WHYT_PUT_MARK_WITH(at, name, key, value)                                                   \
    WHYT_PUT_FIRST_ARG(WHYT_PUT_MARK(at, name), key, value)

static char *whyt_put_number(char *at, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return whyt_put_bytes(at, digits + first, sizeof digits - first);
}

static char *whyt_put_microseconds(char *at, WhylateTime time)
{
    at = whyt_put_number(at, time / 1000);
    const uint32_t rest = (uint32_t)(time % 1000);
    *at++ = '.';
    *at++ = (char)('0' + rest / 100);
    *at++ = (char)('0' + rest / 10 % 10);
    *at++ = (char)('0' + rest % 10);
    return at;
}

static char *whyt_put_double(char *at, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    if (value >= 0 && value < 1e15 && value <= (double)(uint64_t)value)
        return whyt_put_number(at, (uint64_t)value);
    char text[48];
    (void)snprintf(text, sizeof text, "%.17g", value);
    /* The locale's decimal mark may be any character, of any length. */
    for (const char *c = text; *c; c++) {
        if (strchr("0123456789e+-", *c))
            *at++ = *c;
        else if (at[-1] != '.')
            *at++ = '.';
    }
    return at;
}

/* The length of the well-formed multi-byte UTF-8 character at `bytes`, or 0. */
static size_t whyt_utf8_length(const uint8_t *bytes, size_t available)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t len = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || len > available)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[len] && code <= 0x10ffff && !surrogate ? len : 0;
}

static char *whyt_put_name(char *at, const WhytEvent *event)
{
    const uint8_t *bytes = (const uint8_t *)event->payload;
    const size_t count = event->payload_bytes;
    at = WHYT_PUT(at, "\"name\":\"");
    for (size_t i = 0; i < count; i++) {
        const uint8_t byte = bytes[i];
        if (byte >= 0x80) {
            const size_t len = whyt_utf8_length(bytes + i, count - i);
            at = len ? whyt_put_bytes(at, bytes + i, len) : WHYT_PUT(at, "\\ufffd");
            i += len ? len - 1 : 0;
        } else if (byte < 0x20) {
            at = WHYT_PUT(at, "\\u00");
            *at++ = (char)('0' + byte / 16);
            *at++ = "0123456789abcdef"[byte % 16];
        } else {
            if (byte == '"' || byte == '\\')
                *at++ = '\\';
            *at++ = (char)byte;
        }
    }
    return WHYT_PUT(at, "\"");
}

static WhytTrack whyt_make_track(uint32_t process, uint32_t thread)
{
    WhytTrack track = {{0}, 0};
    char *at = WHYT_PUT_ARG(track.text, "pid", process);
    track.len = (size_t)(WHYT_PUT_ARG(at, "tid", thread) - track.text);
    return track;
}

/* Ends an event with where and when it happened. */
static char *whyt_put_place(char *at, const WhytTrack *track, WhylateTime time)
{
    memcpy(at, track->text, sizeof track->text);
    at = whyt_put_microseconds(WHYT_PUT(at + track->len, ",\"ts\":"), time);
    return WHYT_PUT(at, "}");
}

/* False for the end of something that began before the recording. */
static bool whyt_close_one(size_t *open)
{
    if (*open == 0)
        return false;
    --*open;
    return true;
}

/* Ends the arguments of a wait for a lock, or of getting it. */
static char *whyt_put_lock_use(char *at, const WhytEvent *event)
{
    at = whyt_put_name(WHYT_PUT(at, ","), event);
    return event->values[1] ? WHYT_PUT(at, ",\"shared\":true}") : WHYT_PUT(at, "}");
}

/* Writes an event up to its pid, tid and ts. Returns NULL if the event is left out. */
static char *whyt_put_thread_event(char *at, WhytDepths *open, const WhytEvent *event)
{
    const uint64_t *values = event->values;
    switch (event->kind) {
    case WHYT_PROCESS_NAME:
        at = WHYT_PUT(at, "{\"ph\":\"M\",\"name\":\"process_name\",\"args\":{");
        return WHYT_PUT(whyt_put_name(at, event), "}");
    case WHYT_THREAD_NAME:
        at = WHYT_PUT(at, "{\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{");
        return WHYT_PUT(whyt_put_name(at, event), "}");
    case WHYT_STALL:
        at = WHYT_PUT(at, "{\"ph\":\"X\",\"name\":\"Trace buffer full\",\"dur\":");
        return whyt_put_microseconds(at, values[0] - event->time);
    case WHYT_SCOPE_BEGIN:
        open->scopes++;
        return whyt_put_name(WHYT_PUT(at, "{\"ph\":\"B\","), event);
    case WHYT_SCOPE_END:
        return whyt_close_one(&open->scopes) ? WHYT_PUT(at, "{\"ph\":\"E\"") : NULL;
    case WHYT_INSTANT:
        return whyt_put_name(WHYT_PUT(at, "{\"ph\":\"i\","), event);
    case WHYT_COUNTER:
        /* Skips NaN and infinity by their bits, as -ffast-math makes isfinite() true. */
        if ((values[0] >> 52 & 0x7ff) == 0x7ff)
            return NULL;
        at = whyt_put_name(WHYT_PUT(at, "{\"ph\":\"C\","), event);
        /* Viewers add the key to the name, so it is empty. */
        return WHYT_PUT(whyt_put_double(WHYT_PUT(at, ",\"args\":{\"\":"), values[0]), "}");
    case WHYT_FRAME_BEGIN:
        open->frames++;
        return WHYT_PUT_MARK(at, "frame.begin");
    case WHYT_FRAME_END:
        return whyt_close_one(&open->frames) ? WHYT_PUT_MARK(at, "frame.end") : NULL;
    case WHYT_TASK_CREATED:
        at = WHYT_PUT_MARK_WITH(at, "task.created", "id", values[0]);
        return WHYT_PUT(values[1] ? WHYT_PUT_ARG(at, "size", values[1]) : at, "}");
    case WHYT_TASK_LAUNCHED:
        at = WHYT_PUT_MARK_WITH(at, "task.launched", "id", values[0]);
        at = whyt_put_name(WHYT_PUT(at, ","), event);
        return values[1] ? WHYT_PUT(at, ",\"pinned\":true}") : WHYT_PUT(at, "}");
    case WHYT_TASK_SCHEDULED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "task.scheduled", "id", values[0]), "}");
    case WHYT_TASK_STARTED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "task.started", "id", values[0]), "}");
    case WHYT_TASK_FINISHED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "task.finished", "id", values[0]), "}");
    case WHYT_TASK_COMPLETED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "task.completed", "id", values[0]), "}");
    case WHYT_TASK_DESTROYED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "task.destroyed", "id", values[0]), "}");
    case WHYT_TASK_DEPENDS:
        at = WHYT_PUT_MARK_WITH(at, "task.depends", "id", values[0]);
        return WHYT_PUT(WHYT_PUT_ARG(at, "on", values[1]), "}");
    case WHYT_WAIT_TASKS:
        open->waits++;
        values = (const WhylateTask *)event->payload;
        at = WHYT_PUT(WHYT_PUT_MARK(at, "wait.begin"), ",\"args\":{\"tasks\":[");
        for (size_t i = 0; i < event->payload_bytes / sizeof *values; i++)
            at = whyt_put_number(i > 0 ? WHYT_PUT(at, ",") : at, values[i]);
        return WHYT_PUT(at, "]}");
    case WHYT_WAIT_FENCE:
        open->waits++;
        at = WHYT_PUT_MARK_WITH(at, "wait.begin", "queue", values[0]);
        return WHYT_PUT(WHYT_PUT_ARG(at, "value", values[1]), "}");
    case WHYT_WAIT_END:
        return whyt_close_one(&open->waits) ? WHYT_PUT_MARK(at, "wait.end") : NULL;
    case WHYT_LOCK_WAIT:
        return whyt_put_lock_use(WHYT_PUT_MARK_WITH(at, "lock.wait", "id", values[0]), event);
    case WHYT_LOCK_ACQUIRED:
        return whyt_put_lock_use(WHYT_PUT_MARK_WITH(at, "lock.acquired", "id", values[0]), event);
    case WHYT_LOCK_ABANDONED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "lock.abandoned", "id", values[0]), "}");
    case WHYT_LOCK_RELEASED:
        return WHYT_PUT(WHYT_PUT_MARK_WITH(at, "lock.released", "id", values[0]), "}");
    default:
        return NULL;
    }
}

/* Declares a queue, and gives it a thread name too, which is what other viewers show. */
static char *whyt_put_queue(char *at, uint64_t queue, const WhytTrack *track, WhylateTime time)
{
    static const char *const types[] = {"graphics", "compute", "copy", "swapchain"};
    static const char *const labels[] = {"Graphics", "Compute", "Copy", "Swapchain"};
    const size_t type = queue >> 8 & 3;
    const uint8_t index = (uint8_t)queue;
    at = WHYT_PUT(at, "{\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":\"GPU");
    at = WHYT_PUT(whyt_put_number(at, whyt_queue_gpu(queue)), "-");
    at = whyt_put_number(whyt_put_bytes(at, labels[type], strlen(labels[type])), index);
    at = WHYT_PUT(whyt_put_place(WHYT_PUT(at, "\"}"), track, time), ",\n");
    at = WHYT_PUT_MARK_WITH(at, "gpu.queue", "gpu", whyt_queue_gpu(queue));
    at = WHYT_PUT(WHYT_PUT_ARG(at, "index", index), ",\"type\":\"");
    return WHYT_PUT(whyt_put_bytes(at, types[type], strlen(types[type])), "\"}");
}

static char *whyt_put_queue_event(char *at, const WhytEvent *event)
{
    const uint64_t queue = event->values[0];
    const uint64_t *values = event->values + 1;
    const WhytTrack track = whyt_make_track(whyt.process, (WhylateQueue)queue);
    switch (event->kind) {
    case WHYT_GPU_QUEUE:
        return whyt_put_place(whyt_put_queue(at, queue, &track, event->time), &track, event->time);
    case WHYT_GPU_WAIT:
        at = WHYT_PUT_MARK_WITH(at, "gpu.wait", "queue", values[0]);
        at = WHYT_PUT_ARG(at, "value", values[1]);
        return whyt_put_place(WHYT_PUT(at, "}"), &track, event->time);
    case WHYT_GPU_SIGNAL:
        at = WHYT_PUT_MARK_WITH(at, "gpu.signal", "value", values[0]);
        return whyt_put_place(WHYT_PUT(at, "}"), &track, event->time);
    case WHYT_GPU_FLIP:
        return whyt_put_place(WHYT_PUT_MARK(at, "gpu.flip"), &track, values[0]);
    case WHYT_GPU_VSYNC:
        return whyt_put_place(WHYT_PUT_MARK(at, "gpu.vsync"), &track, values[0]);
    case WHYT_GPU_WORK:
        at = WHYT_PUT(WHYT_PUT_MARK(at, "gpu.begin"), ",\"args\":{\"submitted\":");
        at = whyt_put_microseconds(at, values[2]);
        at = values[3] ? WHYT_PUT_ARG(at, "by", values[3]) : at;
        at = WHYT_PUT(whyt_put_place(WHYT_PUT(at, "}"), &track, values[0]), ",\n");
        return whyt_put_place(WHYT_PUT_MARK(at, "gpu.end"), &track, values[1]);
    case WHYT_GPU_PASS:
        at = whyt_put_name(WHYT_PUT(at, "{\"ph\":\"X\","), event);
        at = whyt_put_microseconds(WHYT_PUT(at, ",\"dur\":"), values[1] - values[0]);
        if (values[2] | values[3] | values[4] | values[5]) {
            at = WHYT_PUT_ARG(WHYT_PUT_FIRST_ARG(at, "draws", values[2]), "dispatches", values[3]);
            at = WHYT_PUT_ARG(at, "primitives", values[4]);
            at = WHYT_PUT(WHYT_PUT_ARG(at, "vertices", values[5]), "}");
        }
        return whyt_put_place(at, &track, values[0]);
    default: /* WHYT_GPU_FRAME */
        at = WHYT_PUT_MARK_WITH(at, "gpu.frame", "number", values[1]);
        return whyt_put_place(WHYT_PUT(at, "}"), &track, values[0]);
    }
}

/* The file thread. It has a descriptor table of its own, so the program can neither close nor
 * replace the trace's descriptor, and no child inherits it. The SIGPIPE or SIGXFSZ of a failed
 * write goes to this thread, which blocks it. Its descriptors go through syscall(), since wrappers
 * such as ThreadSanitizer's would take their numbers for the program's. */

static int whyt_open(int folder, const char *path, int flags)
{
    return (int)syscall(SYS_openat, folder, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

/* Without a descriptor table of our own, the program may have closed the number and reused it. */
static bool whyt_file_is_ours(void)
{
    struct stat now;
    return !whyt_file.shares_descriptors ||
           (fstat(whyt_file.fd, &now) == 0 && now.st_dev == whyt_file.opened.st_dev &&
            now.st_ino == whyt_file.opened.st_ino);
}

/* Waits for a FIFO's reader or the end of a lease, as a blocking open would, but not past exit. */
static int whyt_open_when_ready(const char *path)
{
    for (;; whyt_sleep_a_period()) {
        const int fd = whyt_open(AT_FDCWD, path, O_WRONLY | O_CREAT | O_NONBLOCK);
        struct stat file;
        const bool early =
            fd < 0 && (errno == EAGAIN ||
                       (errno == ENXIO && stat(path, &file) == 0 && S_ISFIFO(file.st_mode)));
        if (!early || whyt_is_leaving())
            return fd;
    }
}

static int whyt_open_file(const char *path)
{
    whyt_file.shares_descriptors =
        syscall(WHYT_SYS_CLOSE_RANGE, 0U, ~0U, WHYT_CLOSE_RANGE_UNSHARE) != 0;
    int fd = whyt_open_when_ready(path);
    if (fd >= 0 && fd <= STDERR_FILENO && whyt_file.shares_descriptors) {
        /* The program has closed a standard stream, and may still print to it. */
        const int standard = fd;
        fd = fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        syscall(SYS_close, standard);
    }
    whyt_file.fd = fd;
    if (fd < 0 || fstat(fd, &whyt_file.opened) != 0)
        return errno;
    /* Locks out a second process. /dev/null may be shared, and some file systems have no locks. */
    const mode_t mode = whyt_file.opened.st_mode;
    if (!S_ISCHR(mode) && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return EBUSY;
    /* A standard stream is not truncated: the shell has done that, unless it was told to append. */
    if (strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0)
        return fcntl(fd, F_SETFL, O_APPEND | O_NONBLOCK) != 0 ? errno : 0;
    return S_ISREG(mode) && ftruncate(fd, 0) != 0 ? errno : 0;
}

/* Avoids <poll.h>, as many programs define a poll() of their own. */
static void whyt_wait_until_writable(void)
{
    enum { WRITABLE = 4 };
    struct {
        int fd;
        short wanted, found;
    } file = {whyt_file.fd, WRITABLE, 0};
    struct timespec period = {0, WHYT_PERIOD_MS * 1000000L};
    syscall(SYS_ppoll, &file, 1L, &period, NULL, 0L);
}

static int whyt_write_file(const char *text, size_t len)
{
    for (int waited_ms = 0; len > 0;) {
        if (!whyt_file_is_ours())
            return EBADF;
        const long written = syscall(SYS_write, whyt_file.fd, text, len);
        if (written >= 0) {
            text += written;
            len -= (size_t)written;
            waited_ms = 0;
        } else if (errno == EAGAIN && waited_ms < WHYT_PATIENCE_MS) {
            whyt_wait_until_writable();
            waited_ms += whyt_is_leaving() ? WHYT_PERIOD_MS : 0;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static int whyt_close_file(void)
{
    if (whyt_file.fd < 0 || !whyt_file_is_ours())
        return 0;
    /* In a shared table, a child on its way to exec() may hold a copy. */
    flock(whyt_file.fd, LOCK_UN);
    return syscall(SYS_close, whyt_file.fd) == 0 ? 0 : errno;
}

/* Recognises the recorder's threads by their name, because another copy of this header may be
 * recording in the same process. A thread that has just vanished counts as the program's, because
 * it may have started another thread. */
static bool whyt_is_program_thread(int folder, const char *id)
{
    char path[32], status[64] = {0};
    (void)snprintf(path, sizeof path, "%.20s/stat", id);
    const int fd = whyt_open(folder, path, O_RDONLY);
    if (fd >= 0) {
        syscall(SYS_read, fd, status, sizeof status - 1);
        syscall(SYS_close, fd);
    }
    return !strstr(status, ") Z ") && !strstr(status, " (" WHYT_OWN_THREAD_NAME ") ");
}

static bool whyt_only_ours_are_left(void)
{
    enum { LENGTH_AT = 16, NAME_AT = 19 }; /* In a struct linux_dirent64. */
    const int folder = whyt_open(AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return false;
    char entries[1024] = {0};
    long len = 0;
    bool found = false;
    while (!found && (len = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        uint16_t entry_len;
        for (const char *entry = entries; !found && entry < entries + len; entry += entry_len) {
            memcpy(&entry_len, entry + LENGTH_AT, sizeof entry_len);
            found = entry[NAME_AT] != '.' && whyt_is_program_thread(folder, entry + NAME_AT);
        }
    }
    syscall(SYS_close, folder);
    return len == 0;
}

static void whyt_await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *whyt_run_file_thread(void *unused)
{
    prctl(PR_SET_NAME, WHYT_OWN_THREAD_NAME);
    for (WhytJob job = WHYT_OPEN; job != WHYT_CLOSE; sem_post(&whyt_file.done)) {
        whyt_await(&whyt_file.asked);
        job = whyt_file.job;
        if (job == WHYT_OPEN) {
            whyt_file.error = whyt_open_file(whyt_file.bytes);
        } else if (job == WHYT_WRITE && !whyt_file.error) {
            /* After a failure nothing more is written, so the file is at worst cut short. */
            whyt_file.error = whyt_write_file(whyt_file.bytes, whyt_file.len);
        } else if (job == WHYT_LIST_THREADS) {
            whyt_file.program_has_ended = whyt_only_ours_are_left();
        } else if (job == WHYT_CLOSE) {
            const int error = whyt_close_file();
            whyt_file.error = whyt_file.error ? whyt_file.error : error;
        }
    }
    return unused;
}

/* Collecting. All of this runs under the lock. */

static void whyt_await_job(void)
{
    if (!whyt.job_is_pending)
        return;
    whyt_await(&whyt_file.done);
    whyt.job_is_pending = false;
    whyt_fail(whyt_file.error);
}

static void whyt_begin_job(WhytJob job, const char *bytes, size_t len)
{
    whyt_await_job();
    whyt_file.job = job;
    whyt_file.bytes = bytes;
    whyt_file.len = len;
    whyt.job_is_pending = true;
    sem_post(&whyt_file.asked);
}

static void whyt_do_job(WhytJob job, const char *bytes, size_t len)
{
    whyt_begin_job(job, bytes, len);
    whyt_await_job();
}

static void whyt_flush(void)
{
    if (whyt.text_len == 0)
        return;
    whyt_begin_job(WHYT_WRITE, whyt.texts[whyt.filling], whyt.text_len);
    whyt.filling ^= 1;
    whyt.text_len = 0;
}

/* Returns the length of the text, which is 0 if the event is left out. */
static size_t whyt_format_event(char *text, WhytThread *thread, const WhytEvent *event)
{
    char *at = whyt.has_events ? WHYT_PUT(text, ",\n") : WHYT_PUT(text, "\n");
    if (event->kind >= WHYT_GPU_QUEUE)
        at = whyt_put_queue_event(at, event);
    else if ((at = whyt_put_thread_event(at, &thread->open, event)))
        at = whyt_put_place(at, &thread->track, event->time);
    else
        return 0;
    whyt.has_events = true;
    return (size_t)(at - text);
}

/* Flushes only between events, so that a crash leaves whole ones. */
static void whyt_write_event(WhytThread *thread, const WhytEvent *event)
{
    const size_t most = WHYT_EVENT_TEXT_BYTES + WHYT_TEXT_PER_PAYLOAD_BYTE * event->payload_bytes;
    if (whyt.text_len + most > WHYT_TEXT_BYTES)
        whyt_flush();
    const bool fits = most <= WHYT_TEXT_BYTES;
    char *text = fits ? whyt.texts[whyt.filling] + whyt.text_len : (char *)whyt_map(most);
    if (!text) {
        whyt_fail(ENOMEM);
        return;
    }
    const size_t len = whyt_format_event(text, thread, event);
    if (fits) {
        whyt.text_len += len;
    } else {
        whyt_do_job(WHYT_WRITE, text, len);
        munmap(text, most);
    }
}

static void whyt_write_name(WhytThread *thread, WhytKind kind, const char *name)
{
    if (!name || !whyt_current_recording())
        return;
    const WhytEvent event = {kind, whylate_now(), NULL, name, strlen(name)};
    whyt_write_event(thread, &event);
}

static void whyt_write_queue(uint64_t queue)
{
    const WhytEvent event = {WHYT_GPU_QUEUE, whylate_now(), &queue, NULL, 0};
    if (whyt_current_recording())
        whyt_write_event(NULL, &event);
}

static inline size_t whyt_record_bytes(size_t value_count, size_t payload_bytes)
{
    return sizeof(WhytRecord) + (value_count + (payload_bytes + 7) / 8) * sizeof(uint64_t);
}

static inline uint64_t *whyt_ring_at(WhytThread *thread, uint64_t position)
{
    return thread->ring + position % WHYT_RING_BYTES / sizeof(uint64_t);
}

static void whyt_drain(WhytThread *thread)
{
    const uint32_t recording = whyt_current_recording();
    const uint64_t head = __atomic_load_n(&thread->head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = thread->tail; tail < head;) {
        const uint64_t *words = whyt_ring_at(thread, tail);
        WhytRecord record;
        memcpy(&record, words, sizeof record);
        const uint64_t *values = words + sizeof record / sizeof *words;
        const WhytEvent event = {(WhytKind)record.kind, record.time, values,
                                 values + record.value_count, record.payload_bytes};
        if (record.recording == recording)
            whyt_write_event(thread, &event);
        tail += whyt_record_bytes(record.value_count, record.payload_bytes);
    }
    __atomic_store_n(&thread->tail, head, __ATOMIC_RELEASE);
}

static void whyt_collect(void)
{
    for (WhytThread *thread = whyt.threads; thread; thread = thread->next)
        whyt_drain(thread);
    whyt_flush();
}

static void whyt_end_file_thread(void)
{
    whyt_do_job(WHYT_CLOSE, NULL, 0);
    pthread_join(whyt.file_thread, NULL);
}

static void whyt_end_recording(void)
{
    static const char name[] = "Recording stopped";
    /* The time is read first, so that writing the rest does not count towards an open frame. */
    const WhytEvent stopped = {WHYT_INSTANT, whylate_now(), NULL, name, sizeof name - 1};
    whyt_collect();
    /* Whylate ends an open frame at the trace's last event. A program that hangs records no more
     * events, so add an instant here to give the frame its true length. */
    for (WhytThread *thread = whyt.threads; thread; thread = thread->next)
        if (thread->open.frames > 0)
            whyt_write_event(thread, &stopped);
    whyt_flush();
    whyt_do_job(WHYT_WRITE, "\n]\n", 3);
    whyt_end_file_thread();
    __atomic_store_n(&whyt_recording.number, 0, __ATOMIC_RELAXED);
}

/* The program's threads. The kernel is asked which have ended, because a callback at a thread's
 * exit could run while, or after, dlclose() unmaps its code. */

static WhytThread *whyt_unlist_thread(WhytThread **link)
{
    WhytThread *thread = *link;
    *link = thread->next;
    whyt.thread_count--;
    whyt_keep_name(&thread->name, NULL);
    return thread;
}

static void whyt_forget_ended_thread(WhytThread **link)
{
    if (whyt_current_recording())
        whyt_drain(*link);
    munmap(whyt_unlist_thread(link), sizeof(WhytThread));
}

static void whyt_forget_ended_threads(void)
{
    for (WhytThread **link = &whyt.threads; *link;) {
        if (syscall(SYS_tgkill, whyt.process, (*link)->id, 0) != 0 && errno == ESRCH)
            whyt_forget_ended_thread(link);
        else
            link = &(*link)->next;
    }
    whyt.threads_last_alive = whyt.thread_count;
}

static void whyt_list_this_thread(WhytThread *thread)
{
    thread->id = (uint32_t)syscall(SYS_gettid);
    thread->track = whyt_make_track(whyt.process, thread->id);
    /* The kernel reuses ids. */
    WhytThread **link = &whyt.threads;
    while (*link && (*link)->id != thread->id)
        link = &(*link)->next;
    if (*link)
        whyt_forget_ended_thread(link);
    thread->next = whyt.threads;
    __atomic_store_n(&whyt.threads, thread, __ATOMIC_RELEASE);
    whyt.thread_count++;
}

/* Resets the state in a forked child, which has inherited the parent's recording and thread list.
 * No lock is held across fork(), since that can deadlock with the program's own fork handlers. Data
 * that a child keeps is therefore always filled in before it is linked in. */
static void whyt_part_from_parent(void)
{
    whyt_self_forked = false;
    if (whyt_current_recording() && whyt_file.shares_descriptors && whyt_file_is_ours())
        syscall(SYS_close, whyt_file.fd);
    __atomic_store_n(&whyt_recording.number, 0, __ATOMIC_RELAXED);
    if (pthread_mutex_trylock(&whyt_clock_mutex) == 0) {
        pthread_mutex_unlock(&whyt_clock_mutex);
    } else {
        whyt_forget_clocks();
        pthread_mutex_init(&whyt_clock_mutex, NULL);
    }
    pthread_mutex_init(&whyt_mutex, NULL);
    whyt.process = (uint32_t)getpid();
    whyt.error = 0;
    while (whyt.threads) {
        WhytThread *thread = whyt_unlist_thread(&whyt.threads);
        if (thread != whyt_self)
            munmap(thread, sizeof *thread);
    }
    whyt.thread_count = whyt.threads_last_alive = 0;
    if (whyt_self)
        whyt_list_this_thread(whyt_self);
}

/* The lock, as the program's threads take it. */

/* The caller's state, which is put back on unlocking. */
typedef struct {
    int error;
    int cancel_state;
} WhytCaller;

static void whyt_set_up(void);

static WhytCaller whyt_lock(void)
{
    WhytCaller caller = {errno, 0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    whyt_self_in_lock = true;
    pthread_once(&whyt_once, whyt_set_up);
    /* The program's fork handlers may run ahead of ours, and _Fork() runs none. */
    if (whyt.process != (uint32_t)getpid())
        whyt_part_from_parent();
    pthread_mutex_lock(&whyt_mutex);
    return caller;
}

static void whyt_unlock(WhytCaller caller)
{
    pthread_mutex_unlock(&whyt_mutex);
    whyt_self_in_lock = false;
    pthread_setcancelstate(caller.cancel_state, &caller.cancel_state);
    errno = caller.error;
}

/* Returns NULL when out of memory. */
static __attribute__((noinline)) WhytThread *whyt_add_this_thread(void)
{
    const WhytCaller caller = whyt_lock();
    /* Sweeps only when the list has doubled, so that the cost for each thread is constant. */
    if (whyt.thread_count > 2 * whyt.threads_last_alive)
        whyt_forget_ended_threads();
    WhytThread *thread = (WhytThread *)whyt_map(sizeof *thread);
    if (thread)
        whyt_list_this_thread(thread);
    else
        whyt_fail(ENOMEM);
    whyt_self = thread;
    whyt_unlock(caller);
    return thread;
}

static inline WhytThread *whyt_this_thread(void)
{
    return whyt_self ? whyt_self : whyt_add_this_thread();
}

/* Starting and ending */

/* After pthread_exit() in main, a process lives until its last thread ends, ours included. */
static bool whyt_program_has_ended(void)
{
    /* This link stops resolving when the main thread ends, which makes it a cheap first test. */
    char target;
    if (readlink("/proc/self/cwd", &target, 1) >= 0)
        return false;
    whyt_do_job(WHYT_LIST_THREADS, NULL, 0);
    return whyt_file.program_has_ended;
}

static void *whyt_run_collector(void *recording)
{
    prctl(PR_SET_NAME, WHYT_OWN_THREAD_NAME);
    for (unsigned period = 1;; period++) {
        whyt_sleep_a_period();
        pthread_mutex_lock(&whyt_mutex);
        if (whyt_current_recording() != (uintptr_t)recording) {
            pthread_mutex_unlock(&whyt_mutex);
            return NULL;
        }
        whyt_collect();
        if (period % WHYT_PERIODS_PER_CHECK == 0) {
            whyt_forget_ended_threads();
            if (whyt_program_has_ended())
                break;
        }
        pthread_mutex_unlock(&whyt_mutex);
    }
    /* The last thread to return runs the program's exit handlers. It must be this one, which has
     * the program's descriptors. */
    whyt_end_recording();
    const sigset_t mask = whyt.starter_mask;
    pthread_mutex_unlock(&whyt_mutex);
    pthread_detach(pthread_self());
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return NULL;
}

/* Starts a thread with all signals blocked, so that it takes none that the program expects. */
static int whyt_start_thread(pthread_t *thread, void *(*run)(void *), uintptr_t argument)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &whyt.starter_mask);
    const int error = pthread_create(thread, NULL, run, (void *)argument);
    pthread_sigmask(SIG_SETMASK, &whyt.starter_mask, NULL);
    return error;
}

static int whyt_begin_recording(WhytThread *starter, const char *path)
{
    const uint32_t recording = whyt.last_recording % UINT32_MAX + 1;
    whyt.job_is_pending = false;
    sem_init(&whyt_file.asked, 0, 0);
    sem_init(&whyt_file.done, 0, 0);
    int error = whyt_start_thread(&whyt.file_thread, whyt_run_file_thread, 0);
    if (error)
        return error;
    whyt_do_job(WHYT_OPEN, path, 0);
    error = whyt_file.error;
    if (!error)
        error = whyt_start_thread(&whyt.collector, whyt_run_collector, recording);
    if (error) {
        whyt_end_file_thread();
        return error;
    }
    whyt_forget_ended_threads();
    whyt.last_recording = recording;
    whyt.error = 0;
    whyt.has_events = false;
    whyt.texts[whyt.filling][0] = '[';
    whyt.text_len = 1;
    __atomic_store_n(&whyt_recording.number, recording, __ATOMIC_RELAXED);

    whyt_write_name(starter, WHYT_PROCESS_NAME, whyt.process_name);
    for (WhytThread *thread = whyt.threads; thread; thread = thread->next) {
        memset(&thread->open, 0, sizeof thread->open);
        whyt_write_name(thread, WHYT_THREAD_NAME, thread->name);
    }
    for (size_t i = 0; i < whyt.queue_count; i++)
        whyt_write_queue(whyt.queues[i]);
    whyt_flush();
    whyt_await_job();
    return 0;
}

/* Ends any recording and our threads. Returns the first error, and forgets it if `reports`. */
static int whyt_stop(bool reports)
{
    const WhytCaller caller = whyt_lock();
    const bool recording = whyt_current_recording() != 0;
    whyt_forget_ended_threads();
    if (recording)
        whyt_end_recording();
    const int error = whyt.error;
    if (reports)
        whyt.error = 0;
    const pthread_t collector = whyt.collector;
    /* The collector needs the lock to end, and joining it must not be a cancellation point. */
    WhytCaller uncancellable = {caller.error, PTHREAD_CANCEL_DISABLE};
    whyt_unlock(uncancellable);
    if (recording)
        pthread_join(collector, NULL);
    pthread_setcancelstate(caller.cancel_state, &uncancellable.cancel_state);
    errno = caller.error;
    return error;
}

/* Runs at exit and at dlclose(), after the program's own destructors, which may still record. It
 * does nothing in a child of vfork(), or in a signal handler that has interrupted the lock's
 * holder. */
static __attribute__((destructor(101))) void whyt_leave(void)
{
    if (whyt.process != (uint32_t)getpid() || whyt_self_in_lock)
        return;
    __atomic_store_n(&whyt_leaving, true, __ATOMIC_RELAXED);
    whyt_stop(false);
    const WhytCaller caller = whyt_lock();
    whyt_keep_name(&whyt.process_name, NULL);
    while (whyt.threads) {
        WhytThread *thread = whyt_unlist_thread(&whyt.threads);
        /* At exit, another thread may be in the middle of an event, so its addresses stay valid. */
        if (thread == whyt_self)
            munmap(thread, sizeof *thread);
        else
            madvise(thread, sizeof *thread, MADV_DONTNEED);
    }
    whyt_self = NULL;
    if (pthread_mutex_trylock(&whyt_clock_mutex) == 0) {
        whyt_forget_clocks();
        pthread_mutex_unlock(&whyt_clock_mutex);
    }
    whyt_unlock(caller);
}

/* Writes out all events, since a parent that forks to become a daemon then leaves by _exit(). */
static void whyt_before_fork(void)
{
    if (!whyt_self_in_lock && whyt_current_recording()) {
        const WhytCaller caller = whyt_lock();
        if (whyt_current_recording()) {
            whyt_collect();
            whyt_await_job();
        }
        whyt_unlock(caller);
    }
    whyt_self_forked = true;
}

static void whyt_after_fork_in_child(void)
{
    const int callers_error = errno;
    if (whyt_self_forked)
        whyt_part_from_parent();
    errno = callers_error;
}

static void whyt_set_up(void)
{
    whyt.process = (uint32_t)getpid();
    whyt_setup_error = pthread_atfork(whyt_before_fork, NULL, whyt_after_fork_in_child);
#if defined(__cplusplus) || __STDC_VERSION__ >= 201112L /* C99 has no quick_exit(). */
    if (at_quick_exit(whyt_leave) != 0)
        whyt_setup_error = ENOMEM;
#endif
}

/* Recording */

/* Writes an event that does not fit in the ring. Losing it would break the task graph, so the
 * thread does the collector's job itself, and a slice shows the time that a full ring cost it. */
static __attribute__((noinline)) void whyt_write_now(WhytThread *thread, uint32_t recording,
                                                     const WhytEvent *event, bool ring_is_full)
{
    const WhylateTime stalled = whylate_now();
    const WhytCaller caller = whyt_lock();
    if (whyt_current_recording() == recording) {
        whyt_drain(thread);
        whyt_write_event(thread, event);
        const WhylateTime resumed = whylate_now();
        const WhytEvent stall = {WHYT_STALL, stalled, &resumed, NULL, 0};
        if (ring_is_full)
            whyt_write_event(thread, &stall);
    }
    whyt_unlock(caller);
}

static inline void whyt_record(WhytKind kind, const uint64_t *values, size_t value_count,
                               const void *payload, size_t payload_bytes)
{
    const uint32_t recording = whyt_current_recording();
    WhytThread *thread = recording ? whyt_this_thread() : NULL;
    if (!thread)
        return;
    /* GPU results carry their own times, so they skip the slowest part: reading the clock. */
    const WhylateTime time = kind >= WHYT_GPU_FLIP ? 0 : whylate_now();
    const size_t bytes = whyt_record_bytes(value_count, payload_bytes);
    const uint64_t head = thread->head + bytes;
    if (head - thread->known_tail > WHYT_RING_BYTES)
        thread->known_tail = __atomic_load_n(&thread->tail, __ATOMIC_ACQUIRE);
    if (bytes > WHYT_MAX_RECORD_BYTES || head - thread->known_tail > WHYT_RING_BYTES) {
        const WhytEvent event = {kind, time, values, payload, payload_bytes};
        whyt_write_now(thread, recording, &event, bytes <= WHYT_MAX_RECORD_BYTES);
        return;
    }
    const WhytRecord record = {time, recording, (uint16_t)payload_bytes, (uint8_t)value_count,
                               (uint8_t)kind};
    uint64_t *words = whyt_ring_at(thread, thread->head);
    memcpy(words, &record, sizeof record);
    words += sizeof record / sizeof *words;
    for (size_t i = 0; i < value_count; i++)
        words[i] = values[i];
    if (payload_bytes > 0)
        memcpy(words + value_count, payload, payload_bytes);
    __atomic_store_n(&thread->head, head, __ATOMIC_RELEASE);
}

static inline void whyt_record_named(WhytKind kind, const uint64_t *values, size_t value_count,
                                     const char *name)
{
    if (whyt_current_recording())
        whyt_record(kind, values, value_count, name, name ? strlen(name) : 0);
}

#define WHYT_RECORD(kind, name, ...)                                                               \
    do {                                                                                           \
        const uint64_t values[] = {__VA_ARGS__};                                                   \
        whyt_record_named(kind, values, sizeof values / sizeof *values, name);                     \
    } while (0)

/* Converts GPU ticks to times, treating an end before `begin` as `begin`. Returns false if there is
 * nothing to record. This runs in the calling thread, so that the choice of calibration pairs never
 * depends on the collector's timing. */
static bool whyt_convert_span(WhylateQueue queue, WhylateTicks begin, WhylateTicks end,
                              WhylateTime times[2])
{
    if (!whyt_current_recording())
        return false;
    if (end < begin)
        end = begin;
    pthread_mutex_lock(&whyt_clock_mutex);
    WhytClock *clock = whyt_clocks[whyt_queue_gpu(queue)];
    if (clock) {
        times[0] = whyt_clock_time(clock, begin);
        times[1] = whyt_clock_time(clock, end);
        /* A timestamp from the future is a failed query, which must not block calibration. */
        if (end > clock->latest_converted && times[1] <= whylate_now() + WHYT_SECOND)
            clock->latest_converted = end;
    }
    pthread_mutex_unlock(&whyt_clock_mutex);
    if (!clock) {
        const WhytCaller caller = whyt_lock();
        whyt_fail(ENODATA);
        whyt_unlock(caller);
    }
    return clock != NULL;
}

static void whyt_set_name(WhytKind kind, const char *name)
{
    WhytThread *thread = whyt_this_thread();
    if (!thread)
        return;
    const WhytCaller caller = whyt_lock();
    whyt_keep_name(kind == WHYT_THREAD_NAME ? &thread->name : &whyt.process_name, name);
    whyt_write_name(thread, kind, name);
    whyt_unlock(caller);
}

/* The public calls */

int whylate_trace_start(const char *path)
{
    if (!path)
        return EINVAL;
    WhytThread *thread = whyt_this_thread();
    if (!thread || whyt_setup_error)
        return ENOMEM;
    const WhytCaller caller = whyt_lock();
    const int error = whyt_is_leaving()          ? ECANCELED
                      : whyt_current_recording() ? EBUSY
                                                 : whyt_begin_recording(thread, path);
    whyt_unlock(caller);
    return error;
}

int whylate_trace_stop(void)
{
    return whyt_stop(true);
}

bool whylate_trace_is_recording(void)
{
    return whyt_current_recording() != 0;
}

WhylateTime whylate_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (WhylateTime)now.tv_sec * WHYT_SECOND + (WhylateTime)now.tv_nsec;
}

void whylate_name_process(const char *name)
{
    whyt_set_name(WHYT_PROCESS_NAME, name);
}

void whylate_name_thread(const char *name)
{
    whyt_set_name(WHYT_THREAD_NAME, name);
}

void whylate_scope_begin(const char *name)
{
    whyt_record_named(WHYT_SCOPE_BEGIN, NULL, 0, name);
}

void whylate_scope_end(void)
{
    whyt_record(WHYT_SCOPE_END, NULL, 0, NULL, 0);
}

void whylate_instant(const char *name)
{
    whyt_record_named(WHYT_INSTANT, NULL, 0, name);
}

void whylate_counter(const char *name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    WHYT_RECORD(WHYT_COUNTER, name, bits);
}

void whylate_frame_begin(void)
{
    whyt_record(WHYT_FRAME_BEGIN, NULL, 0, NULL, 0);
}

void whylate_frame_end(void)
{
    whyt_record(WHYT_FRAME_END, NULL, 0, NULL, 0);
}

WhylateTask whylate_task_new_id(void)
{
    static WhylateTask last;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

void whylate_task_created(WhylateTask task, size_t size)
{
    WHYT_RECORD(WHYT_TASK_CREATED, NULL, task, size);
}

void whylate_task_launched(WhylateTask task, const char *name, WhylateAffinity affinity)
{
    WHYT_RECORD(WHYT_TASK_LAUNCHED, name, task, affinity == WHYLATE_TASK_PINNED);
}

void whylate_task_scheduled(WhylateTask task)
{
    WHYT_RECORD(WHYT_TASK_SCHEDULED, NULL, task);
}

void whylate_task_started(WhylateTask task)
{
    WHYT_RECORD(WHYT_TASK_STARTED, NULL, task);
}

void whylate_task_finished(WhylateTask task)
{
    WHYT_RECORD(WHYT_TASK_FINISHED, NULL, task);
}

void whylate_task_completed(WhylateTask task)
{
    WHYT_RECORD(WHYT_TASK_COMPLETED, NULL, task);
}

void whylate_task_destroyed(WhylateTask task)
{
    WHYT_RECORD(WHYT_TASK_DESTROYED, NULL, task);
}

void whylate_task_depends(WhylateTask task, WhylateTask on)
{
    WHYT_RECORD(WHYT_TASK_DEPENDS, NULL, task, on);
}

void whylate_wait_begin_tasks(const WhylateTask *tasks, size_t count)
{
    whyt_record(WHYT_WAIT_TASKS, NULL, 0, tasks, count * sizeof *tasks);
}

void whylate_wait_begin_fence(WhylateQueue queue, uint64_t value)
{
    WHYT_RECORD(WHYT_WAIT_FENCE, NULL, queue, value);
}

void whylate_wait_end(void)
{
    whyt_record(WHYT_WAIT_END, NULL, 0, NULL, 0);
}

void whylate_lock_wait(const void *lock, const char *name, WhylateLockMode mode)
{
    WHYT_RECORD(WHYT_LOCK_WAIT, name, (uintptr_t)lock, mode == WHYLATE_LOCK_SHARED);
}

void whylate_lock_acquired(const void *lock, const char *name, WhylateLockMode mode)
{
    WHYT_RECORD(WHYT_LOCK_ACQUIRED, name, (uintptr_t)lock, mode == WHYLATE_LOCK_SHARED);
}

void whylate_lock_abandoned(const void *lock)
{
    WHYT_RECORD(WHYT_LOCK_ABANDONED, NULL, (uintptr_t)lock);
}

void whylate_lock_released(const void *lock)
{
    WHYT_RECORD(WHYT_LOCK_RELEASED, NULL, (uintptr_t)lock);
}

WhylateQueue whylate_gpu_queue(uint8_t gpu, WhylateQueueType type, uint8_t index)
{
    const WhylateQueue queue =
        WHYT_FIRST_QUEUE | (uint32_t)gpu << 16 | ((uint32_t)type & 3) << 8 | index;
    const WhytCaller caller = whyt_lock();
    size_t place = 0;
    while (place < whyt.queue_count && whyt.queues[place] != queue)
        place++;
    if (place == whyt.queue_count) {
        whyt.queues[place] = queue;
        __atomic_store_n(&whyt.queue_count, place + 1, __ATOMIC_RELEASE);
        whyt_write_queue(queue);
    }
    whyt_unlock(caller);
    return queue;
}

void whylate_gpu_calibrate(uint8_t gpu, uint64_t ticks_per_second, WhylateTicks ticks,
                           WhylateTime time)
{
    if (ticks_per_second == 0)
        return;
    const WhytPair pair = {ticks, time, false};
    pthread_once(&whyt_once, whyt_set_up);
    pthread_mutex_lock(&whyt_clock_mutex);
    if (!whyt_clocks[gpu])
        whyt_clocks[gpu] = (WhytClock *)whyt_map(sizeof(WhytClock));
    if (whyt_clocks[gpu])
        whyt_clock_calibrate(whyt_clocks[gpu], ticks_per_second, pair);
    pthread_mutex_unlock(&whyt_clock_mutex);
}

void whylate_gpu_wait(WhylateQueue queue, WhylateQueue signaller, uint64_t value)
{
    WHYT_RECORD(WHYT_GPU_WAIT, NULL, queue, signaller, value);
}

/* The time is taken even outside a recording, as one may have begun when the results are back. */
WhylateSubmission whylate_gpu_submission(void)
{
    const WhytThread *thread = whyt_current_recording() ? whyt_this_thread() : whyt_self;
    const WhylateSubmission submission = {whylate_now(), thread ? thread->id : 0};
    return submission;
}

void whylate_gpu_signal(WhylateQueue queue, uint64_t value)
{
    WHYT_RECORD(WHYT_GPU_SIGNAL, NULL, queue, value);
}

void whylate_gpu_work(WhylateQueue queue, WhylateSubmission submission, WhylateTicks begin,
                      WhylateTicks end)
{
    WhylateTime times[2];
    if (whyt_convert_span(queue, begin, end, times))
        WHYT_RECORD(WHYT_GPU_WORK, NULL, queue, times[0], times[1], submission.time,
                    submission.thread);
}

void whylate_gpu_pass(WhylateQueue queue, const char *name, WhylateTicks begin, WhylateTicks end,
                      const WhylatePassCounts *counts)
{
    static const WhylatePassCounts none = {0, 0, 0, 0};
    const WhylatePassCounts *own = counts ? counts : &none;
    WhylateTime times[2];
    if (whyt_convert_span(queue, begin, end, times))
        WHYT_RECORD(WHYT_GPU_PASS, name, queue, times[0], times[1], own->draws, own->dispatches,
                    own->primitives, own->vertices);
}

void whylate_gpu_frame_end(WhylateQueue queue, uint64_t number, WhylateTicks end)
{
    WhylateTime times[2];
    if (whyt_convert_span(queue, end, end, times))
        WHYT_RECORD(WHYT_GPU_FRAME, NULL, queue, times[1], number);
}

void whylate_gpu_flip(WhylateQueue queue, WhylateTime time)
{
    WHYT_RECORD(WHYT_GPU_FLIP, NULL, queue, time);
}

void whylate_gpu_vsync(WhylateQueue queue, WhylateTime time)
{
    WHYT_RECORD(WHYT_GPU_VSYNC, NULL, queue, time);
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif /* WHYLATE_TRACE_IMPLEMENTATION */
