/* Finds the files that belong to this program, in a prefix wherever that now is, or in the build
 * tree. */
#pragma once

/* The first of `folders`, which end with NULL and count from the program's own folder, that holds
 * `name`. NULL if none does. */
char *why_install_dup_folder(const char *const *folders, const char *name);
/* Makes gettext use our translations. */
void why_install_bind_translations(void);
