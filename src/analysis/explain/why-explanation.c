/* Compares one frame's critical path with the typical frame's, as why-explanation.h explains. */
#include "why-explanation.h"

#include "why-sort.h"

/* Parts and the enclosing slice are compared with this many of the typical frames. */
#define SAMPLED_FRAMES 16
/* In percent of a frame's excess: if no line reaches LINE_STANDS_OUT, the explanation names the
 * innermost enclosing slice that accounts for at least ENCLOSING_HOLDS. */
#define LINE_STANDS_OUT 40
#define ENCLOSING_HOLDS 60

static bool exceeds_more(const WhyExplanationLine *a, const WhyExplanationLine *b,
                         const void *context)
{
    return a->time - a->typical != b->time - b->typical
               ? a->time - a->typical > b->time - b->typical
               : a->time > b->time;
}

WHY_DEFINE_SORT(sort_lines, WhyExplanationLine, exceeds_more)

static WhyCauseId cause_of(const WhyCapture *capture, const WhyNames *names, const WhyPath *path,
                           uint32_t segment)
{
    return why_cause_id(why_segment_name_id(capture, names, path, segment),
                        why_segment_interval(path, segment)->state);
}

static bool list_lines(const WhyCapture *capture, WhyExplanation *explanation)
{
    const WhyBreakdown *breakdown = explanation->breakdown;
    const WhyPath *path = explanation->path;
    WhyMemory *memory = path->memory;
    WhyMap line_of_cause = {0};
    for (uint32_t segment = 0; segment < path->segments.len; segment++) {
        const WhyCauseId cause = cause_of(capture, &breakdown->names, path, segment);
        const uint32_t index = why_map_number(memory, &line_of_cause, cause);
        if (index == WHY_NONE ||
            (index >= explanation->lines.len &&
             !why_column_push(memory, &explanation->lines,
                              (WhyExplanationLine){cause, 0, breakdown->typical[cause], segment})))
            return false;
        WhyExplanationLine *line = &explanation->lines.at[index];
        line->time += why_segment_duration(path, segment);
        if (why_segment_duration(path, segment) > why_segment_duration(path, line->segment))
            line->segment = segment;
    }
    for (size_t i = 0; i < breakdown->typical_causes.len; i++) {
        const WhyCauseId cause = breakdown->typical_causes.at[i];
        if (why_map_get(&line_of_cause, cause) == WHY_NONE && breakdown->typical[cause] > 0 &&
            !why_column_push(memory, &explanation->lines,
                             (WhyExplanationLine){cause, 0, breakdown->typical[cause], WHY_NONE}))
            return false;
    }
    return sort_lines(memory, explanation->lines.at, explanation->lines.len, NULL);
}

/* An entry's `line` is the index of a detailed line, or INSIDE for all the time inside a name. */
#define INSIDE WHY_DETAILED_LINES

typedef struct {
    WhyPart part;
    uint32_t line;
    WhyTime longest;
} PartTotal;

/* A slice that the path is inside, at any depth, and for how long. */
typedef struct {
    WhySliceId slice;
    /* The first slice of its lane. Slices of different lanes are never inside each other. */
    WhySliceId lane;
    WhyTime time;
} PathSlice;

typedef struct {
    const WhyCapture *capture;
    WhyExplanation *explanation;
    WhyMemory *memory;
    WhyMap line_of_cause;
    WhyMap entry_of_name;
    WHY_COLUMN(PartTotal) entries;
    /* The slices that the path being counted is inside. */
    WHY_COLUMN(PathSlice) inside;
    WhyMap index_of_slice;
} Survey;

static WhyNameId name_of(const Survey *survey, WhySliceId slice)
{
    return survey->explanation->breakdown->names.of_label[survey->capture->slices.label[slice]];
}

/* Adds time to a line's part. A typical frame adds only to parts that the explained frame has. */
static bool count_part(Survey *survey, uint32_t line, WhySliceId slice, WhyTime time,
                       bool is_typical)
{
    const WhyNameId name = name_of(survey, slice);
    const uint64_t key = why_pair(line, name);
    const uint32_t index = is_typical ? why_map_get(&survey->entry_of_name, key)
                                      : why_map_number(survey->memory, &survey->entry_of_name, key);
    if (index == WHY_NONE)
        return is_typical;
    if (index == survey->entries.len &&
        !why_column_push(survey->memory, &survey->entries,
                         (PartTotal){.part.name = name, .line = line}))
        return false;

    PartTotal *entry = &survey->entries.at[index];
    WhyTime *sum = is_typical ? &entry->part.typical : &entry->part.time;
    *sum = why_time_add_saturating(*sum, time);
    if (!is_typical && why_slice_duration(survey->capture, slice) > entry->longest) {
        entry->longest = why_slice_duration(survey->capture, slice);
        entry->part.example = slice;
    }
    return true;
}

/* Adds `time` to a slice in `inside`, after listing the slice and any ancestors not yet there. */
static bool add_with_ancestors(Survey *survey, WhySliceId deepest, WhyTime time)
{
    for (WhySliceId slice = deepest; slice != WHY_NONE;
         slice = survey->capture->slices.parent[slice]) {
        const uint32_t index = why_map_number(survey->memory, &survey->index_of_slice, slice);
        if (index < survey->inside.len)
            break;
        const WhyTrack *track =
            &survey->capture->tracks.at[why_slice_track(survey->capture, slice)];
        const WhyRow *row = &track->rows[why_slice_row(track, slice)];
        if (index == WHY_NONE || !why_column_push(survey->memory, &survey->inside,
                                                  (PathSlice){slice, (row - row->depth)->first, 0}))
            return false;
    }
    survey->inside.at[why_map_get(&survey->index_of_slice, deepest)].time += time;
    return true;
}

WHY_DEFINE_SORT_BY(sort_parents_first, PathSlice, slice)

/* Orders by name, lane and start, so that recursive calls come right after their outermost call. */
static bool groups_earlier(const PathSlice *a, const PathSlice *b, const void *context)
{
    const Survey *survey = context;
    if (name_of(survey, a->slice) != name_of(survey, b->slice))
        return name_of(survey, a->slice) < name_of(survey, b->slice);
    const WhyTime *start = survey->capture->slices.start;
    return a->lane != b->lane ? a->lane < b->lane : start[a->slice] < start[b->slice];
}

WHY_DEFINE_SORT(sort_by_name, PathSlice, groups_earlier)

/* Counts the path's time inside each name. A name that calls itself counts once. */
static bool count_time_inside(Survey *survey, bool is_typical)
{
    const WhyCapture *capture = survey->capture;
    PathSlice *all = survey->inside.at;
    const uint32_t len = (uint32_t)survey->inside.len;
    if (!sort_parents_first(survey->memory, all, len, NULL))
        return false;
    for (uint32_t child = len; child-- > 0;) {
        const WhySliceId parent = capture->slices.parent[all[child].slice];
        if (parent != WHY_NONE)
            all[WHY_BISECT(i, 0, child, all[i].slice >= parent)].time += all[child].time;
    }
    bool ok = sort_by_name(survey->memory, all, len, survey);
    WhySliceId outer = WHY_NONE;
    for (uint32_t i = 0; ok && i < len; i++) {
        const WhySliceId slice = all[i].slice;
        if (outer != WHY_NONE && name_of(survey, outer) == name_of(survey, slice) &&
            all[i - 1].lane == all[i].lane &&
            capture->slices.end[slice] <= capture->slices.end[outer])
            continue;
        outer = slice;
        ok = count_part(survey, INSIDE, slice, all[i].time, is_typical);
    }
    return ok;
}

/* Adds one frame's path to the parts of the lines, and to the time inside each name. */
static bool count_path(Survey *survey, const WhyPath *path, bool is_typical)
{
    const WhyCapture *capture = survey->capture;
    survey->inside.len = 0;
    why_map_clear(survey->memory, &survey->index_of_slice);
    bool ok = true;
    for (uint32_t segment = 0; ok && segment < path->segments.len; segment++) {
        const WhyTime time = why_segment_duration(path, segment);
        const WhySliceId slice = path->segments.at[segment].slice;
        if (slice == WHY_NONE)
            continue;
        const uint32_t line =
            why_map_get(&survey->line_of_cause,
                        cause_of(capture, &survey->explanation->breakdown->names, path, segment));
        const WhySliceId part = why_segment_interval(path, segment)->task != WHY_NONE
                                    ? slice
                                    : capture->slices.parent[slice];
        ok = (line == WHY_NONE || part == WHY_NONE ||
              count_part(survey, line, part, time, is_typical)) &&
             add_with_ancestors(survey, slice, time);
    }
    return ok && count_time_inside(survey, is_typical);
}

static WhyTime extra_of(const WhyPart *part)
{
    return part->time - part->typical;
}

static bool part_exceeds_more(const PartTotal *a, const PartTotal *b, const void *context)
{
    return extra_of(&a->part) > extra_of(&b->part);
}

WHY_DEFINE_SORT(sort_entries, PartTotal, part_exceeds_more)

/* Gives each line its parts of greatest excess, and picks the enclosing slice if one is needed. */
static bool choose_parts(Survey *survey, size_t sampled)
{
    WhyExplanation *explanation = survey->explanation;
    for (size_t i = 0; i < survey->entries.len; i++)
        survey->entries.at[i].part.typical /= (WhyTime)MAX(sampled, 1);
    if (!sort_entries(survey->memory, survey->entries.at, survey->entries.len, NULL))
        return false;

    const WhyTime one_percent =
        (why_explanation_duration(explanation) - explanation->breakdown->typical_duration) / 100;
    const bool needs_enclosing = one_percent > 0 && explanation->lines.len > 0 &&
                                 explanation->lines.at[0].time - explanation->lines.at[0].typical <
                                     LINE_STANDS_OUT * one_percent;
    for (size_t i = 0; i < survey->entries.len; i++) {
        const PartTotal *entry = &survey->entries.at[i];
        WhyLineDetail *detail = entry->line == INSIDE ? NULL : &explanation->details[entry->line];
        if (detail && detail->part_count < WHY_LINE_PARTS)
            detail->parts[detail->part_count++] = entry->part;
        else if (!detail && needs_enclosing &&
                 extra_of(&entry->part) >= ENCLOSING_HOLDS * one_percent &&
                 (explanation->enclosing.name == WHY_NONE ||
                  entry->part.time < explanation->enclosing.time))
            explanation->enclosing = entry->part;
    }
    return true;
}

static void find_occupants(const WhyCapture *capture, const WhyPath *path, uint32_t segment,
                           WhyLineDetail *detail)
{
    const WhyInterval *interval = why_segment_interval(path, segment);
    detail->parts_are_callers = interval->task == WHY_NONE;
    if (interval->state == WHY_PATH_PREEMPTED)
        detail->occupants =
            why_cpu_occupants(capture, interval->track, path->segments.at[segment].range);
    else if (interval->state == WHY_PATH_QUEUED && interval->off_thread &&
             interval->range.end <= why_task(capture, interval->task)->time[WHY_STARTED])
        detail->occupants = why_task_occupants(capture, interval->task);
}

static bool add_details(const WhyCapture *capture, const WhyFrameSeries *series,
                        WhyExplanation *explanation, GCancellable *cancellable)
{
    g_autoptr(WhyPath) other = why_path_new();
    Survey survey = {.capture = capture, .explanation = explanation, .memory = other->memory};
    WhyIndexes sample = {0};
    bool ok = why_frame_series_list_typical(survey.memory, series, SAMPLED_FRAMES, &sample);
    for (uint32_t line = 0; ok && line < MIN(explanation->lines.len, WHY_DETAILED_LINES); line++) {
        ok = why_map_number(survey.memory, &survey.line_of_cause,
                            explanation->lines.at[line].cause) == line;
        if (explanation->lines.at[line].segment != WHY_NONE)
            find_occupants(capture, explanation->path, explanation->lines.at[line].segment,
                           &explanation->details[line]);
    }
    ok = ok && count_path(&survey, explanation->path, false);
    for (size_t i = 0; ok && survey.entries.len > 0 && i < sample.len; i++)
        ok = why_path_find(other, capture, why_subject_of_frame(&series->frames[sample.at[i]]),
                           cancellable, NULL) &&
             count_path(&survey, other, true);
    return ok && choose_parts(&survey, sample.len);
}

WhyExplanation *why_explanation_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                    WhyBreakdown *breakdown, uint32_t frame,
                                    GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyExplanation) explanation = g_new0(WhyExplanation, 1);
    explanation->breakdown = why_breakdown_ref(breakdown);
    explanation->path = why_path_new();
    explanation->frame = frame;
    explanation->is_unfinished = series->frames[frame].status == WHY_FRAME_UNFINISHED;
    explanation->enclosing.name = WHY_NONE;
    if (why_path_find(explanation->path, capture, why_subject_of_frame(&series->frames[frame]),
                      cancellable, NULL) &&
        list_lines(capture, explanation) && add_details(capture, series, explanation, cancellable))
        return g_steal_pointer(&explanation);
    why_memory_explain_failure(explanation->path->memory, cancellable, error);
    return NULL;
}

void why_explanation_free(WhyExplanation *explanation)
{
    why_breakdown_unref(explanation->breakdown);
    why_path_unref(explanation->path);
    g_free(explanation);
}
