#include "why-report-view.h"

#include "why-sheet.h"

#include <glib/gi18n-lib.h>

static void add_entry(WhySheet *sheet, const WhyReport *report, WhyProblem problem)
{
    const WhyReportEntry *entry = &report->entries[problem];
    g_autofree char *summary = why_report_dup_summary(report, problem);
    g_autofree char *places = g_strjoinv("; ", (char **)entry->places);
    g_autofree char *where = g_strdup_printf(entry->count > g_strv_length((char **)entry->places)
                                                 ? _("At %s; and elsewhere")
                                                 : _("At %s"),
                                             places);
    why_sheet_add_line(sheet, summary);
    if (entry->places[0])
        why_sheet_add_note(sheet, why_problem_gives_advice(problem) ? places : where);
}

GtkWidget *why_report_view_build(const WhyReport *report)
{
    static const char *const headings[] = {[WHY_SEVERITY_NOTE] = N_("Usual in Healthy Captures"),
                                           [WHY_SEVERITY_REPAIRED] = N_("Repaired"),
                                           [WHY_SEVERITY_LOST] = N_("Lost")};
    WhySheet sheet = {0};
    for (int severity = WHY_SEVERITY_LOST; severity >= WHY_SEVERITY_NOTE; severity--) {
        bool headed = false;
        for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
            if (report->entries[problem].count == 0 ||
                why_problem_get_severity(problem) != (WhySeverity)severity)
                continue;
            if (!sheet.box)
                sheet = why_sheet_new();
            if (!headed)
                why_sheet_add_heading(&sheet, _(headings[severity]));
            headed = true;
            add_entry(&sheet, report, problem);
        }
    }
    return (GtkWidget *)sheet.box;
}
