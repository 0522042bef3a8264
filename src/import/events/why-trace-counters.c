/* Counter events: each key of their arguments is a series, with a track of its own. */
#include "why-trace-commit.h"

static WhyStr name_series(WhyBuilder *builder, const WhyTraceEvent *event, WhyStr key)
{
    WhyStrings *strings = why_builder_get_strings(builder);
    const WhyStr id = why_builder_id_text(builder, event->id);
    if (id == WHY_NONE)
        return WHY_NONE;
    const char *name = why_strings_get(strings, event->name);
    const char *key_text = why_strings_get(strings, key);
    const char *gap = *name && *key_text ? " " : "";
    if (id == WHY_STR_EMPTY)
        return why_strings_add_printf(strings, "%s%s%s", name, gap, key_text);
    return why_strings_add_printf(strings, "%s[%s]%s%s", name, why_strings_get(strings, id), gap,
                                  key_text);
}

bool why_trace_commit_counter(WhyTraceCommitter *committer, const WhyTraceEvent *event,
                              WhyGroupId process, WhyArgReader args)
{
    /* Formatting a series' name for every sample would be slow. Instead, the counter's process,
     * name and id are reduced to one number, and the track is cached under that number and the
     * key. */
    const uint32_t parts[] = {process, event->name, event->id.form,
                              (uint32_t)(event->id.value >> 32), (uint32_t)event->id.value};
    uint32_t number = WHY_NONE;
    for (size_t i = 0; i < (event->id.form == WHY_ID_ABSENT ? 2 : G_N_ELEMENTS(parts)); i++) {
        number = why_map_number(committer->memory, &committer->counter_numbers,
                                why_pair(number, parts[i]));
        if (number == WHY_NONE)
            return false;
    }
    WhyBuilder *builder = committer->builder;
    if (!args.next)
        committer->report(committer->reader, WHY_PROBLEM_BAD_COUNTER_VALUE, event->offset);
    for (WhyArg arg; why_args_next_at(&args, 0, &arg);) {
        double value;
        if (!why_arg_get_number(&arg, &value)) {
            committer->report(committer->reader, WHY_PROBLEM_BAD_COUNTER_VALUE, event->offset);
            continue;
        }
        uint32_t *track =
            why_map_slot(committer->memory, &committer->series_tracks, why_pair(number, arg.key));
        if (track && *track == WHY_NONE)
            *track = why_builder_counter(builder, process, name_series(builder, event, arg.key));
        if (!track || !why_builder_add_counter_sample(builder, *track, event->ts, value))
            return false;
    }
    return true;
}
