/* Arguments that are stored before their stack is known. Their first entry is a null that holds the
 * stack's place. Its varints are padded to a fixed size, so the stack can be written over it. */
#include "why-sample-private.h"

#include "why-samples.h"

#define ENTRY_SIZE WHY_VARINT_MAX_SIZE

static void write_padded(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 7)
        out[i] = (uint8_t)((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
}

WhyArgsRef why_builder_args_awaiting_stack(WhyBuilder *builder, const uint8_t *list, size_t len)
{
    const WhyStr key = why_builder_intern(builder, WHY_STACK_ARGUMENT);
    const uint8_t empty_list[] = {WHY_ARG_END};
    uint8_t entry[ENTRY_SIZE];
    write_padded(entry, (uint64_t)key << 4 | WHY_ARG_NULL, sizeof entry);
    const WhyArgsRef ref = why_builder_args(builder, entry, sizeof entry);
    if (key == WHY_NONE || ref == WHY_NONE)
        return WHY_NONE;
    /* The entry is the last thing in the store, so this continues its list. */
    const bool ok = why_bytes_append(builder->memory, &builder->capture->args,
                                     len > 0 ? list : empty_list, MAX(len, sizeof empty_list));
    return ok ? ref : WHY_NONE;
}

bool why_builder_give_stack(WhyBuilder *builder, WhyArgsRef args, WhyStackId stack)
{
    const WhyStr key = why_builder_intern(builder, WHY_STACK_ARGUMENT);
    if (key == WHY_NONE || args == WHY_NONE || stack == WHY_NONE)
        return false;
    if (stack != WHY_NO_STACK) {
        uint8_t *entry = builder->capture->args.at + (size_t)args * WHY_ARGS_ALIGNMENT;
        write_padded(entry, (uint64_t)key << 4 | WHY_ARG_INTEGER, ENTRY_SIZE / 2);
        write_padded(entry + ENTRY_SIZE / 2, stack, ENTRY_SIZE / 2);
    }
    return true;
}
