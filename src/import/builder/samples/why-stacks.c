/* Interns functions and stacks. A stack is a frame and the stack that called it, so the stacks of a
 * capture form a tree. */
#include "why-sample-private.h"

/* Numbers a pair of numbers, so that a key of any length fits a map. */
static uint32_t join(WhyBuilder *builder, uint32_t a, uint32_t b)
{
    return a == WHY_NONE ? WHY_NONE
                         : why_map_number(builder->memory, &builder->trackers.samples->index.places,
                                          why_pair(a, b));
}

static WhyFunctionId intern_function(WhyBuilder *builder, const WhyStackFrame *frame,
                                     WhyStr category)
{
    WhyCapture *capture = builder->capture;
    const uint32_t line =
        join(builder, join(builder, frame->library, frame->file), frame->first_line);
    const uint32_t place = join(builder, line, frame->first_column);
    uint32_t *slot =
        place == WHY_NONE
            ? NULL
            : why_branches_slot(builder->memory, &builder->trackers.samples->index.function_of_key,
                                frame->name, place);
    if (slot && *slot == WHY_NONE) {
        const WhyFunction function = {
            why_builder_label(builder, frame->name, category, WHY_STR_EMPTY), frame->library,
            frame->file, frame->first_line, frame->first_column};
        if (function.label != WHY_NONE &&
            why_column_push(builder->memory, &capture->functions, function))
            *slot = (WhyFunctionId)capture->functions.len - 1;
    }
    return slot ? *slot : WHY_NONE;
}

/* The label of an idle frame: a tinted copy, as frames that are not idle may share the original. */
static WhyLabelId idle_label(WhyBuilder *builder, WhyLabelId busy)
{
    WhyCapture *capture = builder->capture;
    uint32_t *slot =
        why_map_slot(builder->memory, &builder->trackers.samples->index.idle_label_of_label, busy);
    if (slot && *slot == WHY_NONE && capture->labels.len <= WHY_LABEL_MASK) {
        WhyLabel label = capture->labels.at[busy];
        label.tint = WHY_TINT_WAITING;
        if (why_column_push(builder->memory, &capture->labels, label))
            *slot = (WhyLabelId)capture->labels.len - 1;
    }
    return slot ? *slot : WHY_NONE;
}

/* The jump for a child of `parent`. Two jumps of the same length make a longer one, as the digits
 * of a skew binary number do. */
static WhyStackId jump_below(const WhyBuilder *builder, WhyStackId parent)
{
    const WhyStack *stacks = builder->capture->stacks.at;
    const WhyStackLinks *links = builder->trackers.samples->links.at;
    const WhyStackId near = links[parent].jump;
    const WhyStackId far = links[near].jump;
    return stacks[parent].depth - stacks[near].depth == stacks[near].depth - stacks[far].depth
               ? far
               : parent;
}

static WhyStackId add_stack(WhyBuilder *builder, const WhyStack *stack)
{
    WhyCapture *capture = builder->capture;
    WhySampleTracker *tracker = builder->trackers.samples;
    const WhyStackId id = (WhyStackId)capture->stacks.len;
    const bool is_root = stack->parent == WHY_NONE;
    const WhyLabelId label = capture->functions.at[stack->function].label;
    const uint32_t outer_chain = is_root ? WHY_NONE : tracker->links.at[stack->parent].chain;
    const WhyStackLinks links = {
        why_branches_number(builder->memory, &tracker->index.chains, outer_chain, stack->function),
        is_root ? id : jump_below(builder, stack->parent),
        stack->idle ? idle_label(builder, label) : label};
    return id < WHY_NO_STACK && links.chain != WHY_NONE && links.label != WHY_NONE &&
                   why_column_reserve(builder->memory, &capture->stacks, 1) &&
                   why_column_push(builder->memory, &tracker->links, links) &&
                   why_column_push(builder->memory, &capture->stacks, *stack)
               ? id
               : WHY_NONE;
}

WhyStackId why_builder_stack(WhyBuilder *builder, WhyStackId parent, const WhyStackFrame *frame)
{
    WhySampleTracker *tracker = why_builder_ensure_tracker(builder, samples);
    if (!tracker || parent == WHY_NONE || frame->name == WHY_NONE || frame->library == WHY_NONE ||
        frame->file == WHY_NONE || frame->category == WHY_NONE)
        return WHY_NONE;
    tracker->described_frames++;
    WhyStack stack = {
        .parent = WHY_NONE, .line = frame->line, .category = frame->category, .idle = frame->idle};
    if (parent != WHY_NO_STACK) {
        const WhyStack *caller = &builder->capture->stacks.at[parent];
        stack.parent = parent;
        stack.depth = caller->depth + 1;
        if (stack.category == WHY_STR_EMPTY) {
            stack.category = caller->category;
            stack.idle |= caller->idle;
        }
    }
    stack.function = intern_function(builder, frame, stack.category);
    const uint32_t line =
        stack.function == WHY_NONE
            ? WHY_NONE
            : why_branches_number(builder->memory, &tracker->index.lines_of_function,
                                  stack.function, stack.line);
    const uint32_t key = line == WHY_NONE
                             ? WHY_NONE
                             : why_branches_number(builder->memory, &tracker->index.keys_of_line,
                                                   line, stack.category << 1 | stack.idle);
    uint32_t *slot =
        key == WHY_NONE
            ? NULL
            : why_branches_slot(builder->memory, &tracker->index.stack_of_key, stack.parent, key);
    if (slot && *slot == WHY_NONE)
        *slot = add_stack(builder, &stack);
    return slot ? *slot : WHY_NONE;
}

void why_stack_index_clear(WhyMemory *memory, WhyStackIndex *index)
{
    WhyBranches *const trees[] = {&index->function_of_key, &index->lines_of_function,
                                  &index->keys_of_line, &index->stack_of_key, &index->chains};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        why_branches_clear(memory, trees[i]);
    why_map_clear(memory, &index->places);
    why_map_clear(memory, &index->idle_label_of_label);
}
