/* Reads a JSON file on all cores. A parser cannot know whether its block begins between two events,
 * and assumes that it does. commit_block() runs in file order and checks that assumption:
 *
 *     block 1       block 2                 block 3
 *     | e e e e     | e e e e  half of an ev|ent e e e e |
 *     batch used    batch used; the half    batch dropped; joined to `pending`,
 *                   is kept in `pending`    and parsed again */
#include "why-chrome-private.h"

#include "why-blocks.h"
#include "why-chrome.h"
#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

typedef struct {
    WhyChromeBatch batch;
    /* Where parsing stopped, or NULL if the block was not parsed. */
    const char *parsed_to;
    uint64_t lines;
} ChromeParser;

bool why_chrome_recognize(const uint8_t *head, size_t len)
{
    size_t at = len >= 3 && memcmp(head, WHY_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    while (at < len && g_ascii_isspace(head[at]))
        at++;
    if (at == len)
        return len == WHY_STREAM_HEAD_SIZE;
    /* Protobuf and UTF-16 can begin like this too, but then a control character comes next. */
    const bool text_follows = at + 1 == len || head[at + 1] >= ' ' || g_ascii_isspace(head[at + 1]);
    return (head[at] == '[' || head[at] == '{') && text_follows;
}

static void report_at_offset(void *data, WhyProblem problem, size_t offset)
{
    const WhyChromeReader *reader = data;
    WhyReport *report = why_builder_get_report(reader->committer.builder);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problem)) {
        const uint64_t lines = reader->batch.json.kernels->count_lines(reader->chunk, offset);
        place = g_strdup_printf(_("line %s, byte %s"),
                                why_text_count(reader->lines_before + lines + 1).text,
                                why_text_count(reader->chunk_offset + offset).text);
    }
    why_report_add(report, problem, 1, place);
}

void why_chrome_report(WhyChromeReader *reader, WhyProblem problem, const char *at)
{
    report_at_offset(reader, problem, at - reader->chunk);
}

/* Commits a batch whose parse stopped at `stop`, and returns where to go on. */
static const char *commit_batch(WhyChromeReader *reader, const WhyChromeBatch *batch,
                                const char *stop)
{
    if (!(reader->place == PLACE_SAMPLES ? why_trace_commit_samples : why_trace_commit_events)(
            &reader->committer, batch->events.at, batch->events.len, batch->args.at))
        return why_json_refuse(&reader->batch.json, stop);
    reader->batch.damage = batch->damage;
    if (batch->truncated) {
        why_chrome_report(reader, WHY_PROBLEM_TRUNCATED, stop);
        reader->truncated = true;
        return batch->json.end;
    }
    if (!batch->closed)
        return stop;
    reader->in_bare_array = false;
    reader->place = reader->depth > 0 ? PLACE_MEMBERS : PLACE_OUTSIDE;
    return stop + 1;
}

/* Parses as much of the chunk as can be, and returns where it stopped. */
static const char *advance(WhyChromeReader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    for (const char *next = at; next && (at = why_json_space(json, next)) != json->end;) {
        if (reader->place != PLACE_EVENTS && reader->place != PLACE_SAMPLES) {
            next = why_chrome_advance(reader, at, last);
            continue;
        }
        next = why_chrome_parse_list(&reader->batch, reader->chunk, at, last);
        next = next ? commit_batch(reader, &reader->batch, next) : why_json_refuse(json, at);
        if (next == at)
            break;
    }
    return at;
}

static void *new_parser(void *data)
{
    const WhyJson *json = &((WhyChromeReader *)data)->batch.json;
    ChromeParser *parser = g_new0(ChromeParser, 1);
    if (!why_json_init(&parser->batch.json, json->memory, json->strings, json->kernels))
        g_clear_pointer(&parser, g_free);
    return parser;
}

static bool find_cut(void *data, WhyBytes *bytes, size_t *cut)
{
    WhyJson *json = &((ChromeParser *)data)->batch.json;
    const char *text = why_json_use(json, bytes);
    const char *event = text ? why_chrome_guess_last_event(json, text) : NULL;
    if (event)
        *cut = event - text;
    return !json->refused_memory;
}

static bool parse_block(void *data, WhyBlock *block)
{
    ChromeParser *parser = data;
    const char *text = why_json_use(&parser->batch.json, &block->text);
    if (!text)
        return false;
    parser->lines = parser->batch.json.kernels->count_lines(text, block->text.len);
    parser->batch.damage = (WhyChromeDamage){0};
    parser->parsed_to =
        block->aligned ? why_chrome_parse_list(&parser->batch, text, text, block->last) : NULL;
    return parser->parsed_to || !block->aligned;
}

/* Reports a file that ends too early. After damage that no event follows, as when a crash leaves
 * NULs behind half an event, only the file's last byte tells whether the file is complete. */
static void report_early_end(WhyChromeReader *reader, size_t offset)
{
    const WhyChromeDamage *damage = &reader->batch.damage;
    /* The bracket that the file must still end with. The format lets a bare array omit its "]", but
     * whylate-trace.h always writes one, so there a missing "]" means that the file was cut. */
    char closer = reader->in_bare_array && reader->committer.saw_convention ? ']' : '\0';
    if (reader->depth > 1 || (reader->depth > 0 && reader->levels[0].closer == '}'))
        closer = reader->levels[0].closer;
    if (damage->seeking && damage->in_event && !strchr("}],", reader->last_byte))
        report_at_offset(reader, WHY_PROBLEM_TRUNCATED, offset);
    else if (closer && !(damage->seeking && reader->last_byte == closer))
        report_at_offset(reader, WHY_PROBLEM_UNCLOSED_DOCUMENT, offset);
}

static bool commit_block(void *reader_data, void *parser_data, WhyBlock *block)
{
    WhyChromeReader *reader = reader_data;
    const ChromeParser *parser = parser_data;
    WhyJson *json = &reader->batch.json;
    WhyChromeDamage *damage = &reader->batch.damage;
    size_t len = block->text.len;
    while (len > 0 && block->text.at[len - 1] <= ' ')
        len--;
    if (len > 0)
        reader->last_byte = (char)block->text.at[len - 1];
    WhyBytes *bytes = reader->pending.len > 0 ? &reader->pending : &block->text;
    if (bytes == &reader->pending) {
        if (!why_bytes_append(json->memory, bytes, block->text.at, block->text.len))
            return false;
        if (bytes->len < reader->retry_len && !block->last)
            return true;
    }

    const char *at = reader->chunk = why_json_use(json, bytes);
    if (at && bytes == &block->text && parser->parsed_to && reader->place == PLACE_EVENTS &&
        !damage->seeking)
        at = commit_batch(reader, &parser->batch, parser->parsed_to);
    at = at ? advance(reader, at, block->last) : NULL;
    if (!at || json->refused_memory)
        return false;
    if (block->last && !reader->truncated)
        report_early_end(reader, bytes->len);

    const size_t used = at - reader->chunk;
    const size_t left = bytes->len - used;
    reader->lines_before += bytes == &block->text && left == 0
                                ? parser->lines
                                : json->kernels->count_lines(reader->chunk, used);
    reader->chunk_offset += used;
    damage->failed_to -= MIN(damage->failed_to, used);
    damage->mended_to -= MIN(damage->mended_to, used);
    /* Doubling keeps the cost of retrying one huge value linear. */
    reader->retry_len = 2 * left;
    if (bytes == &block->text)
        return why_bytes_append(json->memory, &reader->pending, at, left);
    memmove(bytes->at, at, left);
    bytes->len = left;
    return true;
}

static void explain_no_events(const WhyChromeReader *reader, GError **error)
{
    const WhyReport *report = why_builder_get_report(reader->committer.builder);
    const WhyProblem problems[] = {WHY_PROBLEM_TRUNCATED,         WHY_PROBLEM_DAMAGED_TEXT,
                                   WHY_PROBLEM_UNCLOSED_DOCUMENT, WHY_PROBLEM_UNREAD_BLOCK,
                                   WHY_PROBLEM_UNREADABLE_LINE,   WHY_PROBLEM_NOT_AN_EVENT};
    if (why_format_blame(report, problems, G_N_ELEMENTS(problems), error))
        return;
    const char *message = _("The file is JSON, but not a trace: it has no “traceEvents” list.");
    if (reader->seen & SEEN_EVENTS || !(reader->seen & SEEN_OBJECT))
        message = _("The trace has no events.");
    else if (reader->seen & SEEN_TIME_DELTAS)
        message = _("The V8 CPU profile has no samples.");
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE, message);
}

bool why_chrome_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                     GError **error)
{
    static const WhyBlockReader class = {new_parser, g_free, find_cut, parse_block, commit_block};
    const WhyJsonKernels *kernels = why_json_kernels()[options->kernels];
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    g_autofree WhyChromeReader *reader = g_new0(WhyChromeReader, 1);
    bool ok =
        why_trace_committer_init(&reader->committer, builder, memory, report_at_offset, reader) &&
        why_json_init(&reader->batch.json, memory, why_builder_get_strings(builder), kernels) &&
        why_blocks_read(&class, reader, stream, options->block_size, memory,
                        why_builder_get_cancellable(builder)) &&
        why_trace_committer_finish(&reader->committer);
    /* Frees two buffers that may each hold a copy of the system trace, before that is parsed. */
    why_column_clear(memory, &reader->pending);
    why_json_clear(&reader->batch.json);
    const WhyEmbeddedText system_trace = {.text = (const char *)reader->system_trace.at,
                                          .len = reader->system_trace.len,
                                          .name = WHY_CHROME_SYSTEM_TRACE_KEY,
                                          .joins_others = true};
    const WhyFormat *ftrace = options->find_format("ftrace-text");
    ok = ok && (system_trace.len == 0 || ftrace->read_embedded(builder, &system_trace, options,
                                                               &reader->committer.event_count));
    if (ok && reader->committer.event_count == 0) {
        explain_no_events(reader, error);
        return false;
    }
    return ok;
}
