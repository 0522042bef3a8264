/* Sampled call stacks, from traced_perf and from Chromium's own profiler. */
#include "why-perfetto-private.h"

#include "why-sample-builder.h"

#include <inttypes.h>

#define MAX_PATH_PARTS 32

static WhyStr find_library(WhyPf *pf, uint64_t mapping)
{
    const uint32_t path_ids = 7;
    WhyVarints parts =
        why_wire_varints(why_pf_interned_message(pf, WHY_PF_MAPPINGS, mapping), path_ids);
    /* The file's name alone, as profilers show it. */
    WhyStr name = WHY_STR_EMPTY;
    uint64_t iid;
    for (int i = 0; i < MAX_PATH_PARTS && why_varints_next(&parts, &iid); i++)
        name = why_pf_interned_string(pf, WHY_PF_MAPPING_PATHS, iid);
    return name;
}

/* An iid of 0 stands for none. */
static WhyStr find_text(WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    return iid == 0 && why_pf_look_up(pf, table, iid) == WHY_NONE
               ? WHY_STR_EMPTY
               : why_pf_interned_string(pf, table, iid);
}

static WhyStackFrame describe_frame(WhyPf *pf, uint64_t iid)
{
    enum { NAME = 2, MAPPING = 3, ADDRESS = 4, SOURCE_PATH = 5, LINE = 6 };
    WhyMessage fields;
    why_pf_read(pf, &fields, why_pf_interned_message(pf, WHY_PF_FRAMES, iid));
    WhyStackFrame frame = {
        .name = find_text(pf, WHY_PF_FUNCTION_NAMES, why_message_number(&fields, NAME)),
        .file = find_text(pf, WHY_PF_SOURCE_PATHS, why_message_number(&fields, SOURCE_PATH)),
        .line = (uint32_t)why_message_number(&fields, LINE)};
    if (why_message_has(&fields, MAPPING))
        frame.library = find_library(pf, why_message_number(&fields, MAPPING));
    if (frame.name == WHY_STR_EMPTY)
        frame.name = why_pf_printf(pf, "%s+0x%" PRIx64, why_strings_get(pf->strings, frame.library),
                                   why_message_number(&fields, ADDRESS));
    return frame;
}

static WhyStackId find_stack(WhyPf *pf, uint64_t iid)
{
    const uint32_t frame_ids = 2;
    WhyStackId stack = why_pf_look_up(pf, WHY_PF_BUILT_STACKS, iid);
    if (stack != WHY_NONE)
        return stack;
    stack = WHY_NO_STACK;
    WhyVarints frames =
        why_wire_varints(why_pf_interned_message(pf, WHY_PF_CALLSTACKS, iid), frame_ids);
    for (uint64_t frame_iid; stack != WHY_NONE && why_varints_next(&frames, &frame_iid);) {
        const WhyStackFrame frame = describe_frame(pf, frame_iid);
        stack = why_builder_stack(pf->builder, stack, &frame);
    }
    if (why_pf_look_up(pf, WHY_PF_CALLSTACKS, iid) != WHY_NONE)
        why_pf_define(pf, WHY_PF_BUILT_STACKS, iid, stack);
    return stack;
}

static void add_sample(WhyPf *pf, WhyTrackId thread, WhyTime time, uint64_t stack_iid)
{
    why_pf_check(
        pf, why_builder_add_sample(pf->builder, thread, time, find_stack(pf, stack_iid), 1, -1));
}

void why_pf_read_perf_sample(WhyPf *pf, WhyWire wire)
{
    enum { PID = 2, TID = 3, CALLSTACK = 4, RECORDS_LOST = 17, SKIPPED = 18 };
    WhyMessage fields;
    WhyTime time;
    why_pf_read(pf, &fields, wire);
    if (why_message_has(&fields, RECORDS_LOST))
        why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_DISCARDED_EVENTS,
                       (uint32_t)why_message_number(&fields, RECORDS_LOST), NULL);
    else if (why_message_has(&fields, SKIPPED))
        why_pf_report(pf, WHY_PROBLEM_DISCARDED_EVENTS);
    else if (!why_message_has(&fields, CALLSTACK))
        why_pf_report(pf, WHY_PROBLEM_UNREAD_SAMPLES);
    else if (why_pf_packet_time(pf, &time))
        add_sample(
            pf, why_pf_thread(pf, why_message_int32(&fields, PID), why_message_int32(&fields, TID)),
            time, why_message_number(&fields, CALLSTACK));
}

void why_pf_read_streamed_samples(WhyPf *pf, WhyWire wire)
{
    enum { CALLSTACKS = 1, TIME_DELTAS = 2 };
    WhyPfSequence *sequence = pf->sequence;
    const bool has_reference = sequence->thread != WHY_NONE;
    const WhyPfTrack *track =
        &pf->tracks.at[has_reference ? sequence->thread : why_pf_sequence_track(pf)];
    if (track->kind != WHY_PF_THREAD || (!has_reference && !pf->has_time)) {
        why_pf_report(pf, WHY_PROBLEM_UNREAD_SAMPLES);
        return;
    }
    const WhyTrackId thread = why_pf_thread(pf, track->pid, track->tid);
    WhyVarints stacks = why_wire_varints(wire, CALLSTACKS);
    WhyVarints deltas = why_wire_varints(wire, TIME_DELTAS);
    uint64_t elapsed = 0;
    for (uint64_t stack, delta; why_varints_next(&stacks, &stack);) {
        if (!why_varints_next(&deltas, &delta)) {
            why_pf_fault(pf, WHY_PF_MALFORMED);
            break;
        }
        elapsed += delta;
        const WhyTime time =
            has_reference ? why_pf_convert(pf, WHY_PF_MONOTONIC,
                                           (sequence->sample_time + elapsed) * WHY_MICROSECOND)
                          : why_pf_convert(pf, pf->clock, pf->reading + elapsed * WHY_MICROSECOND);
        if (why_pf_cover(pf, time))
            add_sample(pf, thread, time, stack);
    }
    sequence->sample_time += elapsed;
}
