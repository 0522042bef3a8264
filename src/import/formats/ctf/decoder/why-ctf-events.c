/* Implements why-ctf-events.h. The table `meanings` maps kernel events to scheduler events. */
#include "why-ctf-events.h"

#include "why-ctf-fields.h"
#include "why-ctf-output.h"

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

/* Where a field is. An event's context holds the fields that the tracer adds to every event. */
typedef enum { NOWHERE, IN_PAYLOAD, IN_CONTEXT, IN_PACKET } FieldScope;

/* A field is looked up by name once for each event class, and then read by its index. */
typedef struct {
    FieldScope scope;
    uint32_t index;
} FieldRef;

typedef struct {
    FieldRef tid;
    FieldRef pid;
} ThreadFields;

struct WhyCtfPlan {
    WhyCtfType type;
    uint32_t class_number;
    const Meaning *meaning;
    ThreadFields target;
    ThreadFields current;
    /* The thread on the CPU, if the tracer records that with every event. */
    ThreadFields running;
    FieldRef cpu;
    FieldRef number;
    FieldRef name;
    FieldRef current_name;
    FieldRef flags;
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

static FieldRef find_field(const bt_event_class *class, FieldScope scope, const char *name,
                           bt_field_class_type type)
{
    const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
    const bt_field_class *const parents[] = {
        [IN_PAYLOAD] = bt_event_class_borrow_payload_field_class_const(class),
        [IN_CONTEXT] = bt_stream_class_borrow_event_common_context_field_class_const(stream),
        [IN_PACKET] = bt_stream_class_borrow_packet_context_field_class_const(stream)};
    const bt_field_class *parent = parents[scope];
    const uint64_t count = name && parent ? bt_field_class_structure_get_member_count(parent) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const bt_field_class_structure_member *member =
            bt_field_class_structure_borrow_member_by_index_const(parent, i);
        const bt_field_class *found =
            bt_field_class_structure_member_borrow_field_class_const(member);
        if (strcmp(bt_field_class_structure_member_get_name(member), name) == 0 &&
            bt_field_class_type_is(bt_field_class_get_type(found), type))
            return (FieldRef){scope, i};
    }
    return (FieldRef){0};
}

/* If the event has a "tid" field, as in LTTng, "pid" is the process. Otherwise a payload's "pid" is
 * the thread. */
static ThreadFields find_thread(const bt_event_class *class, FieldScope scope, const char *prefix)
{
    if (!prefix)
        return (ThreadFields){0};
    g_autofree char *tid_name = g_strconcat(prefix, "tid", NULL);
    g_autofree char *pid_name = g_strconcat(prefix, "pid", NULL);
    const FieldRef tid = find_field(class, scope, tid_name, BT_FIELD_CLASS_TYPE_INTEGER);
    const FieldRef pid = find_field(class, scope, pid_name, BT_FIELD_CLASS_TYPE_INTEGER);
    if (tid.scope)
        return (ThreadFields){tid, pid};
    return (ThreadFields){.tid = scope == IN_PAYLOAD ? pid : tid};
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
    plan->target = find_thread(class, IN_PAYLOAD, meaning->target);
    plan->current = find_thread(class, IN_PAYLOAD, meaning->current);
    plan->running = find_thread(class, IN_PAYLOAD, "perf_");
    if (!plan->running.tid.scope)
        plan->running = find_thread(class, IN_CONTEXT, "");
    plan->name = find_field(class, IN_PAYLOAD, meaning->name, BT_FIELD_CLASS_TYPE_STRING);
    plan->number = find_field(class, IN_PAYLOAD, meaning->number, BT_FIELD_CLASS_TYPE_INTEGER);
    plan->current_name = find_field(class, IN_PAYLOAD, "prev_comm", BT_FIELD_CLASS_TYPE_STRING);
    plan->flags = find_field(class, IN_PAYLOAD, "common_flags", BT_FIELD_CLASS_TYPE_INTEGER);
    plan->cpu = find_field(class, IN_PAYLOAD, "perf_cpu", BT_FIELD_CLASS_TYPE_INTEGER);
    if (!plan->cpu.scope)
        plan->cpu = find_field(class, IN_PACKET, "cpu_id", BT_FIELD_CLASS_TYPE_INTEGER);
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
        plan->running = find_thread(class, IN_CONTEXT, "v");
        plan->name = find_field(class, IN_CONTEXT, "procname", BT_FIELD_CLASS_TYPE_STRING);
    }
    return plan;
}

static const bt_field *get_field(const bt_event *event, FieldRef field)
{
    const bt_field *parent;
    if (field.scope == IN_PAYLOAD)
        parent = bt_event_borrow_payload_field_const(event);
    else if (field.scope == IN_CONTEXT)
        parent = bt_event_borrow_common_context_field_const(event);
    else
        parent = bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event));
    return bt_field_structure_borrow_member_field_by_index_const(parent, field.index);
}

/* WHY_SCHED_NOBODY, which is negative, if the class has no such field. */
static int64_t get_integer(const bt_event *event, FieldRef field)
{
    int64_t value;
    return field.scope && why_ctf_read_integer(get_field(event, field), &value) ? value
                                                                                : WHY_SCHED_NOBODY;
}

static const char *get_string(const bt_event *event, FieldRef field, const char *fallback)
{
    return field.scope ? bt_field_string_get_value(get_field(event, field)) : fallback;
}

static WhyCtfThread get_thread(const bt_event *event, ThreadFields fields)
{
    return (WhyCtfThread){(int32_t)get_integer(event, fields.tid),
                          (int32_t)get_integer(event, fields.pid)};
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

/* The TCP header's fields are directly in the payload of inet_sock_local_*, under network_header
 * from LTTng 2.9 on, and under transport_fields in older, patched tracers. */
static bool read_tcp(const bt_field *payload, WhyCtfSched *sched)
{
    const bt_field *const headers[] = {
        payload,
        why_ctf_get_member(why_ctf_get_member(payload, "network_header"), "transport_header"),
        why_ctf_get_member(payload, "transport_fields"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (why_ctf_read_member(headers[i], "seq", &sched->seq) &&
            why_ctf_read_member(headers[i], "ack_seq", &sched->ack_seq) &&
            why_ctf_read_member(headers[i], "flags", &sched->flags))
            return true;
    return false;
}

static WhySchedContext get_context(const WhyCtfPlan *plan, const bt_event *event)
{
    if (plan->meaning->context != WHY_CONTEXT_NONE || !plan->flags.scope)
        return plan->meaning->context;
    const int64_t flags = get_integer(event, plan->flags);
    return flags & IN_HARD_IRQ  ? WHY_CONTEXT_IRQ
           : flags & IN_SOFTIRQ ? WHY_CONTEXT_SOFTIRQ
                                : WHY_CONTEXT_TASK;
}

static void write_sched(const WhyCtfPlan *plan, const bt_event *event, WhyTime time)
{
    const int64_t number = get_integer(event, plan->number);
    WhyCtfSched sched = {
        .kind = plan->meaning->kind,
        .context = get_context(plan, event),
        .cpu = (int32_t)get_integer(event, plan->cpu),
        .number = (int32_t)CLAMP(number, 0, INT32_MAX),
    };
    sched.current = write_process_of(event, plan->running);
    if (plan->current.tid.scope)
        sched.current = write_process_of(event, plan->current);
    sched.tid = write_process_of(event, plan->target);
    if (sched.kind == WHY_SCHED_SEND || sched.kind == WHY_SCHED_RECEIVE)
        sched.is_tcp = read_tcp(bt_event_borrow_payload_field_const(event), &sched);

    why_ctf_record_begin(WHY_CTF_SCHED, plan->class_number, time);
    why_ctf_record_add(&sched, sizeof sched);
    why_ctf_record_add_text(get_string(event, plan->name, plan->vector));
    why_ctf_record_add_text(get_string(event, plan->current_name, ""));
    why_ctf_record_end();
}

static bool write_instant(const WhyCtfPlan *plan, const bt_event *event, WhyTime time)
{
    const WhyCtfThread thread = get_thread(event, plan->running);
    why_ctf_record_begin(WHY_CTF_INSTANT, plan->class_number, time);
    why_ctf_record_add(&thread, sizeof thread);
    why_ctf_record_add_text(get_string(event, plan->name, ""));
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
