/* The ids and titles of path states and thread states, for why-sched.h. */
#include "why-sched.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const char *id;
    const char *title;
} Name;

static const Name path_states[WHY_PATH_STATES] = {
    {"running", N_("Running")}, {"queued", N_("Queued")},       {"preempted", N_("Preempted")},
    {"timer", N_("Timer")},     {"disk", N_("Disk")},           {"network", N_("Network")},
    {"input", N_("Input")},     {"interrupt", N_("Interrupt")}, {"blocked", N_("Blocked")},
    {"unknown", N_("Unknown")},
};

static const Name thread_states[WHY_THREAD_STATES] = {
    {"running", N_("Running")},
    {"runnable", N_("Runnable")},
    {"preempted", N_("Preempted")},
    {"sleeping", N_("Sleeping")},
    {"uninterruptible", N_("Uninterruptible")},
    {"unknown", N_("Unknown")},
};

const char *why_path_state_get_id(WhyPathState state)
{
    return path_states[state].id;
}

const char *why_path_state_get_title(WhyPathState state)
{
    return _(path_states[state].title);
}

const char *why_thread_state_get_id(WhyThreadState state)
{
    return thread_states[state].id;
}

const char *why_thread_state_get_english_title(WhyThreadState state)
{
    return thread_states[state].title;
}

const char *why_thread_state_get_title(WhyThreadState state)
{
    return _(thread_states[state].title);
}
