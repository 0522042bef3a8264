#include "why-log-list.h"

#include "why-text.h"

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyLogLevel level;
    const char *folded;
} Wanted;

static bool is_wanted(uint32_t row, const void *data)
{
    const Wanted *wanted = data;
    const WhyLogLine *line = &wanted->capture->log.at[row];
    return line->level <= wanted->level &&
           why_range_overlaps(wanted->scope->range, line->time, line->time) &&
           why_scope_has_track(wanted->scope, line->thread) &&
           (!*wanted->folded ||
            why_text_contains(why_capture_text(wanted->capture, line->text), wanted->folded) ||
            why_text_contains(why_capture_text(wanted->capture, line->category), wanted->folded));
}

WhyList *why_log_list(const WhyCapture *capture, const WhyScope *scope, WhyLogLevel level,
                      const char *text, GCancellable *cancellable, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return why_list_filter((uint32_t)capture->log.len, is_wanted,
                           &(Wanted){capture, scope, level, folded}, cancellable, error);
}
