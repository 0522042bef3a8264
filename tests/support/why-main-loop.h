/* Running the main loop in a test. */
#pragma once

#include <glib.h>

#define WHY_PATIENCE_US ((gint64)60 * G_USEC_PER_SEC)

static inline void why_run_once(gint64 deadline, const char *awaited)
{
    if (g_get_monotonic_time() > deadline)
        g_error("Waited in vain for %s", awaited);
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(1000);
}

/* Runs the main loop until `condition` holds, and fails the test if it does not within a minute.
 * It polls, because the condition may be one that another thread or the file system fulfils. */
#define why_run_until(condition)                                                                   \
    do {                                                                                           \
        const gint64 deadline = g_get_monotonic_time() + WHY_PATIENCE_US;                          \
        while (!(condition))                                                                       \
            why_run_once(deadline, #condition " at " G_STRLOC);                                    \
    } while (0)
