/* The profile as a whole: its settings, processes and threads. One walk serves both layouts, as a
 * processed profile is like a single Gecko process whose threads differ in their pids. */
#include "why-firefox-private.h"

#include "why-error.h"
#include "why-gecko.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define NEWEST_GECKO_VERSION 36
#define NEWEST_PROCESSED_VERSION 70

typedef struct {
    WhyFirefox *reader;
    WhyTime root_start;
    /* Each process comes before its children. */
    WHY_COLUMN(const WhyOutlineNode *) processes;
    WhyIndexes sources;
    /* The groups of the current process's threads. */
    WhyIndexes thread_groups;
    uint32_t thread_count;
    WhyMap group_ranks;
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

bool why_firefox_cover(WhyFirefox *reader, WhyTime *time, WhyRange *extent, const char *at)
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
    if (extent)
        *extent = (WhyRange){MIN(extent->start, *time), MAX(extent->end, *time)};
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
    const int64_t version =
        processed != WHY_ABSENT ? processed : why_outline_number(meta, "version", 0);
    const int64_t newest =
        processed != WHY_ABSENT ? NEWEST_PROCESSED_VERSION : NEWEST_GECKO_VERSION;
    if (version <= newest)
        return;
    g_autofree char *place =
        g_strdup_printf(_("version %s (the newest known is %s)"), why_text_count(version).text,
                        why_text_count(newest).text);
    why_report_add(why_builder_get_report(reader->builder), WHY_PROBLEM_NEWER_VERSION, 1, place);
}

static bool read_settings(WhyFirefox *reader, const WhyOutlineNode *meta)
{
    static const struct {
        const char *name;
        WhyCpuUnit unit;
        double factor;
    } cpu_units[] = {{"ns", WHY_CPU_NANOSECONDS, 1},
                     {"\u00b5s", WHY_CPU_NANOSECONDS, WHY_MICROSECOND},
                     {"variable CPU cycles", WHY_CPU_CYCLES, 1}};
    WhyJson *json = &reader->json;
    const WhyTime interval = why_outline_number(meta, "interval", WHY_MS_SCALE);
    reader->interval = MAX(interval, 0);
    const WhyJsonText unit =
        why_outline_text(json, why_outline_get(meta, "sampleUnits"), "threadCPUDelta");
    for (size_t i = 0; i < G_N_ELEMENTS(cpu_units); i++) {
        if (why_json_text_is(unit, cpu_units[i].name)) {
            reader->cpu_unit = cpu_units[i].unit;
            reader->cpu_factor = cpu_units[i].factor;
        }
    }
    reader->default_category = WHY_ABSENT;
    WHY_EACH_CHILD (entry, why_outline_get(meta, "categories")) {
        const WhyStr name = why_outline_string(json, entry, "name");
        const WhyJsonText colour = why_outline_text(json, entry, "color");
        const bool idle = why_json_text_is(colour, "transparent") ||
                          strcmp(why_strings_get(reader->strings, name), "Idle") == 0;
        if (reader->default_category == WHY_ABSENT && why_json_text_is(colour, "grey"))
            reader->default_category = (int64_t)reader->categories.len;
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
    const char *usual = why_json_text_is(type, "default") ? WHY_GECKO_PARENT_NAME
                        : why_json_text_is(type, "tab")   ? "Content Process"
                                                          : "";
    return why_strings_add_text(reader->strings, usual);
}

/* Processes and threads are shown in the file's order, which has the main ones first. */
static WhyGroupId add_process(ProfileWalk *walk, const WhyOutlineNode *thread, WhyStr pid,
                              WhyStr name)
{
    WhyFirefox *reader = walk->reader;
    const WhyGroupId group = why_builder_process(reader->builder, as_id(reader, pid));
    const size_t known = walk->group_ranks.len;
    const uint32_t rank = why_map_number(reader->memory, &walk->group_ranks, group);
    if (group == WHY_NONE || rank == WHY_NONE || name == WHY_NONE)
        return WHY_NONE;
    if (rank == known) {
        why_builder_set_group_order(reader->builder, group, rank);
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
    WhyFirefoxThread thread = {node, WHY_NONE, find_pid(walk, node), {INT64_MAX, INT64_MIN}};
    const WhyGroupId group = add_process(walk, node, thread.pid, process_name);
    thread.track = add_thread(walk, node, group, process_name);
    report_allocations(reader, node);
    return thread.track != WHY_NONE &&
           why_column_push(reader->memory, &walk->thread_groups, group) &&
           why_firefox_read_strings(reader, node) && why_firefox_read_libraries(reader, node) &&
           why_firefox_read_stacks(reader, node, &walk->sources) &&
           why_firefox_read_samples(reader, &thread) && why_firefox_read_markers(reader, &thread) &&
           (reader->event_count == earlier_events ||
            why_map_number(reader->memory, &walk->used_tracks, thread.track) != WHY_NONE) &&
           !g_cancellable_is_cancelled(why_builder_get_cancellable(reader->builder));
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
    walk->thread_groups.len = walk->sources.len = 0;
    lookups->strings.len = lookups->libraries.len = lookups->stacks.len = 0;
    bool ok = why_firefox_read_libraries(reader, process) &&
              why_firefox_read_strings(reader, shared) &&
              why_firefox_read_sources(reader, shared, &walk->sources) &&
              why_firefox_read_stacks(reader, shared, &walk->sources);
    const bool shares_strings = why_outline_get(shared, "stringArray");
    const bool shares_stacks = why_outline_get(shared, "stackTable");
    WHY_EACH_CHILD (thread, why_outline_get(process, "threads")) {
        /* A thread that lacks a table must not get that of the one before. */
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

static bool read_profile(WhyFirefox *reader, const WhyOutlineNode *profile, GError **error)
{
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
    bool ok = why_firefox_init_words(reader) && read_settings(reader, meta) &&
              list_processes(&walk, profile);
    for (size_t i = 0; ok && i < walk.processes.len; i++)
        ok = read_process(&walk, walk.processes.at[i]);
    return ok && why_firefox_join_links(reader);
}

static bool explain_no_events(WhyBuilder *builder, GError **error)
{
    static const WhyProblem causes[] = {WHY_PROBLEM_TRUNCATED,         WHY_PROBLEM_DAMAGED_TEXT,
                                        WHY_PROBLEM_BAD_EVENT,         WHY_PROBLEM_BAD_TIME,
                                        WHY_PROBLEM_TIME_OUT_OF_RANGE, WHY_PROBLEM_NEWER_VERSION};
    if (!why_format_blame(why_builder_get_report(builder), causes, G_N_ELEMENTS(causes), error))
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The Firefox profile has no samples, markers or counters."));
    return false;
}

bool why_firefox_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                      GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    WhyFirefox reader = {
        .builder = builder, .memory = memory, .strings = why_builder_get_strings(builder)};
    WhyOutline outline = {0};
    why_stream_hold_progress(stream);
    WhyBytes *text = why_stream_look_ahead(stream, why_builder_get_memory(builder), SIZE_MAX);
    const uint64_t progress = why_stream_take_held_progress(stream);
    bool ok = text &&
              why_json_init(&reader.json, reader.memory, reader.strings,
                            why_json_kernels()[options->kernels]) &&
              why_outline_scan(&outline, &reader.json, text, WHY_OUTLINE_TO_READ);
    if (ok) {
        reader.text = (const char *)text->at;
        if (outline.ending != WHY_OUTLINE_WHOLE)
            why_firefox_report(&reader,
                               outline.ending == WHY_OUTLINE_CUT ? WHY_PROBLEM_TRUNCATED
                                                                 : WHY_PROBLEM_DAMAGED_TEXT,
                               outline.stopped_at);
        ok = read_profile(&reader, why_firefox_find_profile(&outline), error);
    }
    if (reader.json.mended)
        why_firefox_report(&reader, WHY_PROBLEM_REPAIRED_TEXT, NULL);
    if (options->progress)
        options->progress->bytes_read += progress;
    if (text)
        why_column_clear(reader.memory, text);
    return ok && (reader.event_count > 0 || explain_no_events(builder, error));
}
