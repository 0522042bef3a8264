/* Makes every call of whylate-trace.h from C++. test-emit.c runs it and reads its recording. */
#define WHYLATE_TRACE_IMPLEMENTATION
#include "whylate-trace.h"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

static int names_made;

static std::string make_name()
{
    return "Name " + std::to_string(++names_made);
}

static void leave_scope_by_exception()
{
    try {
        WHYLATE_SCOPE(make_name().c_str());
        throw std::runtime_error("thrown");
    } catch (const std::runtime_error &error) {
        whylate_instant(error.what());
    }
}

static void run_task()
{
    const WhylateTask earlier = whylate_task_new_id();
    const WhylateTask task = whylate_task_new_id();
    whylate_task_created(task, sizeof task);
    whylate_task_launched(task, "Job", WHYLATE_TASK_ANY_WORKER);
    whylate_task_depends(task, earlier);
    whylate_task_scheduled(task);
    whylate_wait_begin_tasks(&task, 1);
    std::thread([&] {
        whylate_name_thread("Worker");
        whylate_task_started(task);
        whylate_task_finished(task);
        whylate_task_completed(task);
    }).join();
    whylate_wait_end();
    whylate_task_destroyed(task);
}

static std::atomic<bool> is_blocking;

/* Tells when a thread has begun to wait, so that the holder need not sleep. */
struct TellingMutex : std::mutex {
    void lock()
    {
        is_blocking = true;
        std::mutex::lock();
    }
};

static void contend()
{
    WhylateMutex<TellingMutex> cache("Cache");
    cache.lock();
    std::thread waiter([&] {
        whylate_name_thread("Waiter");
        const std::lock_guard<WhylateMutex<TellingMutex>> guard(cache);
    });
    while (!is_blocking)
        std::this_thread::yield();
    cache.unlock();
    waiter.join();
    whylate_lock_wait(&names_made, "Names", WHYLATE_LOCK_SHARED);
    whylate_lock_abandoned(&names_made);
}

static void draw()
{
    /* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): unread when the header is disabled. */
    const WhylateQueue queue = whylate_gpu_queue(0, WHYLATE_QUEUE_GRAPHICS, 0);
    const WhylateQueue copy = whylate_gpu_queue(0, WHYLATE_QUEUE_COPY, 0);
    /* NOLINTEND(clang-analyzer-deadcode.DeadStores) */
    whylate_gpu_signal(copy, 1);
    whylate_gpu_wait(queue, copy, 1);
    const WhylateSubmission submission = whylate_gpu_submission();
    whylate_gpu_signal(queue, 1);
    whylate_wait_begin_fence(queue, 1);
    whylate_wait_end();
    whylate_gpu_calibrate(0, 1000000, 0, whylate_now());
    whylate_gpu_work(queue, submission, 0, 30);
    whylate_gpu_pass(queue, "Pass", 10, 20, nullptr);
    whylate_gpu_frame_end(queue, 0, 30);
    whylate_gpu_vsync(queue, whylate_now());
    whylate_gpu_flip(queue, whylate_now());
}

int main(int argc, char **argv)
{
    whylate_name_process("C++");
    if (argc != 2 || whylate_trace_start(argv[1]) != 0)
        return 1;
    whylate_frame_begin();
    leave_scope_by_exception();
    whylate_scope_begin("Rest");
    run_task();
    contend();
    draw();
    whylate_scope_end();
    whylate_counter("Names", names_made);
    whylate_frame_end();
    std::printf("recording=%d names=%d", whylate_trace_is_recording(), names_made);
    return whylate_trace_stop();
}
