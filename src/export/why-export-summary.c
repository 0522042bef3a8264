#include "why-trace-export.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

static char *dup_figure(WhyExportFigure figure, uint64_t count)
{
    const WhyShortText number = why_text_count(count);
    switch (figure) {
    case WHY_EXPORTED_SLICES:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s slice", "%s slices", count),
                               number.text);
    case WHY_EXPORTED_TASKS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s task", "%s tasks", count),
                               number.text);
    case WHY_EXPORTED_FLOWS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s flow", "%s flows", count),
                               number.text);
    case WHY_EXPORTED_FRAMES:
    case WHY_CUT_FRAMES:
    case WHY_LOST_FRAMES:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s frame", "%s frames", count),
                               number.text);
    case WHY_EXPORTED_GPU_WORK:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%s span of GPU work", "%s spans of GPU work", count),
            number.text);
    case WHY_EXPORTED_COUNTER_VALUES:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%s counter value", "%s counter values", count),
            number.text);
    case WHY_EXPORTED_SAMPLES:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s sample", "%s samples", count),
                               number.text);
    case WHY_PLAIN_STATES:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%s thread state", "%s thread states", count),
            number.text);
    case WHY_PLAIN_LOG_LINES:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s log line", "%s log lines", count),
                               number.text);
    case WHY_PLAIN_BOOKMARKS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s bookmark", "%s bookmarks", count),
                               number.text);
    case WHY_CUT_LINKS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s link", "%s links", count),
                               number.text);
    case WHY_LOST_WAKEUPS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s wake-up", "%s wake-ups", count),
                               number.text);
    case WHY_LOST_WAITS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s wait", "%s waits", count),
                               number.text);
    case WHY_LOST_GPU_LINKS:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s link from GPU work to its thread",
                                           "%s links from GPU work to its thread", count),
                               number.text);
    default:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE,
                                           "%s detail, such as a unit or a source line",
                                           "%s details, such as units and source lines", count),
                               number.text);
    }
}

/* The figures from `first` to `last` that are not zero, or NULL if all are. */
static char *dup_list(const WhyExportSummary *summary, WhyExportFigure first, WhyExportFigure last)
{
    char *list = NULL;
    for (WhyExportFigure figure = first; figure <= last; figure++) {
        if (summary->of[figure] == 0)
            continue;
        g_autofree char *before = list;
        g_autofree char *item = dup_figure(figure, summary->of[figure]);
        /* Translators: joins the items of a list, such as "3 slices, 2 tasks". */
        list =
            before ? g_strdup_printf(C_("list", "%s, %s"), before, item) : g_steal_pointer(&item);
    }
    return list;
}

bool why_export_summary_is_empty(const WhyExportSummary *summary)
{
    for (WhyExportFigure figure = 0; figure <= WHY_PLAIN_BOOKMARKS; figure++)
        if (summary->of[figure] > 0)
            return false;
    return true;
}

char *why_export_summary_dup_sentence(const WhyExportSummary *summary)
{
    g_autofree char *written = dup_list(summary, WHY_EXPORTED_SLICES, WHY_EXPORTED_SAMPLES);
    g_autofree char *plain = dup_list(summary, WHY_PLAIN_STATES, WHY_PLAIN_BOOKMARKS);
    g_autofree char *cut = dup_list(summary, WHY_CUT_LINKS, WHY_CUT_FRAMES);
    g_autofree char *lost = dup_list(summary, WHY_LOST_WAKEUPS, WHY_LOST_DETAILS);
    GString *text = g_string_new(NULL);
    if (written)
        g_string_append_printf(text, _("Exported %s."), written);
    else if (!plain)
        g_string_append(text, _("There is nothing to export in this range."));
    if (plain)
        g_string_append_printf(g_string_append_c(text, ' '), _("Written as ordinary slices: %s."),
                               plain);
    if (cut)
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("Left out for reaching beyond the selection: %s."), cut);
    if (lost)
        g_string_append_printf(g_string_append_c(text, ' '), _("The format cannot hold %s."), lost);
    return g_strchug(g_string_free(text, FALSE));
}
