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
    const WhyGroupId no_process = why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT});
    const WhySchedHost host = {
        .source = source,
        .cpus = why_builder_own_part(builder, no_process, N_("CPUs")),
        .threads = why_builder_own_part(builder, no_process, N_("Threads")),
        .extent = WHY_NO_EXTENT,
    };
    if (host.cpus == WHY_NONE || host.threads == WHY_NONE)
        return false;
    builder->groups.at[host.cpus].leads = true;
    return why_column_push(builder->staging, &sched->hosts, host);
}

/* The host of the source being read, or WHY_NONE when memory is refused. */
static inline uint32_t current_host(WhyBuilder *builder)
{
    WhySchedTracker *sched = why_builder_ensure(builder, builder->trackers.sched);
    if (!sched)
        return WHY_NONE;
    const uint32_t source = (uint32_t)builder->sources.len - 1;
    const bool known =
        sched->hosts.len > 0 && sched->hosts.at[sched->hosts.len - 1].source == source;
    return known || add_host(builder, sched, source) ? (uint32_t)sched->hosts.len - 1 : WHY_NONE;
}

uint32_t why_sched_thread(WhySchedTracker *sched, uint32_t host, int32_t tid)
{
    uint32_t *slot =
        why_map_slot(sched->builder->scratch, &sched->thread_of_tid, why_pair(host, tid));
    return why_column_intern(sched->builder->staging, &sched->threads, slot,
                             (WhySchedThread){.host = host,
                                              .tid = tid,
                                              .track = WHY_NONE,
                                              .process = WHY_NONE,
                                              .named_at = WHY_TIME_NONE,
                                              .state = WHY_THREAD_ABSENT,
                                              .since = WHY_TIME_NONE,
                                              .cpu = WHY_NONE,
                                              .taken_off = WHY_NONE,
                                              .waker = WHY_WAKER_UNKNOWN,
                                              .early_until = WHY_TIME_NONE,
                                              .charged_from = WHY_TIME_NONE,
                                              .sleep_span = WHY_NONE,
                                              .sleep_vertex = WHY_NONE});
}

static uint32_t find_thread(WhyBuilder *builder, int32_t tid)
{
    const uint32_t host = current_host(builder);
    return host == WHY_NONE ? WHY_NONE : why_sched_thread(builder->trackers.sched, host, tid);
}

static WhySchedThread *thread_of_tid(WhyBuilder *builder, int32_t tid)
{
    const uint32_t row = find_thread(builder, tid);
    return row == WHY_NONE ? NULL : &builder->trackers.sched->threads.at[row];
}

static uint32_t find_cpu(WhyBuilder *builder, int32_t number)
{
    const uint32_t host = current_host(builder);
    if (host == WHY_NONE)
        return WHY_NONE;
    WhySchedTracker *sched = builder->trackers.sched;
    number = MAX(number, WHY_SCHED_NOBODY);
    uint32_t *slot = why_map_slot(builder->scratch, &sched->cpu_of_number, why_pair(host, number));
    return why_column_intern(builder->staging, &sched->cpus, slot,
                             (WhySchedCpu){.host = host,
                                           .number = number,
                                           .track = WHY_NONE,
                                           .current = WHY_NONE,
                                           .first = WHY_NONE,
                                           .departed = WHY_NONE,
                                           .displaced = WHY_NONE,
                                           .packet = WHY_WAKER_UNKNOWN});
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
    cpu->track = why_builder_track(builder, sched->hosts.at[cpu->host].cpus, WHY_TRACK_CPU,
                                   why_id_of_number(cpu->number));
    if (cpu->track != WHY_NONE)
        builder->tracks.at[cpu->track].name =
            why_builder_printf(builder, why_builder_translate(builder, N_("CPU %d")), cpu->number);
    return cpu->track;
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

/* False only if the track and the scheduler's thread are known to have different pids. A trace that
 * leaves the pid out, or gives a name in its place, matches any process. */
static bool may_be_one_process(const WhyBuilder *builder, WhyTrackId track,
                               const WhySchedThread *thread)
{
    const WhyId pid = why_builder_get_pid(builder, why_builder_process_of(builder, track));
    return thread->process == WHY_NONE || pid.form != WHY_ID_DECIMAL || pid.value == 0 ||
           pid.value == why_builder_get_pid(builder, thread->process).value;
}

static bool adopt_track(WhyBuilder *builder, const WhySchedHost *host, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    const int32_t tid = why_sched_tid_of_track(track);
    const size_t slice_count = why_builder_own_slices(builder, id)->len;
    WhySchedThread *thread = tid > 0 ? thread_of_tid(builder, tid) : NULL;
    if (thread && may_be_one_process(builder, id, thread)) {
        /* If several tracks have this tid, the track with the most slices gets the thread's states.
         * The others mostly hold only metadata. */
        if (thread->track == WHY_NONE ||
            why_builder_own_slices(builder, thread->track)->len < slice_count)
            thread->track = id;
    } else if ((thread || track->system_tid < 0) && slice_count > 0 && host->has_switches) {
        why_report_add(why_builder_get_report(builder), WHY_PROBLEM_PRIVATE_THREAD, 1, NULL);
    }
    return thread || tid <= 0;
}

bool why_builder_use_ids_as_tids(WhyBuilder *builder)
{
    const uint32_t host = current_host(builder);
    bool ok = host != WHY_NONE;
    for (WhyTrackId id = 0; ok && id < builder->tracks.len; id++)
        if (why_builder_source_of(builder, id) == builder->sources.len - 1)
            ok = adopt_track(builder, &builder->trackers.sched->hosts.at[host], id);
    return ok;
}

WhyStr why_builder_get_name_of_tid(WhyBuilder *builder, int32_t tid)
{
    const WhySchedThread *thread = thread_of_tid(builder, tid);
    return thread ? thread->name : WHY_NONE;
}

bool why_builder_suggest_name_of_tid(WhyBuilder *builder, int32_t tid, WhyStr name)
{
    WhySchedThread *thread = name == WHY_NONE ? NULL : thread_of_tid(builder, tid);
    if (thread && thread->named_at == WHY_TIME_NONE)
        thread->name = name;
    return thread != NULL;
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

/* The row of a thread, which gets `name` if that is its latest. WHY_NONE for WHY_SCHED_NOBODY. */
static inline uint32_t find_and_name(WhySchedTracker *sched, uint32_t host, int32_t tid,
                                     WhyStr name, WhyTime time)
{
    if (tid < 0)
        return WHY_NONE;
    const uint32_t row = why_sched_thread(sched, host, tid);
    why_builder_check(sched->builder, row != WHY_NONE && name != WHY_NONE);
    if (row != WHY_NONE && name != WHY_STR_EMPTY && time >= sched->threads.at[row].named_at) {
        sched->threads.at[row].name = name;
        sched->threads.at[row].named_at = time;
    }
    return row;
}

static uint32_t number_packet(WhySchedTracker *sched, const WhySchedEvent *event)
{
    WhyMemory *memory = sched->builder->scratch;
    const uint32_t sequence = why_map_number(memory, &sched->packet_sequences,
                                             why_pair(event->tcp.seq, event->tcp.ack_seq));
    const uint32_t packet =
        why_map_number(memory, &sched->packets, why_pair(sequence, event->tcp.flags));
    why_builder_check(sched->builder, sequence != WHY_NONE && packet != WHY_NONE);
    return packet;
}

static void fill_by_kind(WhySchedTracker *sched, uint32_t host, const WhySchedEvent *event,
                         WhyStagedSchedEvent *staged)
{
    switch (event->kind) {
    case WHY_SCHED_SEND:
    case WHY_SCHED_RECEIVE:
        staged->subject = event->is_tcp ? number_packet(sched, event) : WHY_NONE;
        break;
    case WHY_SCHED_LEAVE:
    case WHY_SCHED_LOST:
    case WHY_SCHED_UNRECORDED:
        break;
    case WHY_SCHED_BLOCKED_REASON:
        staged->subject = find_and_name(sched, host, event->tid, WHY_STR_EMPTY, staged->time);
        G_GNUC_FALLTHROUGH;
    case WHY_SCHED_ENTER:
    case WHY_SCHED_EXEC:
        staged->name = why_builder_checked(sched->builder, event->name);
        break;
    default:
        staged->subject = find_and_name(sched, host, event->tid, event->name, staged->time);
    }
}

bool why_builder_add_sched_event(WhyBuilder *builder, const WhySchedEvent *event)
{
    WhyStagedSchedEvent staged = {.time = why_time_add_saturating(event->time, builder->offset),
                                  .cpu = find_cpu(builder, event->cpu),
                                  .subject = WHY_NONE,
                                  .number = event->number,
                                  .kind = event->kind,
                                  .context = event->context};
    if (staged.cpu == WHY_NONE)
        return false;
    WhySchedTracker *sched = builder->trackers.sched;
    const uint32_t row = sched->cpus.at[staged.cpu].host;
    WhySchedHost *host = &sched->hosts.at[row];
    if (event->kind != WHY_SCHED_CHARGED)
        host->extent = why_range_span_both(host->extent, (WhyRange){staged.time, staged.time});
    host->has_switches |= event->kind == WHY_SCHED_SWITCH;
    host->has_waking |= event->kind == WHY_SCHED_WAKING;
    host->tells_interrupts |= event->context != WHY_CONTEXT_NONE;
    const WhyStr name = event->kind == WHY_SCHED_SWITCH ? event->current_name : WHY_STR_EMPTY;
    staged.current = find_and_name(sched, row, event->current, name, staged.time);
    fill_by_kind(sched, row, event, &staged);
    return !builder->failed && why_column_push(builder->scratch, &sched->events, staged);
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
    return why_column_push(builder->scratch, &sched->slices, slice);
}

void why_sched_describe_sources(WhyBuilder *builder)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    WhyStagedSource *sources = builder->sources.at;
    for (size_t i = 0; i < sched->hosts.len; i++) {
        const WhySchedHost *host = &sched->hosts.at[i];
        sources[host->source].has_scheduler = true;
        sources[host->source].has_only_scheduler = host->has_switches;
        sources[host->source].has_thread_states = host->has_switches || host->has_sched_slices;
    }
    for (WhyTrackId track = 0; track < builder->tracks.len; track++)
        if (why_builder_own_slices(builder, track)->len > 0 || builder->tracks.at[track].queue)
            sources[why_builder_source_of(builder, track)].has_only_scheduler = false;
}

uint32_t why_sched_find_thread(const WhyBuilder *builder, uint32_t source, WhyTrackId track)
{
    const WhySchedTracker *sched = builder->trackers.sched;
    if (!builder->sources.at[source].has_thread_states)
        return WHY_NONE;
    const uint32_t host =
        WHY_BISECT(i, 0, (uint32_t)sched->hosts.len, sched->hosts.at[i].source >= source);
    const int32_t tid = why_sched_tid_of_track(&builder->tracks.at[track]);
    const uint32_t row = why_map_get(&sched->thread_of_tid, why_pair(host, tid));
    const bool fits =
        row != WHY_NONE && may_be_one_process(builder, track, &sched->threads.at[row]);
    return fits ? row : WHY_NONE;
}
