/* Implements why-headroom.h by reading /proc, the cgroup files and the resource limits. */
#include "why-headroom.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>

#define KIB 1024
#define UNKNOWN SIZE_MAX

static char *dup_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* The number after `key` in one of the kernel's files, times `unit`. */
static size_t read_number(const char *folder, const char *name, const char *key, size_t unit)
{
    g_autofree char *text = dup_text(folder, name);
    const char *found = text ? strstr(text, key) : NULL;
    if (!found)
        return UNKNOWN;
    found += strlen(key);
    found += strspn(found, " \t");
    return g_ascii_isdigit(*found) ? g_ascii_strtoull(found, NULL, 10) * unit : UNKNOWN;
}

static size_t remaining(size_t limit, size_t used)
{
    return limit == UNKNOWN || used == UNKNOWN ? limit : limit - MIN(used, limit);
}

/* The smallest amount of memory left in any of the process's cgroups (v1 or v2) or their ancestors.
 * Cached files do not count as used, since the kernel can drop them. */
static size_t left_in_control_groups(const char *root)
{
    g_autofree char *text = dup_text(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    size_t least = UNKNOWN;
    for (char **line = lines; *line; line++) {
        char *group = strchr(*line, '/');
        const bool is_v2 = g_str_has_prefix(*line, "0::");
        if (!group || (!is_v2 && !strstr(*line, ":memory:")))
            continue;
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            g_autofree char *folder =
                g_build_filename(root, "sys/fs/cgroup", is_v2 ? "" : "memory", group, NULL);
            const size_t limit =
                read_number(folder, is_v2 ? "memory.max" : "memory.limit_in_bytes", "", 1);
            const size_t used =
                read_number(folder, "memory.stat", is_v2 ? "anon " : "total_rss ", 1);
            least = MIN(least, remaining(limit, used));
        }
    }
    return least;
}

static size_t left_under_limit(const char *root, int resource, const char *used_key)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY
               ? UNKNOWN
               : remaining(limit.rlim_cur, read_number(root, "proc/self/status", used_key, KIB));
}

size_t why_headroom(const char *root)
{
    const size_t machine = read_number(root, "proc/meminfo", "MemAvailable:", KIB);
    const size_t groups = left_in_control_groups(root);
    const size_t addresses = left_under_limit(root, RLIMIT_AS, "VmSize:");
    const size_t data = left_under_limit(root, RLIMIT_DATA, "VmData:");
    return MIN(MIN(machine, groups), MIN(addresses, data));
}
