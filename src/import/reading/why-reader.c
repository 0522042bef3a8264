/* The one helper function that why-reader.h offers to the readers. */
#include "why-reader.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>

bool why_format_blame(const WhyReport *report, const WhyProblem *problems, size_t count,
                      GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (report->entries[problems[i]].count == 0)
            continue;
        g_autofree char *message = why_report_dup_message(report, problems[i]);
        g_set_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE, _("No event could be read: %s."),
                    message);
        return true;
    }
    return false;
}
