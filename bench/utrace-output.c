#include "utrace-output.h"

#include "why-utrace-writer.h"

#include <inttypes.h>
#include <stdio.h>

#define NS_PER_CYCLE 100
#define PACKET_SIZE 4000
#define RECORDS_PER_BATCH 64
#define FIRST_STREAM 2

typedef struct {
    GString *records;
    int count;
    int64_t cycle;
} Batch;

struct UtraceOutput {
    WhyUtraceWriter *writer;
    /* NULL for no metadata. */
    GRand *dice;
    unsigned instances;
    int thread_count;
    Batch batches[];
};

UtraceOutput *utrace_output_new(int thread_count, char *const *names, int name_count, bool metadata)
{
    UtraceOutput *output = g_malloc0(sizeof *output + thread_count * sizeof(Batch));
    WhyUtraceWriter *writer = output->writer = why_utrace_writer_new(7, PACKET_SIZE);
    output->dice = metadata ? g_rand_new_with_seed(1) : NULL;
    output->thread_count = thread_count;
    why_utrace_writer_run(writer, "1 $Trace.NewTrace StartCycle=@0 CycleFrequency=10000000\n"
                                  "1 Counters.Spec Id=1 DisplayHint=1 Name=Heap");
    for (int i = 0; i < name_count; i++)
        why_utrace_writer_printf(writer,
                                 "1 CpuProfiler.MetadataSpec Id=%d Name=%s "
                                 "FieldNames='x66 tentity x65 tasset x63 tlod'",
                                 i, names[i]);
    for (int i = 0; i < thread_count; i++) {
        output->batches[i].records = g_string_new(NULL);
        why_utrace_writer_printf(writer, "1 $Trace.ThreadInfo ThreadId=%d Name='Simulated %d'",
                                 FIRST_STREAM + i, i);
    }
    return output;
}

static void write_batch(UtraceOutput *output, int thread)
{
    Batch *batch = &output->batches[thread];
    why_utrace_writer_printf(output->writer, "%d CpuProfiler.EventBatchV3 Data='%s'",
                             FIRST_STREAM + thread, batch->records->str);
    g_string_truncate(batch->records, 0);
    batch->count = 0;
}

static GString *add_record(UtraceOutput *output, int thread, char operation, int64_t time)
{
    Batch *batch = &output->batches[thread];
    if (batch->count == RECORDS_PER_BATCH)
        write_batch(output, thread);
    const bool first = batch->count++ == 0;
    const int64_t cycle = time / NS_PER_CYCLE;
    g_string_append_printf(batch->records, " %c%s%" PRId64, operation, first ? "@" : "",
                           first ? cycle : cycle - batch->cycle);
    batch->cycle = cycle;
    return batch->records;
}

void utrace_output_begin(UtraceOutput *output, int thread, int64_t time, int name)
{
    GRand *dice = output->dice;
    unsigned begun = 2 * name;
    if (dice && g_rand_int_range(dice, 0, 4) == 0) {
        const int entity = g_rand_int_range(dice, 0, 1000000);
        const int zone = g_rand_int_range(dice, 100, 1000);
        why_utrace_writer_printf(output->writer,
                                 "%d CpuProfiler.Metadata Id=%u SpecId=%d "
                                 "Metadata='x1a%08x x7819 tlevels/zone_%d/prop.mesh %d'",
                                 FIRST_STREAM + thread, output->instances, name, entity, zone,
                                 g_rand_int_range(dice, 0, 4));
        begun = 2 * output->instances++ + 1;
    }
    g_string_append_printf(add_record(output, thread, 'b', time), " v%u", begun);
}

void utrace_output_end(UtraceOutput *output, int thread, int64_t time)
{
    add_record(output, thread, 'e', time);
}

void utrace_output_count(UtraceOutput *output, int thread, int64_t time, int value)
{
    why_utrace_writer_printf(output->writer,
                             "%d Counters.SetValueInt CounterId=1 Cycle=@%" PRId64 " Value=%d",
                             FIRST_STREAM + thread, time / NS_PER_CYCLE, value);
}

void utrace_output_finish(UtraceOutput *output)
{
    for (int thread = 0; thread < output->thread_count; thread++) {
        write_batch(output, thread);
        g_string_free(output->batches[thread].records, TRUE);
    }
    g_autoptr(GByteArray) file = why_utrace_writer_finish(output->writer);
    (void)fwrite(file->data, 1, file->len, stdout);
    g_clear_pointer(&output->dice, g_rand_free);
    g_free(output);
}
