/* Cleans up when a signal is about to end the program. This is the one owner of those signals'
 * handlers, and it takes only the signals that the program neither handles nor ignores. A program
 * that handles them itself, as the window does, cancels its work instead. */
#pragma once

typedef struct {
    /* Runs in a signal handler, so it must be async-signal-safe. */
    void (*run)(const void *data);
    const void *data;
} WhyCleanup;

/* `cleanup` must stay where it is until it is removed. Of more than 16 at once, the rest do not
 * run. Any thread may call these. */
void why_ending_add(const WhyCleanup *cleanup);
void why_ending_remove(const WhyCleanup *cleanup);
/* For a child process that must outlast this one, between fork() and exec(). */
void why_ending_ignore_signals(void);
