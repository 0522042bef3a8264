/* Parses perf's samples. A sample's line either ends in the sampled frame, or is followed by the
 * call chain, with one frame on each line and the leaf first. ftrace's stacks are alike. */
#include "why-ftrace-private.h"

#define KERNEL_ADDRESS_DIGITS 16

/* Takes "(path)" off the end. The path may hold brackets, and so may what comes before it. */
static inline bool take_library(WhyChars *rest, WhyChars *library)
{
    if (rest->at == rest->end || rest->end[-1] != ')')
        return false;
    const char *start = rest->end - 1;
    for (size_t open = 1; open > 0; open--) {
        const char *end = start;
        if (!(start = memrchr(rest->at, '(', end - rest->at)))
            return false;
        for (const char *at = start; (at = memchr(at, ')', end - at)); at++)
            open++;
    }
    *library = (WhyChars){start + 1, rest->end - 1};
    for (rest->end = start; rest->end > rest->at && g_ascii_isspace(rest->end[-1]);)
        rest->end--;
    return true;
}

/* Code without a symbol is known by its library, as in "[libc.so.6]". */
static WhyStr name_after_library(WhyFtraceBatch *batch, WhyChars library)
{
    if (why_chars_begins(library, WHY_LITERAL("[")))
        return why_interner_add(&batch->text, library);
    WhyChars file = library;
    why_chars_take_last(&library, '/', &file);
    const WhyStr name =
        why_strings_add_printf(batch->text.strings, "[%.*s]", (int)why_chars_len(file), file.at);
    batch->text.refused_memory |= name == WHY_NONE;
    return name;
}

static WhyChars choose_category(WhyChars address, WhyChars library)
{
    if (why_chars_begins(library, WHY_LITERAL("[kernel")) ||
        (why_chars_len(address) == KERNEL_ADDRESS_DIGITS &&
         why_chars_begins(address, WHY_LITERAL("ffff"))))
        return WHY_LITERAL("Kernel");
    /* Programs list the code that they compile as they run in /tmp/perf-PID.map. */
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
    why_chars_skip_blanks(&line);
    WhyChars library;
    if (address.at == address.end || line.at == address.end || !take_library(&line, &library))
        return false;
    const WhyChars unknown = WHY_LITERAL("[unknown]");
    const bool in_library =
        !why_chars_equal(library, unknown) && !why_chars_equal(library, WHY_LITERAL("inlined"));
    WhyFtraceRecord record = {.line = batch->line_count, .kind = WHY_FTRACE_STACK_FRAME};
    WhyChars symbol = line;
    WhyChars offset;
    if (!why_chars_take_last(&symbol, '+', &offset) || !why_chars_begins(offset, WHY_LITERAL("0x")))
        symbol = line;
    record.frame.name = line.at == line.end || why_chars_equal(line, unknown)
                            ? name_after_library(batch, library)
                            : why_interner_add(&batch->text, symbol);
    record.frame.library = in_library ? why_interner_add(&batch->text, library) : WHY_STR_EMPTY;
    record.frame.category = why_interner_add(&batch->text, choose_category(address, library));
    why_ftrace_add_record(batch, &record);
    return true;
}

/* The kernel prints "schedule" or "schedule+0x5e/0xd0", and trace-cmd "schedule (ffffffff81a3)". */
void why_ftrace_parse_frame(WhyFtraceBatch *batch, WhyChars line)
{
    WhyChars symbol = why_chars_take_word(&line);
    WhyFtraceRecord record = {.line = batch->line_count, .kind = WHY_FTRACE_STACK_FRAME};
    record.frame.name = why_interner_add(&batch->text, why_chars_take_field(&symbol, '+'));
    record.frame.library = why_interner_add(&batch->text, WHY_LITERAL("[kernel.kallsyms]"));
    record.frame.category = why_interner_add(&batch->text, WHY_LITERAL("Kernel"));
    why_ftrace_add_record(batch, &record);
}

bool why_perf_parse_source_line(WhyFtraceBatch *batch, WhyChars line)
{
    WhyFtraceRecord record = {.line = batch->line_count, .kind = WHY_FTRACE_SOURCE_LINE};
    WhyChars file = line;
    WhyChars digits;
    int32_t number;
    if (why_chars_take_last(&file, ':', &digits) && why_chars_take_id(&digits, &number) &&
        (digits.at == digits.end || why_chars_equal(digits, WHY_LITERAL(" (inlined)")))) {
        if (!why_chars_equal(file, WHY_LITERAL("??")))
            record.frame.file = why_interner_add(&batch->text, file);
        record.frame.line = (uint32_t)number;
    } else if (line.at == line.end || line.end[-1] != ']' ||
               memchr(line.at, ' ', why_chars_len(line))) {
        return false;
    }
    why_ftrace_add_record(batch, &record);
    return true;
}

void why_perf_drop_frame(WhyChars *payload)
{
    WhyChars rest = *payload;
    WhyChars library;
    WhyChars symbol;
    WhyChars address;
    if (!take_library(&rest, &library) || library.at == library.end ||
        (*library.at != '[' && *library.at != '/') || !why_chars_take_last(&rest, ' ', &symbol) ||
        !why_chars_take_last(&rest, ' ', &address) || address.at == address.end)
        return;
    for (const char *digit = address.at; digit < address.end; digit++)
        if (!g_ascii_isxdigit(*digit))
            return;
    while (rest.end > rest.at && rest.end[-1] == ' ')
        rest.end--;
    *payload = rest;
}

WhySchedContext why_perf_find_context(const char *function)
{
    /* The interrupts' entry points are left out on purpose. On the way back through those, the
     * interrupted thread does work of its own. */
    static const struct {
        const char *prefix;
        WhySchedContext context;
    } handlers[] = {
        {"hrtimer_wakeup", WHY_CONTEXT_HRTIMER},
        {"__hrtimer_run_queues", WHY_CONTEXT_HRTIMER},
        {"handle_softirqs", WHY_CONTEXT_SOFTIRQ},
        {"__do_softirq", WHY_CONTEXT_SOFTIRQ},
        {"__softirqentry_text_start", WHY_CONTEXT_SOFTIRQ},
        {"handle_irq_event", WHY_CONTEXT_IRQ},
        {"handle_percpu_devid_irq", WHY_CONTEXT_IRQ},
        {"__common_interrupt", WHY_CONTEXT_IRQ},
        {"__sysvec_", WHY_CONTEXT_IRQ},
        {"__irq_exit_rcu", WHY_CONTEXT_IRQ},
        {"irq_exit", WHY_CONTEXT_IRQ},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (*function == *handlers[i].prefix && g_str_has_prefix(function, handlers[i].prefix))
            return handlers[i].context;
    return WHY_CONTEXT_NONE;
}

/* An event keeps the name that perf prints, except that all kinds of core count together:
 * "cpu_atom/cycles/uP" and "cpu_core/cycles:uP/" both become "cycles:u". */
WhyStr why_perf_name_event(WhyFtraceBatch *batch, WhyChars printed)
{
    WhyChars rest = printed;
    WhyChars pmu;
    /* Each kind of core has its own PMU, with a name such as "cpu_atom" or "armv8_cortex_a55". */
    const bool is_core_pmu =
        why_chars_take_until(&rest, WHY_LITERAL("/"), &pmu) &&
        (why_chars_equal(pmu, WHY_LITERAL("cpu")) || why_chars_begins(pmu, WHY_LITERAL("cpu_")) ||
         why_chars_begins(pmu, WHY_LITERAL("armv")) ||
         why_chars_begins(pmu, WHY_LITERAL("apple_")));
    if (!is_core_pmu)
        return why_interner_add(&batch->text, printed);
    WhyChars name = {rest.at, rest.at};
    while (name.end < rest.end && *name.end != '/' && *name.end != ':')
        name.end++;
    char levels[sizeof ":ukh"] = ":";
    size_t len = 1;
    for (const char *level = "ukh"; *level; level++)
        if (memchr(name.end, *level, rest.end - name.end))
            levels[len++] = *level;
    const WhyStr event = why_strings_add_printf(
        batch->text.strings, "%.*s%s", (int)why_chars_len(name), name.at, len > 1 ? levels : "");
    batch->text.refused_memory |= event == WHY_NONE;
    return event;
}
