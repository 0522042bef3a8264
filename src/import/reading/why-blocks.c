/* Implements the pipeline of reading, parsing and committing that why-blocks.h explains. */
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
    /* The bytes after the last cut, which begin the next block. */
    WhyBytes tail;
    uint64_t blocks_taken;
    bool input_ended;

    GMutex commit_lock;
    GCond block_committed;
    uint64_t blocks_committed;
    atomic_bool failed;
} Pipeline;

static bool fill_block(Pipeline *pipeline, void *parser, WhyBlock *block)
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
    if (!block->last && !pipeline->class->find_cut(parser, text, &cut))
        return false;
    const size_t tail_len = text->len - cut;
    text->len = cut;
    return why_bytes_append(pipeline->memory, &pipeline->tail, text->at + cut, tail_len);
}

/* False when there is nothing more to do. */
static bool process_block(Pipeline *pipeline, void *parser, WhyBlock *block)
{
    g_mutex_lock(&pipeline->input_lock);
    const bool taken = !pipeline->input_ended && !pipeline->failed;
    const uint64_t number = pipeline->blocks_taken;
    pipeline->blocks_taken += taken ? 1 : 0;
    bool ok = taken && fill_block(pipeline, parser, block);
    g_mutex_unlock(&pipeline->input_lock);
    if (!taken)
        return false;

    ok = ok && pipeline->class->parse(parser, block);

    /* Even a failed block waits and is counted, or the ones after it would wait forever. */
    g_mutex_lock(&pipeline->commit_lock);
    while (pipeline->blocks_committed != number)
        g_cond_wait(&pipeline->block_committed, &pipeline->commit_lock);
    g_mutex_unlock(&pipeline->commit_lock);
    if (!ok || pipeline->failed || g_cancellable_is_cancelled(pipeline->cancellable) ||
        !pipeline->class->commit(pipeline->reader, parser, block))
        pipeline->failed = true;
    g_mutex_lock(&pipeline->commit_lock);
    pipeline->blocks_committed++;
    g_cond_broadcast(&pipeline->block_committed);
    g_mutex_unlock(&pipeline->commit_lock);
    return true;
}

static bool run_thread(size_t index, void *data)
{
    Pipeline *pipeline = data;
    void *parser = pipeline->class->new_parser(pipeline->reader);
    if (!parser) {
        pipeline->failed = true;
        return false;
    }
    WhyBlock block = {0};
    while (process_block(pipeline, parser, &block))
        continue;
    why_column_clear(pipeline->memory, &block.text);
    pipeline->class->free_parser(parser);
    return !pipeline->failed;
}

bool why_blocks_read(const WhyBlockReader *class, void *reader, WhyStream *stream,
                     size_t block_size, WhyMemory *memory, GCancellable *cancellable)
{
    Pipeline pipeline = {class, reader, block_size, memory, cancellable, .stream = stream};
    g_mutex_init(&pipeline.input_lock);
    g_mutex_init(&pipeline.commit_lock);
    g_cond_init(&pipeline.block_committed);
    /* The extra thread runs while another waits to commit. */
    const unsigned threads = why_parallel_width() + 1;
    const bool ok = why_parallel_run(threads, threads, run_thread, &pipeline, cancellable);
    why_column_clear(memory, &pipeline.tail);
    g_cond_clear(&pipeline.block_committed);
    g_mutex_clear(&pipeline.commit_lock);
    g_mutex_clear(&pipeline.input_lock);
    return ok;
}
