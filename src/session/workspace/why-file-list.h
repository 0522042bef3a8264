/* The files that share one timeline: an array of WhyInput, which owns their files and names. */
#pragma once

#include "why-load.h"
#include "why-saved-view.h"

typedef GArray WhyFileList;

WhyFileList *why_file_list_new(void);
WhyFileList *why_file_list_copy(const WhyFileList *list);
/* The captures of a view file, each looked for where the view says and then beside the view. */
WhyFileList *why_file_list_of_view(const WhySavedView *view, GFile *view_file, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyFileList, g_array_unref)

static inline WhyInput *why_file_list_at(const WhyFileList *list, unsigned index)
{
    return &g_array_index(list, WhyInput, index);
}

/* The input gets a name that is safe to print, with the folder if another file has that name. */
void why_file_list_add(WhyFileList *list, GFile *file, WhyTime offset);
/* "game.json", "game.json + perf.txt" or "rank0.json + 7 more". */
char *why_file_list_dup_title(const WhyFileList *list);
/* Compares the files, and not their offsets. */
bool why_file_list_equal(const WhyFileList *a, const WhyFileList *b);
/* Whether writing to a local file would change one of the list's, by whatever name or link. */
bool why_file_list_covers(const WhyFileList *list, GFile *file);
bool why_file_list_can_be_reread(const WhyFileList *list);

/* Whether `file` is a local regular file or folder, and not a pipe, a device or a remote file. */
bool why_file_can_be_reread(GFile *file);
/* The file's base name, safe to print. */
char *why_file_dup_name(GFile *file);
