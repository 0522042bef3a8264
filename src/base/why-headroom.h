/* How much more memory this process can take before the system ends it or refuses. */
#pragma once

#include <stddef.h>

/* The least that the machine, the control groups and the process's own limits leave. `root` is the
 * folder that holds "proc" and "sys". SIZE_MAX if nothing is known. */
size_t why_headroom(const char *root);
