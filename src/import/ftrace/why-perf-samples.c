/* perf's samples. One is a line of its own, which either ends in the sampled frame or is followed
 * by its call chain, a frame to a line and the leaf first. */
#include "why-ftrace-record.h"

#define KERNEL_ADDRESS_DIGITS 16

/* Takes "(path)" off the end. The path may hold brackets, and so may what comes before it. */
static bool take_library(WhyChars *rest, WhyChars *library)
{
    size_t open = 0;
    for (const char *at = rest->end; at > rest->at && rest->end[-1] == ')';) {
        at--;
        open += *at == ')';
        if (*at == '(' && --open == 0) {
            *library = (WhyChars){at + 1, rest->end - 1};
            for (rest->end = at; rest->end > rest->at && rest->end[-1] == ' ';)
                rest->end--;
            return true;
        }
    }
    return false;
}

static WhyChars without_offset(WhyChars symbol)
{
    WhyChars name = symbol;
    WhyChars offset;
    return why_chars_take_last(&name, '+', &offset) && why_chars_begins(offset, WHY_LITERAL("0x"))
               ? name
               : symbol;
}

/* Code without a symbol is known by its library, as in "[libc.so.6]". */
static WhyStr name_after_library(WhyFtraceBatch *batch, WhyChars library)
{
    if (why_chars_begins(library, WHY_LITERAL("[")))
        return why_batch_intern(batch, library);
    WhyChars file = library;
    why_chars_take_last(&library, '/', &file);
    const WhyStr name =
        why_strings_add_printf(batch->strings, "[%.*s]", (int)why_chars_len(file), file.at);
    batch->refused_memory |= name == WHY_NONE;
    return name;
}

static WhyChars choose_category(WhyChars address, WhyChars library)
{
    if (why_chars_begins(library, WHY_LITERAL("[kernel")) ||
        (why_chars_len(address) == KERNEL_ADDRESS_DIGITS &&
         why_chars_begins(address, WHY_LITERAL("ffff"))))
        return WHY_LITERAL("Kernel");
    /* Where programs list the code that they compile as they run. */
    return why_chars_begins(library, WHY_LITERAL("/tmp/perf-")) && library.end[-1] == 'p'
               ? WHY_LITERAL("JIT")
               : WHY_LITERAL("Native");
}

bool why_perf_parse_frame(WhyFtraceBatch *batch, WhyChars line)
{
    WhyChars address = {line.at, line.at};
    while (address.end < line.end && g_ascii_isxdigit(*address.end))
        address.end++;
    line.at = address.end;
    WhyChars library;
    if (address.at == address.end || !why_chars_take(&line, WHY_LITERAL(" ")) ||
        !take_library(&line, &library))
        return false;
    const WhyChars unknown = WHY_LITERAL("[unknown]");
    const bool in_library =
        !why_chars_equal(library, unknown) && !why_chars_equal(library, WHY_LITERAL("inlined"));
    WhyRecord record = {.line = batch->line_count, .kind = WHY_RECORD_STACK_FRAME};
    record.frame.name = line.at == line.end || why_chars_equal(line, unknown)
                            ? name_after_library(batch, library)
                            : why_batch_intern(batch, without_offset(line));
    record.frame.library = in_library ? why_batch_intern(batch, library) : WHY_STR_EMPTY;
    record.frame.category = why_batch_intern(batch, choose_category(address, library));
    why_batch_add(batch, &record);
    return true;
}

bool why_perf_parse_source_line(WhyFtraceBatch *batch, WhyChars line)
{
    WhyRecord record = {.line = batch->line_count, .kind = WHY_RECORD_SOURCE_LINE};
    WhyChars file = line;
    WhyChars digits;
    int32_t number;
    if (why_chars_take_last(&file, ':', &digits) && why_chars_take_id(&digits, &number) &&
        (digits.at == digits.end || why_chars_equal(digits, WHY_LITERAL(" (inlined)")))) {
        if (!why_chars_equal(file, WHY_LITERAL("??")))
            record.frame.file = why_batch_intern(batch, file);
        record.frame.line = (uint32_t)number;
    } else if (line.at == line.end || line.end[-1] != ']' ||
               memchr(line.at, ' ', why_chars_len(line))) {
        return false;
    }
    why_batch_add(batch, &record);
    return true;
}

/* "cycles" from "cpu_atom/cycles/P", so that the cores of a hybrid processor count together. */
static WhyChars without_unit(WhyChars event)
{
    return why_chars_take_until(&event, WHY_LITERAL("/"), NULL) ? why_chars_take_field(&event, '/')
                                                                : event;
}

void why_perf_parse_sample(WhyFtraceBatch *batch, const WhyFtraceHeader *header, WhyRecord *record)
{
    WhyChars rest = header->rest;
    uint64_t period = 0;
    if (!why_chars_take_number(&rest, &period) || !why_chars_take(&rest, WHY_LITERAL(" ")))
        rest = header->rest;
    why_chars_skip_blanks(&rest);
    WhyChars word = why_chars_take_field(&rest, ' ');
    const WhyChars event = without_unit(why_chars_take_field(&word, ':'));
    const bool counts_time = why_chars_equal(event, WHY_LITERAL("cpu-clock")) ||
                             why_chars_equal(event, WHY_LITERAL("task-clock"));
    record->task = why_batch_intern(batch, header->task);
    record->sample.event = why_batch_intern(batch, event);
    record->sample.interval = counts_time && period < WHY_TIME_LIMIT ? (WhyTime)period : 0;
    why_batch_add(batch, record);
    why_chars_skip_blanks(&rest);
    why_perf_parse_frame(batch, rest);
}

/* The idle task is one thread on each CPU, all with the id 0. */
static WhyTrackId find_thread(WhyBuilder *builder, const WhySchedEvent *event)
{
    if (event->current > 0)
        return why_builder_track_of_tid(builder, event->current);
    WhyId tid = {1, WHY_ID_NEGATIVE};
    if (event->current == 0)
        tid = (WhyId){why_strings_add_printf(why_builder_get_strings(builder), "swapper/%d",
                                             MAX(event->cpu, 0)),
                      WHY_ID_TEXT};
    return why_builder_thread(builder, why_builder_process(builder, (WhyId){0}), tid);
}

bool why_perf_begin_sample(WhyBuilder *builder, WhyPerfSample *sample, const WhyRecord *record,
                           WhyTime time)
{
    sample->is_open = true;
    sample->is_idle = record->event.current == 0;
    sample->event = record->sample.event;
    sample->thread = find_thread(builder, &record->event);
    sample->time = time;
    sample->frames.len = 0;
    return why_builder_describe_samples(builder, sample->thread, record->sample.interval,
                                        WHY_CPU_UNMEASURED) &&
           why_builder_pool_sample_interval(builder, sample->thread);
}

bool why_perf_extend_sample(WhyBuilder *builder, WhyPerfSample *sample, const WhyRecord *record)
{
    if (record->kind == WHY_RECORD_STACK_FRAME)
        return why_column_push(why_builder_get_memory(builder), &sample->frames, record->frame);
    if (sample->frames.len > 0) {
        sample->frames.at[sample->frames.len - 1].file = record->frame.file;
        sample->frames.at[sample->frames.len - 1].line = record->frame.line;
    }
    return true;
}

bool why_perf_end_sample(WhyBuilder *builder, WhyPerfSample *sample)
{
    WhyStackId stack = WHY_NO_STACK;
    for (size_t i = sample->frames.len; i-- > 0;) {
        sample->frames.at[i].idle = sample->is_idle;
        stack = why_builder_stack(builder, stack, &sample->frames.at[i]);
    }
    sample->is_open = false;
    return why_builder_add_sample(builder, sample->thread, sample->time, stack, 1, -1);
}
