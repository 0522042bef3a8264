/* Tells when one of a list of files has been rewritten, and the writer has finished. */
#pragma once

#include "why-file-list.h"

typedef struct WhyFileWatch WhyFileWatch;

WhyFileWatch *why_file_watch_new(const WhyFileList *files, void (*changed)(void *owner),
                                 void *owner);
void why_file_watch_free(WhyFileWatch *watch);
/* Returns whether `changed` was called since the last call of this function. */
bool why_file_watch_pop_change(WhyFileWatch *watch);
/* The same, but also for a change so recent that the owner has not been told, and now will not be.
 */
bool why_file_watch_drop_changes(WhyFileWatch *watch);
