/* Lists a window's captures, to move them in time or remove them. */
#pragma once

#include "why-file-list.h"

#include <adwaita.h>

#define WHY_TYPE_CAPTURES_DIALOG (why_captures_dialog_get_type())
G_DECLARE_FINAL_TYPE(WhyCapturesDialog, why_captures_dialog, WHY, CAPTURES_DIALOG, AdwWindow)

typedef void (*WhyFilesApplied)(GtkWindow *parent, const WhyFileList *files);

/* `capture` is what `files` loaded as. Calls `applied` with the new list, unless the user cancels
 * or changes nothing. */
void why_captures_dialog_show(GtkWindow *parent, const WhyFileList *files,
                              const WhyCapture *capture, WhyFilesApplied applied);
