/* Tests all frames and then the slower ones among them, for why-shift.h. */
#include "why-shift.h"

#include "why-attribution.h"

#include <math.h>

/* The chance of a false alarm in each direction: of the test of all frames, and of each test of
 * some. */
#define CHANCE_OF_ALL 0.01
#define CHANCE_OF_SOME 0.005
/* A shift may be this share of the least, if a name that grew by LEAST_OF_NAME times the least
 * makes up half of it. A machine that runs slower does not single out a name. */
#define LEAST_WITH_NAME 0.4
#define LEAST_OF_NAME 1.6
/* Frames that are this many times as long as before need only recur. */
#define FAR_LONGER 2.0
/* A frame that is this many times as long as another is unlike it. */
#define UNLIKE 1.5
/* Frames that lose less than this share of what the others do are tested in a later round. */
#define LIKE_LOSS 0.25
#define ROUNDS 3
/* Some frames must each lose this many times what the other run's vary by. */
#define BEYOND_SCATTER 3
/* They are costly if they add this share to their run. */
#define COSTLY 0.2

typedef struct {
    WhyMemory *memory;
    WhySurveys *surveys;
    const WhyCosts *costs;
    double least;
    bool is_hidden;
    WhyRanking ranking;
    /* For each side, what a shift of all frames multiplies the other side's lengths by. */
    double factors[WHY_SIDES];
    WhyShifts *shifts;
} Finder;

static bool can_test(const Finder *finder)
{
    return MIN(finder->ranking.times[WHY_OLD].len, finder->ranking.times[WHY_NEW].len) >=
           WHY_LEAST_TO_TEST;
}

/* Of what held the workers that a cause was queued for, the name that grew most. */
static WhySharedId find_holder(const Finder *finder, const WhyCause *cause, WhySide slower)
{
    const WhyCapture *capture = finder->surveys->of[slower].capture;
    WhySharedId holder = WHY_NONE;
    WhyTime most = 0;
    for (uint32_t i = 0; cause->state == WHY_PATH_QUEUED && i < cause->occupants.len; i++) {
        const WhyLabel *label = why_slice_label(capture, cause->occupants.at[i].longest);
        const WhySharedId name = why_shared_names_add(&finder->surveys->names, slower,
                                                      why_node_name_of_label(capture, label));
        const WhyTime growth =
            name < finder->costs->len
                ? why_growth_towards(slower, finder->costs->at[name].growth[WHY_MEASURE_WORK])
                : 0;
        if (growth > most) {
            most = growth;
            holder = name;
        }
    }
    return holder;
}

/* The percentile in the band that people know best; 100 if there is none. */
static unsigned choose_percentile(const Finder *finder, const WhyBand *band)
{
    static const unsigned percents[] = {50, 95, 99, 90, 75};
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        if (band->has[band->slower]
                     [why_ranking_rank_of(&finder->ranking, band->slower, percents[i])] &&
            why_ranking_percentile(&finder->ranking, band->slower, percents[i]) >
                why_ranking_percentile(&finder->ranking, why_other_side(band->slower), percents[i]))
            return percents[i];
    return 100;
}

static WhySharedId name_of_cause(const Finder *finder, WhySide slower,
                                 const WhyDiagnosis *diagnosis, uint32_t cause)
{
    return why_shared_names_add(&finder->surveys->names, slower,
                                diagnosis->tree->nodes.at[diagnosis->causes[cause].node].name);
}

/* Takes over the diagnosis. */
static WhyShift *add_shift(const Finder *finder, WhyShiftKind kind, const WhyBand *band,
                           WhyDiagnosis *diagnosis)
{
    const WhyRanking *ranking = &finder->ranking;
    const WhySide slower = band->slower;
    WhyShift *shift = &finder->shifts->at[finder->shifts->len++];
    *shift = (WhyShift){kind,
                        slower,
                        finder->is_hidden,
                        .percent = kind == WHY_SHIFT_OF_SOME    ? choose_percentile(finder, band)
                                   : kind == WHY_SHIFT_OF_HITCH ? 100
                                                                : 50,
                        .count = band->counts[slower],
                        .diagnosis = diagnosis,
                        .causes = {WHY_NONE, WHY_NONE},
                        .held_by = WHY_NONE};
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        shift->values[side] = why_ranking_percentile(ranking, side, shift->percent);
        shift->lost += (side == slower ? 1.0 : -1.0) * shift->count *
                       why_band_mean(band, side, ranking->times[side].at);
    }
    for (size_t rank = 0; rank < ranking->times[slower].len; rank++)
        shift->longest = band->has[slower][rank] ? ranking->order[slower][rank] : shift->longest;
    for (uint32_t i = 0; i < diagnosis->cause_count; i++)
        shift->causes[i] = name_of_cause(finder, slower, diagnosis, i);
    if (diagnosis->cause_count > 0)
        shift->held_by = find_holder(finder, diagnosis->causes, slower);
    return shift;
}

/* How much a rank of one side exceeds what the other side and any shift of all frames make it; 0 if
 * that is less than the least. */
static double loss_at(const Finder *finder, WhySide side, size_t rank)
{
    const double expected =
        finder->factors[side] * (double)why_ranking_opposite(&finder->ranking, side, rank);
    const double loss = (double)why_ranking_at(&finder->ranking, side, rank) - expected;
    return loss > finder->least * expected ? loss : 0;
}

/* The ranks with a loss. Below the median they must follow on from it, as a loop that catches up
 * after a late frame has short ones, which a steadier loop lacks. */
static bool find_tail(const Finder *finder, WhySide side, WhyBand *tail)
{
    if (!why_band_init(tail, finder->memory, &finder->ranking, side))
        return false;
    const size_t median = why_ranking_rank_of(&finder->ranking, side, 50);
    const size_t len = finder->ranking.times[side].len;
    /* One subject is all of them, and never some. */
    for (size_t rank = len > 1 ? len : 0; rank-- > 0;) {
        if (loss_at(finder, side, rank) > 0)
            why_band_add(tail, rank);
        else if (rank <= median)
            break;
    }
    return true;
}

/* Moves the ranks whose loss is like the greater half of all loss from `tail` to a new band. */
static bool take_greatest(const Finder *finder, WhyBand *tail, WhyBand *band)
{
    const WhySide side = tail->slower;
    const size_t len = finder->ranking.times[side].len;
    double all = 0;
    double squares = 0;
    for (size_t rank = 0; rank < len; rank++) {
        const double loss = tail->has[side][rank] ? loss_at(finder, side, rank) : 0;
        all += loss;
        squares += loss * loss;
    }
    if (!why_band_init(band, finder->memory, &finder->ranking, side))
        return false;
    for (size_t rank = 0; rank < len; rank++) {
        if (tail->has[side][rank] && loss_at(finder, side, rank) >= LIKE_LOSS * squares / all) {
            why_band_add(band, rank);
            tail->has[side][rank] = false;
            tail->counts[side]--;
        }
    }
    return true;
}

/* How long the band's slower frames would be with only the shift of all frames. */
static double expected_length(const Finder *finder, const WhyBand *band)
{
    const WhySide faster = why_other_side(band->slower);
    return finder->factors[band->slower] *
           why_band_mean(band, faster, finder->ranking.times[faster].at);
}

static double loss_of(const Finder *finder, const WhyBand *band)
{
    return why_band_mean(band, band->slower, finder->ranking.times[band->slower].at) -
           expected_length(finder, band);
}

static double ratio_of(const Finder *finder, const WhyBand *band)
{
    return 1 + loss_of(finder, band) / fmax(expected_length(finder, band), 1);
}

/* Whether the slowest frames of the blocks are slower all through the run. */
static bool test_slowest(const Finder *finder, WhySide slower, bool *are_slower)
{
    WhyDifference slowest;
    if (!why_noise_compare(finder->memory, finder->ranking.times, WHY_BLOCK_P95, &slowest))
        return false;
    const double lengths[WHY_SIDES] = {slowest.old, slowest.old + slowest.change};
    *are_slower = slowest.chance <= CHANCE_OF_SOME &&
                  lengths[slower] > (1 + finder->least) * finder->factors[slower] *
                                        lengths[why_other_side(slower)];
    return true;
}

/* Whether the band's frames lose much of the time of their whole run. */
static bool is_costly(const Finder *finder, const WhyBand *band)
{
    const double len = (double)finder->ranking.times[band->slower].len;
    return loss_of(finder, band) * band->counts[band->slower] >=
           COSTLY * len * (double)why_ranking_percentile(&finder->ranking, band->slower, 50);
}

/* Many frames that stand out from the other run's scatter, and are slow in the same name. */
static bool is_frequent(const Finder *finder, const WhyBand *band, const WhyRecurrence *found)
{
    const WhySide slower = band->slower;
    const WhySide faster = why_other_side(slower);
    const WhyTimeList *times = finder->ranking.times;
    /* Only the faster half is measured, as the slower one may have the same cost less often. */
    const WhyTime scatter = why_ranking_percentile(&finder->ranking, faster, 50) -
                            why_ranking_percentile(&finder->ranking, faster, 10);
    return loss_of(finder, band) > BEYOND_SCATTER * (double)scatter &&
           why_noise_count_chance(found->hits[slower], times[slower].len, found->hits[faster],
                                  times[faster].len) <= CHANCE_OF_SOME &&
           why_noise_count_chance(found->band_hits, times[slower].len, 0, times[faster].len) <=
               CHANCE_OF_SOME;
}

/* A few frames that are far longer, in a name that stalls of the machine would hardly all hit. The
 * other run has none, and is long enough to have had some. */
static bool is_glaring(const Finder *finder, const WhyBand *band, const WhyRecurrence *found)
{
    const WhySide faster = why_other_side(band->slower);
    const WhyTimeList *times = finder->ranking.times;
    const double expected =
        (double)found->band_hits * (double)times[faster].len / (double)times[band->slower].len;
    return ratio_of(finder, band) >= FAR_LONGER && found->hits[faster] == 0 && expected >= 1.5 &&
           (pow(found->share_of_time, found->band_hits - 1) <= CHANCE_OF_ALL ||
            is_costly(finder, band));
}

static bool test_some(const Finder *finder, const WhyBand *band, const WhyDiagnosis *diagnosis,
                      bool *is_change)
{
    const WhySide slower = band->slower;
    if (!can_test(finder)) {
        *is_change = band->has[slower][why_ranking_rank_of(&finder->ranking, slower, 95)];
        return true;
    }
    WhyRecurrence found;
    bool is_throughout;
    bool is_crowded;
    if (!why_attribution_find_recurrence(band, diagnosis, finder->surveys, &found) ||
        !test_slowest(finder, slower, &is_throughout) ||
        !why_attribution_find_crowding(diagnosis, finder->surveys->cancellable, &is_crowded))
        return false;
    /* Where one name is nearly all of a frame, the excess points at nothing. */
    const bool is_own = found.is_pointed || (found.share_of_excess >= WHY_NEARLY_ALL &&
                                             (is_throughout || is_costly(finder, band)));
    *is_change =
        !is_crowded && found.band_hits > 1 &&
        why_holds_percent(found.band_hits, band->counts[slower], WHY_MOST) &&
        (is_glaring(finder, band, &found) || (is_own && is_frequent(finder, band, &found)));
    return true;
}

/* Tells of the band's frames that are unlike any of the other side, and explains the longest. */
static bool add_hitches(const Finder *finder, const WhyBand *band)
{
    const WhySide slower = band->slower;
    const size_t len = finder->ranking.times[slower].len;
    const double limit = UNLIKE * finder->factors[slower] *
                         (double)why_ranking_opposite(&finder->ranking, slower, len - 1);
    uint32_t count = 0;
    while (count < len && (double)why_ranking_at(&finder->ranking, slower, len - 1 - count) > limit)
        count++;
    if (count == 0 || !band->has[slower][len - 1])
        return true;
    WhyBand longest;
    if (!why_band_init(&longest, finder->memory, &finder->ranking, slower))
        return false;
    why_band_add(&longest, len - 1);
    WhyDiagnosis *diagnosis = why_band_diagnose(&longest, finder->surveys);
    if (diagnosis)
        add_shift(finder, WHY_SHIFT_OF_HITCH, &longest, diagnosis)->count = count;
    return diagnosis != NULL;
}

/* Whether a band only has somewhat more of what all frames have more of. */
static bool is_part_of_all(const Finder *finder, const WhyBand *band, const WhyDiagnosis *diagnosis)
{
    const WhyShift *all = finder->shifts->at;
    return finder->shifts->len > 0 && all->kind == WHY_SHIFT_OF_ALL &&
           all->slower == band->slower && diagnosis->cause_count > 0 &&
           all->causes[0] == name_of_cause(finder, band->slower, diagnosis, 0) &&
           ratio_of(finder, band) < UNLIKE;
}

static bool find_shift_of_some(const Finder *finder, WhyBand *tail)
{
    for (int round = 0; round < ROUNDS && tail->counts[tail->slower] > 0; round++) {
        WhyBand band;
        bool is_change;
        g_autoptr(WhyDiagnosis) diagnosis =
            take_greatest(finder, tail, &band) ? why_band_diagnose(&band, finder->surveys) : NULL;
        if (!diagnosis || !test_some(finder, &band, diagnosis, &is_change))
            return false;
        if (is_change) {
            const bool is_repeat = is_part_of_all(finder, &band, diagnosis);
            add_shift(finder, WHY_SHIFT_OF_SOME, &band, g_steal_pointer(&diagnosis))->is_repeat =
                is_repeat;
            break;
        }
        if (!finder->is_hidden && !add_hitches(finder, &band))
            return false;
    }
    return true;
}

/* The growth of names towards the slower side that even their lowest frames show: in all, and of
 * the one name that grew most among those that grew by much of themselves. */
static void sum_steady_growth(const Finder *finder, WhySide slower, double *all, double *most)
{
    *all = *most = 0;
    for (size_t name = 0; name < finder->costs->len; name++) {
        const WhyNameCosts *costs = &finder->costs->at[name];
        for (WhyMeasure measure = 0; !costs->is_spare && measure < WHY_MEASURES; measure++) {
            const double growth = (double)why_growth_towards(slower, costs->steady_growth[measure]);
            const WhyTime old = why_cost_measure(&costs->of[WHY_OLD], measure);
            *all += fmax(growth, 0);
            if (growth > LEAST_OF_NAME * finder->least * (double)old)
                *most = fmax(*most, growth);
        }
    }
}

/* Sets `slower` if the frames as a whole moved, and else leaves it. */
static bool test_all(Finder *finder, WhySide *slower)
{
    WhyDifference fastest;
    if (!why_noise_compare(finder->memory, finder->ranking.times, WHY_BLOCK_P10, &fastest))
        return false;
    const double medians[WHY_SIDES] = {
        (double)why_ranking_percentile(&finder->ranking, WHY_OLD, 50),
        (double)why_ranking_percentile(&finder->ranking, WHY_NEW, 50)};
    const double change = can_test(finder) ? fastest.change : medians[WHY_NEW] - medians[WHY_OLD];
    const WhySide side = change > 0 ? WHY_NEW : WHY_OLD;
    double steady;
    double of_one_name;
    sum_steady_growth(finder, side, &steady, &of_one_name);
    const double least =
        finder->least * (can_test(finder) && 2 * of_one_name >= fabs(change) ? LEAST_WITH_NAME : 1);
    if (fastest.chance <= CHANCE_OF_ALL &&
        fabs(change) > least * (can_test(finder) ? fastest.old : medians[WHY_OLD]) &&
        medians[side] - medians[why_other_side(side)] > least / 2 * medians[WHY_OLD]) {
        *slower = side;
        finder->factors[side] = medians[side] / fmax(medians[why_other_side(side)], 1);
    }
    return true;
}

static bool is_usual(const Finder *finder, WhySide side, WhyTime length)
{
    return (double)length <= UNLIKE * (double)why_ranking_percentile(&finder->ranking, side, 50);
}

/* Explains a shift of all frames by those that are in neither tail, and no hitch in either run. */
static bool add_shift_of_all(const Finder *finder, WhySide slower, const WhyBand tails[WHY_SIDES])
{
    const size_t median = why_ranking_rank_of(&finder->ranking, slower, 50);
    WhyBand body;
    if (!why_band_init(&body, finder->memory, &finder->ranking, slower))
        return false;
    for (size_t rank = 0; rank < finder->ranking.times[slower].len; rank++)
        if (rank == median ||
            (!tails[WHY_OLD].has[slower][rank] && !tails[WHY_NEW].has[slower][rank] &&
             is_usual(finder, slower, why_ranking_at(&finder->ranking, slower, rank)) &&
             is_usual(finder, why_other_side(slower),
                      why_ranking_opposite(&finder->ranking, slower, rank))))
            why_band_add(&body, rank);
    g_autoptr(WhyDiagnosis) diagnosis = why_band_diagnose(&body, finder->surveys);
    double steady;
    double of_one_name;
    sum_steady_growth(finder, slower, &steady, &of_one_name);
    const WhyTime shift = why_ranking_percentile(&finder->ranking, WHY_NEW, 50) -
                          why_ranking_percentile(&finder->ranking, WHY_OLD, 50);
    bool is_crowded = false;
    if (!diagnosis ||
        (can_test(finder) && 2 * steady < (double)ABS(shift) &&
         !why_attribution_find_crowding(diagnosis, finder->surveys->cancellable, &is_crowded)))
        return false;
    add_shift(finder, is_crowded ? WHY_SHIFT_OF_CROWDING : WHY_SHIFT_OF_ALL, &body,
              g_steal_pointer(&diagnosis));
    return true;
}

static bool find(Finder *finder)
{
    WhyTimeList times[WHY_SIDES];
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhySurvey *survey = &finder->surveys->of[side];
        times[side] = (WhyTimeList){finder->is_hidden ? survey->busy_times : survey->durations,
                                    survey->subjects.len};
    }
    WhySide slower = WHY_SIDES;
    WhyBand tails[WHY_SIDES];
    return why_ranking_init(&finder->ranking, finder->memory, times) && test_all(finder, &slower) &&
           find_tail(finder, WHY_OLD, &tails[WHY_OLD]) &&
           find_tail(finder, WHY_NEW, &tails[WHY_NEW]) &&
           (slower == WHY_SIDES || add_shift_of_all(finder, slower, tails)) &&
           find_shift_of_some(finder, &tails[WHY_NEW]) &&
           find_shift_of_some(finder, &tails[WHY_OLD]);
}

static int compare_shifts(const void *first, const void *second)
{
    const WhyShift *a = first;
    const WhyShift *b = second;
    if (why_shift_is_change(a) != why_shift_is_change(b))
        return why_shift_is_change(a) ? -1 : 1;
    if (a->is_repeat != b->is_repeat)
        return a->is_repeat ? 1 : -1;
    if (a->slower != b->slower)
        return a->slower == WHY_NEW ? -1 : 1;
    return (a->lost < b->lost) - (a->lost > b->lost);
}

bool why_shifts_find(WhySurveys *surveys, const WhyCosts *costs, double least, WhyShifts *shifts)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(surveys->names.memory);
    Finder finder = {scratch, surveys, costs, least, .factors = {1, 1}, shifts};
    if (!find(&finder))
        return false;
    const double old = (double)why_ranking_percentile(&finder.ranking, WHY_OLD, 50);
    const bool keep_pace =
        fabs((double)why_ranking_percentile(&finder.ranking, WHY_NEW, 50) - old) <= least * old;
    finder.is_hidden = true;
    bool has_change = false;
    for (uint32_t i = 0; i < shifts->len; i++)
        has_change |= shifts->at[i].kind != WHY_SHIFT_OF_HITCH;
    if (!has_change && keep_pace && why_surveys_have_spare_time(surveys) && !find(&finder))
        return false;
    qsort(shifts->at, shifts->len, sizeof *shifts->at, compare_shifts);
    return true;
}

void why_shifts_clear(WhyShifts *shifts)
{
    while (shifts->len > 0)
        why_diagnosis_free(shifts->at[--shifts->len].diagnosis);
}
