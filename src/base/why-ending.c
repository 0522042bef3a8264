/* Implements why-ending.h: a handler that runs the clean-ups and raises the signal again. */
#include "why-ending.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
/* Atomic slots, since a signal handler cannot take a lock. */
static _Atomic(const WhyCleanup *) cleanups[16];

static void clean_up_and_end(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cleanups); i++) {
        const WhyCleanup *cleanup = atomic_exchange(&cleanups[i], NULL);
        if (cleanup)
            cleanup->run(cleanup->data);
    }
    (void)raise(number);
}

static void replace_slot(const WhyCleanup *old, const WhyCleanup *new)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cleanups); i++)
        if (atomic_compare_exchange_strong(&cleanups[i], &(const WhyCleanup *){old}, new))
            return;
}

void why_ending_add(const WhyCleanup *cleanup)
{
    const struct sigaction handler = {.sa_handler = clean_up_and_end, .sa_flags = SA_RESETHAND};
    replace_slot(NULL, cleanup);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction current;
        if (sigaction(fatal_signals[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &handler, NULL);
    }
}

void why_ending_remove(const WhyCleanup *cleanup)
{
    replace_slot(cleanup, NULL);
}

void why_ending_ignore_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        (void)signal(fatal_signals[i], SIG_IGN);
}
