/* A writer's incremental state: its defaults and interned tables. */
#include "why-perfetto-private.h"

/* An entry is decoded at each use, so that work must be small. */
#define MAX_ENTRY_SIZE 8192

static void forget_defaults(WhyPfSequence *sequence)
{
    sequence->default_clock = WHY_PF_BOOTTIME;
    sequence->default_track = WHY_NONE;
    sequence->extra_tracks[0].len = sequence->extra_tracks[1].len = 0;
}

static void forget_tables(WhyPf *pf, WhyPfSequence *sequence)
{
    why_map_clear(pf->memory, &sequence->interned);
    why_map_clear(pf->memory, &sequence->large_iids);
    why_column_clear(pf->memory, &sequence->messages);
}

bool why_pf_enter_sequence(WhyPf *pf, uint32_t id)
{
    if (G_LIKELY(pf->sequence && pf->sequence->id == id && pf->sequence->gaps_seen == pf->gaps))
        return false;
    const uint32_t row = why_map_number(pf->memory, &pf->sequence_of_id, id);
    const bool is_new = row == pf->sequences.len;
    if (!why_pf_check(pf, row != WHY_NONE) ||
        (is_new &&
         !why_pf_push(pf, &pf->sequences,
                      (WhyPfSequence){.id = id, .sampler = WHY_NONE, .thread = WHY_NONE})))
        return false;
    WhyPfSequence *sequence = pf->sequence = &pf->sequences.at[row];
    if (is_new)
        forget_defaults(sequence);
    /* One whose packets have stood alone so far has nothing to lose in a gap. */
    if (sequence->gaps_seen != pf->gaps &&
        (is_new || sequence->has_deltas || sequence->interned.len > 0)) {
        /* A clear may lie in the gap, and writers use the same iids again after one. */
        forget_tables(pf, sequence);
        sequence->lacks_state = sequence->lacks_time = true;
    }
    sequence->gaps_seen = pf->gaps;
    return is_new;
}

void why_pf_skip_stateless(WhyPf *pf)
{
    WhyPfSequence *sequence = pf->sequence;
    if (sequence->epoch > 0 || sequence->losses > 0 || pf->gaps > 0)
        why_pf_report(pf, WHY_PROBLEM_STATELESS_PACKET);
    else if (sequence->early_skips++ == 0)
        sequence->early_offset = pf->offset;
}

static void report_early_skips(WhyPf *pf, WhyPfSequence *sequence, WhyProblem problem)
{
    if (sequence->early_skips > 0)
        why_pf_report_at(pf, problem, sequence->early_skips, sequence->early_offset);
    sequence->early_skips = 0;
}

void why_pf_clear_sequence(WhyPf *pf)
{
    WhyPfSequence *sequence = pf->sequence;
    /* Every ring buffer begins in the middle, which only makes the writer's record start later. */
    report_early_skips(pf, sequence, WHY_PROBLEM_OVERWRITTEN_STATE);
    forget_tables(pf, sequence);
    forget_defaults(sequence);
    sequence->epoch++;
    sequence->lacks_state = false;
}

void why_pf_end_sequences(WhyPf *pf)
{
    for (size_t i = 0; i < pf->sequences.len; i++) {
        report_early_skips(pf, &pf->sequences.at[i], WHY_PROBLEM_STATELESS_PACKET);
        forget_tables(pf, &pf->sequences.at[i]);
    }
}

void why_pf_add_extra_tracks(WhyPf *pf, WhyField field, WhyPfExtraTracks *list)
{
    for (uint64_t uuid; why_field_take(&field, WHY_WIRE_VARINT, &uuid);)
        if (list->len < WHY_PF_MAX_EXTRA_COUNTERS)
            list->tracks[list->len++] = why_pf_track(pf, uuid);
}

static void read_event_defaults(WhyPf *pf, WhyWire wire)
{
    enum { TRACK_UUID = 11, INTEGER_TRACKS = 31, DOUBLE_TRACKS = 45 };
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == TRACK_UUID)
            pf->sequence->default_track = why_pf_track(pf, field.value);
        else if (field.number == INTEGER_TRACKS || field.number == DOUBLE_TRACKS)
            why_pf_add_extra_tracks(pf, field,
                                    &pf->sequence->extra_tracks[field.number == DOUBLE_TRACKS]);
    }
    why_pf_expect_end(pf, wire);
}

void why_pf_read_defaults(WhyPf *pf, WhyWire wire)
{
    enum { EVENT_DEFAULTS = 11, SAMPLE_DEFAULTS = 12, CLOCK_ID = 58 };
    forget_defaults(pf->sequence);
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == EVENT_DEFAULTS)
            read_event_defaults(pf, field.bytes);
        else if (field.number == SAMPLE_DEFAULTS)
            why_pf_read_sample_defaults(pf, field.bytes);
        else if (field.number == CLOCK_ID && (uint32_t)field.value != 0)
            pf->sequence->default_clock = (uint32_t)field.value;
    }
    why_pf_expect_end(pf, wire);
}

/* Gives where it lies, behind its length. */
static uint32_t keep_message(WhyPf *pf, WhyWire wire, size_t max_size)
{
    WhyBytes *store = &pf->sequence->messages;
    const size_t at = store->len;
    const uint32_t len = (uint32_t)why_wire_len(wire);
    if (len > max_size || at >= WHY_NONE) {
        why_pf_fault(pf, WHY_PF_MALFORMED);
        return WHY_NONE;
    }
    return why_pf_check(pf, why_bytes_append(pf->memory, store, &len, sizeof len) &&
                                why_bytes_append(pf->memory, store, wire.at, len))
               ? (uint32_t)at
               : WHY_NONE;
}

void why_pf_define(WhyPf *pf, WhyPfTable table, uint64_t iid, uint32_t value)
{
    WhyPfSequence *sequence = pf->sequence;
    if (iid < WHY_PF_LARGE_IID ||
        why_pf_check(pf, why_map_number(pf->memory, &sequence->large_iids, iid) != WHY_NONE))
        why_pf_set(pf, &sequence->interned, why_pf_key(pf, table, iid), value);
}

static void read_entry(WhyPf *pf, WhyPfTable table, WhyWire wire)
{
    enum { IID = 1, TEXT = 2 };
    WhyMessage entry;
    why_pf_read(pf, &entry, wire);
    const uint64_t iid = why_message_number(&entry, IID);
    uint32_t value;
    switch (table) {
    case WHY_PF_CATEGORIES:
    case WHY_PF_EVENT_NAMES:
    case WHY_PF_ANNOTATION_NAMES:
    case WHY_PF_FUNCTION_NAMES:
    case WHY_PF_MAPPING_PATHS:
    case WHY_PF_SOURCE_PATHS:
    case WHY_PF_LOG_BODIES:
    case WHY_PF_GPU_NAMES:
    case WHY_PF_KERNEL_SYMBOLS:
    case WHY_PF_ANNOTATION_VALUES:
        value = why_pf_string(pf, why_message_bytes(&entry, TEXT));
        break;
    case WHY_PF_BUILD_IDS:
        value = why_pf_hex(pf, why_message_bytes(&entry, TEXT));
        break;
    case WHY_PF_LOCATIONS:
    case WHY_PF_MAPPINGS:
    case WHY_PF_GPU_CONTEXTS:
        value = keep_message(pf, wire, MAX_ENTRY_SIZE);
        break;
    /* These are decoded once, at their first use. */
    case WHY_PF_FRAMES:
    case WHY_PF_CALLSTACKS:
    case WHY_PF_GPU_COUNTER_SETS:
        value = keep_message(pf, wire, SIZE_MAX);
        why_pf_define(pf,
                      table == WHY_PF_FRAMES       ? WHY_PF_READ_FRAMES
                      : table == WHY_PF_CALLSTACKS ? WHY_PF_READ_STACKS
                                                   : WHY_PF_READ_COUNTER_SETS,
                      iid, WHY_NONE);
        break;
    default:
        return;
    }
    why_pf_define(pf, table, iid, value);
}

void why_pf_read_interned(WhyPf *pf, WhyWire wire)
{
    for (WhyField field; why_wire_next(&wire, &field);)
        if (field.number <= WHY_PF_GPU_COUNTER_SETS)
            read_entry(pf, (WhyPfTable)field.number, field.bytes);
    why_pf_expect_end(pf, wire);
}

WhyStr why_pf_interned_string(WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    const WhyStr text = why_pf_look_up(pf, table, iid);
    if (G_LIKELY(text != WHY_NONE))
        return text;
    why_pf_fault(pf, WHY_PF_UNDEFINED);
    return WHY_STR_EMPTY;
}

WhyWire why_pf_interned_message(WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    static const uint8_t nothing[1];
    const uint32_t at = why_pf_look_up(pf, table, iid);
    if (at == WHY_NONE) {
        why_pf_fault(pf, WHY_PF_UNDEFINED);
        return (WhyWire){nothing, nothing};
    }
    uint32_t len;
    const uint8_t *start = pf->sequence->messages.at + at + sizeof len;
    memcpy(&len, start - sizeof len, sizeof len);
    return (WhyWire){start, start + len};
}
