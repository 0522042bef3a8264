/* Takes in what readers say of the scheduler, and gives their ids rows. */
#include "why-sched-private.h"

#include <glib/gi18n-lib.h>

void why_builder_set_sched_rules(WhyBuilder *builder, WhySchedRules rules)
{
    builder->sched_rules = rules;
}

static bool add_host(WhySched *sched, uint32_t source)
{
    WhyBuilder *builder = sched->builder;
    const WhyGroupId nobody = why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT});
    const WhySchedHost host = {
        .source = source,
        .cpus = why_builder_own_part(builder, nobody, N_("CPUs")),
        .threads = why_builder_own_part(builder, nobody, N_("Threads")),
        .extent = {INT64_MAX, INT64_MIN},
    };
    if (host.cpus == WHY_NONE || host.threads == WHY_NONE)
        return false;
    builder->groups.at[host.cpus].leads = true;
    return why_column_push(sched->memory, &sched->hosts, host);
}

/* That of the source being read, or WHY_NONE when memory is refused. */
static inline uint32_t current_host(WhyBuilder *builder)
{
    if (!builder->sched) {
        builder->sched = why_memory_array(builder->memory, WhySched, 1);
        if (!builder->sched)
            return WHY_NONE;
        builder->sched->builder = builder;
        builder->sched->memory = builder->memory;
    }
    WhySched *sched = builder->sched;
    const uint32_t source = (uint32_t)builder->sources.len - 1;
    const bool known =
        sched->hosts.len > 0 && sched->hosts.at[sched->hosts.len - 1].source == source;
    return known || add_host(sched, source) ? (uint32_t)sched->hosts.len - 1 : WHY_NONE;
}

uint32_t why_sched_thread(WhySched *sched, uint32_t host, int32_t tid)
{
    const uint32_t row = why_map_number(sched->memory, &sched->thread_of_tid, why_pair(host, tid));
    if (row != sched->threads.len)
        return row < sched->threads.len ? row : WHY_NONE;
    const WhySchedThread thread = {.host = host,
                                   .tid = tid,
                                   .track = WHY_NONE,
                                   .process = WHY_NONE,
                                   .named_at = WHY_TIME_NONE,
                                   .state = WHY_THREAD_ABSENT,
                                   .since = WHY_TIME_NONE,
                                   .cpu = WHY_NONE,
                                   .cause = WHY_CAUSE_UNKNOWN,
                                   .early_until = WHY_TIME_NONE,
                                   .charged_from = WHY_TIME_NONE,
                                   .sleep_span = WHY_NONE,
                                   .sleep_vertex = WHY_NONE};
    return why_column_push(sched->memory, &sched->threads, thread) ? row : WHY_NONE;
}

static uint32_t find_thread(WhyBuilder *builder, int32_t tid)
{
    const uint32_t host = current_host(builder);
    return host == WHY_NONE ? WHY_NONE : why_sched_thread(builder->sched, host, tid);
}

static uint32_t find_cpu(WhyBuilder *builder, int32_t number)
{
    const uint32_t host = current_host(builder);
    if (host == WHY_NONE)
        return WHY_NONE;
    WhySched *sched = builder->sched;
    number = MAX(number, WHY_SCHED_NOBODY);
    const uint32_t row =
        why_map_number(sched->memory, &sched->cpu_of_number, why_pair(host, number));
    if (row != sched->cpus.len)
        return row < sched->cpus.len ? row : WHY_NONE;
    const WhySchedCpu cpu = {.host = host,
                             .number = number,
                             .track = WHY_NONE,
                             .current = WHY_NONE,
                             .first = WHY_NONE,
                             .departed = WHY_NONE,
                             .packet = WHY_CAUSE_UNKNOWN};
    return why_column_push(sched->memory, &sched->cpus, cpu) ? row : WHY_NONE;
}

WhyTrackId why_sched_thread_track(WhySched *sched, uint32_t row)
{
    WhySchedThread *thread = &sched->threads.at[row];
    if (thread->track == WHY_NONE)
        thread->track = why_builder_thread(sched->builder, sched->hosts.at[thread->host].threads,
                                           why_id_of_number(thread->tid));
    return thread->track;
}

WhyTrackId why_sched_cpu_track(WhySched *sched, uint32_t row)
{
    WhyBuilder *builder = sched->builder;
    WhySchedCpu *cpu = &sched->cpus.at[row];
    if (cpu->track != WHY_NONE)
        return cpu->track;
    const WhyStr name = why_strings_add_printf(
        builder->capture->strings, why_builder_translate(builder, N_("CPU %d")), cpu->number);
    const WhyTrackId track = why_builder_track(builder, sched->hosts.at[cpu->host].cpus,
                                               WHY_TRACK_CPU, why_id_of_number(cpu->number));
    if (name == WHY_NONE || track == WHY_NONE)
        return WHY_NONE;
    why_builder_name_thread(builder, track, name);
    return cpu->track = track;
}

WhyTrackId why_builder_track_of_tid(WhyBuilder *builder, int32_t tid)
{
    const uint32_t thread = find_thread(builder, tid);
    return thread == WHY_NONE ? WHY_NONE : why_sched_thread_track(builder->sched, thread);
}

WhyTrackId why_builder_track_of_cpu(WhyBuilder *builder, int32_t cpu)
{
    const uint32_t row = find_cpu(builder, cpu);
    return row == WHY_NONE ? WHY_NONE : why_sched_cpu_track(builder->sched, row);
}

void why_builder_set_system_tid(WhyBuilder *builder, WhyTrackId thread, int32_t tid)
{
    builder->tracks.at[thread].system_tid = tid;
}

int32_t why_sched_tid_of_track(const WhyStagedTrack *track)
{
    if (track->kind != WHY_TRACK_THREAD || track->id.form != WHY_ID_DECIMAL ||
        track->id.value > INT32_MAX)
        return WHY_SCHED_NOBODY;
    return track->system_tid != 0 ? track->system_tid : (int32_t)track->id.value;
}

bool why_sched_may_be_one_process(const WhyBuilder *builder, WhyTrackId track,
                                  const WhySchedThread *thread)
{
    const WhyId pid = why_builder_get_pid(builder, why_builder_process_of(builder, track));
    return thread->process == WHY_NONE || pid.form != WHY_ID_DECIMAL || pid.value == 0 ||
           pid.value == why_builder_get_pid(builder, thread->process).value;
}

static bool take_thread(WhyBuilder *builder, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    const int32_t tid = why_sched_tid_of_track(track);
    WhySchedThread *thread = NULL;
    if (tid > 0) {
        const uint32_t row = find_thread(builder, tid);
        if (row == WHY_NONE)
            return false;
        thread = &builder->sched->threads.at[row];
    }
    if (thread && why_sched_may_be_one_process(builder, id, thread)) {
        /* Where processes share an id, the others mostly hold nothing but metadata. */
        if (thread->track == WHY_NONE ||
            builder->tracks.at[thread->track].slices.len < track->slices.len)
            thread->track = id;
    } else if ((thread || track->system_tid < 0) && track->slices.len > 0 &&
               builder->sched->hosts.at[builder->sched->hosts.len - 1].has_switches) {
        why_report_add(why_builder_get_report(builder), WHY_PROBLEM_PRIVATE_THREAD, 1, NULL);
    }
    return true;
}

bool why_builder_take_threads_as_tids(WhyBuilder *builder)
{
    bool ok = current_host(builder) != WHY_NONE;
    for (WhyTrackId id = 0; ok && id < builder->tracks.len; id++)
        ok = why_builder_source_of(builder, id) != builder->sources.len - 1 ||
             take_thread(builder, id);
    return ok;
}

WhyStr why_builder_get_name_of_tid(WhyBuilder *builder, int32_t tid)
{
    const uint32_t row = find_thread(builder, tid);
    return row == WHY_NONE ? WHY_NONE : builder->sched->threads.at[row].name;
}

bool why_builder_suggest_name_of_tid(WhyBuilder *builder, int32_t tid, WhyStr name)
{
    const uint32_t row = name == WHY_NONE ? WHY_NONE : find_thread(builder, tid);
    if (row != WHY_NONE && builder->sched->threads.at[row].named_at == WHY_TIME_NONE)
        builder->sched->threads.at[row].name = name;
    return row != WHY_NONE;
}

bool why_builder_set_process_of_tid(WhyBuilder *builder, int32_t tid, int32_t pid)
{
    if (tid <= WHY_IDLE_TID || pid <= WHY_IDLE_TID)
        return true;
    const WhyGroupId process = why_builder_process(builder, why_id_of_number(pid));
    const uint32_t thread = find_thread(builder, tid);
    /* A process has the id of its first thread. */
    const uint32_t leader = find_thread(builder, pid);
    if (process == WHY_NONE || thread == WHY_NONE || leader == WHY_NONE)
        return false;
    WhySchedThread *threads = builder->sched->threads.at;
    threads[thread].process = process;
    if (threads[leader].process == WHY_NONE)
        threads[leader].process = process;
    return true;
}

/* Leaves `row` alone for nobody. */
static inline bool find_and_name(WhySched *sched, uint32_t host, int32_t tid, WhyStr name,
                                 WhyTime time, uint32_t *row)
{
    if (tid < 0)
        return true;
    *row = why_sched_thread(sched, host, tid);
    if (*row == WHY_NONE || name == WHY_NONE)
        return false;
    WhySchedThread *thread = &sched->threads.at[*row];
    if (name != WHY_STR_EMPTY && time >= thread->named_at) {
        thread->name = name;
        thread->named_at = time;
    }
    return true;
}

static bool number_packet(WhySched *sched, const WhySchedEvent *event, uint32_t *packet)
{
    const uint32_t sequence = why_map_number(sched->memory, &sched->packet_sequences,
                                             why_pair(event->tcp.seq, event->tcp.ack_seq));
    *packet = why_map_number(sched->memory, &sched->packets, why_pair(sequence, event->tcp.flags));
    return sequence != WHY_NONE && *packet != WHY_NONE;
}

static bool fill_step(WhySched *sched, uint32_t host, const WhySchedEvent *event,
                      WhySchedStep *step)
{
    switch (event->kind) {
    case WHY_SCHED_SEND:
    case WHY_SCHED_RECEIVE:
        return !event->is_tcp || number_packet(sched, event, &step->subject);
    case WHY_SCHED_LEAVE:
    case WHY_SCHED_LOST:
    case WHY_SCHED_UNRECORDED:
        return true;
    case WHY_SCHED_ENTER:
    case WHY_SCHED_EXEC:
        step->name = event->name;
        step->number = event->number;
        return event->name != WHY_NONE;
    case WHY_SCHED_BLOCKED_REASON:
        step->name = event->name;
        step->number = event->number;
        return event->name != WHY_NONE &&
               find_and_name(sched, host, event->tid, WHY_STR_EMPTY, step->time, &step->subject);
    default:
        step->number = event->number;
        return find_and_name(sched, host, event->tid, event->name, step->time, &step->subject);
    }
}

bool why_builder_add_sched_event(WhyBuilder *builder, const WhySchedEvent *event)
{
    WhySchedStep step = {.time = why_time_add_saturating(event->time, builder->offset),
                         .cpu = find_cpu(builder, event->cpu),
                         .current = WHY_NONE,
                         .subject = WHY_NONE,
                         .kind = event->kind,
                         .context = event->context};
    if (step.cpu == WHY_NONE)
        return false;
    WhySched *sched = builder->sched;
    const uint32_t row = sched->cpus.at[step.cpu].host;
    WhySchedHost *host = &sched->hosts.at[row];
    if (event->kind != WHY_SCHED_CHARGED)
        host->extent =
            (WhyRange){MIN(host->extent.start, step.time), MAX(host->extent.end, step.time)};
    host->has_switches |= event->kind == WHY_SCHED_SWITCH;
    host->has_waking |= event->kind == WHY_SCHED_WAKING;
    return find_and_name(sched, row, event->current,
                         event->kind == WHY_SCHED_SWITCH ? event->current_name : WHY_STR_EMPTY,
                         step.time, &step.current) &&
           fill_step(sched, row, event, &step) &&
           why_column_push(sched->memory, &sched->steps, step);
}

bool why_builder_end_sched_trace(WhyBuilder *builder, WhyTime time)
{
    const uint32_t host = current_host(builder);
    if (host == WHY_NONE)
        return false;
    WhyRange *extent = &builder->sched->hosts.at[host].extent;
    extent->end = MAX(extent->end, time + builder->offset);
    return true;
}

bool why_builder_add_sched_slice(WhyBuilder *builder, int32_t tid, int32_t cpu, WhyRange range)
{
    if (tid <= WHY_IDLE_TID)
        return true;
    const WhySchedSlice turn = {{range.start + builder->offset, range.end + builder->offset},
                                find_thread(builder, tid),
                                find_cpu(builder, cpu)};
    return turn.thread != WHY_NONE && turn.cpu != WHY_NONE &&
           why_column_push(builder->memory, &builder->sched->turns, turn);
}
