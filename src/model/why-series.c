/* Makes, names and pairs frame series, as why-series.h describes. */
#include "why-series.h"

#include "why-error.h"
#include "why-gpu.h"
#include "why-nearest.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static void explain_no_frames(const char *name, GError **error)
{
    g_autofree char *shown = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
    g_set_error(
        error, WHY_ERROR, WHY_ERROR_USAGE,
        _("“%s” marks no frame: that takes a finished slice, or two instants on one track."),
        shown);
}

bool why_frame_series_from_key(WhyMemory *memory, const WhyCapture *capture, WhyStr key,
                               WhyTrackId track, WhyFrameSeries *series, GError **error)
{
    const WhyFrameMarker marker = {key, WHY_NONE, WHY_FRAMES_ARE_SLICES};
    WhyFrameColumn frames = {0};
    const bool collected = why_frames_collect(memory, capture, track, &marker, &frames);
    if (collected && frames.len == 0) {
        explain_no_frames(why_capture_text(capture, key), error);
        return false;
    }
    if (collected &&
        why_frame_series_init(memory, series, why_capture_text(capture, key), &frames) &&
        why_frame_series_measure_gpu(memory, capture, series))
        return true;
    why_memory_explain_failure(memory, NULL, error);
    return false;
}

/* The threads of a pool are in one process, and differ in name only by a number. */
static bool in_one_pool(const WhyCapture *capture, WhyTrackId first, WhyTrackId second)
{
    const WhyTrack *a = &capture->tracks.at[first];
    const WhyTrack *b = &capture->tracks.at[second];
    const size_t len = why_name_key_length(why_track_name(capture, first));
    return a->kind == WHY_TRACK_THREAD && b->kind == WHY_TRACK_THREAD && a->group == b->group &&
           len == why_name_key_length(why_track_name(capture, second)) &&
           strncmp(why_track_name(capture, first), why_track_name(capture, second), len) == 0;
}

/* Merges the list's series from index `first` on into one series, unless their frames overlap. */
static bool join_pool(WhyMemory *memory, WhySeriesList *list, size_t first)
{
    if (list->len - first < 2)
        return true;
    const WhyFrameSeries *const end = list->at + list->len;
    WhyTime last_start = 0;
    for (const WhyFrameSeries *each = list->at + first; each < end; each++)
        last_start = MAX(last_start, each->frames[each->len - 1].start);
    WhyFrameColumn frames = {0};
    for (const WhyFrameSeries *each = list->at + first; each < end; each++)
        for (const WhyFrame *frame = each->frames; frame < each->frames + each->len; frame++)
            if ((frame->status != WHY_FRAME_UNFINISHED || frame->start == last_start) &&
                !why_column_push(memory, &frames, *frame))
                return false;
    WhyFrameSeries joined;
    if (!why_frame_series_init(memory, &joined, list->at[first].name, &frames))
        return false;
    if (!why_frames_overlap(joined.frames, joined.len)) {
        list->at[first] = joined;
        list->len = first + 1;
    }
    return true;
}

static bool list_series(WhyMemory *memory, const WhyCapture *capture, const WhyFrameMarker *marker,
                        WhySeriesList *list)
{
    size_t pool_start = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        WhyFrameColumn frames = {0};
        if (!why_frames_collect(memory, capture, track, marker, &frames))
            return false;
        if (frames.len == 0)
            continue;
        if (pool_start < list->len &&
            !in_one_pool(capture, list->at[pool_start].frames[0].subject, track)) {
            if (!join_pool(memory, list, pool_start))
                return false;
            pool_start = list->len;
        }
        WhyFrameSeries series;
        if (!why_frame_series_init(memory, &series, why_capture_text(capture, marker->key),
                                   &frames) ||
            !why_column_push(memory, list, series))
            return false;
    }
    return join_pool(memory, list, pool_start);
}

static inline bool matters_more(const WhyFrameSeries *a, const WhyFrameSeries *b,
                                const void *context)
{
    const WhyTrack *tracks = context;
    const bool a_is_thread = tracks[a->frames[0].subject].kind == WHY_TRACK_THREAD;
    const bool b_is_thread = tracks[b->frames[0].subject].kind == WHY_TRACK_THREAD;
    return a_is_thread != b_is_thread ? a_is_thread : a->len > b->len;
}

WHY_DEFINE_SORT(sort_series, WhyFrameSeries, matters_more)

static void explain_missing_name(const WhyCapture *capture, const char *name, GError **error)
{
    const WhyStr wanted = why_capture_find_name(capture, name);
    WhyNearest nearest = {.wanted = name};
    for (size_t i = 0; i < capture->labels.len; i++) {
        if (capture->labels.at[i].key == wanted || capture->labels.at[i].name == wanted) {
            explain_no_frames(name, error);
            return;
        }
        why_nearest_offer(&nearest, why_capture_text(capture, capture->labels.at[i].key));
    }
    g_autofree char *names = why_nearest_dup_list(&nearest);
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                _("No slice is named “%s”. The nearest names are: %s."), name, names);
}

bool why_series_list_from_name(WhyMemory *memory, const WhyCapture *capture, const char *name,
                               WhySeriesList *list, GError **error)
{
    const WhyStr wanted = why_capture_find_name(capture, name);
    const WhyFrameMarker whole = {wanted, WHY_NONE, WHY_FRAMES_OF_WHOLE_NAME};
    const WhyFrameMarker by_key = {wanted, WHY_NONE, WHY_FRAMES_ARE_SLICES};
    *list = (WhySeriesList){0};
    if (!list_series(memory, capture, &whole, list) ||
        (list->len == 0 && !list_series(memory, capture, &by_key, list)) ||
        !sort_series(memory, list->at, list->len, capture->tracks.at) ||
        !why_series_tell_apart(memory, capture, list->at, list->len)) {
        why_memory_explain_failure(memory, NULL, error);
        return false;
    }
    if (list->len == 0)
        explain_missing_name(capture, name, error);
    return list->len > 0;
}

bool why_series_tell_apart(WhyMemory *memory, const WhyCapture *capture, WhyFrameSeries *series,
                           size_t len)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < len; i++) {
        const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, series[i].name));
        g_hash_table_insert(uses, (void *)series[i].name, GUINT_TO_POINTER(count + 1));
    }
    for (size_t i = 0; i < len; i++) {
        if (GPOINTER_TO_UINT(g_hash_table_lookup(uses, series[i].name)) < 2)
            continue;
        const WhyTrack *track = &capture->tracks.at[series[i].frames[0].subject];
        g_autofree char *process = why_group_dup_whole_title(capture, track->group);
        /* Scripts pass this name back to --series, so it has no words to translate. */
        g_autofree char *name = g_strdup_printf(
            "%s (%s / %s)", series[i].name, process,
            why_capture_text(capture, track->tid == WHY_NONE ? track->name : track->tid));
        char *kept = why_memory_array(memory, char, strlen(name) + 1);
        if (!kept)
            return false;
        series[i].name = memcpy(kept, name, strlen(name) + 1);
    }
    return true;
}

/* How much of a name must match: nothing, its key, or all of it. */
typedef enum { ANY, KEY, WHOLE } Match;

typedef struct {
    Match series;
    Match process;
    Match thread;
} MatchRule;

/* The rules for pairing series, the strictest first. A name that contains a pid or tid is equal in
 * two captures only by chance, so three matching keys come before most whole-name matches. */
static const MatchRule match_rules[] = {
    {WHOLE, WHOLE, WHOLE}, {WHOLE, KEY, WHOLE}, {WHOLE, KEY, KEY}, {KEY, KEY, KEY},
    {WHOLE, ANY, WHOLE},   {WHOLE, KEY, ANY},   {WHOLE, ANY, ANY}, {KEY, ANY, ANY},
};

static void append_name(GString *key, const char *name, Match match)
{
    const size_t len = match == WHOLE ? strlen(name) : match == KEY ? why_name_key_length(name) : 0;
    g_string_append_c(g_string_append_len(key, name, (gssize)len), '\n');
}

static char *dup_match_key(WhySeriesOfCapture side, size_t index, MatchRule rule)
{
    const WhyCapture *capture = side.capture;
    const WhyTrack *track = &capture->tracks.at[side.at[index].frames[0].subject];
    /* Frames that were found in different ways do not measure the same thing. */
    GString *key = g_string_new(why_frame_origin_get_id(side.at[index].origin));
    append_name(key, side.at[index].bare_name, rule.series);
    append_name(key, why_capture_text(capture, capture->groups.at[track->group].name),
                rule.process);
    append_name(key, why_capture_text(capture, track->name), rule.thread);
    return g_string_free(key, FALSE);
}

/* Pairs each wanted series with the first offered series that matches it, trying the rules in
 * order. With `one_to_one`, an offered series is used once, so equal series pair up in order. */
static uint32_t *dup_pairs(WhySeriesOfCapture wanted, WhySeriesOfCapture offered,
                           const MatchRule *rules, size_t rule_count, bool one_to_one)
{
    uint32_t *pairs = g_new(uint32_t, wanted.len + 1);
    for (size_t i = 0; i <= wanted.len; i++)
        pairs[i] = WHY_NONE;
    g_autofree bool *taken = g_new0(bool, offered.len + 1);
    /* Offered series with one match key form a linked list. Each link is an index plus one. */
    g_autofree void **next = g_new(void *, offered.len + 1);
    for (const MatchRule *rule = rules; rule < rules + rule_count; rule++) {
        g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = offered.len; i-- > 0;) {
            if (taken[i])
                continue;
            char *key = dup_match_key(offered, i, *rule);
            next[i] = g_hash_table_lookup(first, key);
            g_hash_table_insert(first, key, GSIZE_TO_POINTER(i + 1));
        }
        for (size_t i = 0; i < wanted.len; i++) {
            if (pairs[i] != WHY_NONE)
                continue;
            g_autofree char *key = dup_match_key(wanted, i, *rule);
            pairs[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first, key)) - 1;
            if (one_to_one && pairs[i] != WHY_NONE) {
                taken[pairs[i]] = true;
                g_hash_table_insert(first, g_steal_pointer(&key), next[pairs[i]]);
            }
        }
    }
    return pairs;
}

uint32_t *why_series_dup_counterparts(WhySeriesOfCapture wanted, WhySeriesOfCapture offered)
{
    return dup_pairs(wanted, offered, match_rules, G_N_ELEMENTS(match_rules), true);
}

uint32_t *why_series_dup_twins(WhySeriesOfCapture wanted, WhySeriesOfCapture offered)
{
    /* Threads are not compared: a rank's first profiler step may end on the CPU or on any queue. */
    return dup_pairs(wanted, offered, &(MatchRule){WHOLE, KEY, ANY}, 1, false);
}
