/* The files that a window shows on one timeline: an array of WhyInput that owns what they hold. */
#pragma once

#include "why-load.h"

typedef GArray WhyFileList;

WhyFileList *why_file_list_new(void);
WhyFileList *why_file_list_copy(const WhyFileList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFileList, g_array_unref)

static inline WhyInput *why_file_list_at(const WhyFileList *list, unsigned index)
{
    return &g_array_index(list, WhyInput, index);
}

/* Its name is safe to print, and includes its folder if another file has the same. */
void why_file_list_add(WhyFileList *list, GFile *file, WhyTime offset);
/* "game.json", "game.json + perf.txt" or "rank0.json + 7 more". */
char *why_file_list_dup_title(const WhyFileList *list);
bool why_file_list_equal(const WhyFileList *a, const WhyFileList *b);
/* Whether writing to a local file would change one of them, by whatever name or link. */
bool why_file_list_covers(const WhyFileList *list, GFile *file);

/* A local file or folder, and no pipe or device. */
bool why_file_can_be_reread(GFile *file);
/* Its last part, safe to print. */
char *why_file_dup_name(GFile *file);
bool why_file_list_can_be_reread(const WhyFileList *list);
