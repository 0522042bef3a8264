/* Implements why-perfetto-sequences.h: each sequence's interned data, and what a loss does to
 * it. */
#include "why-perfetto-sequences.h"

/* The size limit for interned messages that are decoded again at each use. */
#define MAX_ENTRY_SIZE 8192

void why_perfetto_forget_defaults(WhyPerfettoSequence *sequence)
{
    sequence->default_clock = WHY_PERFETTO_BOOTTIME;
    sequence->default_track = WHY_NONE;
    sequence->extra_tracks[0].len = sequence->extra_tracks[1].len = 0;
}

static void forget_tables(WhyPerfettoReader *reader, WhyPerfettoSequence *sequence)
{
    why_map_clear(reader->memory, &sequence->interned);
    why_map_clear(reader->memory, &sequence->large_iids);
    why_column_clear(reader->memory, &sequence->messages);
}

bool why_perfetto_enter_sequence(WhyPerfettoReader *reader, uint32_t id)
{
    if (G_LIKELY(reader->sequence && reader->sequence->id == id &&
                 reader->sequence->gaps_seen == reader->gaps))
        return false;
    const uint32_t row = why_map_number(reader->memory, &reader->sequence_of_id, id);
    const bool is_new = row == reader->sequences.len;
    if (!why_perfetto_check(reader, row != WHY_NONE) ||
        (is_new && !why_perfetto_push(
                       reader, &reader->sequences,
                       (WhyPerfettoSequence){.id = id, .sampler = WHY_NONE, .thread = WHY_NONE})))
        return false;
    WhyPerfettoSequence *sequence = reader->sequence = &reader->sequences.at[row];
    if (is_new)
        why_perfetto_forget_defaults(sequence);
    /* A gap does no harm to a known sequence that has used neither interned data nor deltas. */
    if (sequence->gaps_seen != reader->gaps &&
        (is_new || sequence->has_deltas || sequence->interned.len > 0)) {
        /* The writer may have cleared its state in the gap, and then reuses iids for other
         * values. */
        forget_tables(reader, sequence);
        sequence->lacks_state = sequence->lacks_time = true;
    }
    sequence->gaps_seen = reader->gaps;
    return is_new;
}

void why_perfetto_skip_stateless(WhyPerfettoReader *reader)
{
    WhyPerfettoSequence *sequence = reader->sequence;
    if (sequence->epoch > 0 || sequence->losses > 0 || reader->gaps > 0)
        why_perfetto_report(reader, WHY_PROBLEM_STATELESS_PACKET);
    else if (sequence->early_skips++ == 0)
        sequence->early_offset = reader->offset;
}

static void report_early_skips(WhyPerfettoReader *reader, WhyPerfettoSequence *sequence,
                               WhyProblem problem)
{
    if (sequence->early_skips > 0)
        why_perfetto_report_at(reader, problem, sequence->early_skips, sequence->early_offset);
    sequence->early_skips = 0;
}

void why_perfetto_clear_sequence(WhyPerfettoReader *reader)
{
    WhyPerfettoSequence *sequence = reader->sequence;
    /* Skipping packets before the first clear is normal, as a ring buffer overwrites the oldest. */
    report_early_skips(reader, sequence, WHY_PROBLEM_OVERWRITTEN_STATE);
    forget_tables(reader, sequence);
    why_perfetto_forget_defaults(sequence);
    sequence->epoch++;
    sequence->lacks_state = false;
}

void why_perfetto_end_sequences(WhyPerfettoReader *reader)
{
    for (size_t i = 0; i < reader->sequences.len; i++) {
        report_early_skips(reader, &reader->sequences.at[i], WHY_PROBLEM_STATELESS_PACKET);
        forget_tables(reader, &reader->sequences.at[i]);
    }
}

/* Copies a message into the sequence's store, after its length, and gives its offset there. */
static uint32_t keep_message(WhyPerfettoReader *reader, WhyWire wire, size_t max_size)
{
    WhyBytes *store = &reader->sequence->messages;
    const size_t at = store->len;
    const uint32_t len = (uint32_t)why_wire_len(wire);
    if (len > max_size || at >= WHY_NONE) {
        reader->faults |= WHY_PERFETTO_MALFORMED;
        return WHY_NONE;
    }
    const bool ok = why_bytes_append(reader->memory, store, &len, sizeof len) &&
                    why_bytes_append(reader->memory, store, wire.at, len);
    return why_perfetto_check(reader, ok) ? (uint32_t)at : WHY_NONE;
}

void why_perfetto_define(WhyPerfettoReader *reader, WhyPerfettoTable table, uint64_t iid,
                         uint32_t value)
{
    WhyPerfettoSequence *sequence = reader->sequence;
    if (iid < WHY_PERFETTO_LARGE_IID ||
        why_perfetto_check(reader,
                           why_map_number(reader->memory, &sequence->large_iids, iid) != WHY_NONE))
        why_perfetto_set(reader, &sequence->interned, why_perfetto_iid_key(reader, table, iid),
                         value);
}

void why_perfetto_read_entry(WhyPerfettoReader *reader, WhyPerfettoTable table, WhyWire wire)
{
    enum { IID = 1, TEXT = 2 };
    WhyMessage entry;
    why_perfetto_decode_into(reader, &entry, wire);
    const uint64_t iid = entry.values[IID];
    uint32_t value;
    switch (table) {
    case WHY_PERFETTO_CATEGORIES:
    case WHY_PERFETTO_EVENT_NAMES:
    case WHY_PERFETTO_ANNOTATION_NAMES:
    case WHY_PERFETTO_FUNCTION_NAMES:
    case WHY_PERFETTO_MAPPING_PATHS:
    case WHY_PERFETTO_SOURCE_PATHS:
    case WHY_PERFETTO_LOG_BODIES:
    case WHY_PERFETTO_GPU_NAMES:
    case WHY_PERFETTO_KERNEL_SYMBOLS:
    case WHY_PERFETTO_ANNOTATION_VALUES:
        value = why_perfetto_text(reader, &entry, TEXT);
        break;
    case WHY_PERFETTO_BUILD_IDS:
        value = why_perfetto_hex(reader, why_message_bytes(&entry, TEXT));
        break;
    case WHY_PERFETTO_LOCATIONS:
    case WHY_PERFETTO_MAPPINGS:
    case WHY_PERFETTO_GPU_CONTEXTS:
        value = keep_message(reader, wire, MAX_ENTRY_SIZE);
        break;
    /* These are decoded once, at their first use. A new definition forgets that result. */
    case WHY_PERFETTO_FRAMES:
    case WHY_PERFETTO_CALLSTACKS:
    case WHY_PERFETTO_GPU_COUNTER_SETS:
        value = keep_message(reader, wire, SIZE_MAX);
        why_perfetto_define(reader, table | WHY_PERFETTO_DECODED, iid, WHY_NONE);
        break;
    default:
        return;
    }
    why_perfetto_define(reader, table, iid, value);
}

WhyStr why_perfetto_interned_string(WhyPerfettoReader *reader, WhyPerfettoTable table, uint64_t iid)
{
    const WhyStr text = why_perfetto_look_up(reader, table, iid);
    if (G_LIKELY(text != WHY_NONE))
        return text;
    reader->faults |= WHY_PERFETTO_UNDEFINED;
    return WHY_STR_EMPTY;
}

WhyWire why_perfetto_interned_message(WhyPerfettoReader *reader, WhyPerfettoTable table,
                                      uint64_t iid)
{
    static const uint8_t nothing[1];
    const uint32_t at = why_perfetto_look_up(reader, table, iid);
    if (at == WHY_NONE) {
        reader->faults |= WHY_PERFETTO_UNDEFINED;
        return (WhyWire){nothing, nothing};
    }
    uint32_t len;
    const uint8_t *start = reader->sequence->messages.at + at + sizeof len;
    memcpy(&len, start - sizeof len, sizeof len);
    return (WhyWire){start, start + len};
}
