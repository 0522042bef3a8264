/* Records a pretend game with whylate-trace.h. Its threads and tasks are real, their work is timed
 * spinning, and its GPU is simulated. */
#include "game.h"
#include "whylate-trace.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FRAMES 1000000
#define MAX_FACTOR 1000
#define EXIT_USAGE 2

static const char usage[] =
    "Usage: example-game [--output FILE] [--frames COUNT] [--scale TASK=FACTOR]...\n"
    "  --output  where to record; example-game.json by default\n"
    "  --frames  how many frames to run at 60 Hz; 240 by default\n"
    "  --scale   multiplies the work in the tasks of that name, as in Physics=0.5\n";

static bool parse_frames(const char *text, unsigned *frames)
{
    char *end;
    const long count = strtol(text, &end, 10);
    *frames = (unsigned)count;
    return *end == '\0' && count > 0 && count <= MAX_FRAMES;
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
        {"output", required_argument, NULL, 'o'},
        {"frames", required_argument, NULL, 'f'},
        {"scale", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    const char *path = "example-game.json";
    unsigned frames = 240;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            path = optarg;
            break;
        case 'f':
            if (!parse_frames(optarg, &frames))
                return refuse("not a number of frames", optarg);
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
        game_run(frames);
        error = whylate_trace_stop();
    }
    if (error)
        (void)fprintf(stderr, "example-game: %s: %s\n", path, strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
