#include "command.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static WhyTime time_of(struct timeval time)
{
    return time.tv_sec * WHY_SECOND + time.tv_usec * WHY_MICROSECOND;
}

Cost command_try(const char *const *command, const char *input, const char *output)
{
    const int in = open(input ? input : "/dev/null", O_RDONLY | O_CLOEXEC);
    const int out =
        open(output ? output : "/dev/null", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL;
    const int64_t started = g_get_monotonic_time();
    GPid child;
    int status;
    struct rusage usage = {0};
    const bool succeeded =
        g_spawn_async_with_pipes_and_fds(NULL, command, NULL, flags, NULL, NULL, in, out, -1, NULL,
                                         NULL, 0, &child, NULL, NULL, NULL, NULL) &&
        wait4(child, &status, 0, &usage) == child && status == 0;
    const Cost cost = {succeeded, (g_get_monotonic_time() - started) * WHY_MICROSECOND,
                       time_of(usage.ru_utime) + time_of(usage.ru_stime), usage.ru_maxrss * 1024};
    close(in);
    close(out);
    return cost;
}

Cost command_run(const char *const *command, const char *input, const char *output)
{
    const Cost cost = command_try(command, input, output);
    if (!cost.succeeded)
        g_error("This failed: %s", g_strjoinv(" ", (char **)command));
    return cost;
}

Cost command_sum_up(const Cost *costs, size_t count)
{
    g_autofree WhyTime *walls = g_new(WhyTime, count);
    g_autofree WhyTime *cpus = g_new(WhyTime, count);
    Cost sum = {.succeeded = true};
    for (size_t i = 0; i < count; i++) {
        walls[i] = costs[i].wall;
        cpus[i] = costs[i].cpu;
        sum.succeeded &= costs[i].succeeded;
        sum.peak_bytes = MAX(sum.peak_bytes, costs[i].peak_bytes);
    }
    sum.wall = why_percentile(walls, count, 50);
    sum.cpu = why_percentile(cpus, count, 50);
    return sum;
}

/* Asked of the CLI, since a child's peak memory starts from that of this process. */
double command_ask(const char *cli, const char *path, const char *key)
{
    g_autofree char *output = NULL;
    g_autofree char *line = g_strdup_printf("\n%s,", key);
    if (!g_spawn_sync(NULL, (char *[]){(char *)cli, "info", "--format=csv", (char *)path, NULL},
                      NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL) ||
        !strstr(output, line))
        g_error("%s could not be loaded", path);
    return g_ascii_strtod(strstr(output, line) + strlen(line), NULL);
}

double file_megabytes(const char *path)
{
    GStatBuf file = {0};
    g_stat(path, &file);
    return (double)file.st_size / 1e6;
}

char *command_make_folder(void)
{
    g_autoptr(GError) error = NULL;
    char *folder = g_dir_make_tmp("whylate-bench-XXXXXX", &error);
    g_assert_no_error(error);
    return folder;
}

void command_remove(const char *path)
{
    command_run((const char *[]){"rm", "-rf", path, NULL}, NULL, NULL);
}
