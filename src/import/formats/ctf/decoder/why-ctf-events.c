#include "why-ctf-events.h"

#include "why-ctf-fields.h"
#include "why-ctf-output.h"
#include "why-ctf-values.h"

/* Bits of a tracepoint's common_flags. */
#define IN_HARD_IRQ 0x08
#define IN_SOFTIRQ 0x10

typedef struct {
    /* A glob. */
    const char *event;
    WhySchedKind kind;
    WhySchedContext context;
    /* The fields behind WhySchedEvent's `name` and `number`. */
    const char *name;
    const char *number;
    /* The prefixes of the fields behind WhySchedEvent's `tid` and `current`; see find_thread(). */
    const char *target;
    const char *current;
} Meaning;

/* The first match counts. perf puts "subsystem:" before a name, and LTTng from 2.7 on puts
 * "subsystem_" before some. */
static const Meaning meanings[] = {
    {"sched_switch", WHY_SCHED_SWITCH, .name = "next_comm", "prev_state", "next_", "prev_"},
    {"sched_waking", WHY_SCHED_WAKING, .name = "comm", .target = ""},
    {"sched_ttwu", WHY_SCHED_WAKING, .name = "comm", .target = ""},
    {"sched_wakeup", WHY_SCHED_WAKEUP, .name = "comm", .target = ""},
    {"sched_wakeup_new", WHY_SCHED_WAKEUP_NEW, .name = "comm", .target = ""},
    {"sched_process_fork", WHY_SCHED_FORK, .name = "child_comm", .target = "child_", "parent_"},
    {"sched_process_exec", WHY_SCHED_EXEC, .name = "filename", .target = ""},
    {"sched_process_exit", WHY_SCHED_EXIT, .name = "comm", .target = ""},
    {"sched_stat_runtime", WHY_SCHED_CHARGED, .name = "comm", "runtime", ""},
    {"lttng_statedump_process_state", WHY_SCHED_DUMP, .name = "name", "status", ""},
    {"irq_handler_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_IRQ, "name", "irq"},
    {"irq_handler_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_IRQ, .number = "irq"},
    {"*softirq_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_SOFTIRQ, .number = "vec"},
    {"*softirq_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_SOFTIRQ, .number = "vec"},
    {"*hrtimer_expire_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_HRTIMER},
    {"*hrtimer_expire_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_HRTIMER},
    {"*local_timer_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_TICK},
    {"*local_timer_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_TICK},
    {"*irq_vectors?*_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_IPI},
    {"*irq_vectors?*_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_IPI},
    {"ipi_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_IPI, "reason"},
    {"ipi_exit", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_IPI},
    {"do_IRQ_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_WHOLE_IRQ},
    {"do_IRQ_return", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_WHOLE_IRQ},
    {"netif_receive_skb_internal_entry", WHY_SCHED_ENTER, .context = WHY_CONTEXT_PACKET},
    {"netif_receive_skb_internal_return", WHY_SCHED_LEAVE, .context = WHY_CONTEXT_PACKET},
    {"net_dev_queue", .kind = WHY_SCHED_SEND},
    {"inet_sock_local_out", .kind = WHY_SCHED_SEND},
    {"netif_receive_skb", .kind = WHY_SCHED_RECEIVE},
    {"net_if_receive_skb", .kind = WHY_SCHED_RECEIVE},
    {"inet_sock_local_in", .kind = WHY_SCHED_RECEIVE},
};

typedef struct {
    WhyCtfFieldRef tid;
    WhyCtfFieldRef pid;
} ThreadFields;

struct WhyCtfPlan {
    WhyCtfType type;
    uint32_t class_number;
    const Meaning *meaning;
    ThreadFields target;
    ThreadFields current;
    /* The thread on the CPU, if the tracer records that with every event. */
    ThreadFields running;
    WhyCtfFieldRef cpu;
    WhyCtfFieldRef number;
    WhyCtfFieldRef name;
    WhyCtfFieldRef current_name;
    WhyCtfFieldRef flags;
    /* An interrupt vector has no field for its name, which comes from the event's: "reschedule". */
    char vector[32];
};

static const Meaning *find_meaning(const char *name)
{
    const char *colon = strchr(name, ':');
    for (const Meaning *meaning = meanings; meaning < meanings + G_N_ELEMENTS(meanings); meaning++)
        if (g_pattern_match_simple(meaning->event, name) ||
            (colon && g_pattern_match_simple(meaning->event, colon + 1)))
            return meaning;
    return NULL;
}

/* Beside a "tid", as LTTng has it, a "pid" is the process. Alone, it is the thread. */
static ThreadFields find_thread(const bt_event_class *class, WhyCtfScope scope, const char *prefix)
{
    if (!prefix)
        return (ThreadFields){0};
    g_autofree char *tid_name = g_strconcat(prefix, "tid", NULL);
    g_autofree char *pid_name = g_strconcat(prefix, "pid", NULL);
    const WhyCtfFieldRef tid = why_ctf_find_integer(class, scope, tid_name);
    const WhyCtfFieldRef pid = why_ctf_find_integer(class, scope, pid_name);
    if (tid.scope)
        return (ThreadFields){tid, pid};
    return (ThreadFields){.tid = scope == WHY_CTF_IN_PAYLOAD ? pid : tid};
}

static void name_vector(WhyCtfPlan *plan, const char *event)
{
    const char *subsystem = strstr(event, "irq_vectors");
    const char *start = subsystem ? subsystem + strlen("irq_vectors_") : NULL;
    const char *end = strrchr(event, '_');
    if (start && end > start)
        g_strlcpy(plan->vector, start, MIN(sizeof plan->vector, (size_t)(end - start) + 1));
}

/* False if the class lacks a field that its meaning cannot do without. */
static bool plan_sched(WhyCtfPlan *plan, const bt_event_class *class)
{
    const Meaning *meaning = plan->meaning;
    plan->target = find_thread(class, WHY_CTF_IN_PAYLOAD, meaning->target);
    plan->current = find_thread(class, WHY_CTF_IN_PAYLOAD, meaning->current);
    plan->running = find_thread(class, WHY_CTF_IN_PAYLOAD, "perf_");
    if (!plan->running.tid.scope)
        plan->running = find_thread(class, WHY_CTF_IN_CONTEXT, "");
    plan->name = why_ctf_find_string(class, WHY_CTF_IN_PAYLOAD, meaning->name);
    plan->number = why_ctf_find_integer(class, WHY_CTF_IN_PAYLOAD, meaning->number);
    plan->current_name = why_ctf_find_string(class, WHY_CTF_IN_PAYLOAD, "prev_comm");
    plan->flags = why_ctf_find_integer(class, WHY_CTF_IN_PAYLOAD, "common_flags");
    plan->cpu = why_ctf_find_integer(class, WHY_CTF_IN_PAYLOAD, "perf_cpu");
    if (!plan->cpu.scope)
        plan->cpu = why_ctf_find_integer(class, WHY_CTF_IN_PACKET, "cpu_id");
    name_vector(plan, bt_event_class_get_name(class));
    return (!meaning->target || plan->target.tid.scope) &&
           (!meaning->number || plan->number.scope) &&
           (meaning->kind != WHY_SCHED_SWITCH || plan->current.tid.scope);
}

WhyCtfPlan *why_ctf_plan_new(const bt_event_class *class, bool from_kernel)
{
    static uint32_t classes;
    const char *name = bt_event_class_get_name(class);
    why_ctf_record_write(WHY_CTF_CLASS, 0, 0, name ? name : "");

    WhyCtfPlan *plan = g_new0(WhyCtfPlan, 1);
    plan->class_number = classes++;
    plan->meaning = from_kernel && name ? find_meaning(name) : NULL;
    if (from_kernel) {
        plan->type = plan->meaning && plan_sched(plan, class) ? WHY_CTF_SCHED : WHY_CTF_UNREAD;
    } else {
        plan->type = WHY_CTF_INSTANT;
        plan->running = find_thread(class, WHY_CTF_IN_CONTEXT, "v");
        plan->name = why_ctf_find_string(class, WHY_CTF_IN_CONTEXT, "procname");
    }
    return plan;
}

static WhyCtfThread get_thread(const bt_event *event, ThreadFields fields)
{
    return (WhyCtfThread){why_ctf_get_integer(event, fields.tid),
                          why_ctf_get_integer(event, fields.pid)};
}

/* Returns the tid, after writing a record for its process if the event has that too. */
static int32_t write_process_of(const bt_event *event, ThreadFields fields)
{
    const WhyCtfThread thread = get_thread(event, fields);
    if (thread.tid > 0 && thread.pid > 0) {
        why_ctf_record_begin(WHY_CTF_PROCESS, 0, 0);
        why_ctf_record_add(&thread, sizeof thread);
        why_ctf_record_end();
    }
    return thread.tid;
}

/* The header is at the top in inet_sock_local_*, under network_header from LTTng 2.9, and under
 * transport_fields in older, patched tracers. */
static bool read_tcp(const bt_field *payload, WhyCtfSched *sched)
{
    const bt_field *const headers[] = {
        payload,
        why_ctf_get_member(why_ctf_get_member(payload, "network_header"), "transport_header"),
        why_ctf_get_member(payload, "transport_fields"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (why_ctf_read_integer(why_ctf_get_member(headers[i], "seq"), &sched->seq) &&
            why_ctf_read_integer(why_ctf_get_member(headers[i], "ack_seq"), &sched->ack_seq) &&
            why_ctf_read_integer(why_ctf_get_member(headers[i], "flags"), &sched->flags))
            return true;
    return false;
}

static WhySchedContext get_context(const WhyCtfPlan *plan, const bt_event *event)
{
    if (plan->meaning->context != WHY_CONTEXT_NONE || !plan->flags.scope)
        return plan->meaning->context;
    const int32_t flags = why_ctf_get_integer(event, plan->flags);
    return flags & IN_HARD_IRQ  ? WHY_CONTEXT_IRQ
           : flags & IN_SOFTIRQ ? WHY_CONTEXT_SOFTIRQ
                                : WHY_CONTEXT_TASK;
}

static void write_sched(const WhyCtfPlan *plan, const bt_event *event, WhyTime time)
{
    WhyCtfSched sched = {
        .kind = plan->meaning->kind,
        .context = get_context(plan, event),
        .cpu = why_ctf_get_integer(event, plan->cpu),
        .number = why_ctf_get_amount(event, plan->number),
    };
    sched.current = write_process_of(event, plan->running);
    if (plan->current.tid.scope)
        sched.current = write_process_of(event, plan->current);
    sched.tid = write_process_of(event, plan->target);
    if (sched.kind == WHY_SCHED_SEND || sched.kind == WHY_SCHED_RECEIVE)
        sched.is_tcp = read_tcp(bt_event_borrow_payload_field_const(event), &sched);

    why_ctf_record_begin(WHY_CTF_SCHED, plan->class_number, time);
    why_ctf_record_add(&sched, sizeof sched);
    why_ctf_record_add_text(plan->name.scope ? why_ctf_get_string(event, plan->name)
                                             : plan->vector);
    why_ctf_record_add_text(why_ctf_get_string(event, plan->current_name));
    why_ctf_record_end();
}

static bool write_instant(const WhyCtfPlan *plan, const bt_event *event, WhyTime time)
{
    const WhyCtfThread thread = get_thread(event, plan->running);
    why_ctf_record_begin(WHY_CTF_INSTANT, plan->class_number, time);
    why_ctf_record_add(&thread, sizeof thread);
    why_ctf_record_add_text(why_ctf_get_string(event, plan->name));
    const bt_field *payload = bt_event_borrow_payload_field_const(event);
    const bool is_whole = !payload || why_ctf_add_values(payload);
    why_ctf_record_end();
    return is_whole;
}

bool why_ctf_write_event(const WhyCtfPlan *plan, const bt_event *event, WhyTime time)
{
    if (plan->type == WHY_CTF_INSTANT)
        return write_instant(plan, event, time);
    if (plan->type == WHY_CTF_SCHED)
        write_sched(plan, event, time);
    else
        why_ctf_record_write(WHY_CTF_UNREAD, plan->class_number, time, NULL);
    return true;
}
