/* The one way to write a user's file: whole or not at all. docs/export.md has the rules.
 * Any thread may call these. An error says what went wrong, and the caller adds the file's name. */
#pragma once

#include "why-compress.h"

/* Compresses if the name ends in .gz, .zst or .xz. After a true result the file is on the disk. */
bool why_save(const char *path, WhyContent content, void *data, GCancellable *cancellable,
              GError **error);
/* A WhyContent whose `data` is a GBytes. */
bool why_content_of_bytes(GOutputStream *out, void *bytes, GCancellable *cancellable,
                          GError **error);

/* Fails, without writing anything, if why_save() would reject the path's name or permissions. */
bool why_save_check(const char *path, GError **error);
/* Whether saving would change `other`, a file or a folder, by whatever name or link. */
bool why_save_would_change(const char *path, const char *other);
/* Whether why_save() would compress, by the name or by where its links lead. */
bool why_save_compresses(const char *path);
