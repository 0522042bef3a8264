/* Programs that record with whylate-trace.h and then treat it roughly, for test-emit-host.c.
 *
 *     emit-host SCENARIO PLUGIN [old-kernel]
 *
 * Each records to trace.json in the current folder. PLUGIN is a second copy of the header, as a
 * shared library. `old-kernel` simulates a kernel without close_range(). */
#include "whylate-trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACE "trace.json"
#define DESCRIPTORS 32
#define CHECK(condition) check(condition, #condition, __LINE__)
#define PLUGIN(function) ((__typeof__(function) *)dlsym(plugin, #function))

static const char *plugin_path;
static void *plugin;
static sem_t ready, go;
static pthread_t main_thread;

static void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "emit-host.c:%d: %s\n", line, condition);
    _exit(EXIT_FAILURE);
}

static pthread_t spawn(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

static void await_success(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void start(void)
{
    CHECK(whylate_trace_start(TRACE) == 0);
    whylate_instant("First");
}

/* Prints the result. */
static void stop(void)
{
    whylate_instant("Last");
    const int error = whylate_trace_stop();
    (void)fprintf(stderr, "%s", error ? strerrorname_np(error) : "");
}

/* More than a thread's buffer or a pipe holds. */
static void flood(void)
{
    for (int i = 0; i < 50000; i++)
        whylate_counter("Flood", i);
}

static void create_file(const char *name, int fd)
{
    const int opened = open(name, O_WRONLY | O_CREAT, 0600);
    CHECK(opened >= 0 && (opened == fd || (dup2(opened, fd) == fd && close(opened) == 0)));
}

static long count_mapped_mebibytes(void)
{
    char pages[64] = {0};
    const int fd = open("/proc/self/statm", O_RDONLY);
    CHECK(read(fd, pages, sizeof pages - 1) > 0 && close(fd) == 0);
    return strtol(pages, NULL, 10) * getpagesize() / 1048576;
}

/* dlclose() */

static void load(void)
{
    plugin = dlopen(plugin_path, RTLD_NOW);
    CHECK(plugin != NULL);
}

static void unload(void)
{
    CHECK(dlclose(plugin) == 0 && !dlopen(plugin_path, RTLD_NOW | RTLD_NOLOAD));
}

static void *record_in_plugin(void *unused)
{
    PLUGIN(whylate_instant)("Worker");
    sem_post(&ready);
    sem_wait(&go);
    return unused;
}

static pthread_t start_in_plugin(void)
{
    load();
    CHECK(PLUGIN(whylate_trace_start)(TRACE) == 0);
    const pthread_t worker = spawn(record_in_plugin);
    sem_wait(&ready);
    return worker;
}

static void unload_after_stop(void)
{
    const pthread_t worker = start_in_plugin();
    CHECK(PLUGIN(whylate_trace_stop)() == 0);
    unload();
    sem_post(&go);
    pthread_join(worker, NULL);
    const pid_t child = fork();
    if (child == 0)
        quick_exit(0);
    await_success(child);
}

/* The worker ends while the library goes. */
static void unload_while_recording(void)
{
    for (int i = 0; i < 10; i++) {
        const pthread_t worker = start_in_plugin();
        sem_post(&go);
        unload();
        pthread_join(worker, NULL);
    }
}

/* More often than a process has thread-specific keys. The buffers add up to 550 MiB. */
static void reload(void)
{
    const long before = count_mapped_mebibytes();
    for (int i = 0; i < 1100; i++) {
        load();
        PLUGIN(whylate_name_thread)("Main");
        unload();
    }
    CHECK(count_mapped_mebibytes() - before < 150);
    start();
    stop();
}

/* pthread_exit() in main */

/* The kernel's count of how often a thread has gone to sleep, or -1 if it is not the header's. */
static long count_sleeps(const char *status_path)
{
    static const char key[] = "\nvoluntary_ctxt_switches:";
    char status[16384] = {0};
    const int fd = open(status_path, O_RDONLY);
    CHECK(read(fd, status, sizeof status - 1) > 0 && close(fd) == 0);
    return strstr(status, "whylate-trace") ? strtol(strstr(status, key) + strlen(key), NULL, 10)
                                           : -1;
}

/* Returns once each of the header's threads has slept `count` more times. Its file thread wakes
 * only for a job, and with nothing to write the only job is to see if the program has ended. */
static void await_sleeps(long count)
{
    glob_t threads;
    CHECK(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        const long before = count_sleeps(threads.gl_pathv[i]);
        while (before >= 0 && count_sleeps(threads.gl_pathv[i]) < before + count)
            usleep(1000);
    }
    globfree(&threads);
}

static void *outlive_main(void *unused)
{
    pthread_join(main_thread, NULL);
    /* This thread has not recorded yet, and the header must find it all the same. */
    await_sleeps(4);
    whylate_instant("Last");
    return unused;
}

static void say_goodbye(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    CHECK(!sigismember(&blocked, SIGINT));
    printf("Goodbye");
}

static void main_exits(void)
{
    CHECK(atexit(say_goodbye) == 0);
    start();
    pthread_detach(spawn(outlive_main));
    pthread_exit(NULL);
}

static void main_exits_with_two_copies(void)
{
    load();
    CHECK(PLUGIN(whylate_trace_start)("plugin.json") == 0);
    main_exits();
}

/* Descriptors */

static void stop_and_check_other_file(void)
{
    stop();
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++) {
        struct stat other;
        CHECK(fstat(fd, &other) == 0 && other.st_size == 0);
    }
}

static void close_all(void)
{
    CHECK(whylate_trace_start(TRACE) == 0);
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        close(fd);
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        create_file("other", fd);
    stop_and_check_other_file();
}

static void replace_all(void)
{
    CHECK(whylate_trace_start(TRACE) == 0);
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        create_file("other", fd);
    const pid_t child = fork();
    if (child == 0) {
        for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
            CHECK(fcntl(fd, F_GETFD) >= 0);
        _exit(0);
    }
    await_success(child);
    stop_and_check_other_file();
}

static void closed_output(void)
{
    close(STDOUT_FILENO);
    start();
    CHECK(write(STDOUT_FILENO, "Hello", 5) < 0);
    stop();
}

/* The header must keep no copy of a descriptor, and must not undo a lock by closing one. */
static void pipe_and_lock(void)
{
    int ends[2];
    char byte;
    struct flock lock = {.l_type = F_WRLCK};
    const int locked = open("locked", O_WRONLY | O_CREAT, 0600);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && fcntl(locked, F_SETLK, &lock) == 0);
    start();
    CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
    stop();
    CHECK(fcntl(locked, F_OFD_GETLK, &lock) == 0 && lock.l_pid == getpid());
}

/* Other processes */

static void second_process(void)
{
    start();
    CHECK(symlink(TRACE, "alias") == 0);
    /* Wait for the first event. AddressSanitizer cannot fork while a thread is starting up. */
    for (struct stat trace = {0}; trace.st_size <= 1; usleep(1000))
        CHECK(stat(TRACE, &trace) == 0);
    const pid_t child = fork();
    if (child == 0) {
        whylate_instant("Ignored");
        CHECK(whylate_trace_start(TRACE) == EBUSY && whylate_trace_start("alias") == EBUSY);
        CHECK(whylate_trace_start("child.json") == 0);
        whylate_instant("Child");
        quick_exit(0);
    }
    await_success(child);
    stop();
}

static void shared_device(void)
{
    load();
    CHECK(whylate_trace_start("/dev/null") == 0 && PLUGIN(whylate_trace_start)("/dev/null") == 0);
}

/* A living child does not keep its parent's file busy. */
static void restart_beside_child(void)
{
    int ends[2];
    char byte;
    CHECK(pipe(ends) == 0);
    start();
    whylate_instant("Overwritten by a shorter trace");
    const pid_t child = _Fork();
    if (child == 0)
        _exit(close(ends[1]) != 0 || read(ends[0], &byte, 1) != 0);
    stop();
    start();
    stop();
    close(ends[1]);
    await_success(child);
}

static void become_daemon(void)
{
    start();
    whylate_instant("Last");
    CHECK(daemon(true, true) == 0);
    _exit(whylate_trace_is_recording());
}

static void child_without_handlers(void)
{
    start();
    const pid_t child = _Fork();
    if (child == 0) {
        flood();
        _exit(whylate_trace_stop());
    }
    await_success(child);
    stop();
}

/* The child runs exit handlers in its parent's memory. */
static void exit_after_vfork(void)
{
    start();
    const pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        quick_exit(0); /* NOLINT(clang-analyzer-unix.Vfork) */
    await_success(child);
    stop();
}

static void name_in_handler(void)
{
    whylate_name_thread("Forking");
}

static void fork_handlers(void)
{
    pthread_atfork(name_in_handler, name_in_handler, name_in_handler);
    start();
    const pid_t child = fork();
    if (child == 0)
        _exit(whylate_trace_is_recording());
    await_success(child);
    stop();
}

/* Exits without a stop */

static bool records_in_destructor;

static __attribute__((destructor)) void record_in_destructor(void)
{
    if (records_in_destructor)
        whylate_instant("Last");
}

static void return_from_main(void)
{
    records_in_destructor = true;
    start();
}

static void exit_quickly(void)
{
    start();
    whylate_instant("Last");
    quick_exit(0);
}

static void *record_for_ever(void *unused)
{
    for (bool first = true;; first = false) {
        WHYLATE_SCOPE("Busy");
        whylate_gpu_calibrate(0, 1000000000, whylate_now(), whylate_now());
        whylate_name_thread("Busy");
        if (first)
            sem_post(&ready);
        /* The length of the scope, which keeps the trace small. */
        usleep(10);
    }
    return unused;
}

static void *exit_now(void *unused)
{
    sem_wait(&ready);
    sem_wait(&ready);
    whylate_instant("Last");
    exit(0);
}

static void exit_among_threads(void)
{
    start();
    spawn(record_for_ever);
    spawn(exit_now);
    record_for_ever(NULL);
}

/* Signals, failed writes and cancellation */

/* Returns the reading end. */
static int start_in_pipe(void)
{
    CHECK(mkfifo("pipe", 0600) == 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    CHECK(whylate_trace_start("pipe") == 0);
    return reader;
}

static void broken_pipe(void)
{
    close(start_in_pipe());
    flood();
    stop();
}

static void unread_pipe(void)
{
    CHECK(fcntl(start_in_pipe(), F_SETPIPE_SZ, 4096) > 0);
    for (int i = 0; i < 5000; i++)
        whylate_instant("Unread");
}

static void exit_on_signal(int signal)
{
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): programs do. */
}

static void *interrupt_writing(void *reader)
{
    for (int unread = 0; unread < 4096; usleep(1000))
        CHECK(ioctl(*(int *)reader, FIONREAD, &unread) == 0);
    pthread_kill(main_thread, SIGINT);
    return NULL;
}

/* The signal comes while its thread is writing a name, which the pipe has no room for. */
static void exit_in_handler(void)
{
    static char name[2000000];
    static int reader;
    pthread_t interrupter;
    memset(name, 'x', sizeof name - 1);
    (void)signal(SIGINT, exit_on_signal);
    reader = start_in_pipe();
    CHECK(pthread_create(&interrupter, NULL, interrupt_writing, &reader) == 0);
    whylate_instant(name);
    CHECK(false);
}

static void file_size_limit(void)
{
    start();
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, 1}) == 0);
    flood();
    stop();
}

static void full_disk(void)
{
    errno = EDOM;
    CHECK(whylate_trace_start("/dev/full") == 0);
    flood();
    stop();
    CHECK(errno == EDOM);
}

static void *stop_when_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    start();
    whylate_instant("Last");
    CHECK(whylate_trace_stop() == 0);
    sem_post(&ready);
    return unused;
}

static void cancellation(void)
{
    pthread_join(spawn(stop_when_cancelled), NULL);
    CHECK(sem_trywait(&ready) == 0);
}

static void pending_signal(void)
{
    start();
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGTERM);
    stop();
    CHECK(sigwaitinfo(&wanted, NULL) == SIGTERM);
}

static void *record_once(void *unused)
{
    whylate_counter("Threads", 1);
    return unused;
}

/* Their buffers would take 250 MiB of addresses if all were kept. */
static void short_lived_threads(void)
{
    start();
    pthread_join(spawn(record_once), NULL);
    const long before = count_mapped_mebibytes();
    for (int i = 0; i < 500; i++)
        pthread_join(spawn(record_once), NULL);
    CHECK(count_mapped_mebibytes() - before < 150);
    stop();
}

static void refuse_close_range(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close_range, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"unload-after-stop", unload_after_stop},
        {"unload-while-recording", unload_while_recording},
        {"reload", reload},
        {"main-exits", main_exits},
        {"main-exits-with-two-copies", main_exits_with_two_copies},
        {"close-all", close_all},
        {"replace-all", replace_all},
        {"closed-output", closed_output},
        {"pipe-and-lock", pipe_and_lock},
        {"second-process", second_process},
        {"shared-device", shared_device},
        {"restart-beside-child", restart_beside_child},
        {"daemon", become_daemon},
        {"child-without-handlers", child_without_handlers},
        {"exit-after-vfork", exit_after_vfork},
        {"fork-handlers", fork_handlers},
        {"return-from-main", return_from_main},
        {"quick-exit", exit_quickly},
        {"exit-among-threads", exit_among_threads},
        {"exit-in-handler", exit_in_handler},
        {"broken-pipe", broken_pipe},
        {"unread-pipe", unread_pipe},
        {"file-size-limit", file_size_limit},
        {"full-disk", full_disk},
        {"cancellation", cancellation},
        {"pending-signal", pending_signal},
        {"short-lived-threads", short_lived_threads},
    };
    CHECK(argc >= 3 && sem_init(&ready, 0, 0) == 0 && sem_init(&go, 0, 0) == 0);
    plugin_path = argv[2];
    main_thread = pthread_self();
    /* Whoever runs the tests may have left these ignored. */
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_DFL);
    if (argc > 3)
        refuse_close_range();
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(scenarios[i].name, argv[1]) == 0) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
