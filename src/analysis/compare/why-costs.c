/* Sums and tests each name's time, for why-costs.h. It takes two passes: the first sums all names,
 * and the second follows those that are large enough to matter through the run, cell by cell. A
 * cell is one frame or, in a long run, a few. */
#include "why-costs.h"

#include "why-noise.h"
#include "why-percentile.h"
#include "why-sort.h"
#include "why-work.h"

#include <math.h>

#define MAX_CELLS 240
/* A change must be this share of a frame. */
#define LEAST_OF_FRAME 0.005
/* The chance of a false alarm in each direction, for all names together. */
#define CHANCE 0.025
/* Other work on the machine easily moves a mean, so that must change by the first factor. Work that
 * only some frames have shows in nothing else, and needs the second. */
#define LEAST_FACTOR_OF_MEAN 2.0
#define LEAST_FACTOR_OF_OCCASIONAL 1.2

typedef struct {
    double time;
    double on_path;
    double waited;
    double own;
    double in_functions;
    double spare;
    double calls;
    WhySliceId example;
    WhyTime longest;
    /* NULL unless the name is followed. */
    WhyTime *cells[WHY_MEASURES];
} Sums;

/* A stretch of time in which work counts, and how much such time lies before it. */
typedef struct {
    WhyRange range;
    WhyTime before;
} Window;

typedef struct {
    WhyMemory *memory;
    const WhySurvey *survey;
    const bool *spare_leaves;
    WHY_COLUMN(Window) windows;
    /* The frames that work is shared out to. */
    double frames;
    uint32_t frames_in_cell;
    uint32_t cell_count;
    /* By shared name. */
    WHY_COLUMN(Sums) sums;
} Ledger;

static bool add_window(Ledger *ledger, WhyRange range)
{
    WhyTime before = 0;
    if (ledger->windows.len > 0) {
        Window *last = &ledger->windows.at[ledger->windows.len - 1];
        if (range.start <= last->range.end) {
            last->range.end = MAX(last->range.end, range.end);
            return true;
        }
        before = last->before + (last->range.end - last->range.start);
    }
    return why_column_push(ledger->memory, &ledger->windows, (Window){range, before});
}

/* A GPU or a worker may go on with a frame after its end, so each lasts until the next is due. */
static bool add_frame_windows(Ledger *ledger)
{
    const WhySubjects *frames = &ledger->survey->subjects;
    WhyTime *periods = why_memory_array(ledger->memory, WhyTime, frames->len);
    if (!periods)
        return false;
    for (size_t i = 0; i + 1 < frames->len; i++)
        periods[i] = frames->at[i + 1].window.start - frames->at[i].window.start;
    const WhyTime period = frames->len > 1 ? why_percentile(periods, frames->len - 1, 50) : 0;
    for (size_t i = 0; i < frames->len; i++) {
        const WhyRange frame = frames->at[i].window;
        const WhyTime due = why_time_add_saturating(frame.start, period);
        if (!add_window(ledger, (WhyRange){frame.start, MAX(frame.end, due)}))
            return false;
    }
    return true;
}

/* How much of the windows lies before a time. */
static WhyTime time_before(const Ledger *ledger, WhyTime time)
{
    const Window *windows = ledger->windows.at;
    const uint32_t next =
        WHY_BISECT(i, 0, (uint32_t)ledger->windows.len, windows[i].range.start > time);
    return next == 0 ? 0
                     : windows[next - 1].before +
                           (MIN(time, windows[next - 1].range.end) - windows[next - 1].range.start);
}

static WhyTime time_within(const Ledger *ledger, WhyRange range)
{
    return time_before(ledger, range.end) - time_before(ledger, range.start);
}

static Sums *sums_of(Ledger *ledger, WhySharedId name)
{
    while (ledger->sums.len <= name)
        if (!why_column_push(ledger->memory, &ledger->sums, (Sums){.example = WHY_NONE}))
            return NULL;
    return &ledger->sums.at[name];
}

static bool sum_work(void *ledger, WhySharedId name, WhyRange range, double share)
{
    Sums *sums = sums_of(ledger, name);
    if (sums)
        sums->time += share * (double)time_within(ledger, range);
    return sums != NULL;
}

static bool count_call(void *data, WhySharedId name, WhySliceId slice)
{
    Ledger *ledger = data;
    const WhyTime length = time_within(ledger, why_slice_range(ledger->survey->capture, slice));
    Sums *sums = sums_of(ledger, name);
    if (!sums)
        return false;
    sums->calls += length > 0;
    if (length > sums->longest) {
        sums->longest = length;
        sums->example = slice;
    }
    return true;
}

static WhyTime cell_start(const Ledger *ledger, uint32_t cell)
{
    return cell == 0 ? 0
           : cell == ledger->cell_count
               ? INT64_MAX
               : ledger->survey->subjects.at[(size_t)cell * ledger->frames_in_cell].window.start;
}

/* The last cell also has the frames that are left over. */
static void add_to_cell(const Ledger *ledger, WhyTime *cells, uint32_t cell, double time)
{
    const size_t frames = cell + 1 < ledger->cell_count ? ledger->frames_in_cell
                                                        : MAX(ledger->survey->subjects.len, 1) -
                                                              (size_t)cell * ledger->frames_in_cell;
    cells[cell] = why_time_from_double((double)cells[cell] + time / (double)frames);
}

static bool follow_work(void *data, WhySharedId name, WhyRange range, double share)
{
    const Ledger *ledger = data;
    WhyTime *cells = ledger->sums.at[name].cells[WHY_MEASURE_WORK];
    for (uint32_t cell =
             cells ? WHY_BISECT(i, 0, ledger->cell_count, cell_start(ledger, i + 1) > range.start)
                   : ledger->cell_count;
         cell < ledger->cell_count && cell_start(ledger, cell) < range.end; cell++) {
        const WhyRange part = why_range_clip(
            range, (WhyRange){cell_start(ledger, cell), cell_start(ledger, cell + 1)});
        add_to_cell(ledger, cells, cell,
                    share * (double)time_within(ledger, part) / ledger->survey->stride);
    }
    return true;
}

/* The names that a node's own time counts for, the innermost first: its sampled function, its slice
 * and its task or, with none of those, its track. WHY_NONE stands for a missing one. */
typedef struct {
    WhySharedId at[3];
} Payers;

static Payers *list_payers(const Ledger *ledger)
{
    const WhySurvey *survey = ledger->survey;
    const WhyNode *nodes = survey->tree->nodes.at;
    Payers *payers = why_memory_array(ledger->memory, Payers, survey->tree->nodes.len);
    WhySharedId *slices = why_memory_array(ledger->memory, WhySharedId, survey->tree->nodes.len);
    for (WhyNodeId id = 0; payers && slices && id < survey->tree->nodes.len; id++) {
        const WhyNode *node = &nodes[id];
        slices[id] = node->kind == WHY_NODE_SLICE ? why_survey_name_of(survey, id)
                     : node->parent == WHY_NONE   ? WHY_NONE
                                                  : slices[node->parent];
        const WhySharedId function = nodes[node->owner].kind == WHY_NODE_FUNCTION
                                         ? why_survey_name_of(survey, node->owner)
                                         : WHY_NONE;
        const WhySharedId root = why_survey_name_of(survey, node->root);
        const bool root_pays = nodes[node->root].kind == WHY_NODE_TASK ||
                               (function == WHY_NONE && slices[id] == WHY_NONE);
        payers[id] =
            (Payers){{function, slices[id] == function ? WHY_NONE : slices[id],
                      root_pays && root != function && root != slices[id] ? root : WHY_NONE}};
    }
    return slices ? payers : NULL;
}

static void sum_paths(Ledger *ledger, const Payers *payers)
{
    const WhyTree *tree = ledger->survey->tree;
    for (size_t index = 0; index < tree->leaves.len; index++) {
        const WhyLeaf *leaf = &tree->leaves.at[index];
        const double time = (double)leaf->time;
        const bool runs = leaf->state == WHY_PATH_RUNNING;
        bool is_innermost = true;
        for (size_t i = 0; i < G_N_ELEMENTS(payers->at); i++) {
            if (payers[leaf->node].at[i] == WHY_NONE)
                continue;
            Sums *sums = &ledger->sums.at[payers[leaf->node].at[i]];
            *(runs ? &sums->on_path : &sums->waited) += time;
            sums->spare += ledger->spare_leaves[index] ? time : 0;
            sums->own += runs && is_innermost && !ledger->spare_leaves[index] ? time : 0;
            sums->in_functions += i > 0 && payers[leaf->node].at[0] != WHY_NONE ? time : 0;
            is_innermost = false;
        }
    }
}

/* Time outside slices is known only where it lies on a path. */
static bool is_known_from_path(const Sums *sums)
{
    return sums->time == 0;
}

static void follow_paths(const Ledger *ledger, const Payers *payers)
{
    const WhyTree *tree = ledger->survey->tree;
    for (size_t index = 0; index < tree->shares.len; index++) {
        const WhyLeafShare *share = &tree->shares.at[index];
        const WhyLeaf *leaf = &tree->leaves.at[share->leaf];
        const bool runs = leaf->state == WHY_PATH_RUNNING;
        for (size_t i = 0; i < G_N_ELEMENTS(payers->at); i++) {
            const WhySharedId name = payers[leaf->node].at[i];
            const Sums *sums = name == WHY_NONE ? NULL : &ledger->sums.at[name];
            if (sums && sums->cells[WHY_MEASURE_WORK] && (!runs || is_known_from_path(sums)))
                add_to_cell(ledger, sums->cells[runs ? WHY_MEASURE_WORK : WHY_MEASURE_WAIT],
                            MIN(share->path / ledger->frames_in_cell, ledger->cell_count - 1),
                            (double)share->time);
        }
    }
}

static WhyCost cost_of(const Ledger *ledger, const Sums *sums)
{
    const double paths = (double)ledger->survey->subjects.len;
    const WhyTime on_path = paths > 0 ? why_time_from_double(sums->on_path / paths) : WHY_TIME_NONE;
    return (WhyCost){MAX(why_time_from_double(sums->time / ledger->frames), on_path), on_path,
                     paths > 0 ? why_time_from_double(sums->waited / paths) : WHY_TIME_NONE,
                     sums->calls / ledger->frames, sums->example};
}

/* What a change must exceed. */
typedef struct {
    double share;
    double time;
    double chance;
} Bar;

static bool clears(Bar bar, WhyDifference difference)
{
    return fabs(difference.change) > fmax(bar.time, bar.share * difference.old) &&
           difference.chance <= bar.chance;
}

static size_t count_nonzero(WhyTimeList times)
{
    size_t count = 0;
    for (size_t i = 0; i < times.len; i++)
        count += times.at[i] > 0;
    return count;
}

static bool test_measure(const Ledger ledgers[WHY_SIDES], WhySharedId name, WhyMeasure measure,
                         Bar bar, WhyNameCosts *costs)
{
    const WhyTimeList cells[WHY_SIDES] = {
        {ledgers[WHY_OLD].sums.at[name].cells[measure], ledgers[WHY_OLD].cell_count},
        {ledgers[WHY_NEW].sums.at[name].cells[measure], ledgers[WHY_NEW].cell_count}};
    const WhyTime old = why_cost_measure(&costs->of[WHY_OLD], measure);
    const WhyTime new = why_cost_measure(&costs->of[WHY_NEW], measure);
    WhyDifference low;
    WhyDifference mean;
    if (!why_noise_compare(ledgers->memory, cells, WHY_BLOCK_P10, &low) ||
        !why_noise_compare(ledgers->memory, cells, WHY_BLOCK_MEAN, &mean))
        return false;

    const bool agrees = (double)(new - old) / (low.change == 0 ? INFINITY : low.change) >= 0.5;
    /* Longer cells vary less, which alone would raise their lowest. */
    const bool is_like = ledgers[WHY_OLD].frames_in_cell == ledgers[WHY_NEW].frames_in_cell;
    if (clears(bar, low) && (agrees || is_like))
        costs->steady_growth[measure] = why_time_from_double(low.change);
    const bool is_occasional = measure == WHY_MEASURE_WORK && low.old == 0 && low.change == 0;
    const double factor = is_occasional ? LEAST_FACTOR_OF_OCCASIONAL : LEAST_FACTOR_OF_MEAN;
    const bool is_large =
        (double)MAX(old, new) > factor * (double)MIN(old, new) && (double)ABS(new - old) > bar.time;
    const bool comes_or_goes = measure == WHY_MEASURE_WORK &&
                               MIN(costs->of[WHY_OLD].calls, costs->of[WHY_NEW].calls) == 0 &&
                               MIN(old, new) == 0 &&
                               count_nonzero(cells[WHY_OLD]) + count_nonzero(cells[WHY_NEW]) > 1;
    if ((clears(bar, low) && agrees) ||
        (is_large && (comes_or_goes || (clears(bar, mean) && (mean.change > 0) == (new > old)))))
        costs->growth[measure] = new - old;
    return true;
}

static bool open_ledger(Ledger *ledger, WhySurveys *surveys, WhySide side, bool by_frame)
{
    const WhySurvey *survey = &surveys->of[side];
    const uint32_t frames = by_frame ? (uint32_t)survey->subjects.len : 1;
    ledger->survey = survey;
    ledger->spare_leaves = why_surveys_mark_spare(surveys, side, survey->tree);
    ledger->frames = (double)frames * survey->stride;
    ledger->frames_in_cell = (frames - 1) / MAX_CELLS + 1;
    ledger->cell_count = frames / ledger->frames_in_cell;
    return ledger->spare_leaves &&
           (by_frame ? add_frame_windows(ledger)
                     : add_window(ledger, (WhyRange){0, survey->capture->duration})) &&
           why_work_visit(&surveys->names, side, &(WhyWorkVisitor){sum_work, count_call, ledger},
                          surveys->cancellable);
}

static WhyTime mean_in_functions(const Ledger *ledger, const Sums *sums)
{
    return why_time_from_double(sums->in_functions / (double)MAX(ledger->survey->subjects.len, 1));
}

static WhyNameCosts sum_up(const Ledger ledgers[WHY_SIDES], WhySharedId name)
{
    const Sums *old = &ledgers[WHY_OLD].sums.at[name];
    const Sums *new = &ledgers[WHY_NEW].sums.at[name];
    const double time = fmax(old->time, old->on_path) + fmax(new->time, new->on_path);
    return (WhyNameCosts){{cost_of(&ledgers[WHY_OLD], old), cost_of(&ledgers[WHY_NEW], new)},
                          .own_share = (old->own + new->own) / fmax(time, 1),
                          .growth_in_functions = mean_in_functions(&ledgers[WHY_NEW], new) -
                                                 mean_in_functions(&ledgers[WHY_OLD], old),
                          .is_spare =
                              2 * (old->spare + new->spare) > time + old->waited + new->waited};
}

/* Gives a name cells if it is large enough for its change to count, and counts the tests. */
static bool follow_if_large(Ledger ledgers[WHY_SIDES], WhySharedId name, const WhyNameCosts *costs,
                            Bar bar, size_t *tests)
{
    const size_t before = *tests;
    for (WhyMeasure measure = 0; measure < WHY_MEASURES; measure++)
        *tests += (double)MAX(why_cost_measure(&costs->of[WHY_OLD], measure),
                              why_cost_measure(&costs->of[WHY_NEW], measure)) > bar.time;
    for (Ledger *ledger = ledgers; *tests > before && ledger < ledgers + WHY_SIDES; ledger++) {
        WhyTime *cells =
            why_memory_array(ledger->memory, WhyTime, (size_t)WHY_MEASURES * ledger->cell_count);
        if (!cells)
            return false;
        ledger->sums.at[name].cells[WHY_MEASURE_WORK] = cells;
        ledger->sums.at[name].cells[WHY_MEASURE_WAIT] = cells + ledger->cell_count;
    }
    return true;
}

bool why_costs_find(WhySurveys *surveys, bool by_frame, double least, WhyCosts *costs)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(surveys->names.memory);
    Ledger ledgers[WHY_SIDES] = {{.memory = scratch}, {.memory = scratch}};
    const Payers *payers[WHY_SIDES];
    for (WhySide side = 0; side < WHY_SIDES; side++)
        if (!open_ledger(&ledgers[side], surveys, side, by_frame))
            return false;
    const WhySharedId count = (WhySharedId)surveys->names.list.len;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        payers[side] = list_payers(&ledgers[side]);
        if (!payers[side] || !sums_of(&ledgers[side], count))
            return false;
        sum_paths(&ledgers[side], payers[side]);
    }

    Bar bar = {least, LEAST_OF_FRAME * (double)why_survey_mean_length(&surveys->of[WHY_OLD]),
               CHANCE};
    size_t tests = 0;
    for (WhySharedId name = 0; name < count; name++)
        if (!why_column_push(surveys->names.memory, costs, sum_up(ledgers, name)) ||
            !follow_if_large(ledgers, name, &costs->at[name], bar, &tests))
            return false;
    bar.chance /= (double)MAX(tests, 1);
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        follow_paths(&ledgers[side], payers[side]);
        if (!why_work_visit(&surveys->names, side,
                            &(WhyWorkVisitor){follow_work, NULL, &ledgers[side]},
                            surveys->cancellable))
            return false;
    }
    for (WhySharedId name = 0; name < count; name++)
        for (WhyMeasure measure = 0; measure < WHY_MEASURES; measure++)
            if (ledgers->sums.at[name].cells[measure] &&
                !test_measure(ledgers, name, measure, bar, &costs->at[name]))
                return false;
    return true;
}
