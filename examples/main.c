/* Records a pretend game with whylate-trace.h. Its threads and tasks are real, their work is timed
 * spinning, and its GPU is simulated. */
#include "game.h"
#include "jobs.h"
#include "whylate-trace.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FRAMES 1000000
#define MAX_FACTOR 1000
#define EXIT_USAGE 2

static const char usage[] =
    "Usage: example-game [--output FILE] [--frames COUNT] [--workers COUNT] [--scale "
    "TASK=FACTOR]...\n"
    "  --output   where to record; example-game.json by default\n"
    "  --frames   how many frames to run at 60 Hz; 240 by default\n"
    "  --workers  how many threads the pool has; 2 by default\n"
    "  --scale    multiplies the work in the tasks of that name, as in Physics=0.5\n";

static bool parse_count(const char *text, long most, unsigned *count)
{
    char *end;
    const long number = strtol(text, &end, 10);
    *count = (unsigned)number;
    return *end == '\0' && number > 0 && number <= most;
}

static bool parse_scale(const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return false;
    char *end;
    const double factor = strtod(equals + 1, &end);
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);
    return end > equals + 1 && *end == '\0' && factor >= 0 && factor <= MAX_FACTOR &&
           game_scale_task(name, factor);
}

static int refuse(const char *problem, const char *text)
{
    (void)fprintf(stderr, "example-game: %s: %s\n", problem, text);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},  {"frames", required_argument, NULL, 'f'},
        {"workers", required_argument, NULL, 'w'}, {"scale", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
    };
    const char *path = "example-game.json";
    unsigned frames = 240;
    unsigned workers = 2;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            path = optarg;
            break;
        case 'f':
            if (!parse_count(optarg, MAX_FRAMES, &frames))
                return refuse("not a number of frames", optarg);
            break;
        case 'w':
            if (!parse_count(optarg, JOBS_MAX_WORKERS, &workers))
                return refuse("not a number of workers from 1 to 64", optarg);
            break;
        case 's':
            if (!parse_scale(optarg))
                return refuse("not a task's name with a factor from 0 to 1000", optarg);
            break;
        default:
            (void)fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
        }
    }
    if (optind < argc)
        return refuse("unexpected argument", argv[optind]);

    whylate_name_process("Example game (simulated GPU)");
    int error = whylate_trace_start(path);
    if (!error) {
        game_run(frames, workers);
        error = whylate_trace_stop();
    }
    if (error)
        (void)fprintf(stderr, "example-game: %s: %s\n", path, strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
