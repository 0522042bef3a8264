/* A capture's reference counting, and the look-ups that why-capture.h declares. */
#include "why-capture.h"

#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

WhyCapture *why_capture_new(WhyMemory *memory)
{
    WhyCapture *capture = g_atomic_rc_box_new0(WhyCapture);
    capture->memory = memory;
    capture->bookmarks = WHY_NONE;
    return capture;
}

const WhyCapture *why_capture_ref(const WhyCapture *capture)
{
    return g_atomic_rc_box_acquire((WhyCapture *)capture);
}

static void clear_capture(void *data)
{
    WhyCapture *capture = data;
    why_report_clear(&capture->report);
    why_memory_free(capture->memory);
}

void why_capture_unref(const WhyCapture *capture)
{
    g_atomic_rc_box_release_full((WhyCapture *)capture, clear_capture);
}

WhyStr why_capture_find_name(const WhyCapture *capture, const char *name)
{
    const WhyStr found = why_strings_find(capture->strings, name);
    const WhyStr demangled = why_map_get(&capture->demangled, found);
    return demangled != WHY_NONE ? demangled : found;
}

/* The length of what is before " at 0x7f10>", with which Python ends an object's name, or `len`. */
static size_t length_before_address(const char *name, size_t len)
{
    static const char mark[] = " at 0x";
    size_t end = len - 1;
    while (end > 0 && g_ascii_isxdigit(name[end - 1]))
        end--;
    return end > strlen(mark) && g_str_has_prefix(name + end - strlen(mark), mark)
               ? end - strlen(mark)
               : len;
}

size_t why_name_key_length(const char *name)
{
    const size_t len = strlen(name);
    if (len > 0 && name[len - 1] == '>')
        return length_before_address(name, len);
    const bool bracketed = len > 0 && (name[len - 1] == ')' || name[len - 1] == ']');
    const size_t digits_end = bracketed ? len - 1 : len;
    size_t end = digits_end;
    while (end > 0 && g_ascii_isdigit(name[end - 1]))
        end--;
    if (end == digits_end || end == 0 || !strchr(bracketed ? "([" : " #:_-=", name[end - 1]))
        return len;
    for (end--; end > 0 && strchr(" #:", name[end - 1]);)
        end--;
    return end > 0 ? end : len;
}

const char *why_track_kind_get_id(WhyTrackKind kind)
{
    static const char *const ids[] = {"cpu", "counter", "thread", "gpu", "async"};
    return ids[kind];
}

const char *why_log_level_get_id(WhyLogLevel level)
{
    static const char *const ids[] = {"fatal", "error", "warning", "info", "verbose"};
    return ids[level];
}

const char *why_log_level_get_title(WhyLogLevel level)
{
    static const char *const titles[] = {N_("Fatal"), N_("Error"), N_("Warning"), N_("Info"),
                                         N_("Verbose")};
    return _(titles[level]);
}

WhyTrackId why_capture_find_track(const WhyCapture *capture, const char *key)
{
    const WhyStr wanted = why_strings_find(capture->strings, key);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].key == wanted)
            return track;
    return WHY_NONE;
}

static char *dup_title(const WhyCapture *capture, WhyGroupId group, WhyStr name_id)
{
    const char *name = why_capture_text(capture, name_id);
    const char *pid = why_capture_text(capture, capture->groups.at[group].pid);
    const char *label = why_group_source_label(capture, group);
    GString *title = g_string_new(name);
    if (pid && *pid && !capture->groups.at[group].is_part && !g_str_has_suffix(name, pid))
        g_string_append_printf(title, " %s", pid);
    /* The rank goes first: it is what tells the titles apart, and a narrow column cuts the end. */
    if (label && capture->sources.at[capture->groups.at[group].source].rank != WHY_NONE)
        g_string_prepend(g_string_prepend(title, " · "), label);
    else if (label)
        g_string_append_printf(title, " · %s", label);
    return g_string_free(title, FALSE);
}

char *why_group_dup_title(const WhyCapture *capture, WhyGroupId group)
{
    return dup_title(capture, group, capture->groups.at[group].short_name);
}

char *why_group_dup_whole_title(const WhyCapture *capture, WhyGroupId group)
{
    return dup_title(capture, group, capture->groups.at[group].name);
}

bool why_track_matches(const WhyCapture *capture, WhyTrackId track, const char *folded)
{
    const WhyTrack *found = &capture->tracks.at[track];
    const WhyGroup *group = &capture->groups.at[found->group];
    const WhyStr texts[] = {found->name, found->tid,
                            group->name, group->short_name,
                            group->pid,  capture->sources.at[group->source].label};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i] != WHY_NONE && why_text_contains(why_capture_text(capture, texts[i]), folded))
            return true;
    return false;
}

uint32_t why_counter_find(const WhyCounter *counter, WhyTime time)
{
    return WHY_BISECT(i, 0, counter->len, counter->samples[i].time > time) - 1;
}

WhyShortText why_counter_brief(const WhyCounter *counter, double value)
{
    if (counter->unit == WHY_UNIT_PLAIN || value < 0 || value >= (double)WHY_TIME_LIMIT)
        return why_text_brief_number(value);
    if (counter->unit == WHY_UNIT_NANOSECONDS)
        return why_time_brief((WhyTime)value);
    g_autofree char *size = g_format_size((uint64_t)value);
    WhyShortText brief;
    g_strlcpy(brief.text, size, sizeof brief.text);
    return brief;
}

const uint32_t *why_edges_of_slices(const WhyCapture *capture, WhySliceId first, WhySliceId end,
                                    WhyEdgeSide side, uint32_t *len)
{
    const WhyEdges *edges = &capture->edges;
    const uint32_t *order = edges->by_slice[side];
    const uint32_t low =
        WHY_BISECT(i, 0, edges->len, edges->at[order[i]].ends[side].slice >= first);
    *len = WHY_GALLOP(i, low, edges->len, edges->at[order[i]].ends[side].slice >= end) - low;
    return order ? order + low : NULL;
}
