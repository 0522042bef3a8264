/* Keeps the page that fills a session's window. */
#include "why-session-private.h"

WhyPage why_session_get_page(WhySession *self)
{
    return self->page;
}

bool why_session_has_page(WhySession *self, WhyPage page)
{
    if (page == WHY_PAGE_COMPARISON)
        return self->baseline != NULL;
    return page == WHY_PAGE_GRAPH ? self->capture->tasks.list.len > 0
                                  : page != WHY_PAGE_WHAT_IF || why_session_get_frames(self);
}

void why_session_set_page(WhySession *self, WhyPage page)
{
    if (page == self->page || !why_session_has_page(self, page))
        return;
    self->page = page;
    g_signal_emit_by_name(self, "page-changed");
}

void why_session_leave_findings(WhySession *self)
{
    if (why_page_covers_all(self->page))
        why_session_set_page(self, WHY_PAGE_TIMELINE);
}
