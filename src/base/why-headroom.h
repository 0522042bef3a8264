/* How much more memory this process can take before the system ends it or refuses. */
#pragma once

#include <stddef.h>

/* The minimum of the bytes left on the machine, in the cgroups and under the process's rlimits, or
 * SIZE_MAX if none is known. `root` is the folder that holds "proc" and "sys". */
size_t why_headroom(const char *root);
