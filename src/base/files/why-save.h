/* The one way to write a user's file: whole or not at all. docs/export.md has the rules.
 * Any thread may call these. Errors give the cause, and the caller names the file. */
#pragma once

#include "why-compress.h"

/* Compresses if the name ends in .gz, .zst or .xz. After a true result the file is on the disk. */
bool why_save(const char *path, WhyContent content, void *data, GCancellable *cancellable,
              GError **error);
/* A WhyContent whose `data` is a GBytes. */
bool why_content_of_bytes(GOutputStream *out, void *bytes, GCancellable *cancellable,
                          GError **error);

/* Refuses at once what why_save() would refuse for its name or its permissions. */
bool why_save_check(const char *path, GError **error);
/* Whether saving would change `other`, a file or a folder, by whatever name or link. */
bool why_save_would_change(const char *path, const char *other);
/* Whether why_save() would compress, by the name or by where its links lead. */
bool why_save_compresses(const char *path);
