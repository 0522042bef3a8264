/* The profile as a whole: its settings, processes and threads. One walk serves both layouts, as a
 * processed profile is like a single Gecko process whose threads differ in their pids. */
#include "why-firefox-private.h"

#include "why-error.h"
#include "why-gecko.h"
#include "why-samples.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define NEWEST_GECKO_VERSION 36
#define NEWEST_PROCESSED_VERSION 70

typedef struct {
    WhyFirefox *reader;
    WhyTime root_start;
    /* Each process comes before its children. */
    WHY_COLUMN(const WhyOutlineNode *) processes;
    /* The groups of the current process's threads. */
    WhyIndexes thread_groups;
    uint32_t thread_count;
    WhyMap group_uses;
    WhyMap used_tracks;
    /* Numbers processes by their start times, for files without pids. */
    WhyMap unnamed_processes;
} ProfileWalk;

void why_firefox_report(WhyFirefox *reader, WhyProblem problem, const char *at)
{
    WhyReport *report = why_builder_get_report(reader->builder);
    g_autofree char *place =
        at && why_report_wants_place(report, problem)
            ? g_strdup_printf(_("byte %s"), why_text_count(at - reader->text).text)
            : NULL;
    why_report_add(report, problem, 1, place);
}

bool why_firefox_cover(WhyFirefox *reader, WhyTime *time, const char *at)
{
    if (*time == WHY_ABSENT) {
        why_firefox_report(reader, WHY_PROBLEM_BAD_EVENT, at);
        return false;
    }
    *time = why_time_add_saturating(*time, reader->shift);
    if (ABS(*time) >= WHY_TIME_LIMIT || !why_builder_cover(reader->builder, *time, 0)) {
        why_firefox_report(
            reader, why_builder_blame_time(reader->builder, WHY_PROBLEM_TIME_OUT_OF_RANGE), at);
        return false;
    }
    reader->extent = (WhyRange){MIN(reader->extent.start, *time), MAX(reader->extent.end, *time)};
    return true;
}

bool why_firefox_has_row(WhyFirefox *reader, int64_t index, size_t len, const char *at)
{
    if ((uint64_t)index < len)
        return true;
    if (index != WHY_ABSENT && index != -1)
        why_firefox_report(reader, WHY_PROBLEM_MISSING_ROW, at);
    return false;
}

static void check_version(WhyFirefox *reader, const WhyOutlineNode *meta)
{
    const int64_t processed = why_outline_number(meta, "preprocessedProfileVersion", 0);
    const bool is_gecko = processed == WHY_ABSENT;
    const int64_t version = is_gecko ? why_outline_number(meta, "version", 0) : processed;
    const int64_t newest = is_gecko ? NEWEST_GECKO_VERSION : NEWEST_PROCESSED_VERSION;
    if (version <= newest)
        return;
    g_autofree char *place =
        g_strdup_printf(_("version %s (the newest known is %s)"), why_text_count(version).text,
                        why_text_count(newest).text);
    why_report_add(why_builder_get_report(reader->builder), WHY_PROBLEM_NEWER_VERSION, 1, place);
}

static bool read_settings(WhyFirefox *reader, const WhyOutlineNode *meta)
{
    WhyJson *json = &reader->json;
    const WhyTime interval = why_outline_number(meta, "interval", WHY_MS_SCALE);
    reader->interval = MAX(interval, 0);
    const WhyJsonText unit =
        why_outline_text(json, why_outline_get(meta, "sampleUnits"), "threadCPUDelta");
    const bool is_microseconds = why_json_text_is(unit, "\u00b5s");
    if (is_microseconds || why_json_text_is(unit, "ns"))
        reader->cpu_unit = WHY_CPU_NANOSECONDS;
    else if (why_json_text_is(unit, "variable CPU cycles"))
        reader->cpu_unit = WHY_CPU_CYCLES;
    if (reader->cpu_unit != WHY_CPU_UNMEASURED)
        reader->cpu_factor = is_microseconds ? WHY_MICROSECOND : 1;
    bool has_default = false;
    WHY_EACH_CHILD (entry, why_outline_get(meta, "categories")) {
        const WhyStr name = why_outline_string(json, entry, "name");
        const WhyJsonText colour = why_outline_text(json, entry, "color");
        const bool idle = why_json_text_is(colour, "transparent") ||
                          strcmp(why_strings_get(reader->strings, name), "Idle") == 0;
        if (!has_default && why_json_text_is(colour, "grey")) {
            reader->default_category = (WhyCategory){name, idle};
            has_default = true;
        }
        if (!why_column_push(reader->memory, &reader->categories, (WhyCategory){name, idle}))
            return false;
    }
    return true;
}

/* Before Gecko 5, child processes are listed among the threads. */
static bool is_process(const WhyOutlineNode *node)
{
    return why_outline_get(node, "threads") != NULL;
}

static bool list_processes(ProfileWalk *walk, const WhyOutlineNode *root)
{
    static const char *const lists[] = {"threads", "processes"};
    WhyMemory *memory = walk->reader->memory;
    bool ok = why_column_push(memory, &walk->processes, root);
    for (size_t i = 0; ok && i < walk->processes.len; i++) {
        const WhyOutlineNode *process = walk->processes.at[i];
        ok = why_firefox_read_schemas(walk->reader, why_outline_get(process, "meta"));
        for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
            WHY_EACH_CHILD (child, why_outline_get(process, lists[list]))
                ok = ok && (!is_process(child) || why_column_push(memory, &walk->processes, child));
    }
    return ok;
}

/* An id is text, whether it is written as a number or as samply's "27032.2". Empty if absent. */
static WhyStr read_id(WhyFirefox *reader, const WhyOutlineNode *owner, const char *key)
{
    const WhyOutlineNode *node = why_outline_get(owner, key);
    if (!node || why_outline_is(node, '"'))
        return why_outline_string(&reader->json, owner, key);
    return why_json_intern(&reader->json,
                           (WhyJsonText){node->value, strspn(node->value, "-.0123456789")});
}

static WhyId as_id(const WhyFirefox *reader, WhyStr text)
{
    WhyId id;
    const char *digits = text == WHY_NONE ? "" : why_strings_get(reader->strings, text);
    return why_id_parse_number(digits, strlen(digits), &id) ? id : (WhyId){text, WHY_ID_TEXT};
}

static WhyStr find_pid(ProfileWalk *walk, const WhyOutlineNode *owner)
{
    WhyFirefox *reader = walk->reader;
    const WhyStr pid = read_id(reader, owner, "pid");
    if (pid != WHY_STR_EMPTY)
        return pid;
    const WhyTime started = why_outline_number(owner, "processStartupTime", WHY_MS_SCALE);
    const uint32_t number = why_map_number(reader->memory, &walk->unnamed_processes,
                                           started == WHY_ABSENT ? reader->shift : started);
    return number == WHY_NONE ? WHY_NONE
                              : why_strings_add_printf(reader->strings, "#%u", number + 1);
}

static WhyStr find_process_name(WhyFirefox *reader, const WhyOutlineNode *thread)
{
    const WhyStr name = why_outline_string(&reader->json, thread, "processName");
    if (name != WHY_STR_EMPTY)
        return name;
    const WhyJsonText type = why_outline_text(&reader->json, thread, "processType");
    const char *default_name = why_json_text_is(type, "default") ? WHY_GECKO_PARENT_NAME
                               : why_json_text_is(type, "tab")   ? "Content Process"
                                                                 : "";
    return why_strings_add_text(reader->strings, default_name);
}

/* Processes and threads are shown in the file's order, which has the main ones first. */
static WhyGroupId add_process(ProfileWalk *walk, const WhyOutlineNode *thread, WhyStr pid,
                              WhyStr name)
{
    WhyFirefox *reader = walk->reader;
    const WhyGroupId group = why_builder_process(reader->builder, as_id(reader, pid));
    const uint32_t uses = why_map_count(reader->memory, &walk->group_uses, group);
    if (group == WHY_NONE || uses == 0 || name == WHY_NONE)
        return WHY_NONE;
    if (uses == 1) {
        why_builder_set_group_order(reader->builder, group, (int64_t)walk->group_uses.len - 1);
        why_builder_name_process(reader->builder, group, name);
        why_builder_label_process(reader->builder, group,
                                  why_outline_string(&reader->json, thread, "eTLD+1"));
    }
    return group;
}

/* A tid that is missing, or that an earlier thread with events had, gets "#" and a number. */
static WhyTrackId add_thread(ProfileWalk *walk, const WhyOutlineNode *node, WhyGroupId group,
                             WhyStr process_name)
{
    WhyFirefox *reader = walk->reader;
    WhyStrings *strings = reader->strings;
    const uint32_t number = ++walk->thread_count;
    const WhyStr tid = read_id(reader, node, "tid");
    if (group == WHY_NONE || tid == WHY_NONE)
        return WHY_NONE;
    WhyTrackId track = why_builder_thread(reader->builder, group, as_id(reader, tid));
    for (WhyStr taken = tid;
         track != WHY_NONE &&
         (taken == WHY_STR_EMPTY || why_map_get(&walk->used_tracks, track) != WHY_NONE);) {
        taken = why_strings_add_printf(strings, "%s#%u", why_strings_get(strings, taken), number);
        track = why_builder_thread(reader->builder, group, (WhyId){taken, WHY_ID_TEXT});
    }

    WhyStr name = why_outline_string(&reader->json, node, "name");
    if (strcmp(why_strings_get(strings, name), "GeckoMain") == 0 && process_name != WHY_STR_EMPTY)
        name = why_strings_add_printf(strings, "GeckoMain (%s)",
                                      why_strings_get(strings, process_name));
    if (track == WHY_NONE || name == WHY_NONE)
        return WHY_NONE;
    why_builder_name_track(reader->builder, track, name);
    why_builder_set_track_order(reader->builder, track, number);
    return track;
}

static void report_allocations(WhyFirefox *reader, const WhyOutlineNode *thread)
{
    static const char *const tables[] = {"jsAllocations", "nativeAllocations"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const int64_t len = why_outline_number(why_outline_get(thread, tables[i]), "length", 0);
        if (len > 0 && len < UINT32_MAX)
            why_report_add(why_builder_get_report(reader->builder), WHY_PROBLEM_UNREAD_EVENT, len,
                           tables[i]);
    }
}

static bool read_thread(ProfileWalk *walk, const WhyOutlineNode *node)
{
    WhyFirefox *reader = walk->reader;
    const uint64_t earlier_events = reader->event_count;
    const WhyStr process_name = find_process_name(reader, node);
    reader->pid = find_pid(walk, node);
    const WhyGroupId group = add_process(walk, node, reader->pid, process_name);
    reader->thread = add_thread(walk, node, group, process_name);
    reader->extent = (WhyRange){INT64_MAX, INT64_MIN};
    report_allocations(reader, node);
    if (reader->thread == WHY_NONE ||
        !why_column_push(reader->memory, &walk->thread_groups, group) ||
        !why_firefox_read_lookups(reader, node) ||
        !why_firefox_read_samples(reader, why_outline_get(node, "samples")) ||
        !why_firefox_read_markers(reader, why_outline_get(node, "markers")) ||
        why_memory_is_cancelled(reader->memory))
        return false;
    return reader->event_count == earlier_events ||
           why_map_set(reader->memory, &walk->used_tracks, reader->thread, true);
}

static WhyGroupId find_counter_group(ProfileWalk *walk, const WhyOutlineNode *counter)
{
    const int64_t named = why_outline_number(counter, "mainThreadIndex", 0);
    const uint64_t thread = named == WHY_ABSENT && !why_outline_get(counter, "pid") ? 0 : named;
    return thread < walk->thread_groups.len
               ? walk->thread_groups.at[thread]
               : add_process(walk, NULL, find_pid(walk, counter), WHY_STR_EMPTY);
}

static bool read_process(ProfileWalk *walk, const WhyOutlineNode *process)
{
    WhyFirefox *reader = walk->reader;
    WhyLookups *lookups = &reader->lookups;
    const WhyOutlineNode *shared = why_outline_get(process, "shared");
    const WhyTime start =
        why_outline_number(why_outline_get(process, "meta"), "startTime", WHY_MS_SCALE);
    reader->shift =
        start == WHY_ABSENT || walk->root_start == WHY_ABSENT ? 0 : start - walk->root_start;
    walk->thread_groups.len = lookups->strings.len = lookups->sources.len = 0;
    lookups->libraries.len = lookups->mappings.len = lookups->stacks.len = 0;
    bool ok =
        why_firefox_read_libraries(reader, process) && why_firefox_read_lookups(reader, shared);
    const bool shares_strings = why_outline_get(shared, "stringArray");
    const bool shares_stacks = why_outline_get(shared, "stackTable");
    WHY_EACH_CHILD (thread, why_outline_get(process, "threads")) {
        /* A thread that lacks a table must not inherit the previous thread's. */
        lookups->strings.len = shares_strings ? lookups->strings.len : 0;
        lookups->stacks.len = shares_stacks ? lookups->stacks.len : 0;
        if (!why_outline_is(thread, '{'))
            why_firefox_report(reader, WHY_PROBLEM_DAMAGED_TEXT, thread->value);
        else if (!is_process(thread))
            ok = ok && read_thread(walk, thread);
    }
    WHY_EACH_CHILD (counter, why_outline_get(process, "counters"))
        ok = ok && why_firefox_read_counter(reader, counter, find_counter_group(walk, counter));
    return ok && !reader->json.refused_memory;
}

static bool read_profile(WhyFirefox *reader, WhyBytes *text, GError **error)
{
    WhyOutline outline = {0};
    if (!why_outline_scan(&outline, &reader->json, text, WHY_OUTLINE_TO_READ))
        return false;
    reader->text = (const char *)text->at;
    if (outline.ending == WHY_OUTLINE_CUT)
        why_firefox_report(reader, WHY_PROBLEM_TRUNCATED, outline.stopped_at);
    else if (outline.ending == WHY_OUTLINE_DAMAGED)
        why_firefox_report(reader, WHY_PROBLEM_DAMAGED_TEXT, outline.stopped_at);
    const WhyOutlineNode *profile = why_firefox_find_profile(&outline);
    const WhyOutlineNode *meta = why_outline_get(profile, "meta");
    if (why_json_text_is(
            why_outline_text(&reader->json, why_outline_get(meta, "sampleUnits"), "time"),
            "bytes")) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The file is a Firefox size profile. It measures bytes and not time, "
                              "so it has no timeline."));
        return false;
    }
    ProfileWalk walk = {.reader = reader,
                        .root_start = why_outline_number(meta, "startTime", WHY_MS_SCALE)};
    why_builder_set_clock_base(reader->builder, walk.root_start);
    /* Converters that do not know the monotonic clock write 0. */
    const WhyTime monotonic =
        why_outline_number(meta, "startTimeAsClockMonotonicNanosecondsSinceBoot", 0);
    if (monotonic > 0)
        why_builder_set_monotonic_time(reader->builder, 0, monotonic);
    check_version(reader, meta);
    reader->awake = why_builder_intern(reader->builder, "Awake");
    reader->stack_key = why_builder_intern(reader->builder, WHY_STACK_ARGUMENT);
    bool ok = reader->awake != WHY_NONE && reader->stack_key != WHY_NONE &&
              read_settings(reader, meta) && list_processes(&walk, profile);
    for (size_t i = 0; ok && i < walk.processes.len; i++)
        ok = read_process(&walk, walk.processes.at[i]);
    return ok && why_firefox_join_links(reader);
}

bool why_firefox_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                      GError **error)
{
    static const WhyProblem likely_problems[] = {
        WHY_PROBLEM_TRUNCATED, WHY_PROBLEM_DAMAGED_TEXT,      WHY_PROBLEM_BAD_EVENT,
        WHY_PROBLEM_BAD_TIME,  WHY_PROBLEM_TIME_OUT_OF_RANGE, WHY_PROBLEM_NEWER_VERSION};
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    WhyFirefox reader = {
        .builder = builder, .memory = memory, .strings = why_builder_get_strings(builder)};
    why_stream_hold_progress(stream);
    WhyBytes *text = why_stream_look_ahead(stream, why_builder_get_memory(builder), SIZE_MAX);
    const uint64_t progress = why_stream_take_held_progress(stream);
    if (!text)
        return false;
    const bool ok =
        why_json_init(&reader.json, memory, reader.strings, why_json_kernels()[options->kernels]) &&
        read_profile(&reader, text, error);
    if (reader.json.mended)
        why_firefox_report(&reader, WHY_PROBLEM_REPAIRED_TEXT, NULL);
    if (options->progress)
        options->progress->bytes_read += progress;
    /* Padding the text may have moved it into `memory`, so the stream must not keep it. */
    why_column_clear(memory, text);
    if (ok && reader.event_count == 0 &&
        !why_format_blame(why_builder_get_report(builder), likely_problems,
                          G_N_ELEMENTS(likely_problems), error))
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The Firefox profile has no samples, markers or counters."));
    return ok && reader.event_count > 0;
}
