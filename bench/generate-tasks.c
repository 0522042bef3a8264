/* Writes a simulated task graph as Trace Event JSON: generate-tasks TASKS WORKERS SEED. With a
 * fourth argument, "flows", the tasks are slices joined by flows.
 *
 * Each frame launches layers of tasks, one to a worker, and waits for the last. A task needs two of
 * the layer before. */
#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LAYERS 8
#define LAYER_US 2000
#define NAME_COUNT 200

static void begin_event(const char *name, int thread, int64_t time)
{
    printf("{\"ph\":\"i\",\"cat\":\"whylate\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%" PRId64,
           name, thread, time);
}

static void write_stamp(const char *name, int thread, int64_t time, int64_t id)
{
    begin_event(name, thread, time);
    printf(",\"args\":{\"id\":%" PRId64 "}}\n", id);
}

static void write_task(GRand *dice, int64_t id, int workers)
{
    const int worker = (int)(id % workers);
    const int64_t layer = id / workers;
    const int64_t launch = layer / LAYERS * LAYERS * LAYER_US;
    const int64_t start = layer * LAYER_US + g_rand_int_range(dice, 1, LAYER_US / 10);

    begin_event("task.launched", 0, launch);
    printf(",\"args\":{\"id\":%" PRId64 ",\"name\":\"Job %c%d\"}}\n", id,
           'A' + (int)(layer % LAYERS), g_rand_int_range(dice, 0, NAME_COUNT));
    for (int i = 0; layer % LAYERS > 0 && i < 2; i++) {
        begin_event("task.depends", 0, launch);
        printf(",\"args\":{\"id\":%" PRId64 ",\"on\":%" PRId64 "}}\n", id,
               (layer - 1) * workers + g_rand_int_range(dice, 0, workers));
    }
    write_stamp("task.started", worker + 1, start, id);
    write_stamp("task.completed", worker + 1,
                start + g_rand_int_range(dice, LAYER_US / 10, LAYER_US * 9 / 10), id);
}

static void write_flow_end(const char *phase, int64_t task, int workers, int64_t flow)
{
    printf("{\"ph\":\"%s\",\"bp\":\"e\",\"name\":\"Needs\",\"pid\":1,\"tid\":%d,\"ts\":%" PRId64
           ",\"id\":%" PRId64 "}\n",
           phase, (int)(task % workers) + 1, task / workers * LAYER_US + LAYER_US / 10, flow);
}

static void write_slice(GRand *dice, int64_t id, int workers)
{
    const int64_t layer = id / workers;
    printf(
        "{\"ph\":\"X\",\"name\":\"Job %d\",\"pid\":1,\"tid\":%d,\"ts\":%" PRId64 ",\"dur\":%d}\n",
        g_rand_int_range(dice, 0, NAME_COUNT), (int)(id % workers) + 1,
        layer * LAYER_US + LAYER_US / 10, g_rand_int_range(dice, LAYER_US / 10, LAYER_US * 9 / 10));
    for (int i = 0; layer > 0 && i < 2; i++) {
        write_flow_end("s", (layer - 1) * workers + g_rand_int_range(dice, 0, workers), workers,
                       2 * id + i);
        write_flow_end("f", id, workers, 2 * id + i);
    }
}

int main(int argc, char **argv)
{
    const bool flows = argc == 5 && strcmp(argv[4], "flows") == 0;
    if (argc != 4 && !flows) {
        g_printerr("Usage: generate-tasks TASKS WORKERS SEED [flows]\n");
        return 2;
    }
    const int64_t tasks = g_ascii_strtoll(argv[1], NULL, 10);
    const int workers = (int)MAX(g_ascii_strtoll(argv[2], NULL, 10), 1);
    g_autoptr(GRand) dice = g_rand_new_with_seed((uint32_t)g_ascii_strtoull(argv[3], NULL, 10));

    printf("{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1,\"args\":{\"name\":\"Simulated "
           "game\"}}\n");
    for (int64_t id = 0; id < tasks; id++) {
        if (!flows && id % ((int64_t)workers * LAYERS) == 0) {
            const int64_t start = id / workers * LAYER_US;
            begin_event("frame.begin", 0, start);
            puts("}");
            begin_event("wait.begin", 0, start);
            printf(",\"args\":{\"tasks\":[");
            for (int worker = 0; worker < workers; worker++)
                printf("%s%" PRId64, worker > 0 ? "," : "",
                       id + (int64_t)workers * (LAYERS - 1) + worker);
            puts("]}}");
            begin_event("wait.end", 0, start + (int64_t)LAYERS * LAYER_US);
            puts("}");
            begin_event("frame.end", 0, start + (int64_t)LAYERS * LAYER_US);
            puts("}");
        }
        (flows ? write_slice : write_task)(dice, id, workers);
    }
    return fflush(stdout) != 0;
}
