/* The first screen of a capture: its findings as cards, the greatest loss first. */
#pragma once

#include "why-session.h"

#include <adwaita.h>

#define WHY_TYPE_FINDINGS_PAGE (why_findings_page_get_type())
G_DECLARE_FINAL_TYPE(WhyFindingsPage, why_findings_page, WHY, FINDINGS_PAGE, AdwBin)

void why_findings_page_set_session(WhyFindingsPage *self, WhySession *session);
