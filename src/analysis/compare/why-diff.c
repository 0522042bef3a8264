#include "why-diff.h"

#include "why-map.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A name's change is noise within this many standard deviations, or within one part in so many of
 * the name's time or of the frame's. The last is the same for a change in the median frame. */
#define NOISE_DEVIATIONS 2
#define NOISE_OF_NAME 20
#define NOISE_OF_FRAME 200
#define NOISE_OF_MEDIAN 50
/* A change matters if at least one part in this many of it is on the critical path. */
#define MATTERS_FROM 4

static WhyVerdict judge_frames(const WhyFrameTimes frames[WHY_SIDES])
{
    if (frames[WHY_OLD].len == 0 || frames[WHY_NEW].len == 0)
        return WHY_VERDICT_NOISE;
    const WhyTime change = why_figure_measure("median", &frames[WHY_NEW]) -
                           why_figure_measure("median", &frames[WHY_OLD]);
    WhyTime noise = why_figure_measure("median", &frames[WHY_OLD]) / NOISE_OF_MEDIAN;
    for (WhySide side = 0; side < WHY_SIDES; side++)
        noise = MAX(noise, why_figure_measure("p75", &frames[side]) -
                               why_figure_measure("p25", &frames[side]));
    return ABS(change) <= noise ? WHY_VERDICT_NOISE
           : change > 0         ? WHY_VERDICT_SLOWER
                                : WHY_VERDICT_FASTER;
}

static WhyTime change_in_time(const WhyChange *change)
{
    return change->costs[WHY_NEW].time - change->costs[WHY_OLD].time;
}

static WhyVerdict judge(const WhyChange *change, WhyTime floor)
{
    const WhyCost *old = &change->costs[WHY_OLD];
    const WhyCost *new = &change->costs[WHY_NEW];
    const WhyTime size = ABS(change_in_time(change));
    const bool slower = change_in_time(change) > 0;
    if (size / NOISE_DEVIATIONS <= MAX(old->spread, new->spread) ||
        size <= MAX(MAX(old->time, new->time) / NOISE_OF_NAME, floor))
        return WHY_VERDICT_NOISE;
    if (old->on_path == WHY_TIME_NONE ||
        (slower ? new->on_path - old->on_path : old->on_path - new->on_path) >= size / MATTERS_FROM)
        return slower ? WHY_VERDICT_SLOWER : WHY_VERDICT_FASTER;
    return slower ? WHY_VERDICT_SLOWER_HIDDEN : WHY_VERDICT_FASTER_HIDDEN;
}

static bool matters_more(const WhyChange *a, const WhyChange *b, const void *context)
{
    if (a->verdict / 2 != b->verdict / 2)
        return a->verdict < b->verdict;
    if (ABS(change_in_time(a)) != ABS(change_in_time(b)))
        return ABS(change_in_time(a)) > ABS(change_in_time(b));
    return strcmp(a->name, b->name) < 0;
}

WHY_DEFINE_SORT(sort_changes, WhyChange, matters_more)

/* `strings` holds the names of both captures. */
static bool add_side(WhyDiff *diff, WhyStrings *strings, WhyMap *known, WhySide side,
                     const WhyCapture *capture, const WhyProfile *profile)
{
    for (WhyNameId name = 0; name < profile->names.list.len; name++) {
        const WhyCost *cost = &profile->costs[name];
        if (cost->time == 0)
            continue;
        g_autofree char *text = why_names_dup_text(capture, &profile->names, name);
        const WhyStr string = why_strings_add(strings, text, strlen(text));
        const uint32_t row =
            string == WHY_NONE ? WHY_NONE : why_map_number(diff->memory, known, string);
        const WhyCost none = {.on_path = MIN(cost->on_path, 0), .example = WHY_NONE};
        if (row == WHY_NONE ||
            (row >= diff->changes.len &&
             !why_column_push(
                 diff->memory, &diff->changes,
                 (WhyChange){why_strings_get(strings, string), {none, none}, WHY_VERDICT_NOISE})))
            return false;
        diff->changes.at[row].costs[side] = *cost;
    }
    return true;
}

WhyDiff *why_diff_new(const WhyCapture *const captures[WHY_SIDES],
                      const WhyFrameSeries *const series[WHY_SIDES], GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(WhyDiff) diff = g_new0(WhyDiff, 1);
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    diff->memory = why_memory_new(0);
    WhyStrings *strings = why_strings_new(diff->memory);
    WhyMap known = {0};
    const bool by_frame = series[WHY_OLD] && series[WHY_NEW];

    bool ok = strings != NULL;
    for (WhySide side = 0; ok && side < WHY_SIDES; side++) {
        WhyProfile profile;
        const WhyStr name = why_strings_add_text(strings, series[side] ? series[side]->name : "");
        if (series[side] && name != WHY_NONE)
            diff->series_names[side] = why_strings_get(strings, name);
        diff->names_series |=
            captures[side]->frame_series.len > 1 ||
            (by_frame && strcmp(series[WHY_OLD]->name, series[WHY_NEW]->name) != 0);
        ok = name != WHY_NONE &&
             why_frame_times_init(diff->memory, series[side], &diff->frames[side]) &&
             why_profile_init(scratch, captures[side], by_frame ? series[side] : NULL, &profile,
                              cancellable) &&
             add_side(diff, strings, &known, side, captures[side], &profile);
    }
    const WhyTime whole = by_frame ? series[WHY_OLD]->median : captures[WHY_OLD]->duration;
    for (size_t i = 0; ok && i < diff->changes.len; i++)
        diff->changes.at[i].verdict = judge(&diff->changes.at[i], whole / NOISE_OF_FRAME);
    diff->verdict = judge_frames(diff->frames);
    if (ok && sort_changes(scratch, diff->changes.at, diff->changes.len, NULL))
        return g_steal_pointer(&diff);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

void why_diff_free(WhyDiff *diff)
{
    why_memory_free(diff->memory);
    g_free(diff);
}

const char *why_verdict_get_id(WhyVerdict verdict)
{
    static const char *const ids[] = {"slower", "faster", "slower-hidden", "faster-hidden",
                                      "noise"};
    return ids[verdict];
}

const char *why_verdict_get_title(WhyVerdict verdict)
{
    static const char *const titles[] = {N_("Slower, and it matters"), N_("Faster, and it matters"),
                                         N_("Slower, but hidden"), N_("Faster, but hidden"),
                                         N_("Noise")};
    return _(titles[verdict]);
}

static char *dup_change(const WhyDiff *diff)
{
    const WhyTime old = why_figure_measure("median", &diff->frames[WHY_OLD]);
    const WhyTime new = why_figure_measure("median", &diff->frames[WHY_NEW]);
    if (old == WHY_TIME_NONE || new == WHY_TIME_NONE)
        return g_strdup(
            _("Not both captures have frames, so these are times in all, without a path."));
    const WhyShortText from = why_time_brief(old);
    const WhyShortText to = why_time_brief(new);
    if (diff->verdict == WHY_VERDICT_NOISE)
        return g_strdup_printf(_("The median frame went from %s to %s, which is within the noise."),
                               from.text, to.text);
    return g_strdup_printf(diff->verdict == WHY_VERDICT_SLOWER
                               ? _("The median frame went from %s to %s: %s slower.")
                               : _("The median frame went from %s to %s: %s faster."),
                           from.text, to.text, why_time_brief(ABS(new - old)).text);
}

char *why_diff_dup_sentence(const WhyDiff *diff)
{
    g_autofree char *change = dup_change(diff);
    if (!diff->names_series || !diff->series_names[WHY_OLD] || !diff->series_names[WHY_NEW])
        return g_steal_pointer(&change);
    g_autofree char *old = why_text_dup_printable(diff->series_names[WHY_OLD], WHY_TEXT_NAME_CHARS);
    g_autofree char *new = why_text_dup_printable(diff->series_names[WHY_NEW], WHY_TEXT_NAME_CHARS);
    /* Translators: a sentence about the median frame, then the names of series of frames. */
    return strcmp(old, new) == 0
               ? g_strdup_printf(_("%s These are the frames of “%s”."), change, old)
               : g_strdup_printf(_("%s The old frames are those of “%s”, and the new of “%s”."),
                                 change, old, new);
}
