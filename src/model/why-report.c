/* Counts an import's problems and puts them into words, for why-report.h. */
#include "why-report.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_PLACE_CHARS 200

static const struct {
    WhySeverity severity;
    bool can_hide_frames;
    /* A loss that any recording has that begins while the program runs. */
    bool is_usual;
    const char *id;
    /* The singular and plural messages, each with a %s for the count. `many` may be NULL. */
    const char *one;
    const char *many;
} problems[WHY_PROBLEM_KINDS] = {
#define PROBLEM(name, its_id, level, ...) [name] = {(level), .id = (its_id), __VA_ARGS__},
#include "why-problems.h"
};

void why_report_clear(WhyReport *report)
{
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        for (char **place = report->entries[problem].places; *place; place++)
            g_clear_pointer(place, g_free);
        g_clear_pointer(&report->entries[problem].files, g_ptr_array_unref);
    }
}

static bool is_new_file(const WhyReport *report, WhyProblem problem)
{
    GPtrArray *files = report->entries[problem].files;
    return report->file && !(files && g_ptr_array_find(files, report->file, NULL));
}

bool why_report_wants_place(const WhyReport *report, WhyProblem problem)
{
    return !report->entries[problem].places[WHY_REPORT_PLACES - 1] || is_new_file(report, problem);
}

bool why_report_can_hide_frames(const WhyReport *report, WhyProblem problem)
{
    return problem == WHY_PROBLEM_UNREAD_MEMBER ? report->has_unread_capture
                                                : problems[problem].can_hide_frames;
}

WhyProblem why_report_find_loss(const WhyReport *report)
{
    WhyProblem found = WHY_PROBLEM_KINDS;
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        if (report->entries[problem].count == 0 ||
            problems[problem].severity != WHY_SEVERITY_LOST || problems[problem].is_usual)
            continue;
        if (why_report_can_hide_frames(report, problem))
            return problem;
        if (problem != WHY_PROBLEM_UNREAD_MEMBER)
            found = MIN(found, problem);
    }
    return found;
}

bool why_problem_gives_advice(WhyProblem problem)
{
    return problem == WHY_PROBLEM_APART || problem == WHY_PROBLEM_LATE_BASE;
}

static char *dup_place(const char *file, WhyProblem problem, const char *place)
{
    g_autofree char *name = file ? why_text_dup_printable(file, MAX_PLACE_CHARS) : NULL;
    g_autofree char *within = place ? why_text_dup_printable(place, MAX_PLACE_CHARS) : NULL;
    if (!name || !within)
        return name ? g_steal_pointer(&name) : g_steal_pointer(&within);
    /* Translators: a file's name, then advice or a place in it. */
    return g_strdup_printf(why_problem_gives_advice(problem) ? _("for %s, %s") : _("%s, %s"), name,
                           within);
}

void why_report_add(WhyReport *report, WhyProblem problem, uint64_t count, const char *place)
{
    WhyReportEntry *entry = &report->entries[problem];
    const bool new_file = count > 0 && is_new_file(report, problem);
    const size_t len = g_strv_length(entry->places);
    entry->count += count;
    if (new_file || (place && len < WHY_REPORT_PLACES)) {
        /* If all slots are full, a new file's first place replaces the last place. */
        char **slot = &entry->places[MIN(len, WHY_REPORT_PLACES - 1)];
        g_free(*slot);
        *slot = dup_place(report->file, problem, place);
    }
    if (new_file && !entry->files)
        entry->files = g_ptr_array_new();
    if (new_file)
        g_ptr_array_add(entry->files, (void *)report->file);
}

const char *why_problem_get_id(WhyProblem problem)
{
    return problems[problem].id;
}

WhySeverity why_problem_get_severity(WhyProblem problem)
{
    return problems[problem].severity;
}

char *why_report_dup_summary(const WhyReport *report, WhyProblem problem)
{
    const uint64_t count = report->entries[problem].count;
    if (!problems[problem].many)
        return g_strdup(_(problems[problem].one));
    GString *summary = g_string_new(
        g_dngettext(GETTEXT_PACKAGE, problems[problem].one, problems[problem].many, count));
    g_string_replace(summary, "%s", why_text_count(count).text, 1);
    return g_string_free(summary, FALSE);
}

char *why_report_dup_message(const WhyReport *report, WhyProblem problem)
{
    const WhyReportEntry *entry = &report->entries[problem];
    g_autofree char *summary = why_report_dup_summary(report, problem);
    if (!entry->places[0])
        return g_steal_pointer(&summary);
    if (why_problem_gives_advice(problem))
        return g_strconcat(summary, "; ", entry->places[0], NULL);
    /* Translators: a problem, then a place such as "line 4, byte 120". */
    return g_strdup_printf(entry->count == 1 ? _("%s at %s") : _("%s, such as at %s"), summary,
                           entry->places[0]);
}
