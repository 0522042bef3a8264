/* Implements why-convention.h: checks an event's arguments, and calls the builder for its name. */
#include "why-convention.h"

#include "why-frame-builder.h"
#include "why-gpu-builder.h"
#include "why-gpu.h"
#include "why-lock-builder.h"

#define MICROSECOND_SCALE 3

/* The task stamps come first, with the numbers that WhyStamp gives them. */
typedef enum {
    DEPENDS = WHY_STAMPS,
    WAIT_BEGIN,
    WAIT_END,
    FRAME_BEGIN,
    FRAME_END,
    GPU_QUEUE,
    GPU_BEGIN,
    GPU_END,
    GPU_SIGNAL,
    GPU_WAIT,
    GPU_FRAME,
    GPU_FLIP,
    GPU_VSYNC,
    /* These are in the order of WhyLockAction. */
    LOCK_WAIT,
    LOCK_ACQUIRED,
    LOCK_ABANDONED,
    LOCK_RELEASED,
    NAMES
} EventName;

static const char *const names[NAMES] = {
    "task.created",   "task.launched",  "task.scheduled", "task.started", "task.finished",
    "task.completed", "task.destroyed", "task.depends",   "wait.begin",   "wait.end",
    "frame.begin",    "frame.end",      "gpu.queue",      "gpu.begin",    "gpu.end",
    "gpu.signal",     "gpu.wait",       "gpu.frame",      "gpu.flip",     "gpu.vsync",
    "lock.wait",      "lock.acquired",  "lock.abandoned", "lock.released"};

typedef enum {
    ID,
    NAME,
    SIZE,
    PINNED,
    ON,
    TASKS,
    QUEUE,
    VALUE,
    TYPE,
    GPU,
    INDEX,
    SUBMITTED,
    BY,
    NUMBER,
    TIME,
    SHARED,
    LOCK,
    HOLDER,
    KEYS
} EventKey;

static const char *const keys[KEYS] = {"id",    "name",   "size", "pinned", "on",    "tasks",
                                       "queue", "value",  "type", "gpu",    "index", "submitted",
                                       "by",    "number", "time", "shared", "lock",  "holder"};

G_STATIC_ASSERT(NAMES == WHY_CONVENTION_NAMES && KEYS == WHY_CONVENTION_KEYS);

typedef struct {
    WhyBuilder *builder;
    WhyGroupId process;
    WhyTimePoint point;
    /* A bit for each EventKey that the event has. Only those `values` are set. */
    unsigned present;
    WhyArg values[KEYS];
    /* A reader at the first member of "tasks". */
    WhyArgReader tasks;
    bool *is_malformed;
} ConventionEvent;

bool why_convention_init(WhyConvention *convention, WhyBuilder *builder)
{
    convention->builder = builder;
    bool ok = (convention->category = why_builder_intern(builder, "whylate")) != WHY_NONE &&
              (convention->copy_category = why_builder_intern(builder, "whylate.task")) != WHY_NONE;
    for (size_t i = 0; ok && i < NAMES; i++)
        ok = (convention->names[i] = why_builder_intern(builder, names[i])) != WHY_NONE;
    for (size_t i = 0; ok && i < KEYS; i++)
        ok = (convention->keys[i] = why_builder_intern(builder, keys[i])) != WHY_NONE;
    return ok;
}

bool why_convention_is_timeless(const WhyConvention *convention, WhyStr name)
{
    return name == convention->names[GPU_QUEUE];
}

static const WhyArg *get_arg(const ConventionEvent *event, EventKey key)
{
    return event->present & 1U << key ? &event->values[key] : NULL;
}

static WhyStr text_of(const ConventionEvent *event, const WhyArg *arg)
{
    char buffer[WHY_ARG_TEXT_SIZE];
    if (!arg)
        return WHY_STR_EMPTY;
    return arg->interned != WHY_NONE
               ? arg->interned
               : why_builder_intern(event->builder, why_arg_format(arg, buffer));
}

static bool read_id(const ConventionEvent *event, const WhyArg *arg, WhyId *id)
{
    if (!arg)
        return false;
    *id = (WhyId){arg->magnitude,
                  arg->type == WHY_ARG_NEGATIVE_INTEGER ? WHY_ID_NEGATIVE : WHY_ID_DECIMAL};
    if (arg->type != WHY_ARG_STRING)
        return arg->type == WHY_ARG_NEGATIVE_INTEGER || why_arg_get_count(arg, &id->value);
    if (!why_id_parse_number(arg->text, strlen(arg->text), id))
        *id = (WhyId){text_of(event, arg), WHY_ID_TEXT};
    return true;
}

static bool read_count(const ConventionEvent *event, EventKey key, uint64_t *count)
{
    return get_arg(event, key) && why_arg_get_count(get_arg(event, key), count);
}

/* True, "true" and any count but 0 are true. */
static bool read_flag(const ConventionEvent *event, EventKey key)
{
    const WhyArg *arg = get_arg(event, key);
    uint64_t flag = arg && (arg->type == WHY_ARG_TRUE || g_strcmp0(arg->text, "true") == 0);
    read_count(event, key, &flag);
    return flag;
}

/* Reads microseconds. WHY_TIME_NONE if the key is absent or no number. */
static WhyTime read_time(const ConventionEvent *event, EventKey key)
{
    char buffer[WHY_ARG_TEXT_SIZE];
    WhyTime time;
    const char *text = get_arg(event, key) ? why_arg_format(get_arg(event, key), buffer) : "";
    const char *end = why_time_scan(text, MICROSECOND_SCALE, &time);
    return end && !*end ? time : WHY_TIME_NONE;
}

/* Reads the id of another thread or queue of the process. False if there is none. If it is true and
 * `track` is WHY_NONE, memory was refused. */
static bool read_track(const ConventionEvent *event, EventKey key, WhyTrackId *track)
{
    WhyId id;
    if (!read_id(event, get_arg(event, key), &id))
        return false;
    *track = why_builder_thread(event->builder, event->process, id);
    return true;
}

/* Returns true, as a malformed event does not stop the import. */
static bool malformed(const ConventionEvent *event)
{
    return *event->is_malformed = true;
}

static bool stamp_task(const ConventionEvent *event, WhyStamp stamp)
{
    WhyId id;
    if (!read_id(event, get_arg(event, ID), &id))
        return malformed(event);
    if (event->present == 1U << ID)
        return why_builder_stamp_task(event->builder, id, stamp, event->point, NULL);
    WhyTaskFacts facts = {.name = text_of(event, get_arg(event, NAME))};
    read_count(event, SIZE, &facts.size);
    facts.pinned = read_flag(event, PINNED);
    return why_builder_stamp_task(event->builder, id, stamp, event->point, &facts);
}

static bool begin_wait(ConventionEvent *event)
{
    WhyBuilder *builder = event->builder;
    WhyTrackId queue;
    uint64_t value;
    WhyId id;
    /* Even a malformed wait is begun. Otherwise its "wait.end" would close the enclosing wait. */
    if (!why_builder_begin_wait(builder, event->point))
        return false;
    if (read_count(event, VALUE, &value) && read_track(event, QUEUE, &queue))
        return why_builder_await_fence(builder, queue, value);
    if (get_arg(event, LOCK) && !get_arg(event, TASKS)) {
        WhyTrackId holder = WHY_NONE;
        return (!read_track(event, HOLDER, &holder) || holder != WHY_NONE) &&
               why_builder_await_lock(builder, text_of(event, get_arg(event, LOCK)), holder);
    }
    if (read_id(event, get_arg(event, TASKS), &id))
        return why_builder_await_task(builder, id);
    if (!get_arg(event, TASKS) || get_arg(event, TASKS)->type != WHY_ARG_ARRAY)
        return malformed(event);
    bool ok = true;
    for (WhyArg member; ok && why_args_next(&event->tasks, &member) && member.depth > 0;)
        ok = read_id(event, &member, &id) ? why_builder_await_task(builder, id) : malformed(event);
    return ok;
}

static bool act_on_lock(const ConventionEvent *event, WhyLockAction action)
{
    WhyLockEvent act = {.point = event->point,
                        .process = event->process,
                        .name = text_of(event, get_arg(event, NAME)),
                        .action = action,
                        .shared = read_flag(event, SHARED)};
    return read_id(event, get_arg(event, ID), &act.lock)
               ? why_builder_add_lock_event(event->builder, &act)
               : malformed(event);
}

static bool declare_queue(const ConventionEvent *event)
{
    const char *type = get_arg(event, TYPE) && get_arg(event, TYPE)->type == WHY_ARG_STRING
                           ? get_arg(event, TYPE)->text
                           : "";
    uint64_t gpu = 0;
    uint64_t index = 0;
    read_count(event, GPU, &gpu);
    read_count(event, INDEX, &index);
    WhyQueueKey key = {0, (uint32_t)MIN(gpu, UINT32_MAX), (uint32_t)MIN(index, UINT32_MAX)};
    while (key.type < WHY_QUEUE_OTHER &&
           g_ascii_strcasecmp(type, why_queue_type_get_id(key.type)) != 0)
        key.type++;
    return why_builder_declare_queue(event->builder, event->point.thread, key);
}

static bool apply(ConventionEvent *event, EventName name)
{
    WhyBuilder *builder = event->builder;
    const WhyTrackId queue = event->point.thread;
    const WhyTime time = event->point.time;
    WhyTrackId other = WHY_NONE;
    uint64_t value;
    WhyId id;
    WhyId on;
    switch (name) {
    case DEPENDS:
        if (!read_id(event, get_arg(event, ID), &id) || !read_id(event, get_arg(event, ON), &on))
            return malformed(event);
        return why_builder_add_dependency(builder, id, on, event->point);
    case WAIT_BEGIN:
        return begin_wait(event);
    case WAIT_END:
        return why_builder_end_wait(builder, event->point);
    case FRAME_BEGIN:
    case FRAME_END:
        return why_builder_mark_frame(builder, WHY_STR_EMPTY, event->point, name == FRAME_BEGIN);
    case GPU_QUEUE:
        return declare_queue(event);
    case GPU_BEGIN:
        return (!read_track(event, BY, &other) || other != WHY_NONE) &&
               why_builder_begin_gpu_work(builder, queue, time,
                                          (WhySubmit){read_time(event, SUBMITTED), other});
    case GPU_END:
        return why_builder_end_gpu_work(builder, queue, time);
    case GPU_SIGNAL:
        if (!read_count(event, VALUE, &value))
            return malformed(event);
        return why_builder_enqueue_signal(builder, queue, time, value);
    case GPU_WAIT:
        if (!read_count(event, VALUE, &value) || !read_track(event, QUEUE, &other))
            return malformed(event);
        return why_builder_enqueue_wait(builder, queue, time, other, value);
    case GPU_FRAME: {
        const int64_t number =
            read_count(event, NUMBER, &value) ? (int64_t)MIN(value, INT64_MAX) : -1;
        const WhyTime stated = read_time(event, TIME);
        return why_builder_end_gpu_frame(
            builder, queue, (WhyFrameBoundary){time, number, stated < 0 ? WHY_TIME_NONE : stated});
    }
    case GPU_FLIP:
        return why_builder_add_display_event(builder, queue, time, WHY_DISPLAY_FLIP);
    case GPU_VSYNC:
        return why_builder_add_display_event(builder, queue, time, WHY_DISPLAY_VSYNC);
    case LOCK_WAIT:
    case LOCK_ACQUIRED:
    case LOCK_ABANDONED:
    case LOCK_RELEASED:
        return act_on_lock(event, (WhyLockAction)(name - LOCK_WAIT));
    default:
        return name < DEPENDS ? stamp_task(event, (WhyStamp)name) : malformed(event);
    }
}

static unsigned find_word(const WhyStr *words, unsigned len, WhyStr word)
{
    unsigned index = 0;
    while (index < len && words[index] != word)
        index++;
    return index;
}

bool why_convention_apply(const WhyConvention *convention, WhyGroupId process, WhyTimePoint point,
                          WhyStr name_text, WhyArgReader args, bool *is_malformed)
{
    /* `values` is not zeroed, as this runs seven times for every task. */
    ConventionEvent event;
    event.builder = convention->builder;
    event.process = process;
    event.point = point;
    event.present = 0;
    event.tasks = (WhyArgReader){0};
    event.is_malformed = is_malformed;
    *is_malformed = false;
    for (WhyArg arg; why_args_next(&args, &arg);) {
        const EventKey key = arg.depth == 0 && arg.type != WHY_ARG_NULL
                                 ? find_word(convention->keys, KEYS, arg.key)
                                 : KEYS;
        if (key == KEYS)
            continue;
        event.present |= 1U << key;
        event.values[key] = arg;
        if (key == TASKS)
            event.tasks = args;
    }
    return apply(&event, find_word(convention->names, NAMES, name_text));
}
