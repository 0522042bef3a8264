#include "why-blocks.h"

#include "why-parallel.h"

#include <stdatomic.h>

/* Room for a reader to pad a block without moving it. */
#define SPARE_BYTES 256

typedef struct {
    const WhyBlockReader *class;
    void *reader;
    size_t block_size;
    WhyMemory *memory;
    GCancellable *cancellable;

    GMutex input_lock;
    WhyStream *stream;
    /* What lay after the last cut. */
    WhyBytes tail;
    uint64_t blocks_taken;
    bool input_ended;

    GMutex turn_lock;
    GCond turn_passed;
    uint64_t turn;
    atomic_bool failed;
} Pipeline;

static bool fill_block(Pipeline *pipeline, void *worker, WhyBlock *block)
{
    WhyBytes *text = &block->text;
    text->len = 0;
    block->aligned = pipeline->tail.len > 0;
    if (!why_column_reserve(pipeline->memory, text,
                            pipeline->tail.len + pipeline->block_size + SPARE_BYTES) ||
        !why_bytes_append(pipeline->memory, text, pipeline->tail.at, pipeline->tail.len))
        return false;
    const size_t len =
        why_stream_read(pipeline->stream, text->at + text->len, pipeline->block_size);
    text->len += len;
    block->last = pipeline->input_ended = len < pipeline->block_size;

    size_t cut = text->len;
    pipeline->tail.len = 0;
    if (!block->last && !pipeline->class->find_cut(worker, text, &cut))
        return false;
    const size_t tail_len = text->len - cut;
    text->len = cut;
    return why_bytes_append(pipeline->memory, &pipeline->tail, text->at + cut, tail_len);
}

/* False when there is nothing more to do. */
static bool process_block(Pipeline *pipeline, void *worker, WhyBlock *block)
{
    g_mutex_lock(&pipeline->input_lock);
    const bool taken = !pipeline->input_ended && !pipeline->failed;
    const uint64_t number = pipeline->blocks_taken;
    pipeline->blocks_taken += taken;
    bool ok = taken && fill_block(pipeline, worker, block);
    g_mutex_unlock(&pipeline->input_lock);
    if (!taken)
        return false;

    ok = ok && pipeline->class->parse(worker, block);

    /* Even a failed block takes its turn, or the ones after it would wait forever. */
    g_mutex_lock(&pipeline->turn_lock);
    while (pipeline->turn != number)
        g_cond_wait(&pipeline->turn_passed, &pipeline->turn_lock);
    g_mutex_unlock(&pipeline->turn_lock);
    if (!ok || pipeline->failed || g_cancellable_is_cancelled(pipeline->cancellable) ||
        !pipeline->class->commit(pipeline->reader, worker, block))
        pipeline->failed = true;
    g_mutex_lock(&pipeline->turn_lock);
    pipeline->turn++;
    g_cond_broadcast(&pipeline->turn_passed);
    g_mutex_unlock(&pipeline->turn_lock);
    return true;
}

static bool work(size_t index, void *data)
{
    Pipeline *pipeline = data;
    void *worker = pipeline->class->new_worker(pipeline->reader);
    if (!worker) {
        pipeline->failed = true;
        return false;
    }
    WhyBlock block = {0};
    while (process_block(pipeline, worker, &block))
        continue;
    why_column_clear(pipeline->memory, &block.text);
    pipeline->class->free_worker(worker);
    return !pipeline->failed;
}

bool why_blocks_read(const WhyBlockReader *class, void *reader, WhyStream *stream,
                     size_t block_size, WhyMemory *memory, GCancellable *cancellable)
{
    Pipeline pipeline = {.class = class,
                         .reader = reader,
                         .block_size = block_size,
                         .memory = memory,
                         .cancellable = cancellable,
                         .stream = stream};
    g_mutex_init(&pipeline.input_lock);
    g_mutex_init(&pipeline.turn_lock);
    g_cond_init(&pipeline.turn_passed);
    /* The extra thread runs while another waits for its turn. */
    const unsigned threads = why_parallel_width() + 1;
    const bool ok = why_parallel_run(threads, threads, work, &pipeline, cancellable);
    why_column_clear(memory, &pipeline.tail);
    g_cond_clear(&pipeline.turn_passed);
    g_mutex_clear(&pipeline.turn_lock);
    g_mutex_clear(&pipeline.input_lock);
    return ok;
}
