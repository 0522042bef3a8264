/* Decodes the polled memory of the system and of each process into counters, which keep the names
 * that they have in /proc. */
#include "why-perfetto-packets.h"
#include "why-perfetto-private.h"

#include <glib/gi18n-lib.h>

/* By Perfetto's MeminfoCounters. */
static const char *const system_names[] = {
    NULL,
    "MemTotal",
    "MemFree",
    "MemAvailable",
    "Buffers",
    "Cached",
    "SwapCached",
    "Active",
    "Inactive",
    "Active(anon)",
    "Inactive(anon)",
    "Active(file)",
    "Inactive(file)",
    "Unevictable",
    "Mlocked",
    "SwapTotal",
    "SwapFree",
    "Dirty",
    "Writeback",
    "AnonPages",
    "Mapped",
    "Shmem",
    "Slab",
    "SReclaimable",
    "SUnreclaim",
    "KernelStack",
    "PageTables",
    "CommitLimit",
    "Committed_AS",
    "VmallocTotal",
    "VmallocUsed",
    "VmallocChunk",
    "CmaTotal",
    "CmaFree",
};

/* By the field in ProcessStats.Process. */
static const char *const process_names[] = {
    NULL, NULL, "VmSize", "VmRSS", "RssAnon", "RssFile", "RssShmem", "VmSwap", "VmLck", "VmHWM",
};

static void add_size(WhyPerfettoReader *reader, WhyGroupId group, const char *name, WhyTime time,
                     uint64_t kibibytes)
{
    WhyBuilder *builder = reader->builder;
    const WhyTrackId counter =
        why_builder_counter(builder, group, why_perfetto_intern(reader, name));
    if (why_perfetto_check(reader, why_builder_add_counter_sample(builder, counter, time,
                                                                  (double)kibibytes * 1024)))
        why_builder_set_counter_unit(builder, counter, WHY_UNIT_BYTES);
}

void why_perfetto_read_system_stats(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { MEMINFO = 1, KEY = 1, VALUE = 2 };
    WhyWireField field;
    WhyWire ahead = wire;
    WhyTime time;
    if (!why_wire_find(&ahead, MEMINFO, &field)) {
        why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_PACKET, SYSTEM_STATS);
        return;
    }
    if (!why_perfetto_use_kernel(reader) || !why_perfetto_packet_time(reader, &time))
        return;
    const WhyGroupId group = why_builder_own_part(
        reader->builder, why_builder_process(reader->builder, (WhyId){0, WHY_ID_ABSENT}),
        N_("Memory"));
    while (why_wire_find(&wire, MEMINFO, &field)) {
        const WhyMessage entry = why_perfetto_decode(reader, field.bytes);
        const uint64_t key = entry.values[KEY];
        if (key < G_N_ELEMENTS(system_names) && system_names[key])
            add_size(reader, group, system_names[key], time, entry.values[VALUE]);
    }
}

/* A size is left out for as long as it stays the same. */
void why_perfetto_read_process_stats(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PROCESSES = 1, PID = 1 };
    WhyTime time;
    if (!why_perfetto_use_kernel(reader) || !why_perfetto_packet_time(reader, &time))
        return;
    for (WhyWireField field; why_wire_find(&wire, PROCESSES, &field);) {
        const WhyMessage process = why_perfetto_decode(reader, field.bytes);
        const WhyGroupId group =
            why_builder_process(reader->builder, why_id_of_number((int32_t)process.values[PID]));
        for (uint32_t size = 0; size < G_N_ELEMENTS(process_names); size++)
            if (process_names[size] && why_message_has(&process, size))
                add_size(reader, group, process_names[size], time, process.values[size]);
    }
}
