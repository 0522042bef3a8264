/* Counter events: each key of their arguments is a series, with a track of its own. */
#include "why-trace-commit.h"

typedef struct {
    WhyTraceCommitter *committer;
    const WhyTraceEvent *event;
    WhyGroupId process;
} CounterEvent;

static WhyStr name_series(const CounterEvent *counter, WhyStr key)
{
    WhyStrings *strings = why_builder_get_strings(counter->committer->builder);
    const WhyStr id = why_builder_id_text(counter->committer->builder, counter->event->id);
    if (id == WHY_NONE)
        return WHY_NONE;
    const char *name = why_strings_get(strings, counter->event->name);
    const char *key_text = why_strings_get(strings, key);
    const char *gap = *name && *key_text ? " " : "";
    if (id == WHY_STR_EMPTY)
        return why_strings_add_printf(strings, "%s%s%s", name, gap, key_text);
    return why_strings_add_printf(strings, "%s[%s]%s%s", name, why_strings_get(strings, id), gap,
                                  key_text);
}

/* Numbers a counter by its process, name and id, which are all that names a series but its key. */
static uint32_t number_counter(const CounterEvent *counter)
{
    const WhyId id = counter->event->id;
    const uint32_t parts[] = {counter->process, counter->event->name, id.form,
                              (uint32_t)(id.value >> 32), (uint32_t)id.value};
    const size_t len = id.form == WHY_ID_ABSENT ? 2 : G_N_ELEMENTS(parts);
    uint32_t path = WHY_NONE;
    for (size_t i = 0; i < len && (i == 0 || path != WHY_NONE); i++)
        path = why_map_number(counter->committer->memory, &counter->committer->counter_numbers,
                              why_pair(path, parts[i]));
    return path;
}

/* Tracks are remembered, as spelling out a series' name for every sample would be slow. */
static WhyTrackId find_series(const CounterEvent *counter, uint32_t number, WhyStr key)
{
    uint32_t *track = why_map_slot(counter->committer->memory, &counter->committer->series_tracks,
                                   why_pair(number, key));
    if (track && *track == WHY_NONE)
        *track = why_builder_counter(counter->committer->builder, counter->process,
                                     name_series(counter, key));
    return track ? *track : WHY_NONE;
}

bool why_trace_commit_counter(WhyTraceCommitter *committer, const WhyTraceEvent *event,
                              WhyGroupId process, WhyArgReader args)
{
    const CounterEvent counter = {committer, event, process};
    const uint32_t number = number_counter(&counter);
    if (number == WHY_NONE)
        return false;
    if (!args.next)
        committer->report(committer->reader, WHY_PROBLEM_BAD_COUNTER_VALUE, event->offset);
    for (WhyArg arg; why_args_next(&args, &arg);) {
        double value;
        if (arg.depth > 0)
            continue;
        if (!why_arg_get_number(&arg, &value))
            committer->report(committer->reader, WHY_PROBLEM_BAD_COUNTER_VALUE, event->offset);
        else if (!why_builder_add_counter_sample(
                     committer->builder, find_series(&counter, number, arg.key), event->ts, value))
            return false;
    }
    return true;
}
