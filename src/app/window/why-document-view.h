/* Everything that a window shows of one document. */
#pragma once

#include "why-document.h"
#include "why-scene.h"

#include <adwaita.h>

#define WHY_TYPE_DOCUMENT_VIEW (why_document_view_get_type())
G_DECLARE_FINAL_TYPE(WhyDocumentView, why_document_view, WHY, DOCUMENT_VIEW, AdwBin)

WhyDocumentView *why_document_view_new(WhyDocument *document);
/* Gives the window the "doc" actions. Call it once the view is in the window. */
void why_document_view_take_commands(WhyDocumentView *self, GtkWindow *window);
/* Takes the panes, the filter and the search of the view that it replaces. */
void why_document_view_take_over(WhyDocumentView *self, WhyDocumentView *old);
/* `button` and its `action` may be NULL. */
void why_document_view_show_toast(WhyDocumentView *self, const char *text, const char *button,
                                  const char *action);
WhyScene why_document_view_get_scene(WhyDocumentView *self);
/* The one in front. */
GtkWidget *why_document_view_get_panel(WhyDocumentView *self);
WhyDocument *why_document_view_get_document(WhyDocumentView *self);
