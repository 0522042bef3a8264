/* Writes a simulated Trace Event file: generate-trace SLICES THREADS SEED. With a fourth argument,
 * "utrace" or "utrace-metadata", it writes the same slices and counter values as an Unreal trace.
 *
 * It imitates a game's job system. Threads take turns to flush what they recorded, and a slice is
 * written when it ends, so children come before parents and nothing is sorted. */
#include "utrace-output.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MAX_DEPTH 12
#define NAME_COUNT 480
#define FRAME_NS 16666667
#define TASKS_PER_FRAME 2
#define COUNTING_THREADS 20
#define THREADS_PER_PROCESS 16
#define FIRST_TIME_NS INT64_C(81234000000000)

typedef struct {
    GRand *dice;
    int64_t slices_left;
    int thread_count;
    int thread;
    uint64_t flows;
    /* The flows that the previous thread started, for this one to finish. */
    uint64_t first_open_flow;
    uint64_t end_open_flow;
    char *names[NAME_COUNT];
    /* NULL for JSON. */
    UtraceOutput *utrace;
} Generator;

static const char *const systems[] = {"Render", "Physics", "Anim", "Audio",
                                      "Script", "Net",     "UI",   "World"};
static const char *const verbs[] = {"Update", "Cull", "Build", "Flush", "Solve",
                                    "Sort",   "Load", "Tick",  "Draw",  "Sync"};
static const char *const nouns[] = {"Mesh", "Lights", "Batch", "Node", "Queue", "Cells"};

static void begin_event(const Generator *generator, const char *phase, const char *category,
                        const char *name, int64_t time)
{
    time += FIRST_TIME_NS;
    printf(",\n{\"name\":\"%s\",\"cat\":\"%s\",\"ph\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64
           ".%03d",
           name, category, phase, 4100 + generator->thread / THREADS_PER_PROCESS,
           4200 + generator->thread, time / 1000, (int)(time % 1000));
}

static void write_slice(Generator *generator, const char *name, int64_t start, int64_t duration)
{
    GRand *dice = generator->dice;
    /* Thrown for both formats, so that they get the same slices. */
    const bool has_args = g_rand_int_range(dice, 0, 4) == 0;
    const int lod = has_args ? g_rand_int_range(dice, 0, 4) : 0;
    const int zone = has_args ? g_rand_int_range(dice, 0, 900) : 0;
    const int entity = has_args ? g_rand_int_range(dice, 0, 1000000) : 0;
    if (generator->utrace) {
        utrace_output_end(generator->utrace, generator->thread, start + duration);
        return;
    }
    begin_event(generator, "X", "engine", name, start);
    printf(",\"dur\":%" PRId64 ".%03d", duration / 1000, (int)(duration % 1000));
    if (has_args)
        printf(",\"args\":{\"entity\":%d,\"asset\":\"levels/zone_%d/prop.mesh\",\"lod\":%d}",
               entity, zone, lod);
    (void)putchar('}');
}

typedef struct {
    int64_t start;
    int64_t end;
    int64_t next_child;
    int children_left;
    int name;
} Scope;

static Scope open_scope(Generator *generator, int depth, int64_t start, int64_t duration)
{
    /* A little over one child each, so that trees are mostly small and now and then deep. */
    static const int children[] = {0, 0, 0, 1, 1, 1, 1, 2, 2, 3};
    const int count = depth == MAX_DEPTH - 1
                          ? 0
                          : children[g_rand_int_range(generator->dice, depth < 2 ? 5 : 0, 10)];
    const int per_depth = NAME_COUNT / MAX_DEPTH;
    generator->slices_left--;
    const int name = depth * per_depth + (int)(per_depth * pow(g_rand_double(generator->dice), 2));
    if (generator->utrace)
        utrace_output_begin(generator->utrace, generator->thread, start, name);
    return (Scope){start, start + duration, start, count, name};
}

static void write_task(Generator *generator, int64_t start, int64_t duration)
{
    Scope stack[MAX_DEPTH] = {open_scope(generator, 0, start, duration)};
    for (int depth = 0; depth >= 0;) {
        Scope *scope = &stack[depth];
        const int64_t share =
            scope->children_left > 0 ? (scope->end - scope->next_child) / scope->children_left : 0;
        if (share < 20 || generator->slices_left <= 0) {
            write_slice(generator, generator->names[scope->name], scope->start,
                        scope->end - scope->start);
            depth--;
            continue;
        }
        const int64_t child_start =
            scope->next_child +
            (int64_t)((double)share * g_rand_double_range(generator->dice, 0, 0.1));
        const int64_t child_duration =
            (int64_t)((double)share * g_rand_double_range(generator->dice, 0.4, 0.9));
        scope->next_child = child_start + child_duration;
        scope->children_left--;
        depth++;
        stack[depth] = open_scope(generator, depth, child_start, child_duration);
    }
}

/* Each task but the last wakes one on the next thread; each but the first may have been woken. */
static void write_flows(Generator *generator, int task, int64_t task_start)
{
    if (task > 0 && generator->first_open_flow < generator->end_open_flow) {
        begin_event(generator, "f", "jobs", "Wake", task_start);
        printf(",\"id\":%" PRIu64 ",\"bp\":\"e\"}", generator->first_open_flow++);
    }
    if (task < TASKS_PER_FRAME - 1 && generator->thread + 1 < generator->thread_count) {
        begin_event(generator, "s", "jobs", "Wake", task_start);
        printf(",\"id\":%" PRIu64 "}", generator->flows++);
    }
}

static void write_count(const Generator *generator, int64_t time, int bytes)
{
    if (generator->utrace) {
        utrace_output_count(generator->utrace, generator->thread, time, bytes);
        return;
    }
    begin_event(generator, "C", "memory", "Heap", time);
    printf(",\"args\":{\"bytes\":%d}}", bytes);
}

static void write_frame(Generator *generator, int64_t frame_start)
{
    GRand *dice = generator->dice;
    const int64_t slot = FRAME_NS / TASKS_PER_FRAME;
    for (int task = 0; task < TASKS_PER_FRAME && generator->slices_left > 0; task++) {
        const int64_t start =
            frame_start + task * slot + g_rand_int_range(dice, 0, (int)(slot / 10));
        write_task(generator, start,
                   (int64_t)((double)slot * g_rand_double_range(dice, 0.3, 0.89)));
        if (!generator->utrace)
            write_flows(generator, task, start);
        if (generator->thread < COUNTING_THREADS)
            write_count(generator, start, g_rand_int_range(dice, 1 << 20, 1 << 30));
    }
    generator->end_open_flow = generator->flows;
}

static void begin_json(Generator *generator)
{
    printf("{\"otherData\":{\"source\":\"simulated\"},\"traceEvents\":[\n"
           "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":4100,\"args\":{\"name\":\"Simulated "
           "game\"}}");
    for (generator->thread = 0; generator->thread < generator->thread_count; generator->thread++) {
        begin_event(generator, "M", "__metadata", "thread_name", 0);
        printf(",\"args\":{\"name\":\"Worker %d\"}}", generator->thread);
    }
}

int main(int argc, char **argv)
{
    const bool metadata = argc == 5 && strcmp(argv[4], "utrace-metadata") == 0;
    if (argc != 4 && !metadata && (argc != 5 || strcmp(argv[4], "utrace") != 0)) {
        g_printerr("Usage: generate-trace SLICES THREADS SEED [utrace|utrace-metadata]\n");
        return 2;
    }
    Generator generator = {
        .dice = g_rand_new_with_seed((uint32_t)g_ascii_strtoull(argv[3], NULL, 10)),
        .slices_left = g_ascii_strtoll(argv[1], NULL, 10),
        .thread_count = (int)MAX(g_ascii_strtoll(argv[2], NULL, 10), 1),
    };
    for (int i = 0; i < NAME_COUNT; i++)
        generator.names[i] =
            g_strdup_printf("%s::%s%s", systems[i % 8], verbs[i / 8 % 10], nouns[i / 80]);

    if (argc == 5)
        generator.utrace =
            utrace_output_new(generator.thread_count, generator.names, NAME_COUNT, metadata);
    else
        begin_json(&generator);
    for (int64_t frame = 0; generator.slices_left > 0; frame++)
        for (generator.thread = 0;
             generator.thread < generator.thread_count && generator.slices_left > 0;
             generator.thread++)
            write_frame(&generator, frame * FRAME_NS);
    if (generator.utrace)
        utrace_output_finish(generator.utrace);
    else
        printf("\n]}\n");

    for (int i = 0; i < NAME_COUNT; i++)
        g_free(generator.names[i]);
    g_rand_free(generator.dice);
    return fflush(stdout) != 0 || ferror(stdout);
}
