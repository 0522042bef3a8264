/* Writes simulated CTF 1.8 traces, laid out as LTTng's: text metadata and a stream for each CPU. */
#pragma once

#include "why-test.h"

#define WHY_SIM_KERNEL "domain = \"kernel\"; hostname = \"sim\";"
#define WHY_SIM_PROGRAM "domain = \"ust\"; hostname = \"sim\";"
/* The bytes of a packet before its first event, and of an event before its fields. */
#define WHY_SIM_PACKET_HEAD 48
#define WHY_SIM_EVENT_HEAD 12
#define WHY_SIM_TICKS 1000
#define WHY_SIM_TICKS_PER_PACKET 100
#define WHY_SIM_TICK_SIZE (WHY_SIM_EVENT_HEAD + 8)
#define WHY_SIM_TICK_PACKET_SIZE                                                                   \
    (WHY_SIM_PACKET_HEAD + WHY_SIM_TICKS_PER_PACKET * WHY_SIM_TICK_SIZE)

typedef struct WhySim WhySim;

/* Starts the tests, with a temporary folder of their own that must be empty in the end. */
void why_sim_test_init(int *argc, char ***argv);
int why_sim_test_run(void);
/* Checks that a load left neither a process nor an unpacked file. */
void why_sim_assert_nothing_left(void);
/* A path in a folder that lasts for the test. */
const char *why_sim_path(const char *name);

/* `environment` is the body of the metadata's env block. It lasts for the test. */
WhySim *why_sim_new(const char *environment);
/* Gives the trace a fixed UUID, so that all with it are parts of one trace. */
void why_sim_share_uuid(WhySim *sim);
/* `time` is in microseconds. Fields are words: `tid=1`, `share=0.5`, `comm=text`; `$vtid=1` for
 * the context; and `<` up to `>name` for a variant. The first event of a name defines its class. */
void why_sim_add(WhySim *sim, unsigned cpu, int64_t time, const char *name, const char *fields);
void why_sim_switch(WhySim *sim, unsigned cpu, int64_t time, int from, int state, int to);
/* `discarded` counts from the start of the stream. */
void why_sim_end_packet(WhySim *sim, unsigned cpu, int64_t time, uint64_t discarded);
/* Writes the trace to why_sim_path(name), which it returns. The streams are named "cpu0" and so on.
 */
const char *why_sim_write(WhySim *sim, const char *name);
/* A program's trace of WHY_SIM_TICKS events in "cpu0", at 1, 2, 3… µs. */
const char *why_sim_write_ticks(const char *name);
void why_sim_overwrite(const char *name, long offset, uint8_t byte);

/* Loads a file or folder, and checks the capture and that nothing is left. */
WhyCapture *why_sim_try(const char *path, const WhyLoadOptions *options, GCancellable *cancellable,
                        GError **error);
WhyCapture *why_sim_load(const char *path, const WhyLoadOptions *options);
void why_sim_assert_refused(const char *path, const WhyLoadOptions *options, const char *reason);
/* Runs a shell command in the test's folder. */
void why_sim_shell(const char *command);
