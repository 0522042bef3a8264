/* Stages what readers say of the scheduler, and gives their threads and CPUs rows. */
#include "why-sched-tracker.h"

#include "why-sched-private.h"

#include <glib/gi18n-lib.h>

void why_builder_set_sched_rules(WhyBuilder *builder, WhySchedRules rules)
{
    builder->capture->trace_compass_rules = rules == WHY_RULES_TRACE_COMPASS;
}

static bool add_host(WhyBuilder *builder, WhySchedTracker *sched, uint32_t source)
{
    sched->builder = builder;
    sched->memory = builder->memory;
    const WhyGroupId nobody = why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT});
    const WhySchedHost host = {
        .source = source,
        .cpus = why_builder_own_part(builder, nobody, N_("CPUs")),
        .threads = why_builder_own_part(builder, nobody, N_("Threads")),
        .extent = WHY_NO_EXTENT,
    };
    if (host.cpus == WHY_NONE || host.threads == WHY_NONE)
        return false;
    builder->groups.at[host.cpus].leads = true;
    return why_column_push(sched->memory, &sched->hosts, host);
}

/* The host of the source being read, or WHY_NONE when memory is refused. */
static inline uint32_t current_host(WhyBuilder *builder)
{
    WhySchedTracker *sched = why_builder_ensure_tracker(builder, sched);
    if (!sched)
        return WHY_NONE;
    const uint32_t source = (uint32_t)builder->sources.len - 1;
    const bool known =
        sched->hosts.len > 0 && sched->hosts.at[sched->hosts.len - 1].source == source;
    return known || add_host(builder, sched, source) ? (uint32_t)sched->hosts.len - 1 : WHY_NONE;
}

uint32_t why_sched_thread(WhySchedTracker *sched, uint32_t host, int32_t tid)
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
                                   .waker = WHY_WAKER_UNKNOWN,
                                   .early_until = WHY_TIME_NONE,
                                   .charged_from = WHY_TIME_NONE,
                                   .sleep_span = WHY_NONE,
                                   .sleep_vertex = WHY_NONE};
    return why_column_push(sched->memory, &sched->threads, thread) ? row : WHY_NONE;
}

static uint32_t find_thread(WhyBuilder *builder, int32_t tid)
{
    const uint32_t host = current_host(builder);
    return host == WHY_NONE ? WHY_NONE : why_sched_thread(builder->trackers.sched, host, tid);
}

static uint32_t find_cpu(WhyBuilder *builder, int32_t number)
{
    const uint32_t host = current_host(builder);
    if (host == WHY_NONE)
        return WHY_NONE;
    WhySchedTracker *sched = builder->trackers.sched;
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
                             .packet = WHY_WAKER_UNKNOWN};
    return why_column_push(sched->memory, &sched->cpus, cpu) ? row : WHY_NONE;
}

WhyTrackId why_sched_thread_track(WhyBuilder *builder, uint32_t row)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    WhySchedThread *thread = &sched->threads.at[row];
    if (thread->track == WHY_NONE)
        thread->track = why_builder_thread(builder, sched->hosts.at[thread->host].threads,
                                           why_id_of_number(thread->tid));
    return thread->track;
}

WhyTrackId why_sched_cpu_track(WhySchedTracker *sched, uint32_t row)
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
    why_builder_name_track(builder, track, name);
    return cpu->track = track;
}

WhyTrackId why_builder_track_of_tid(WhyBuilder *builder, int32_t tid)
{
    const uint32_t thread = find_thread(builder, tid);
    return thread == WHY_NONE ? WHY_NONE : why_sched_thread_track(builder, thread);
}

WhyTrackId why_builder_track_of_cpu(WhyBuilder *builder, int32_t cpu)
{
    const uint32_t row = find_cpu(builder, cpu);
    return row == WHY_NONE ? WHY_NONE : why_sched_cpu_track(builder->trackers.sched, row);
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

/* Traces that leave the pid out, or name their process instead, contradict nothing. */
static bool may_be_one_process(const WhyBuilder *builder, WhyTrackId track,
                               const WhySchedThread *thread)
{
    const WhyId pid = why_builder_get_pid(builder, why_builder_process_of(builder, track));
    return thread->process == WHY_NONE || pid.form != WHY_ID_DECIMAL || pid.value == 0 ||
           pid.value == why_builder_get_pid(builder, thread->process).value;
}

static bool adopt_track(WhyBuilder *builder, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    const int32_t tid = why_sched_tid_of_track(track);
    const size_t slice_count = why_builder_own_slices(builder, id)->len;
    WhySchedThread *thread = NULL;
    if (tid > 0) {
        const uint32_t row = find_thread(builder, tid);
        if (row == WHY_NONE)
            return false;
        thread = &builder->trackers.sched->threads.at[row];
    }
    if (thread && may_be_one_process(builder, id, thread)) {
        /* Of several threads with this id, all but one mostly hold only metadata. */
        if (thread->track == WHY_NONE ||
            why_builder_own_slices(builder, thread->track)->len < slice_count)
            thread->track = id;
    } else if ((thread || track->system_tid < 0) && slice_count > 0 &&
               builder->trackers.sched->hosts.at[builder->trackers.sched->hosts.len - 1]
                   .has_switches) {
        why_report_add(why_builder_get_report(builder), WHY_PROBLEM_PRIVATE_THREAD, 1, NULL);
    }
    return true;
}

bool why_builder_use_ids_as_tids(WhyBuilder *builder)
{
    bool ok = current_host(builder) != WHY_NONE;
    for (WhyTrackId id = 0; ok && id < builder->tracks.len; id++)
        ok = why_builder_source_of(builder, id) != builder->sources.len - 1 ||
             adopt_track(builder, id);
    return ok;
}

WhyStr why_builder_get_name_of_tid(WhyBuilder *builder, int32_t tid)
{
    const uint32_t row = find_thread(builder, tid);
    return row == WHY_NONE ? WHY_NONE : builder->trackers.sched->threads.at[row].name;
}

bool why_builder_suggest_name_of_tid(WhyBuilder *builder, int32_t tid, WhyStr name)
{
    const uint32_t row = name == WHY_NONE ? WHY_NONE : find_thread(builder, tid);
    if (row != WHY_NONE && builder->trackers.sched->threads.at[row].named_at == WHY_TIME_NONE)
        builder->trackers.sched->threads.at[row].name = name;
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
    WhySchedThread *threads = builder->trackers.sched->threads.at;
    threads[thread].process = process;
    if (threads[leader].process == WHY_NONE)
        threads[leader].process = process;
    return true;
}

/* Finds the row of a thread, and gives the thread `name` if that is its latest. Leaves `row` alone
 * for WHY_SCHED_NOBODY. */
static inline bool find_and_name(WhySchedTracker *sched, uint32_t host, int32_t tid, WhyStr name,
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

static bool number_packet(WhySchedTracker *sched, const WhySchedEvent *event, uint32_t *packet)
{
    const uint32_t sequence = why_map_number(sched->memory, &sched->packet_sequences,
                                             why_pair(event->tcp.seq, event->tcp.ack_seq));
    *packet = why_map_number(sched->memory, &sched->packets, why_pair(sequence, event->tcp.flags));
    return sequence != WHY_NONE && *packet != WHY_NONE;
}

static bool fill_by_kind(WhySchedTracker *sched, uint32_t host, const WhySchedEvent *event,
                         WhyStagedSchedEvent *staged)
{
    switch (event->kind) {
    case WHY_SCHED_SEND:
    case WHY_SCHED_RECEIVE:
        return !event->is_tcp || number_packet(sched, event, &staged->subject);
    case WHY_SCHED_LEAVE:
    case WHY_SCHED_LOST:
    case WHY_SCHED_UNRECORDED:
        return true;
    case WHY_SCHED_ENTER:
    case WHY_SCHED_EXEC:
        staged->name = event->name;
        staged->number = event->number;
        return event->name != WHY_NONE;
    case WHY_SCHED_BLOCKED_REASON:
        staged->name = event->name;
        staged->number = event->number;
        return event->name != WHY_NONE && find_and_name(sched, host, event->tid, WHY_STR_EMPTY,
                                                        staged->time, &staged->subject);
    default:
        staged->number = event->number;
        return find_and_name(sched, host, event->tid, event->name, staged->time, &staged->subject);
    }
}

bool why_builder_add_sched_event(WhyBuilder *builder, const WhySchedEvent *event)
{
    WhyStagedSchedEvent staged = {.time = why_time_add_saturating(event->time, builder->offset),
                                  .cpu = find_cpu(builder, event->cpu),
                                  .current = WHY_NONE,
                                  .subject = WHY_NONE,
                                  .kind = event->kind,
                                  .context = event->context};
    if (staged.cpu == WHY_NONE)
        return false;
    WhySchedTracker *sched = builder->trackers.sched;
    const uint32_t row = sched->cpus.at[staged.cpu].host;
    WhySchedHost *host = &sched->hosts.at[row];
    if (event->kind != WHY_SCHED_CHARGED)
        host->extent =
            (WhyRange){MIN(host->extent.start, staged.time), MAX(host->extent.end, staged.time)};
    host->has_switches |= event->kind == WHY_SCHED_SWITCH;
    host->has_waking |= event->kind == WHY_SCHED_WAKING;
    return find_and_name(sched, row, event->current,
                         event->kind == WHY_SCHED_SWITCH ? event->current_name : WHY_STR_EMPTY,
                         staged.time, &staged.current) &&
           fill_by_kind(sched, row, event, &staged) &&
           why_column_push(sched->memory, &sched->events, staged);
}

bool why_builder_end_sched_trace(WhyBuilder *builder, WhyTime time)
{
    const uint32_t host = current_host(builder);
    if (host == WHY_NONE)
        return false;
    WhyRange *extent = &builder->trackers.sched->hosts.at[host].extent;
    extent->end = MAX(extent->end, time + builder->offset);
    return true;
}

bool why_builder_add_sched_slice(WhyBuilder *builder, int32_t tid, int32_t cpu, WhyRange range)
{
    if (tid <= WHY_IDLE_TID)
        return true;
    const WhySchedSlice slice = {{range.start + builder->offset, range.end + builder->offset},
                                 find_thread(builder, tid),
                                 find_cpu(builder, cpu)};
    if (slice.thread == WHY_NONE || slice.cpu == WHY_NONE)
        return false;
    WhySchedTracker *sched = builder->trackers.sched;
    sched->hosts.at[sched->hosts.len - 1].has_sched_slices = true;
    return why_column_push(builder->memory, &sched->slices, slice);
}

void why_sched_describe_sources(WhyBuilder *builder)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    WhyStagedSource *sources = builder->sources.at;
    for (size_t i = 0; i < sched->hosts.len; i++) {
        sources[sched->hosts.at[i].source].has_scheduler = true;
        sources[sched->hosts.at[i].source].has_only_scheduler = sched->hosts.at[i].has_switches;
    }
    for (WhyTrackId track = 0; track < builder->tracks.len; track++)
        if (why_builder_own_slices(builder, track)->len > 0 ||
            builder->tracks.at[track].kind == WHY_TRACK_GPU)
            sources[why_builder_source_of(builder, track)].has_only_scheduler = false;
}

/* The host of a source that has thread states, or WHY_NONE. */
static uint32_t find_host_with_states(const WhySchedTracker *sched, uint32_t source)
{
    const WhySchedHost *hosts = sched->hosts.at;
    const uint32_t host = WHY_BISECT(i, 0, (uint32_t)sched->hosts.len, hosts[i].source >= source);
    const bool has_states = host < sched->hosts.len && hosts[host].source == source &&
                            (hosts[host].has_switches || hosts[host].has_sched_slices);
    return has_states ? host : WHY_NONE;
}

bool why_sched_has_thread_states(const WhyBuilder *builder, uint32_t source)
{
    return find_host_with_states(builder->trackers.sched, source) != WHY_NONE;
}

uint32_t why_sched_find_thread(const WhyBuilder *builder, uint32_t source, WhyTrackId track)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    const int32_t tid = why_sched_tid_of_track(&builder->tracks.at[track]);
    const uint32_t row =
        why_map_get(&sched->thread_of_tid, why_pair(find_host_with_states(sched, source), tid));
    return row != WHY_NONE && may_be_one_process(builder, track, &sched->threads.at[row])
               ? row
               : WHY_NONE;
}
