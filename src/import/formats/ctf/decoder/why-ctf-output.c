/* Implements why-ctf-output.h. A timer signal and the crash handlers flush the buffer. */
#include "why-ctf-output.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

/* Half of a pipe's capacity, so that a write seldom waits for the reader. */
#define BATCH_SIZE (32 << 10)
#define MAX_TEXT 4096
#define FLUSH_INTERVAL_US 100000

static uint8_t buffer[BATCH_SIZE + WHY_CTF_MAX_RECORD];
static size_t used;
/* How much of `buffer` is whole records, and how much is written. The signal handlers write the
 * difference, unless the main code is `flushing`. */
static volatile sig_atomic_t finished;
static volatile sig_atomic_t written;
static volatile sig_atomic_t flushing;

static void write_finished(void)
{
    while (written < finished) {
        const ssize_t len = write(STDOUT_FILENO, buffer + written, finished - written);
        if (len < 0 && errno != EINTR)
            _exit(EXIT_FAILURE);
        written += (sig_atomic_t)MAX(len, 0);
    }
}

static void on_signal(int number)
{
    const int saved_errno = errno;
    if (!flushing)
        write_finished();
    if (number != SIGALRM)
        (void)raise(number);
    errno = saved_errno;
}

void why_ctf_output_start(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    action.sa_flags = (int)SA_RESETHAND;
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, NULL);
    const struct timeval interval = {.tv_usec = FLUSH_INTERVAL_US};
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
}

void why_ctf_output_flush(void)
{
    flushing = true;
    write_finished();
    used = written = finished = 0;
    flushing = false;
}

void why_ctf_record_begin(WhyCtfType type, uint32_t number, WhyTime time)
{
    why_ctf_record_add(&(WhyCtfHeader){.time = time, .number = number, .type = type},
                       sizeof(WhyCtfHeader));
}

void why_ctf_record_add(const void *body, size_t size)
{
    memcpy(buffer + used, body, size);
    used += size;
}

void why_ctf_record_add_text(const char *text)
{
    if (text)
        why_ctf_record_add(text, strnlen(text, MAX_TEXT));
    buffer[used++] = '\0';
}

bool why_ctf_record_add_field(const char *key, WhyCtfValueMark mark, const char *value)
{
    const size_t taken = used - finished + strlen(key) + sizeof "\0#";
    if (taken >= WHY_CTF_MAX_RECORD)
        return false;
    const size_t len = strnlen(value, WHY_CTF_MAX_RECORD - taken);
    why_ctf_record_add(key, strlen(key) + 1);
    buffer[used++] = (uint8_t)mark;
    why_ctf_record_add(value, len);
    buffer[used++] = '\0';
    return !value[len];
}

void why_ctf_record_end(void)
{
    const uint16_t size = (uint16_t)(used - finished);
    memcpy(buffer + finished + offsetof(WhyCtfHeader, size), &size, sizeof size);
    atomic_signal_fence(memory_order_release);
    finished = (sig_atomic_t)used;
    if (used >= BATCH_SIZE)
        why_ctf_output_flush();
}

void why_ctf_record_write(WhyCtfType type, uint32_t number, WhyTime time, const char *text)
{
    why_ctf_record_begin(type, number, time);
    if (text)
        why_ctf_record_add_text(text);
    why_ctf_record_end();
}
