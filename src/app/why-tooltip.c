#include "why-tooltip.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_CHARS 200

static char *dup_two_lines(const char *title, const char *detail)
{
    g_autofree char *printable = why_text_dup_printable(title, MAX_CHARS);
    return g_markup_printf_escaped("<b>%s</b>\n%s", printable, detail);
}

static char *describe_slice(const WhyCapture *capture, WhySliceId slice)
{
    g_autofree char *title =
        why_label_dup_title(capture, why_slice_label(capture, slice), MAX_CHARS);
    const WhyShortText duration = why_time_brief(why_slice_duration(capture, slice));
    g_autofree char *detail = NULL;
    if (why_slice_kind(capture, slice) == WHY_SLICE_INSTANT)
        detail =
            g_strdup_printf(_("Instant at %s"), why_time_exact(capture->slices.start[slice]).text);
    else if (why_slice_is_unfinished(capture, slice))
        detail = g_strdup_printf(_("Unfinished after %s"), duration.text);
    else
        detail = g_strdup_printf(_("%s (self %s)"), duration.text,
                                 why_time_brief(why_slice_self_time(capture, slice)).text);
    return dup_two_lines(title, detail);
}

char *why_tooltip_dup_frame_markup(const WhyFrameSeries *series, uint32_t frame)
{
    const WhyShortText duration = why_time_brief(why_frame_duration(&series->frames[frame]));
    g_autofree char *title = g_strdup_printf(_("Frame %u"), frame);
    g_autofree char *dropped = g_strdup_printf(_("%s, dropped"), duration.text);
    return dup_two_lines(title, series->frames[frame].status == WHY_FRAME_DROPPED ? dropped
                                                                                  : duration.text);
}

static char *describe_name(const WhyCapture *capture, WhyItem item)
{
    g_autofree char *process = why_group_dup_title(capture, item.group);
    if (item.track == WHY_NONE)
        return dup_two_lines(process, _("Click to collapse or expand, drag to move"));
    const char *tid = why_capture_text(capture, capture->tracks.at[item.track].tid);
    g_autofree char *where =
        tid ? g_strdup_printf(_("Thread %s of %s"), tid, process) : g_strdup(process);
    g_autofree char *printable = why_text_dup_printable(where, MAX_CHARS);
    return dup_two_lines(why_track_name(capture, item.track), printable);
}

char *why_tooltip_dup_markup(const WhyScene *scene, const WhyHit *hit)
{
    const WhyCapture *capture = scene->capture;
    if (hit->slice != WHY_NONE)
        return describe_slice(capture, hit->slice);
    if (hit->sample != WHY_NONE) {
        const WhyCounterSample *sample =
            &capture->tracks.at[hit->item.track].counter->samples[hit->sample];
        /* Translators: a counter's value and a time. */
        g_autofree char *detail =
            g_strdup_printf(_("%s since %s"), why_text_exact_number(sample->value).text,
                            why_time_exact(sample->time).text);
        return dup_two_lines(why_track_name(capture, hit->item.track), detail);
    }
    if (hit->frame != WHY_NONE)
        return why_tooltip_dup_frame_markup(scene->frames, hit->frame);
    if (hit->area == WHY_HIT_PIN_BUTTON)
        return g_markup_escape_text(why_track_list_has(scene->tracks, hit->item, WHY_ITEM_PINNED)
                                        ? _("Unpin (P)")
                                        : _("Pin to the Top (P)"),
                                    -1);
    if (hit->area == WHY_HIT_HIDE_BUTTON)
        return g_markup_escape_text(_("Hide (H)"), -1);
    return hit->area == WHY_HIT_NAME ? describe_name(capture, hit->item) : NULL;
}

void why_tooltip_fill(GtkTooltip *tooltip, const char *markup, int x, int y)
{
    const int reach = 12;
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - reach, y - reach, 2 * reach, 2 * reach});
}
