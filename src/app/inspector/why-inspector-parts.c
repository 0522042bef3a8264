/* The facts and links that the details of several kinds of selection have in common. */
#include "why-inspector-private.h"

#define MAX_CHILDREN 12

char *why_inspect_dup_track_title(const WhyCapture *capture, WhyTrackId track)
{
    g_autofree char *process = why_group_dup_title(capture, capture->tracks.at[track].group);
    return g_strconcat(capture->tracks.at[track].is_main ? _("Main thread")
                                                         : why_track_name(capture, track),
                       " · ", process, NULL);
}

void why_inspect_slice_link(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    g_autofree char *title =
        why_label_dup_title(capture, why_slice_label(capture, slice), WHY_TEXT_NAME_CHARS);
    const WhyShortText duration = why_time_brief(why_slice_duration(capture, slice));
    const char *figure = why_slice_is_unfinished(capture, slice) ? _("unfinished")
                         : why_slice_is_instant(capture, slice)  ? _("instant")
                                                                 : duration.text;
    why_details_add_link(details, title, NULL, figure, "session.go-to-slice",
                         g_variant_new_uint32(slice));
}

void why_inspect_children(WhyDetails *details, const char *heading, const WhyCapture *capture,
                          WhySliceId parent)
{
    const WhySliceRun run = why_slice_children(capture, parent);
    if (run.first < run.end)
        why_details_add_heading(details, heading);
    WhySliceId chosen[MAX_CHILDREN + 1];
    uint32_t len = 0;
    const bool has_too_many = run.end - run.first > MAX_CHILDREN;
    /* If there are too many children, an insertion sort keeps the longest. The extra element of
     * `chosen` receives the slice that drops out. */
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        uint32_t place = len;
        for (; has_too_many && place > 0 &&
               why_slice_duration(capture, chosen[place - 1]) < why_slice_duration(capture, slice);
             place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = slice;
        len = MIN(len + 1, MAX_CHILDREN);
    }
    for (uint32_t i = 0; i < len; i++)
        why_inspect_slice_link(details, capture, chosen[i]);
    const uint32_t shorter = run.end - run.first - len;
    g_autofree char *note = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "and %s shorter one", "and %s shorter ones", shorter),
        why_text_count(shorter).text);
    if (shorter > 0)
        why_details_add_note(details, note);
}

void why_inspect_share(WhyDetails *details, const char *key, WhyTime part, WhyTime whole)
{
    /* Translators: a length of time and its share of another, in percent. */
    why_details_add_fact_printf(details, key, _("%s (%.0f%%)"), why_time_exact(part).text,
                                100.0 * (double)part / (double)MAX(whole, 1));
}

void why_inspect_time(WhyDetails *details, const char *key, WhyTime time)
{
    why_details_add_fact(details, key, why_time_exact(time).text);
}

void why_inspect_place_link(WhyDetails *details, const char *title, const char *subtitle,
                            const char *figure, WhyEdgeEnd place)
{
    why_details_add_link(details, title, subtitle, figure, "session.go-to-place",
                         g_variant_new("(xuu)", place.time, place.track, place.slice));
}

void why_inspect_occupants(WhyDetails *details, const WhyCapture *capture,
                           const WhyOccupants *occupants)
{
    for (const WhyOccupant *occupant = occupants->at; occupant < occupants->at + occupants->len;
         occupant++) {
        const char *name = why_slice_name(capture, occupant->longest);
        /* Translators: a name, and how many tasks had it. */
        g_autofree char *title = g_strdup_printf(_("%s × %u"), name, occupant->count);
        why_details_add_link(details, occupant->count > 1 ? title : name, NULL,
                             why_time_brief(occupant->time).text, "session.go-to-slice",
                             g_variant_new_uint32(occupant->longest));
    }
}

void why_inspect_slack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice,
                       const WhySlack *slack)
{
    if (!slack || slice == WHY_NONE ||
        (why_slice_task(capture, slice) == WHY_NONE &&
         (!capture->tracks.at[why_slice_track(capture, slice)].queue ||
          why_slice_kind(capture, slice) != WHY_SLICE_SYNC)))
        return;
    const WhyTime time = why_slack_of_slice(slack, capture, slice);
    const WhyShortText text = why_time_exact(MAX(time, 0));
    why_details_add_fact(details, _("Slack"),
                         time == WHY_TIME_NONE ? _("No frame waits for it")
                         : time == 0           ? _("None: any longer delays the frame")
                                               : text.text);
    if (time != WHY_TIME_NONE && why_slice_task(capture, slice) != WHY_NONE)
        why_details_add_note(details, why_slack_get_reason(time));
}

void why_inspect_range(WhyDetails *details, WhyRange range)
{
    why_inspect_time(details, _("Start"), range.start);
    why_inspect_time(details, _("End"), range.end);
    why_inspect_time(details, _("Duration"), range.end - range.start);
}
