/* Splits the text into lines on all cores, and deals with those that are not events. */
#include "why-ftrace.h"

#include "why-error.h"
#include "why-ftrace-private.h"

#include <glib/gi18n-lib.h>

/* The kernel's events fit in a page. */
#define MAX_LINE_SIZE ((size_t)64 << 10)
#define CLOCK_SYNC WHY_ATRACE_CLOCK_SYNC_TEXT " parent_ts="

typedef enum { DIALECT_NONE, DIALECT_FTRACE, DIALECT_PERF } Dialect;

/* Tells ftrace's text from perf's by the first event, or without events by the opening comments. */
static Dialect find_dialect(const uint8_t *head, size_t len)
{
    Dialect dialect = DIALECT_NONE;
    for (WhyChars text = {(const char *)head, (const char *)head + len}; text.at < text.end;) {
        const WhyChars line = why_ftrace_take_line(&text);
        WhyFtraceHeader header;
        if (why_chars_begins(line, WHY_LITERAL("# tracer:")))
            dialect = DIALECT_FTRACE;
        else if (why_chars_begins(line, WHY_LITERAL("# captured on")))
            dialect = DIALECT_PERF;
        else if (why_ftrace_parse_header(line, &header))
            return header.from_perf ? DIALECT_PERF : DIALECT_FTRACE;
    }
    return dialect;
}

bool why_ftrace_recognize(const uint8_t *head, size_t len)
{
    return why_ftrace_find_packed(head, len) > 0 || find_dialect(head, len) == DIALECT_FTRACE;
}

bool why_perf_script_recognize(const uint8_t *head, size_t len)
{
    return find_dialect(head, len) == DIALECT_PERF;
}

void why_ftrace_add_problem(WhyFtraceBatch *batch, WhyProblem problem)
{
    why_ftrace_add_record(batch, &(WhyFtraceRecord){.line = batch->line_count,
                                                    .kind = WHY_FTRACE_PROBLEM,
                                                    .problem = problem});
}

/* "CPU:2 [LOST 118 EVENTS]" from the kernel and "CPU:2 [118 EVENTS DROPPED]" from trace-cmd. Or,
 * where a full buffer has lost its oldest events, "##### CPU 2 buffer started ####". */
static bool parse_loss(WhyChars line, int32_t *cpu)
{
    if (why_chars_take(&line, WHY_LITERAL("##### CPU ")))
        return why_chars_take_id(&line, cpu) &&
               why_chars_take(&line, WHY_LITERAL(" buffer started"));
    return why_chars_take(&line, WHY_LITERAL("CPU:")) && why_chars_take_id(&line, cpu) &&
           why_chars_take(&line, WHY_LITERAL(" [")) &&
           why_chars_take_until(&line, WHY_LITERAL("EVENTS"), NULL);
}

/* What trace-cmd and atrace print before the events. */
static bool is_preamble(WhyChars line)
{
    int32_t number;
    if (why_chars_take(&line, WHY_LITERAL("CPU ")))
        return why_chars_take_id(&line, &number) && why_chars_equal(line, WHY_LITERAL(" is empty"));
    return why_chars_begins(line, WHY_LITERAL("cpus=")) ||
           why_chars_begins(line, WHY_LITERAL("version = ")) ||
           why_chars_begins(line, WHY_LITERAL("capturing trace...")) ||
           why_chars_equal(line, WHY_LITERAL("TRACE:"));
}

static void parse_other_line(WhyFtraceBatch *batch, WhyChars line, WhyProblem otherwise)
{
    WhyFtraceRecord record = {.line = batch->line_count, .kind = WHY_FTRACE_LOSS};
    if (parse_loss(line, &record.event.cpu)) {
        why_ftrace_add_record(batch, &record);
    } else if (why_chars_take(&line, WHY_LITERAL("=> "))) {
        why_ftrace_parse_frame(batch, line);
    } else if (line.at < line.end && *line.at != '#' && !is_preamble(line) &&
               !why_perf_parse_frame(batch, line) && !why_perf_parse_source_line(batch, line)) {
        why_ftrace_add_problem(batch, otherwise);
    }
}

static inline void parse_line(WhyFtraceBatch *batch, WhyChars line, WhyProblem if_unreadable)
{
    WhyFtraceHeader header;
    if (!why_ftrace_parse_header(line, &header)) {
        parse_other_line(batch, line, if_unreadable);
    } else if (header.time == WHY_TIME_NONE) {
        why_ftrace_add_problem(batch, WHY_PROBLEM_TIME_OUT_OF_RANGE);
    } else {
        if (header.counts_ticks)
            why_ftrace_add_problem(batch, WHY_PROBLEM_TICK_CLOCK);
        why_ftrace_parse_event(batch, &header);
    }
}

/* The kernel cuts names after 15 bytes, even inside a character. `line` lies in `text`. */
static void mend_encoding(WhyFtraceBatch *batch, WhyBytes *text, WhyChars line)
{
    if (g_utf8_validate_len(line.at, why_chars_len(line), &line.at))
        return;
    why_ftrace_add_problem(batch, WHY_PROBLEM_REPAIRED_TEXT);
    while (!g_utf8_validate_len(line.at, why_chars_len(line), &line.at))
        text->at[line.at - (const char *)text->at] = '?';
}

/* Parses a last line without a line break. An event that is seen to be cut is left out, and one
 * that may be whole is kept. */
static void parse_unended_line(WhyFtraceBatch *batch, WhyChars line)
{
    const size_t before = batch->records.len;
    parse_line(batch, line, WHY_PROBLEM_TRUNCATED);
    if (batch->records.len == before)
        return;
    const WhyFtraceRecord *first = &batch->records.at[before];
    const bool is_cut =
        first->kind == WHY_FTRACE_PROBLEM && first->problem != WHY_PROBLEM_TICK_CLOCK;
    if (is_cut)
        batch->records.len = before;
    why_ftrace_add_problem(batch, is_cut ? WHY_PROBLEM_TRUNCATED : WHY_PROBLEM_UNENDED_LINE);
}

static bool parse_block(void *data, WhyBlock *block)
{
    WhyFtraceBatch *batch = data;
    batch->records.len = batch->jobs.len = batch->text.args.len = 0;
    const bool is_plain = why_is_ascii_without_nul(block->text.at, block->text.len);
    WhyChars text = {(const char *)block->text.at, (const char *)block->text.at + block->text.len};
    for (batch->line_count = 0; text.at < text.end; batch->line_count++) {
        const char *start = text.at;
        const WhyChars line = why_ftrace_take_line(&text);
        if ((size_t)(text.at - start) > MAX_LINE_SIZE) {
            why_ftrace_add_problem(batch, WHY_PROBLEM_UNREADABLE_LINE);
            continue;
        }
        if (!is_plain)
            mend_encoding(batch, &block->text, line);
        if (text.at[-1] == '\n' || batch->is_whole)
            parse_line(batch, line, WHY_PROBLEM_UNREADABLE_LINE);
        else
            parse_unended_line(batch, line);
    }
    return !batch->text.refused_memory;
}

static bool find_cut(void *parser, WhyBytes *text, size_t *cut)
{
    const uint8_t *stop = memrchr(text->at, '\n', text->len);
    *cut = stop ? stop + 1 - text->at : 0;
    /* An overlong line is cut short, but left long enough for parse_block() to reject it. */
    text->len = MIN(text->len, *cut + MAX_LINE_SIZE + 1);
    return true;
}

static void *new_parser(void *data)
{
    const WhyFtraceCommitter *committer = data;
    WhyFtraceBatch *batch = g_new0(WhyFtraceBatch, 1);
    batch->text.memory = committer->memory;
    batch->text.strings = why_builder_get_strings(committer->builder);
    batch->is_whole = committer->is_whole;
    return batch;
}

/* Finds the offset from the kernel's clock to the clock of the trace that embeds this text. The
 * recorder wrote a clock sync marker into the kernel's trace, with the time on its own clock. */
static WhyTime find_shift(WhyChars text)
{
    const char *sync = memmem(text.at, why_chars_len(text), CLOCK_SYNC, strlen(CLOCK_SYNC));
    if (!sync)
        return 0;
    const char *stop = memrchr(text.at, '\n', sync - text.at);
    WhyChars line = {stop ? stop + 1 : text.at, sync};
    WhyChars value = {sync + strlen(CLOCK_SYNC), text.end};
    WhyFtraceHeader header;
    WhyTime parent;
    const bool found = why_ftrace_parse_header(line, &header) && header.time > 0 &&
                       why_ftrace_take_seconds(&value, &parent) && parent > 0;
    return found ? parent - header.time : 0;
}

/* `trace` says where the stream lies in another file, if it does. */
static bool read_stream(WhyBuilder *builder, WhyStream *stream, const WhyEmbeddedText *trace,
                        const WhyLoadOptions *options, uint64_t *event_count)
{
    static const WhyBlockReader class = {new_parser, g_free, find_cut, parse_block,
                                         why_ftrace_commit};
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    WhyFtraceCommitter committer = {.builder = builder,
                                    .memory = memory,
                                    .lines_before = trace->lines_before,
                                    .name = trace->name,
                                    .is_whole = !trace->is_cut};
    if (trace->joins_others)
        committer.shift = find_shift((WhyChars){trace->text, trace->text + trace->len});
    const bool ok = (!trace->joins_others || why_builder_use_ids_as_tids(builder)) &&
                    why_blocks_read(&class, &committer, stream, options->block_size, memory,
                                    why_builder_get_cancellable(builder)) &&
                    why_ftrace_commit_rest(&committer);
    *event_count += committer.event_count;
    return ok;
}

bool why_ftrace_read_embedded(WhyBuilder *builder, const WhyEmbeddedText *trace,
                              const WhyLoadOptions *options, uint64_t *event_count)
{
    g_autoptr(GInputStream) input =
        g_memory_input_stream_new_from_data(trace->text, (gssize)trace->len, NULL);
    g_autoptr(WhyStream) stream = why_stream_new(input, NULL, why_builder_get_cancellable(builder));
    return read_stream(builder, stream, trace, options, event_count);
}

void why_ftrace_explain_no_events(WhyBuilder *builder, const char *otherwise, GError **error)
{
    static const WhyProblem problems[] = {WHY_PROBLEM_CUT_STREAM,     WHY_PROBLEM_CORRUPT_STREAM,
                                          WHY_PROBLEM_UNREAD_SAMPLES, WHY_PROBLEM_UNREADABLE_LINE,
                                          WHY_PROBLEM_TRUNCATED,      WHY_PROBLEM_TIME_OUT_OF_RANGE,
                                          WHY_PROBLEM_UNREAD_BLOCK};
    if (!why_format_blame(why_builder_get_report(builder), problems, G_N_ELEMENTS(problems), error))
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE, otherwise);
}

bool why_ftrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error)
{
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    const size_t packed = why_ftrace_find_packed(head, len);
    why_builder_set_one_buffer(builder);
    /* Any file may have been cut. */
    const WhyEmbeddedText file = {.is_cut = true};
    uint64_t event_count = 0;
    const bool ok = packed > 0
                        ? why_ftrace_read_packed(builder, stream, packed, options, &event_count)
                        : read_stream(builder, stream, &file, options, &event_count);
    if (ok && event_count == 0)
        why_ftrace_explain_no_events(builder, _("The trace has no events."), error);
    return ok && event_count > 0;
}
