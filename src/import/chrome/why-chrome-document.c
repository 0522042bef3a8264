/* The file around the events: finds the list in its array, object or line-by-line form.
 *
 * Workers parse each block on the guess that it begins between two events. Committing, in order,
 * knows whether it really does. If not, the block is joined to what was left over from the one
 * before and parsed again here. */
#include "why-chrome.h"

#include "ftrace/why-ftrace.h"
#include "why-blocks.h"
#include "why-chrome-commit.h"
#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define SYSTEM_TRACE_KEY "systemTraceEvents"
#define STACK_FRAMES_KEY "stackFrames"
#define EVENTS_KEY "\"traceEvents\""
/* An object that shows no "ph" within this is taken to hold the events and not to be one. */
#define MAX_FIRST_EVENT_SIZE ((size_t)1 << 20)

typedef enum {
    /* Before a document. Several may follow one another. */
    PLACE_OUTSIDE,
    PLACE_MEMBERS,
    PLACE_UNKNOWN_MEMBER,
    PLACE_EVENTS,
    PLACE_SAMPLES,

} Place;

/* What tells the kind of a document that has no events. */
typedef enum {
    SEEN_OBJECT = 1 << 0,
    SEEN_EVENTS = 1 << 1,
    SEEN_TIME_DELTAS = 1 << 2,
} Seen;

typedef struct {
    WhyChromeCommitter committer;
    WhyChromeBatch batch;
    Place place;
    bool in_object;
    bool truncated;
    uint64_t skim_depth;
    unsigned seen;
    /* Text that could not be parsed yet, and how long it must grow before another try. */
    WhyBytes pending;
    size_t retry_len;
    /* ftrace text, which is read last, when the threads that it may share are known. */
    WhyBytes system_trace;
} Reader;

typedef struct {
    WhyChromeBatch batch;
    /* NULL if the block was not parsed. */
    const char *parsed_to;
    uint64_t lines;
} Worker;

bool why_chrome_recognize(const uint8_t *head, size_t len)
{
    size_t at = len >= 3 && memcmp(head, WHY_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    while (at < len && g_ascii_isspace(head[at]))
        at++;
    if (at == len)
        return len == WHY_STREAM_HEAD_SIZE;
    /* A protobuf trace begins with a line feed and a length, and UTF-16 with a bracket and a NUL.
     */
    const bool text_follows = at + 1 == len || head[at + 1] >= ' ' || g_ascii_isspace(head[at + 1]);
    return (head[at] == '[' || head[at] == '{') && text_follows;
}

/* The steps below take a position and return a later one, or the same with a new place. They
 * return NULL when they need more text, or when memory is refused. */

/* After damage outside the list, whatever next looks like an event is taken for one. */
static const char *lose_track(Reader *reader, const char *at)
{
    why_chrome_report(&reader->committer, WHY_PROBLEM_DAMAGED_TEXT,
                      at - reader->committer.piece.text);
    reader->place = PLACE_EVENTS;
    reader->batch.seeking = true;
    return at;
}

static const char *enter_list(Reader *reader, Place place, const char *at)
{
    reader->place = place;
    reader->batch.seeking = false;
    return at;
}

static const char *step_outside(Reader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    const size_t left = json->end - at;
    if (left < 3 && !last)
        return NULL;
    if (left >= 3 && memcmp(at, WHY_BYTE_ORDER_MARK, 3) == 0)
        return at + 3;
    if (*at == '[')
        return enter_list(reader, PLACE_EVENTS, at + 1);
    if (*at != '{')
        return *at == ',' ? at + 1 : lose_track(reader, at);

    const char *phase = why_chrome_find_phase(json, at);
    if (phase && (size_t)(phase - at) < MAX_FIRST_EVENT_SIZE)
        return enter_list(reader, PLACE_EVENTS, at);
    if (!phase && why_json_ran_out(json) && !last && left < MAX_FIRST_EVENT_SIZE)
        return NULL;
    reader->place = PLACE_MEMBERS;
    reader->in_object = true;
    reader->seen |= SEEN_OBJECT;
    return at + 1;
}

static const char *read_clock_base(Reader *reader, const char *at, int scale)
{
    WhyTime base;
    bool huge = false;
    at = why_chrome_parse_time(&reader->batch.json, at, scale, &base, &huge);
    why_builder_set_clock_base(reader->committer.builder, base);
    return at;
}

static const char *read_host(Reader *reader, const char *quote)
{
    WhyJson *json = &reader->batch.json;
    WhyJsonText text;
    const char *end = why_json_string(json, quote, &text);
    const WhyStr name = end ? why_json_intern(json, text) : WHY_NONE;
    if (name == WHY_NONE)
        return NULL;
    why_builder_set_host(reader->committer.builder, name);
    return end;
}

/* From PyTorch's distributedInfo. */
static const char *read_rank(Reader *reader, const char *brace)
{
    WhyJson *json = &reader->batch.json;
    const char *at = why_json_space(json, brace + 1);
    while (at && *at != '}') {
        WhyJsonText key;
        WhyArg rank = {0};
        at = why_json_key(json, at, &key);
        if (at && why_json_text_is(key, "rank") && g_ascii_isdigit(*at))
            at = why_json_scalar(json, at, &rank);
        else if (at)
            at = why_json_skip(json, at);
        at = at ? why_json_comma(json, at, '}') : NULL;
        if (at && rank.type == WHY_ARG_INTEGER && rank.magnitude < WHY_NONE)
            why_builder_set_rank(reader->committer.builder, (uint32_t)rank.magnitude);
    }
    return at ? at + 1 : NULL;
}

/* Of a string that the file ends in, the whole lines are kept. */
static const char *read_cut_string(WhyJson *json, const char *quote, WhyBytes *closed,
                                   WhyJsonText *text)
{
    const char *end = json->end;
    const char *stop = end - 1;
    while (stop > quote && !(stop[0] == 'n' && stop[-1] == '\\' && stop[-2] != '\\'))
        stop--;
    if (!why_bytes_append(json->memory, closed, quote, stop + 1 - quote) ||
        !why_bytes_append(json->memory, closed, "\"", 1))
        return why_json_refuse(json, quote);
    const char *copy = why_json_use(json, closed);
    const bool read = copy && why_json_string(json, copy, text);
    json->end = end;
    return read ? end : why_json_fail(json, end);
}

static const char *read_system_trace(Reader *reader, const char *quote, bool last)
{
    WhyJson *json = &reader->batch.json;
    WhyBytes *kept = &reader->system_trace;
    WhyBytes closed = {0};
    WhyJsonText text = {0};
    const char *end = why_json_string(json, quote, &text);
    if (!end && last && why_json_ran_out(json)) {
        end = read_cut_string(json, quote, &closed, &text);
        why_chrome_report(&reader->committer, WHY_PROBLEM_UNCLOSED_BLOCK,
                          quote - reader->committer.piece.text);
    }
    if (end && text.len > 0 &&
        (!why_bytes_append(json->memory, kept, text.at, text.len) ||
         !why_bytes_append(json->memory, kept, "\n", 1)))
        end = why_json_refuse(json, quote);
    why_column_clear(json->memory, &closed);
    return end;
}

/* Encodes a whole value as arguments. Of a broken one, what comes before the fault is kept. False
 * if there is nothing to take yet, or memory is refused. */
static bool encode_value(WhyJson *json, const char *at, bool last, WhyBytes *list, const char **end)
{
    static const uint8_t closers[WHY_ARGS_MAX_DEPTH + 2] = {WHY_ARG_END};
    *end = why_json_args(json, at, list);
    if (*end == json->end && !last)
        *end = why_json_fail(json, *end);
    if (json->refused_memory || (!*end && !last && why_json_ran_out(json)))
        return false;
    if (why_bytes_append(json->memory, list, closers, sizeof closers))
        return true;
    *end = why_json_refuse(json, at);
    return false;
}

/* "stackFrames", or a member of a .cpuprofile. */
static const char *read_stack_member(Reader *reader, WhyJsonText key, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    const bool is_table = why_json_text_is(key, STACK_FRAMES_KEY);
    const WhyStr name = why_json_intern(json, key);
    WhyBytes list = {0};
    const char *end;
    if (encode_value(json, at, last, &list, &end)) {
        const WhyArgReader value = {json->strings, list.at, 0};
        if (is_table ? !why_chrome_stacks_add_table(&reader->committer.stacks, value)
                     : !why_v8_add_file_member(reader->committer.v8, name, value, !end))
            end = why_json_refuse(json, at);
        else if (!end && why_json_ran_out(json))
            end = json->end;
    }
    why_column_clear(json->memory, &list);
    return end;
}

/* A trace's samples are objects, and those of a .cpuprofile are numbers. */
static const char *read_samples(Reader *reader, WhyJsonText key, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    const char *first = why_json_space(json, at + 1);
    if (first == json->end && !last)
        return why_json_fail(json, first);
    return g_ascii_isdigit(*first) && !(reader->seen & SEEN_EVENTS)
               ? read_stack_member(reader, key, at, last)
               : enter_list(reader, PLACE_SAMPLES, at + 1);
}

static bool is_profile_member(WhyJsonText key, const char *value)
{
    return *value == '[' ? why_json_text_is(key, "nodes") || why_json_text_is(key, "timeDeltas")
                         : g_ascii_isdigit(*value) && (why_json_text_is(key, "startTime") ||
                                                       why_json_text_is(key, "endTime"));
}

static const char *read_member(Reader *reader, WhyJsonText key, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    if (*at == '"' && why_json_text_is(key, SYSTEM_TRACE_KEY))
        return read_system_trace(reader, at, last);
    if (*at == '[' && why_json_text_is(key, "traceEvents")) {
        reader->seen |= SEEN_EVENTS;
        return enter_list(reader, PLACE_EVENTS, at + 1);
    }
    if (*at == '[' && why_json_text_is(key, "samples"))
        return read_samples(reader, key, at, last);
    if (*at == '"' && why_json_text_is(key, "host_name"))
        return read_host(reader, at);
    if (*at == '{' && why_json_text_is(key, "distributedInfo"))
        return read_rank(reader, at);
    if (why_json_text_is(key, "baseTimeNanoseconds"))
        return read_clock_base(reader, at, 0);
    if (why_json_text_is(key, "beginningOfTime")) {
        /* Only clang writes this, and it writes each slice when it ends. */
        why_builder_set_parents_come_last(reader->committer.builder);
        return read_clock_base(reader, at, 3);
    }
    reader->seen |= why_json_text_is(key, "timeDeltas") ? SEEN_TIME_DELTAS : 0;
    if ((*at == '{' && why_json_text_is(key, STACK_FRAMES_KEY)) ||
        (!(reader->seen & SEEN_EVENTS) && is_profile_member(key, at)))
        return read_stack_member(reader, key, at, last);
    if (*at != '[' && *at != '{')
        return why_json_skip(json, at);
    reader->place = PLACE_UNKNOWN_MEMBER;
    reader->skim_depth = 1;
    return at + 1;
}

static const char *step_members(Reader *reader, const char *at, bool last)
{
    WhyJson *json = &reader->batch.json;
    if (*at == ',')
        return at + 1;
    if (*at == '}') {
        reader->place = PLACE_OUTSIDE;
        reader->in_object = false;
        return at + 1;
    }
    WhyJsonText key;
    const char *value = why_json_key(json, at, &key);
    /* From Windows it is an object, in a format of its own. */
    const bool is_foreign = value && *value == '{' && why_json_text_is(key, SYSTEM_TRACE_KEY);
    const char *end = value ? read_member(reader, key, value, last) : NULL;
    /* A number at the very end may have more digits. */
    if (end && end == json->end && reader->place == PLACE_MEMBERS && !last && *value != '"')
        return NULL;
    if (!end)
        return why_json_ran_out(json) || json->refused_memory ? NULL : lose_track(reader, at);
    if (is_foreign)
        why_chrome_report(&reader->committer, WHY_PROBLEM_UNREAD_BLOCK,
                          at - reader->committer.piece.text);
    return end;
}

static const char *step_unknown_member(Reader *reader, const char *at, bool last)
{
    const WhyJson *json = &reader->batch.json;
    uint64_t depth = reader->skim_depth;
    const char *end = why_json_skim(json, at, &depth);
    /* A stray quote or bracket makes a member swallow the rest of the file. So until the events
     * are found, its text is kept, to be searched for them if it never ends. */
    if (depth > 0 && !(reader->seen & SEEN_EVENTS)) {
        if (last && memmem(at, json->end - at, EVENTS_KEY, strlen(EVENTS_KEY)))
            return lose_track(reader, at);
        return NULL;
    }
    reader->skim_depth = depth;
    if (depth == 0)
        reader->place = PLACE_MEMBERS;
    return end == at ? NULL : end;
}

/* Commits a batch whose parse stopped at `stop`, and returns where to go on. */
static const char *take_batch(Reader *reader, const WhyChromeBatch *batch, const char *stop)
{
    if (reader->place == PLACE_SAMPLES ? !why_chrome_commit_samples(&reader->committer, batch)
                                       : !why_chrome_commit_events(&reader->committer, batch))
        return why_json_refuse(&reader->batch.json, stop);
    reader->batch.seeking = batch->seeking;
    if (batch->truncated) {
        why_chrome_report(&reader->committer, WHY_PROBLEM_TRUNCATED,
                          stop - reader->committer.piece.text);
        reader->truncated = true;
        return batch->json.end;
    }
    if (batch->closed)
        reader->place = reader->in_object ? PLACE_MEMBERS : PLACE_OUTSIDE;
    return stop + batch->closed;
}

static const char *step_list(Reader *reader, const char *at, bool last)
{
    const char *stop =
        why_chrome_parse_list(&reader->batch, reader->committer.piece.text, at, last);
    stop =
        stop ? take_batch(reader, &reader->batch, stop) : why_json_refuse(&reader->batch.json, at);
    return stop == at ? NULL : stop;
}

/* Parses as much of the current piece as can be, and returns where it stopped. */
static const char *advance(Reader *reader, const char *at, bool last)
{
    const WhyJson *json = &reader->batch.json;
    for (const char *next = at; next;) {
        at = why_json_space(json, next);
        if (at == json->end)
            break;
        switch (reader->place) {
        case PLACE_OUTSIDE:
            next = step_outside(reader, at, last);
            break;
        case PLACE_MEMBERS:
            next = step_members(reader, at, last);
            break;
        case PLACE_UNKNOWN_MEMBER:
            next = step_unknown_member(reader, at, last);
            break;
        case PLACE_EVENTS:
        case PLACE_SAMPLES:
            next = step_list(reader, at, last);
            break;
        }
    }
    return at;
}

static void *new_worker(void *data)
{
    const WhyChromeCommitter *committer = &((Reader *)data)->committer;
    Worker *worker = g_new0(Worker, 1);
    if (!why_chrome_batch_init(&worker->batch, committer->builder, committer->kernels))
        g_clear_pointer(&worker, g_free);
    return worker;
}

static void free_worker(void *data)
{
    Worker *worker = data;
    why_chrome_batch_clear(&worker->batch);
    g_free(worker);
}

static bool find_cut(void *data, WhyBytes *bytes, size_t *cut)
{
    WhyJson *json = &((Worker *)data)->batch.json;
    const char *text = why_json_use(json, bytes);
    const char *event = text ? why_chrome_guess_last_event(json, text) : NULL;
    if (event)
        *cut = event - text;
    return !json->refused_memory;
}

static bool parse_block(void *data, WhyBlock *block)
{
    Worker *worker = data;
    const char *text = why_json_use(&worker->batch.json, &block->text);
    if (!text)
        return false;
    worker->lines = worker->batch.json.kernels->count_lines(text, block->text.len);
    worker->batch.seeking = false;
    worker->parsed_to =
        block->aligned ? why_chrome_parse_list(&worker->batch, text, text, block->last) : NULL;
    return worker->parsed_to || !block->aligned;
}

static bool commit_block(void *reader_data, void *worker_data, WhyBlock *block)
{
    Reader *reader = reader_data;
    const Worker *worker = worker_data;
    WhyJson *json = &reader->batch.json;
    WhyChromePiece *piece = &reader->committer.piece;
    WhyBytes *bytes = reader->pending.len > 0 ? &reader->pending : &block->text;
    if (bytes == &reader->pending) {
        if (!why_bytes_append(json->memory, bytes, block->text.at, block->text.len))
            return false;
        if (bytes->len < reader->retry_len && !block->last)
            return true;
    }

    const char *at = piece->text = why_json_use(json, bytes);
    if (at && bytes == &block->text && worker->parsed_to && reader->place == PLACE_EVENTS &&
        !reader->batch.seeking)
        at = take_batch(reader, &worker->batch, worker->parsed_to);
    at = at ? advance(reader, at, block->last) : NULL;
    if (!at || json->refused_memory)
        return false;
    if (block->last && reader->in_object && !reader->truncated && !reader->batch.seeking)
        why_chrome_report(&reader->committer, WHY_PROBLEM_UNCLOSED_DOCUMENT, bytes->len);

    const size_t used = at - piece->text;
    const size_t left = bytes->len - used;
    piece->lines += bytes == &block->text && left == 0
                        ? worker->lines
                        : json->kernels->count_lines(piece->text, used);
    piece->offset += used;
    /* Doubling keeps the cost of retrying one huge value linear. */
    reader->retry_len = 2 * left;
    if (bytes == &block->text)
        return why_bytes_append(json->memory, &reader->pending, at, left);
    memmove(bytes->at, at, left);
    bytes->len = left;
    return true;
}

static void explain_no_events(const Reader *reader, GError **error)
{
    const WhyReport *report = why_builder_get_report(reader->committer.builder);
    const WhyProblem causes[] = {WHY_PROBLEM_TRUNCATED,         WHY_PROBLEM_DAMAGED_TEXT,
                                 WHY_PROBLEM_UNCLOSED_DOCUMENT, WHY_PROBLEM_UNREAD_BLOCK,
                                 WHY_PROBLEM_UNREADABLE_LINE,   WHY_PROBLEM_NOT_AN_EVENT};
    if (why_format_blame(report, causes, G_N_ELEMENTS(causes), error))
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
    static const WhyBlockReader class = {new_worker, free_worker, find_cut, parse_block,
                                         commit_block};
    const WhyJsonKernels *kernels = why_json_kernels()[options->kernels];
    WhyMemory *memory = why_builder_get_memory(builder);
    g_autofree Reader *reader = g_new0(Reader, 1);
    bool ok = why_chrome_committer_init(&reader->committer, builder, kernels);
    ok = why_chrome_batch_init(&reader->batch, builder, kernels) && ok &&
         why_blocks_read(&class, reader, stream, options->block_size, memory,
                         why_builder_get_cancellable(builder)) &&
         why_chrome_committer_finish(&reader->committer);
    why_chrome_batch_clear(&reader->batch);
    why_column_clear(memory, &reader->pending);
    const WhyEmbeddedTrace system_trace = {.text = (const char *)reader->system_trace.at,
                                           .len = reader->system_trace.len,
                                           .name = SYSTEM_TRACE_KEY,
                                           .joins_others = true};
    ok = ok && (system_trace.len == 0 || why_ftrace_read_embedded(builder, &system_trace, options,
                                                                  &reader->committer.event_count));
    why_column_clear(memory, &reader->system_trace);
    if (ok && reader->committer.event_count == 0) {
        explain_no_events(reader, error);
        return false;
    }
    return ok;
}
