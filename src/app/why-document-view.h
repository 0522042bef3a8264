/* Everything that a window shows of one document. */
#pragma once

#include "why-document.h"

#include <adwaita.h>

#define WHY_TYPE_DOCUMENT_VIEW (why_document_view_get_type())
G_DECLARE_FINAL_TYPE(WhyDocumentView, why_document_view, WHY, DOCUMENT_VIEW, AdwBin)

WhyDocumentView *why_document_view_new(WhyDocument *document);
/* Gives the window the "doc" actions and their keys. Call it once the view is in the window.
 * Returns the controller that it adds to the window, which must go when the view does. */
GtkEventController *why_document_view_take_commands(WhyDocumentView *self, GtkWindow *window);
WhyDocument *why_document_view_get_document(WhyDocumentView *self);
