/* Implements why-ctf-commit.h, with one commit_*() function for each type of record. */
#include "why-ctf-commit.h"

#include "why-producers.h"
#include "why-slice-builder.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

WhyCtfCommit *why_ctf_commit_new(WhyMemory *memory, WhyBuilder *builder, const WhyInput *input)
{
    WhyCtfCommit *commit = why_memory_array(memory, WhyCtfCommit, 1);
    if (commit)
        *commit = (WhyCtfCommit){builder, memory, input, .source_host = WHY_NONE,
                                 .kernel_end = WHY_TIME_NONE};
    return commit;
}

static WhyCtfOutcome outcome(bool had_memory)
{
    return had_memory ? WHY_CTF_ACCEPTED : WHY_CTF_NO_MEMORY;
}

/* Repairs the UTF-8, since the kernel cuts names at 15 bytes, even inside a character. */
static WhyStr intern(WhyCtfCommit *commit, const char *text)
{
    if (!*text)
        return WHY_STR_EMPTY;
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    if (repaired)
        text = repaired;
    return why_strings_add_cached(why_builder_get_strings(commit->builder), &commit->cache, text,
                                  strlen(text));
}

/* Traces of one host share the kernel's thread ids, so they go into one source. Another host, or a
 * second kernel trace, begins a new source. */
static bool choose_source(WhyCtfCommit *commit)
{
    const bool from_kernel = commit->origin & WHY_CTF_FROM_KERNEL;
    if (commit->host != commit->source_host || (from_kernel && commit->source_has_kernel)) {
        if (!why_builder_begin_source(commit->builder, commit->input->name, "ctf",
                                      commit->input->offset, why_producers_finish_source))
            return false;
        if (commit->origin & WHY_CTF_UNIX_CLOCK)
            why_builder_set_clock_base(commit->builder, 0);
        why_builder_set_host(commit->builder, commit->host);
        why_builder_trust_clock(commit->builder);
        commit->source_host = commit->host;
        commit->source_has_kernel = false;
    }
    commit->source_has_kernel |= from_kernel;
    commit->has_source = true;
    return true;
}

/* Threads keep their states up to the last event, whatever its kind. */
static bool close_trace(WhyCtfCommit *commit)
{
    const WhyTime end = commit->kernel_end;
    commit->kernel_end = WHY_TIME_NONE;
    return end == WHY_TIME_NONE || why_builder_end_sched_trace(commit->builder, end);
}

static WhyCtfOutcome commit_origin(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    const char *host = why_ctf_read_text(record);
    if (!host)
        return WHY_CTF_INVALID;
    commit->origin = record->header.number;
    commit->host = intern(commit, host);
    commit->has_source = false;
    return outcome(commit->host != WHY_NONE && close_trace(commit));
}

static WhyCtfOutcome commit_class(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    const char *text = why_ctf_read_text(record);
    if (!text)
        return WHY_CTF_INVALID;
    const WhyStr name = intern(commit, text);
    const uint32_t number =
        name == WHY_NONE ? WHY_NONE : why_map_number(commit->memory, &commit->name_numbers, name);
    return outcome(number != WHY_NONE &&
                   (number < commit->names.len ||
                    why_column_push(commit->memory, &commit->names, (WhyCtfEventName){name, 0})) &&
                   why_column_push(commit->memory, &commit->name_of_class, number));
}

static WhyCtfOutcome commit_sched(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    WhyCtfSched body;
    if (!why_ctf_read_body(record, &body, sizeof body))
        return WHY_CTF_INVALID;
    const char *name = why_ctf_read_text(record);
    const char *current_name = why_ctf_read_text(record);
    if (!current_name || body.kind > WHY_SCHED_CHARGED || body.context > WHY_CONTEXT_TASK)
        return WHY_CTF_INVALID;
    WhySchedEvent event = {.time = record->header.time,
                           .cpu = MAX(body.cpu, WHY_SCHED_NOBODY),
                           .current = MAX(body.current, WHY_SCHED_NOBODY),
                           .kind = body.kind,
                           .context = body.context};
    if (body.kind == WHY_SCHED_CHARGED)
        event.time -= MAX(body.number, 0);
    if (body.kind == WHY_SCHED_SEND || body.kind == WHY_SCHED_RECEIVE) {
        event.is_tcp = body.is_tcp;
        event.tcp.seq = body.seq;
        event.tcp.ack_seq = body.ack_seq;
        event.tcp.flags = body.flags;
    } else {
        event.tid = MAX(body.tid, WHY_SCHED_NOBODY);
        event.number = body.number;
        event.name = intern(commit, name);
        event.current_name = intern(commit, current_name);
        if (event.name == WHY_NONE || event.current_name == WHY_NONE)
            return WHY_CTF_NO_MEMORY;
    }
    return outcome(why_builder_add_sched_event(commit->builder, &event));
}

static bool put_field(WhyCtfCommit *commit, const char *key_text, const char *value)
{
    const WhyStr key = intern(commit, key_text);
    const bool is_number = *value++ == WHY_CTF_NUMBER_MARK;
    const bool negative = *value == '-';
    guint64 magnitude;
    if (is_number && g_ascii_string_to_unsigned(negative ? value + 1 : value, 10, 0, G_MAXUINT64,
                                                &magnitude, NULL))
        return why_args_put_number(commit->memory, &commit->args, key,
                                   negative ? WHY_ARG_NEGATIVE_INTEGER : WHY_ARG_INTEGER,
                                   magnitude);
    /* Infinities and NaN are kept as strings, as JSON has no such numbers. */
    const bool is_decimal = is_number && g_ascii_isdigit(value[negative ? 1 : 0]) &&
                            !value[strspn(value, "0123456789.e+-")];
    g_autofree char *text = g_utf8_make_valid(value, -1);
    return why_args_put_text(commit->memory, &commit->args, key,
                             is_decimal ? WHY_ARG_DECIMAL : WHY_ARG_STRING, text, strlen(text));
}

/* Without a thread, the event can be shown only for its process, or for the whole trace. */
static WhyTrackId find_track(WhyBuilder *builder, WhyCtfThread thread, WhyStr name)
{
    const WhyId absent = {0, WHY_ID_ABSENT};
    if (thread.tid <= 0) {
        const WhyId pid = thread.pid > 0 ? (WhyId){thread.pid, WHY_ID_DECIMAL} : absent;
        return why_builder_thread(builder, why_builder_process(builder, pid), absent);
    }
    if ((name != WHY_STR_EMPTY && !why_builder_suggest_name_of_tid(builder, thread.tid, name)) ||
        !why_builder_set_process_of_tid(builder, thread.tid, thread.pid))
        return WHY_NONE;
    return why_builder_track_of_tid(builder, thread.tid);
}

static WhyCtfOutcome commit_instant(WhyCtfCommit *commit, WhyCtfRecord *record, WhyStr name)
{
    WhyBuilder *builder = commit->builder;
    WhyCtfThread thread;
    const char *thread_text =
        why_ctf_read_body(record, &thread, sizeof thread) ? why_ctf_read_text(record) : NULL;
    if (!thread_text)
        return WHY_CTF_INVALID;
    WhyBytes *list = &commit->args;
    list->len = 0;
    for (const char *key; (key = why_ctf_read_text(record));) {
        const char *value = why_ctf_read_text(record);
        if (!value || !*value)
            return WHY_CTF_INVALID;
        if (!put_field(commit, key, value))
            return WHY_CTF_NO_MEMORY;
    }
    if (list->len > 0 && !why_args_put(commit->memory, list, WHY_STR_EMPTY, WHY_ARG_END))
        return WHY_CTF_NO_MEMORY;
    WhyEvent event = {.time = record->header.time,
                      .args = why_builder_args(builder, list->at, list->len)};
    if (event.args == WHY_NONE)
        return WHY_CTF_NO_MEMORY;
    event.thread = find_track(builder, thread, intern(commit, thread_text));
    event.label = why_builder_label(builder, name, WHY_STR_EMPTY, WHY_STR_EMPTY);
    return outcome(why_builder_add_instant(builder, &event,
                                           thread.tid > 0 ? WHY_SCOPE_THREAD : WHY_SCOPE_PROCESS));
}

static WhyCtfOutcome commit_event(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    if (record->header.number >= commit->name_of_class.len)
        return WHY_CTF_INVALID;
    if (!commit->has_source && !choose_source(commit))
        return WHY_CTF_NO_MEMORY;
    if (!why_builder_cover(commit->builder, record->header.time, 0))
        return WHY_CTF_INVALID;
    commit->events++;
    if (commit->origin & WHY_CTF_FROM_KERNEL)
        commit->kernel_end = record->header.time;
    if (record->header.type == WHY_CTF_SCHED)
        return commit_sched(commit, record);
    WhyCtfEventName *name = &commit->names.at[commit->name_of_class.at[record->header.number]];
    if (record->header.type == WHY_CTF_INSTANT)
        return commit_instant(commit, record, name->name);
    name->unread++;
    return WHY_CTF_ACCEPTED;
}

static WhyCtfOutcome commit_process(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    WhyCtfThread thread;
    if (!why_ctf_read_body(record, &thread, sizeof thread) || thread.tid <= 0 || thread.pid <= 0)
        return WHY_CTF_INVALID;
    return outcome((commit->has_source || choose_source(commit)) &&
                   why_builder_set_process_of_tid(commit->builder, thread.tid, thread.pid));
}

static WhyCtfOutcome commit_gap(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    WhyCtfGap gap;
    if (!why_ctf_read_body(record, &gap, sizeof gap))
        return WHY_CTF_INVALID;
    WhyReport *report = why_builder_get_report(commit->builder);
    g_autofree char *place = gap.cpu < 0 ? NULL : g_strdup_printf(_("CPU %d"), gap.cpu);
    /* A damaged counter can wrap around to a huge value, so cap what is added to the report. */
    if (gap.events > 0)
        why_report_add(report, WHY_PROBLEM_DISCARDED_EVENTS, MIN(gap.events, UINT32_MAX), place);
    if (gap.packets > 0)
        why_report_add(report, WHY_PROBLEM_DISCARDED_PACKETS, MIN(gap.packets, UINT32_MAX), place);

    const WhySchedEvent lost = {.time = record->header.time,
                                .cpu = MAX(gap.cpu, WHY_SCHED_NOBODY),
                                .current = WHY_SCHED_NOBODY,
                                .kind = WHY_SCHED_LOST,
                                .tid = WHY_SCHED_NOBODY};
    /* Before the first event there is no state for a gap to spoil. */
    if (!commit->has_source || !(commit->origin & WHY_CTF_FROM_KERNEL) ||
        lost.time == WHY_TIME_NONE || !why_builder_cover(commit->builder, lost.time, 0))
        return WHY_CTF_ACCEPTED;
    return outcome(why_builder_add_sched_event(commit->builder, &lost));
}

WhyCtfOutcome why_ctf_commit_record(WhyCtfCommit *commit, WhyCtfRecord *record)
{
    switch (record->header.type) {
    case WHY_CTF_UNREAD:
    case WHY_CTF_SCHED:
    case WHY_CTF_INSTANT:
        return commit_event(commit, record);
    case WHY_CTF_ORIGIN:
        return commit_origin(commit, record);
    case WHY_CTF_CLASS:
        return commit_class(commit, record);
    case WHY_CTF_PROCESS:
        return commit_process(commit, record);
    case WHY_CTF_GAP:
        return commit_gap(commit, record);
    default:
        return WHY_CTF_INVALID;
    }
}

static bool has_more_unread(const WhyCtfEventName *a, const WhyCtfEventName *b, const void *context)
{
    return a->unread > b->unread;
}

WHY_DEFINE_SORT(sort_names, WhyCtfEventName, has_more_unread)

bool why_ctf_commit_finish(WhyCtfCommit *commit)
{
    if (!close_trace(commit) ||
        !sort_names(commit->memory, commit->names.at, commit->names.len, NULL))
        return false;
    const WhyStrings *strings = why_builder_get_strings(commit->builder);
    for (size_t i = 0; i < commit->names.len && commit->names.at[i].unread > 0; i++) {
        const WhyCtfEventName *name = &commit->names.at[i];
        /* Translators: the name of an event, and how many there are. */
        g_autofree char *place = g_strdup_printf(_("%s (%s)"), why_strings_get(strings, name->name),
                                                 why_text_count(name->unread).text);
        why_report_add(why_builder_get_report(commit->builder), WHY_PROBLEM_UNREAD_KERNEL_EVENT,
                       name->unread, place);
    }
    return true;
}
