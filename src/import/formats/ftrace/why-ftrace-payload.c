/* What follows a line's header: finds the event by its name, and reads the scheduler's payloads. */
#include "why-ftrace-private.h"

/* The builder takes prev_state as the kernel's number. This is an idle kernel thread's in older
 * kernels. Unlike today's 0x80, it counts as asleep under both of the builder's sets of rules,
 * why-own-rules.c and why-trace-compass-rules.c. */
#define STATE_IDLE 0x402

static inline bool take_state(WhyChars *rest, int32_t *state)
{
    /* "W" is trace-cmd's own letter for the bit that now means idle. */
    static const struct {
        char letter;
        int32_t state;
    } letters[] = {{'S', 0x1},  {'R', 0},    {'D', 0x2},  {'I', STATE_IDLE},
                   {'T', 0x4},  {'t', 0x4},  {'P', 0x4},  {'X', 0x10},
                   {'x', 0x10}, {'Z', 0x10}, {'W', 0x80}, {'K', 0x80}};
    if (why_chars_take_id(rest, state))
        return true;
    for (size_t i = 0; rest->at < rest->end && i < G_N_ELEMENTS(letters); i++) {
        if (letters[i].letter == *rest->at) {
            *state = why_chars_begins(*rest, WHY_LITERAL("D|N")) ? STATE_IDLE : letters[i].state;
            rest->at++;
            return true;
        }
    }
    return false;
}

/* Takes a name, `key`, a tid and a blank, as in "bash pid=12 ". The name itself may contain
 * `key`. */
G_ALWAYS_INLINE static inline bool take_task(WhyFtraceBatch *batch, WhyChars *rest, WhyChars key,
                                             WhyStr *name, int32_t *tid)
{
    const char *start = rest->at;
    for (WhyChars before; why_chars_take_until(rest, key, &before);) {
        if (why_chars_take_id(rest, tid) && why_chars_take(rest, WHY_LITERAL(" "))) {
            *name = why_interner_add(&batch->text, (WhyChars){start, before.end});
            return true;
        }
    }
    return false;
}

/* trace-cmd's and perf's "name:tid [priority]", which ends at the last bracket. */
static bool parse_short_task(WhyFtraceBatch *batch, WhyChars text, WhyStr *name, int32_t *tid)
{
    WhyChars priority;
    WhyChars digits;
    if (!why_chars_take_last(&text, '[', &priority) || !why_chars_take_last(&text, ':', &digits) ||
        !why_chars_take_id(&digits, tid))
        return false;
    *name = why_interner_add(&batch->text, text);
    return true;
}

static inline bool parse_switch(WhyFtraceBatch *batch, WhyChars rest, WhySchedEvent *event)
{
    if (why_chars_take(&rest, WHY_LITERAL("prev_comm=")))
        return take_task(batch, &rest, WHY_LITERAL(" prev_pid="), &event->current_name,
                         &event->current) &&
               why_chars_take_until(&rest, WHY_LITERAL("prev_state="), NULL) &&
               take_state(&rest, &event->number) &&
               why_chars_take_until(&rest, WHY_LITERAL("next_comm="), NULL) &&
               take_task(batch, &rest, WHY_LITERAL(" next_pid="), &event->name, &event->tid);
    WhyChars leaving;
    WhyChars state;
    return why_chars_take_until(&rest, WHY_LITERAL(" ==> "), &leaving) &&
           why_chars_take_last(&leaving, ' ', &state) && take_state(&state, &event->number) &&
           parse_short_task(batch, leaving, &event->current_name, &event->current) &&
           parse_short_task(batch, rest, &event->name, &event->tid);
}

static inline bool parse_target(WhyFtraceBatch *batch, WhyChars *rest, WhySchedEvent *event)
{
    return why_chars_take(rest, WHY_LITERAL("comm="))
               ? take_task(batch, rest, WHY_LITERAL(" pid="), &event->name, &event->tid)
               : parse_short_task(batch, *rest, &event->name, &event->tid);
}

static inline bool take_keyed(WhyChars *rest, WhyChars key, int32_t *number)
{
    return why_chars_take(rest, key) && why_chars_take_id(rest, number);
}

static inline bool parse_sched(WhyFtraceBatch *batch, WhyChars rest, WhySchedEvent *event)
{
    WhyChars name;
    uint64_t runtime;
    switch (event->kind) {
    case WHY_SCHED_SWITCH:
        return parse_switch(batch, rest, event);
    case WHY_SCHED_WAKING:
    case WHY_SCHED_WAKEUP:
    case WHY_SCHED_WAKEUP_NEW:
    case WHY_SCHED_EXIT:
        return parse_target(batch, &rest, event);
    case WHY_SCHED_FORK:
        if (!why_chars_take_until(&rest, WHY_LITERAL(" child_comm="), NULL) ||
            !why_chars_take_until(&rest, WHY_LITERAL(" child_pid="), &name))
            return false;
        event->name = why_interner_add(&batch->text, name);
        return why_chars_take_id(&rest, &event->tid);
    case WHY_SCHED_EXEC:
        return why_chars_take(&rest, WHY_LITERAL("filename=")) &&
               take_task(batch, &rest, WHY_LITERAL(" pid="), &event->name, &event->tid);
    case WHY_SCHED_BLOCKED_REASON:
        if (!take_keyed(&rest, WHY_LITERAL("pid="), &event->tid) ||
            !take_keyed(&rest, WHY_LITERAL(" iowait="), &event->number) ||
            !why_chars_take(&rest, WHY_LITERAL(" caller=")))
            return false;
        event->name = why_interner_add(&batch->text, why_chars_take_field(&rest, '+'));
        return true;
    case WHY_SCHED_CHARGED:
        if (!parse_target(batch, &rest, event) || !why_chars_take(&rest, WHY_LITERAL("runtime=")) ||
            !why_chars_take_number(&rest, &runtime))
            return false;
        /* add_timed() subtracts this CPU time from the line's time, to get when the run began. */
        event->number = (int32_t)MIN(runtime, INT32_MAX);
        event->name = WHY_STR_EMPTY;
        return true;
    case WHY_SCHED_ENTER:
        if (event->context != WHY_CONTEXT_IRQ)
            return event->context != WHY_CONTEXT_SOFTIRQ ||
                   take_keyed(&rest, WHY_LITERAL("vec="), &event->number);
        if (!take_keyed(&rest, WHY_LITERAL("irq="), &event->number))
            return false;
        if (why_chars_take(&rest, WHY_LITERAL(" name=")))
            event->name = why_interner_add(&batch->text, rest);
        return true;
    default:
        return true;
    }
}

typedef struct {
    const char *name;
    size_t name_len;
    WhyFtraceRecordKind kind;
    WhySchedKind sched;
    WhySchedContext context;
    WhyGpuJobStage stage;
    WhyGpuJobFamily family;
    /* The payload holds more than is parsed from it, so the event is also shown as an instant. */
    bool also_instant;
} KnownTracepoint;

#define NAMED(text, record) .name = (text), .name_len = sizeof(text) - 1, .kind = (record)
#define SCHED(text, what) NAMED(text, WHY_FTRACE_SCHED), .sched = (what)
#define ENTER(text, what) SCHED(text, WHY_SCHED_ENTER), .context = (what)
#define LEAVE(text, what) SCHED(text, WHY_SCHED_LEAVE), .context = (what)
#define JOB(text, what, whose) NAMED(text, WHY_FTRACE_GPU), .stage = (what), .family = (whose)

/* The most common come first. why_ftrace_parse_event() relies on sched_switch being entry 0. */
static const KnownTracepoint known_events[] = {
    {SCHED("sched_switch", WHY_SCHED_SWITCH)},
    {SCHED("sched_waking", WHY_SCHED_WAKING)},
    {SCHED("sched_wakeup", WHY_SCHED_WAKEUP)},
    {NAMED("tracing_mark_write", WHY_FTRACE_MARKER)},
    {NAMED("print", WHY_FTRACE_MARKER)},
    {NAMED("0", WHY_FTRACE_MARKER)},
    {SCHED("sched_stat_runtime", WHY_SCHED_CHARGED)},
    {ENTER("softirq_entry", WHY_CONTEXT_SOFTIRQ)},
    {LEAVE("softirq_exit", WHY_CONTEXT_SOFTIRQ)},
    {ENTER("irq_handler_entry", WHY_CONTEXT_IRQ)},
    {LEAVE("irq_handler_exit", WHY_CONTEXT_IRQ)},
    {ENTER("hrtimer_expire_entry", WHY_CONTEXT_HRTIMER)},
    {LEAVE("hrtimer_expire_exit", WHY_CONTEXT_HRTIMER)},
    {ENTER("local_timer_entry", WHY_CONTEXT_TICK)},
    {LEAVE("local_timer_exit", WHY_CONTEXT_TICK)},
    {ENTER("reschedule_entry", WHY_CONTEXT_IPI)},
    {LEAVE("reschedule_exit", WHY_CONTEXT_IPI)},
    {ENTER("call_function_single_entry", WHY_CONTEXT_IPI)},
    {LEAVE("call_function_single_exit", WHY_CONTEXT_IPI)},
    {ENTER("call_function_entry", WHY_CONTEXT_IPI)},
    {LEAVE("call_function_exit", WHY_CONTEXT_IPI)},
    {ENTER("irq_work_entry", WHY_CONTEXT_IPI)},
    {LEAVE("irq_work_exit", WHY_CONTEXT_IPI)},
    {ENTER("ipi_entry", WHY_CONTEXT_IPI)},
    {LEAVE("ipi_exit", WHY_CONTEXT_IPI)},
    {SCHED("sched_blocked_reason", WHY_SCHED_BLOCKED_REASON)},
    {SCHED("sched_wakeup_new", WHY_SCHED_WAKEUP_NEW)},
    {SCHED("sched_process_fork", WHY_SCHED_FORK)},
    {SCHED("sched_process_exec", WHY_SCHED_EXEC), .also_instant = true},
    {SCHED("sched_process_exit", WHY_SCHED_EXIT)},
    {NAMED("binder_transaction", WHY_FTRACE_BINDER_SENT)},
    {NAMED("binder_transaction_received", WHY_FTRACE_BINDER_RECEIVED)},
    {JOB("drm_sched_job_queue", WHY_GPU_JOB_QUEUED, WHY_GPU_JOBS_DRM)},
    {JOB("drm_sched_job_run", WHY_GPU_JOB_HANDED_OVER, WHY_GPU_JOBS_DRM)},
    {JOB("drm_sched_job_done", WHY_GPU_JOB_DONE, WHY_GPU_JOBS_DRM)},
    {JOB("drm_sched_job_add_dep", WHY_GPU_JOB_DEPENDS, WHY_GPU_JOBS_DRM)},
    {JOB("drm_sched_job_unschedulable", WHY_GPU_JOB_DEPENDS, WHY_GPU_JOBS_DRM)},
    {JOB("drm_sched_job", WHY_GPU_JOB_QUEUED, WHY_GPU_JOBS_DRM_BY_ADDRESS)},
    {JOB("drm_run_job", WHY_GPU_JOB_HANDED_OVER, WHY_GPU_JOBS_DRM_BY_ADDRESS)},
    {JOB("drm_sched_process_job", WHY_GPU_JOB_DONE, WHY_GPU_JOBS_DRM_BY_ADDRESS)},
    {JOB("drm_sched_job_wait_dep", WHY_GPU_JOB_DEPENDS, WHY_GPU_JOBS_DRM_BY_ADDRESS)},
    {JOB("amdgpu_cs_ioctl", WHY_GPU_JOB_QUEUED, WHY_GPU_JOBS_AMDGPU)},
    {JOB("amdgpu_sched_run_job", WHY_GPU_JOB_HANDED_OVER, WHY_GPU_JOBS_AMDGPU)},
    {JOB("dma_fence_signaled", WHY_GPU_JOB_DONE, WHY_GPU_JOBS_AMDGPU), .also_instant = true},
    {JOB("fence_signaled", WHY_GPU_JOB_DONE, WHY_GPU_JOBS_AMDGPU), .also_instant = true},
    {JOB("drm_vblank_event", WHY_GPU_JOB_VBLANK, WHY_GPU_JOBS_DRM)},
};

static inline const KnownTracepoint *find_known(WhyChars name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_events); i++)
        if (known_events[i].name_len == why_chars_len(name) &&
            known_events[i].name[known_events[i].name_len - 1] == name.end[-1] &&
            memcmp(known_events[i].name, name.at, known_events[i].name_len) == 0)
            return &known_events[i];
    return NULL;
}

/* "transaction=5 dest_proc=8 reply=0 flags=0x11", of which only the first is needed. */
static bool parse_binder(WhyChars rest, WhyFtraceRecord *record)
{
    if (!why_chars_take(&rest, WHY_LITERAL("transaction=")) ||
        !why_chars_take_number(&rest, &record->instant.binder_id))
        return false;
    WhyChars flags = rest;
    uint64_t bits = 0;
    if (why_chars_take_until(&flags, WHY_LITERAL(" flags=0x"), NULL))
        for (; flags.at < flags.end && g_ascii_isxdigit(*flags.at); flags.at++)
            bits = bits << 4 | (uint64_t)g_ascii_xdigit_value(*flags.at);
    record->binder_role =
        record->kind == WHY_FTRACE_BINDER_RECEIVED
            ? WHY_BINDER_RECEIVED
            : why_binder_role(why_chars_take_until(&rest, WHY_LITERAL(" reply=1"), NULL), bits);
    return true;
}

static inline bool parse_known(WhyFtraceBatch *batch, const KnownTracepoint *known,
                               WhyChars payload, WhyFtraceRecord *record)
{
    record->kind = known->kind;
    if (known->kind == WHY_FTRACE_SCHED) {
        record->event.kind = known->sched;
        if (known->context != WHY_CONTEXT_NONE)
            record->event.context = known->context;
        return parse_sched(batch, payload, &record->event);
    }
    if (known->kind == WHY_FTRACE_MARKER)
        return why_atrace_parse(&batch->text, payload, &record->marker);
    if (known->kind != WHY_FTRACE_GPU)
        return parse_binder(payload, record);
    WhyGpuJobEvent job = {.tid = record->event.current,
                          .task = record->task,
                          .stage = known->stage,
                          .family = known->family};
    if (!why_ftrace_parse_job(batch, payload, &job))
        return false;
    record->job = (uint32_t)batch->jobs.len;
    batch->text.refused_memory |= !why_column_push(batch->text.memory, &batch->jobs, job);
    return true;
}

/* System calls have no colon: "sys_close(fd: 3)", "sys_close -> 0x0". */
static inline WhyChars take_name(WhyChars *rest)
{
    WhyChars name = {rest->at, rest->at};
    while (name.end < rest->end && *name.end != ':' && *name.end != ' ' && *name.end != '(')
        name.end++;
    rest->at = name.end < rest->end && *name.end == ':' ? name.end + 1 : name.end;
    return name;
}

static inline WhyFtraceRecord begin_record(WhyFtraceBatch *batch, const WhyFtraceHeader *header,
                                           WhyFtraceRecordKind kind)
{
    return (WhyFtraceRecord){.event = {.time = header->time,
                                       .cpu = header->cpu,
                                       .current = header->tid,
                                       .context = header->context,
                                       .tid = WHY_SCHED_NOBODY},
                             .pid = header->pid,
                             .line = batch->line_count,
                             .kind = kind};
}

/* `payload` follows "PERF_RECORD_". */
static void parse_perf_record(WhyFtraceBatch *batch, const WhyFtraceHeader *header,
                              WhyChars payload)
{
    const WhyChars name = take_name(&payload);
    const bool is_cpu_wide = why_chars_equal(name, WHY_LITERAL("SWITCH_CPU_WIDE"));
    WhyFtraceRecord record = begin_record(batch, header, WHY_FTRACE_PERF_SWITCH);
    record.task = why_interner_add(&batch->text, header->task);
    why_chars_skip_blanks(&payload);
    if (why_chars_begins(name, WHY_LITERAL("LOST"))) {
        record.kind = WHY_FTRACE_SCHED;
        record.event.kind = WHY_SCHED_LOST;
    } else if (why_chars_equal(name, WHY_LITERAL("EXIT"))) {
        record.kind = WHY_FTRACE_PERF_EXIT;
    } else if (!is_cpu_wide && !why_chars_equal(name, WHY_LITERAL("SWITCH"))) {
        /* Other records, such as COMM and MMAP, are not read. perf gives many of them time 0. */
        why_ftrace_add_problem(batch, WHY_PROBLEM_UNREAD_EVENT);
        return;
    } else if (!why_perf_parse_switch(payload, is_cpu_wide, &record)) {
        why_ftrace_add_problem(batch, WHY_PROBLEM_UNREADABLE_LINE);
        return;
    }
    why_ftrace_add_record(batch, &record);
}

/* Takes a tracepoint's "[period] system:name:" and returns true. The name may be followed by perf's
 * settings, as in "sched:sched_switch/call-graph=fp/:". Any other line is a sample: this adds the
 * sample, and the stack frame at the end of its line if any, and returns false. */
static bool take_perf_name(WhyFtraceBatch *batch, const WhyFtraceHeader *header, WhyChars *rest,
                           WhyChars *system, WhyChars *name)
{
    WhyChars printed = why_chars_take_word(rest);
    WhyChars word = printed;
    uint64_t period;
    if (why_chars_take_number(&word, &period) && word.at == word.end)
        printed = why_chars_take_word(rest);
    else
        period = 1;
    word = why_chars_take_field(&(WhyChars){printed.at, printed.end}, '/');
    *system = why_chars_take_field(&word, ':');
    *name = why_chars_take_field(&word, ':');
    /* A sample's event may have modifiers after a colon, as in "cycles:u" or "cpu-clock:pppH". */
    for (const char *at = name->at; at < name->end; at++)
        if (!strchr("ukhpPGHIDSW", *at))
            return true;

    if (printed.at < printed.end && printed.end[-1] == ':')
        printed.end--;
    WhyFtraceRecord record = begin_record(batch, header, WHY_FTRACE_SAMPLE);
    record.task = why_interner_add(&batch->text, header->task);
    record.sample.event = why_perf_name_event(batch, printed);
    record.sample.period = period;
    why_ftrace_add_record(batch, &record);
    why_perf_parse_frame(batch, *rest);
    return false;
}

static inline void add_instant(WhyFtraceBatch *batch, WhyFtraceRecord *record, WhyChars system,
                               WhyChars name, WhyChars payload)
{
    record->instant.name = why_interner_add(&batch->text, name);
    record->instant.category = why_interner_add(&batch->text, system);
    if (payload.at < payload.end)
        why_interner_add_arg(&batch->text, &record->instant.args, WHY_LITERAL("payload"), payload);
    why_ftrace_add_record(batch, record);
}

void why_ftrace_parse_event(WhyFtraceBatch *batch, const WhyFtraceHeader *header)
{
    WhyChars payload = header->rest;
    WhyChars system = WHY_LITERAL("ftrace");
    WhyChars name = header->from_perf ? payload : take_name(&payload);
    WhyFtraceRecord record = begin_record(batch, header, WHY_FTRACE_KERNEL_STACK);
    if (header->from_perf) {
        if (why_chars_take(&payload, WHY_LITERAL("PERF_RECORD_"))) {
            parse_perf_record(batch, header, payload);
            return;
        }
        if (!take_perf_name(batch, header, &payload, &system, &name))
            return;
        why_perf_drop_frame(&payload);
    }
    /* A tracepoint is of no use without its CPU. */
    if (header->cpu == WHY_SCHED_NOBODY) {
        why_ftrace_add_problem(batch, WHY_PROBLEM_UNREADABLE_LINE);
        return;
    }
    /* "<stack trace>" and "<user stack trace>", and trace-cmd's names for them. */
    if (why_chars_equal(name, WHY_LITERAL("<user")) ||
        why_chars_equal(name, WHY_LITERAL("user_stack")))
        record.kind = WHY_FTRACE_USER_STACK;
    if (!header->from_perf &&
        (record.kind == WHY_FTRACE_USER_STACK || why_chars_begins(name, WHY_LITERAL("<")) ||
         why_chars_equal(name, WHY_LITERAL("kernel_stack")))) {
        why_ftrace_add_record(batch, &record);
        return;
    }
    why_chars_skip_blanks(&payload);

    const KnownTracepoint *known = find_known(name);
    /* A switch has the thread's name in its payload. */
    const bool is_switch = known == known_events;
    record.task = is_switch ? WHY_STR_EMPTY : why_interner_add(&batch->text, header->task);
    if (known && parse_known(batch, known, payload, &record)) {
        if (record.kind == WHY_FTRACE_BINDER_SENT || record.kind == WHY_FTRACE_BINDER_RECEIVED) {
            add_instant(batch, &record, system, name, payload);
            return;
        }
        why_ftrace_add_record(batch, &record);
        if (!known->also_instant)
            return;
    } else if (known) {
        why_ftrace_add_problem(batch, WHY_PROBLEM_ODD_PAYLOAD);
    }
    record = begin_record(batch, header, WHY_FTRACE_INSTANT);
    record.task = why_interner_add(&batch->text, header->task);
    add_instant(batch, &record, system, name, payload);
}
