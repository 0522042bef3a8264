/* Finds this program's own files, in an install prefix (even a moved one) or in the build tree. */
#pragma once

/* Returns the first of `folders` that contains `name`, or NULL. `folders` is NULL-terminated, and
 * its relative paths start at the executable's folder. */
char *why_install_dup_folder(const char *const *folders, const char *name);
/* Makes gettext use our translations. */
void why_install_bind_translations(void);
