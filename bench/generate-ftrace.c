/* Writes a simulated system-wide ftrace text: generate-ftrace BYTES SEED.
 *
 * Threads wake each other, are woken by interrupts, write atrace markers, and sleep or are
 * preempted. A few events are of kinds that become instants. */
#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#define CPUS 8
#define THREADS 400
#define THREADS_PER_PROCESS 8
#define FIRST_TID 1000
#define SLICE_NAMES 200

typedef struct {
    char name[16];
    int tid;
    int pid;
    bool asleep;
    int depth;
} Thread;

typedef struct {
    GRand *dice;
    int64_t microseconds;
    int64_t written;
    Thread idle;
    Thread threads[THREADS];
    Thread *current[CPUS];
    GQueue runnable;
} Machine;

G_GNUC_PRINTF(4, 5)
static void write_event(Machine *machine, int cpu, const char *flags, const char *format, ...)
{
    const Thread *thread = machine->current[cpu];
    machine->microseconds += g_rand_int_range(machine->dice, 0, 12);
    machine->written +=
        printf("%16s-%-7d (%7d) [%03d] %s %5" PRId64 ".%06" PRId64 ": ",
               thread->tid ? thread->name : "<idle>", thread->tid, thread->pid, cpu, flags,
               machine->microseconds / G_USEC_PER_SEC, machine->microseconds % G_USEC_PER_SEC);
    va_list args;
    va_start(args, format);
    g_autofree char *event = g_strdup_vprintf(format, args);
    va_end(args);
    machine->written += printf("%s\n", event);
}

static void wake(Machine *machine, int cpu, const char *flags)
{
    Thread *target = &machine->threads[g_rand_int_range(machine->dice, 0, THREADS)];
    if (!target->asleep)
        return;
    target->asleep = false;
    g_queue_push_tail(&machine->runnable, target);
    for (int echo = 0; echo < 2; echo++)
        write_event(machine, cpu, flags, "%s: comm=%s pid=%d prio=120 target_cpu=%03d",
                    echo ? "sched_wakeup" : "sched_waking", target->name, target->tid, cpu);
}

static void switch_threads(Machine *machine, int cpu)
{
    Thread *leaving = machine->current[cpu];
    Thread *coming = g_queue_pop_head(&machine->runnable);
    coming = coming ? coming : &machine->idle;
    if (coming == leaving)
        return;
    leaving->asleep = leaving->tid && g_rand_int_range(machine->dice, 0, 5) > 0;
    if (leaving->tid && !leaving->asleep)
        g_queue_push_tail(&machine->runnable, leaving);
    write_event(machine, cpu, "d..2.",
                "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s ==> "
                "next_comm=%s next_pid=%d next_prio=120",
                leaving->name, leaving->tid, leaving->asleep ? "S" : "R", coming->name,
                coming->tid);
    machine->current[cpu] = coming;
}

static void mark(Machine *machine, int cpu)
{
    Thread *thread = machine->current[cpu];
    const bool begins = g_rand_int_range(machine->dice, 0, thread->depth + 1) == 0;
    thread->depth += begins ? 1 : -1;
    if (begins)
        write_event(machine, cpu, ".....", "tracing_mark_write: B|%d|Phase%dOfWork", thread->pid,
                    g_rand_int_range(machine->dice, 0, SLICE_NAMES));
    else
        write_event(machine, cpu, ".....", "tracing_mark_write: E|%d", thread->pid);
}

static void step(Machine *machine)
{
    const int cpu = g_rand_int_range(machine->dice, 0, CPUS);
    const int choice = g_rand_int_range(machine->dice, 0, 100);
    const bool idles = machine->current[cpu] == &machine->idle;
    if (choice < 45) {
        switch_threads(machine, cpu);
    } else if (choice < 52) {
        write_event(machine, cpu, "d.h1.", "irq_handler_entry: irq=41 name=nvme0q1");
        wake(machine, cpu, "d.h2.");
        write_event(machine, cpu, "d.h1.", "irq_handler_exit: irq=41 ret=handled");
    } else if (idles) {
        write_event(machine, cpu, "d..1.", "cpu_idle: state=1 cpu_id=%d", cpu);
    } else if (choice < 76) {
        wake(machine, cpu, "d..2.");
    } else {
        mark(machine, cpu);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        g_printerr("Usage: generate-ftrace BYTES SEED\n");
        return 2;
    }
    const int64_t bytes = g_ascii_strtoll(argv[1], NULL, 10);
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)g_ascii_strtoull(argv[2], NULL, 10));
    static Machine machine = {.microseconds = (int64_t)7000 * G_USEC_PER_SEC,
                              .idle.name = "swapper"};
    machine.dice = dice;
    for (int i = 0; i < THREADS; i++) {
        Thread *thread = &machine.threads[i];
        *thread = (Thread){
            .tid = FIRST_TID + i, .pid = FIRST_TID + i - i % THREADS_PER_PROCESS, .asleep = true};
        g_snprintf(thread->name, sizeof thread->name, "Worker %d", i);
    }
    for (int cpu = 0; cpu < CPUS; cpu++)
        machine.current[cpu] = &machine.idle;
    puts("# tracer: nop\n# Simulated.");
    while (machine.written < bytes)
        step(&machine);
    g_queue_clear(&machine.runnable);
    return 0;
}
