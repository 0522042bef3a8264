/* Builds the widget that lists the import report's problems by severity (see why-report-view.h). */
#include "why-report-view.h"

#include "why-details.h"

#include <glib/gi18n-lib.h>

static void add_entry(WhyDetails *details, const WhyReport *report, WhyProblem problem)
{
    const WhyReportEntry *entry = &report->entries[problem];
    g_autofree char *summary = why_report_dup_summary(report, problem);
    g_autofree char *places = g_strjoinv("; ", (char **)entry->places);
    g_autofree char *where = g_strdup_printf(entry->count > g_strv_length((char **)entry->places)
                                                 ? _("At %s; and elsewhere")
                                                 : _("At %s"),
                                             places);
    why_details_add_line(details, summary);
    if (entry->places[0])
        why_details_add_note(details, why_problem_gives_advice(problem) ? places : where);
}

GtkWidget *why_report_view_build(const WhyReport *report)
{
    static const char *const headings[] = {[WHY_SEVERITY_NOTE] = N_("Usual in Healthy Captures"),
                                           [WHY_SEVERITY_REPAIRED] = N_("Repaired"),
                                           [WHY_SEVERITY_LOST] = N_("Lost")};
    WhyDetails details = {0};
    for (int severity = WHY_SEVERITY_LOST; severity >= WHY_SEVERITY_NOTE; severity--) {
        bool has_heading = false;
        for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
            if (report->entries[problem].count == 0 ||
                why_problem_get_severity(problem) != (WhySeverity)severity)
                continue;
            if (!details.box)
                details = why_details_new();
            if (!has_heading)
                why_details_add_heading(&details, _(headings[severity]));
            has_heading = true;
            add_entry(&details, report, problem);
        }
    }
    return (GtkWidget *)details.box;
}
