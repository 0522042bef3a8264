/* Tells when one of a list of files has been written anew, and has come to rest. */
#pragma once

#include "why-file-list.h"

typedef struct WhyFileWatch WhyFileWatch;

WhyFileWatch *why_file_watch_new(const WhyFileList *files, void (*changed)(void *owner),
                                 void *owner);
void why_file_watch_free(WhyFileWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFileWatch, why_file_watch_free)
/* Whether it has told of a change since this was last asked. */
bool why_file_watch_take_change(WhyFileWatch *watch);
