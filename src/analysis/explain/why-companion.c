/* Compares a cause's arguments and its process's counters with the usual frames', for
 * why-companion.h. */
#include "why-companion.h"

#include "why-census.h"
#include "why-text.h"

/* A figure stands out at this many times the highest usual one, of at least so many. */
#define STANDS_OUT 2.0
#define LEAST_PEERS 2
/* Numbers beyond this are addresses, hashes or times. */
#define MAX_FIGURE 1e11
/* These bound the work. */
#define MAX_CALLERS 6
#define MAX_PEERS 1024
#define MAX_LEAVES 128
#define MAX_COUNTERS 256

/* The values that one figure has in usual frames, in time order. */
typedef struct {
    uint32_t count;
    double last;
    double highest;
    /* A figure that only ever rises numbers things, or sums them up. */
    bool ever_falls_or_stays;
} Usual;

static bool add_usual(Usual *usual, double value)
{
    const bool is_highest = usual->count == 0 || value > usual->highest;
    usual->ever_falls_or_stays |= usual->count > 0 && value <= usual->last;
    usual->highest = is_highest ? value : usual->highest;
    usual->last = value;
    usual->count++;
    return is_highest;
}

/* How many times the highest usual value this one is, or 0 if it does not stand out. */
static double rate(const Usual *usual, double value)
{
    const bool is_comparable = usual->count >= LEAST_PEERS && usual->ever_falls_or_stays &&
                               usual->highest >= 0 && value < MAX_FIGURE;
    return is_comparable && value >= STANDS_OUT * usual->highest && value - usual->highest > 2
               ? value / (usual->highest > 0 ? usual->highest : 1)
               : 0;
}

typedef struct {
    char *path;
    double value;
    Usual usual;
    /* The usual slice with the highest value. */
    WhySliceId peer;
} Figure;

typedef struct {
    Figure figures[MAX_LEAVES];
    uint32_t len;
    /* The slice being read, and how many of its leaves were. */
    WhySliceId slice;
    uint32_t visited;
} Figures;

/* Whether an argument's name says that its number labels something, and measures nothing. */
static bool is_label(const char *path)
{
    static const char *const endings[] = {
        "id",   "ids",    "idx",   "index", "number", "line", "column", "seq", "ts",
        "time", "stream", "stack", "flags", "type",   "code", "pos",    "end", "correlation"};
    g_autofree char *name = g_ascii_strdown(path, (gssize)strcspn(path, "["));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(name, endings[i]))
            return true;
    return strstr(name, "stack") || strstr(name, "stride");
}

static bool list_figure(const char *path, const WhyArg *arg, void *data)
{
    Figures *figures = data;
    double value;
    if (arg->type != WHY_ARG_STRING && why_arg_get_number(arg, &value) && !is_label(path))
        figures->figures[figures->len++] = (Figure){g_strdup(path), .value = value};
    return ++figures->visited < MAX_LEAVES;
}

static bool compare_figure(const char *path, const WhyArg *arg, void *data)
{
    Figures *figures = data;
    double value;
    if (arg->type != WHY_ARG_STRING && why_arg_get_number(arg, &value))
        for (Figure *figure = figures->figures; figure < figures->figures + figures->len; figure++)
            if (strcmp(figure->path, path) == 0 && add_usual(&figure->usual, value))
                figure->peer = figures->slice;
    return ++figures->visited < MAX_LEAVES;
}

/* The peers of a slice have its name, and are in its row. False if they are too many to say what
 * none of them has, or if one is as long as the slice, which is then nothing special. */
static bool compare_with_peers(const WhyTree *usual, WhySliceId slice, Figures *figures)
{
    const WhyCapture *capture = usual->capture;
    const WhyTrack *track = &capture->tracks.at[why_slice_track(capture, slice)];
    const WhyRow *row = &track->rows[why_slice_row(track, slice)];
    uint32_t peers = 0;
    for (size_t frame = 0; frame < why_surveyed_count(usual); frame++) {
        const WhyRange window = why_surveyed_window(usual, frame);
        const WhySliceRun run = why_row_touching(capture, row, window);
        for (WhySliceId peer = run.first; peer < run.end; peer++) {
            if (peer == slice || capture->slices.end[peer] <= window.start ||
                capture->slices.start[peer] >= window.end ||
                why_slice_label(capture, peer)->key != why_slice_label(capture, slice)->key)
                continue;
            if (++peers > MAX_PEERS ||
                why_slice_duration(capture, peer) >= why_slice_duration(capture, slice))
                return false;
            figures->slice = peer;
            figures->visited = 0;
            why_args_foreach_leaf(why_slice_args(capture, peer), compare_figure, figures);
        }
    }
    return true;
}

typedef struct {
    const char *path;
    size_t len;
    GString *text;
} Shape;

static bool append_to_shape(const char *path, const WhyArg *arg, void *data)
{
    Shape *shape = data;
    double value;
    if (strncmp(path, shape->path, shape->len) == 0 &&
        (path[shape->len] == '[' || path[shape->len] == '\0') && why_arg_get_number(arg, &value))
        g_string_append_printf(shape->text, "%s%s", shape->text->len > 0 ? " × " : "",
                               value >= 0 && value < MAX_FIGURE && value == (double)(uint64_t)value
                                   ? why_text_count((uint64_t)value).text
                                   : why_text_brief_number(value).text);
    return shape->text->len < WHY_TEXT_NAME_CHARS;
}

/* The value at the first `len` bytes of a path. A list of numbers reads as a shape: "512 × 64". */
static char *dup_value(const WhyCapture *capture, WhySliceId slice, const char *path, size_t len)
{
    Shape shape = {path, len, g_string_new(NULL)};
    why_args_foreach_leaf(why_slice_args(capture, slice), append_to_shape, &shape);
    return g_string_free(shape.text, FALSE);
}

static WhyCompanion find_argument(const WhyTree *usual, WhySliceId slice)
{
    const WhyCapture *capture = usual->capture;
    Figures figures = {.slice = slice};
    why_args_foreach_leaf(why_slice_args(capture, slice), list_figure, &figures);
    const bool is_compared = figures.len > 0 && compare_with_peers(usual, slice, &figures);
    const Figure *best = figures.figures;
    for (const Figure *figure = best; figure < figures.figures + figures.len; figure++)
        if (rate(&figure->usual, figure->value) > rate(&best->usual, best->value))
            best = figure;

    WhyCompanion companion = {0};
    if (is_compared && rate(&best->usual, best->value) > 0) {
        const char *index = g_str_has_suffix(best->path, "]") ? strrchr(best->path, '[') : NULL;
        const size_t len = index ? (size_t)(index - best->path) : strlen(best->path);
        companion =
            (WhyCompanion){g_strndup(best->path, len), dup_value(capture, slice, best->path, len),
                           dup_value(capture, best->peer, best->path, len)};
    }
    for (uint32_t i = 0; i < figures.len; i++)
        g_free(figures.figures[i].path);
    return companion;
}

/* The highest value that a counter has during a window; false if it has none yet. */
static bool find_peak(const WhyCounter *counter, WhyRange window, double *peak)
{
    const uint32_t first = MAX(why_counter_find(counter, window.start) + 1, 1) - 1;
    const uint32_t end = why_counter_find(counter, window.end - 1) + 1;
    for (uint32_t i = first; i < end; i++)
        *peak = i == first ? counter->samples[i].value : MAX(*peak, counter->samples[i].value);
    return first < end;
}

static WhyCompanion find_counter(const WhyTree *usual, WhyRange window, WhyTrackId thread)
{
    const WhyCapture *capture = usual->capture;
    const WhyGroup *process = &capture->groups.at[capture->tracks.at[thread].group];
    WhyCompanion companion = {0};
    double best = 0;
    for (uint32_t i = 0; i < MIN(process->track_count, MAX_COUNTERS); i++) {
        const WhyCounter *counter = capture->tracks.at[process->first_track + i].counter;
        double value = 0;
        /* That a time was long is what is being explained. */
        if (!counter || counter->unit == WHY_UNIT_NANOSECONDS ||
            !find_peak(counter, window, &value))
            continue;
        Usual peaks = {0};
        for (size_t frame = 0; frame < why_surveyed_count(usual); frame++) {
            const WhyRange other = why_surveyed_window(usual, frame);
            double peak = 0;
            /* A value that slows this frame may be set in the one before, and last into the next.
             */
            if ((other.end < window.start || other.start > window.end) &&
                find_peak(counter, other, &peak))
                add_usual(&peaks, peak);
        }
        if (rate(&peaks, value) <= best)
            continue;
        best = rate(&peaks, value);
        why_companion_clear(&companion);
        companion = (WhyCompanion){g_strdup(why_track_name(capture, process->first_track + i)),
                                   g_strdup(why_counter_brief(counter, value).text),
                                   g_strdup(why_counter_brief(counter, peaks.highest).text)};
    }
    return companion;
}

/* The slice's parent or, at the top of a GPU queue, the call that launched it. */
static WhySliceId find_caller(const WhyCapture *capture, WhySliceId slice)
{
    if (capture->slices.parent[slice] != WHY_NONE)
        return capture->slices.parent[slice];
    uint32_t len;
    const uint32_t *edges = why_edges_of_slices(capture, slice, slice + 1, WHY_TO, &len);
    return len > 0 && capture->edges.at[edges[0]].kind == WHY_EDGE_SUBMIT
               ? capture->edges.at[edges[0]].ends[WHY_FROM].slice
               : WHY_NONE;
}

WhyCompanion why_companion_find(const WhyTree *usual, WhyRange window, WhyTrackId track,
                                WhySliceId slice)
{
    for (int level = 0; level < MAX_CALLERS && slice != WHY_NONE; level++) {
        const WhyCompanion argument = find_argument(usual, slice);
        if (argument.name)
            return argument;
        slice = find_caller(usual->capture, slice);
    }
    return find_counter(usual, window, track);
}

void why_companion_clear(WhyCompanion *companion)
{
    g_clear_pointer(&companion->name, g_free);
    g_clear_pointer(&companion->value, g_free);
    g_clear_pointer(&companion->usual, g_free);
}
