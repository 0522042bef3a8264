/* Interns functions and stacks. A stack is a frame and the stack that called it, so the stacks of a
 * capture form a tree. */
#include "why-sample-private.h"

/* Numbers a pair of numbers, so that a key of any length fits a map. */
static uint32_t number_pair(WhyBuilder *builder, uint32_t a, uint32_t b)
{
    WhyMap *places = &builder->trackers.samples->places;
    return why_builder_checked(builder, why_map_number(builder->scratch, places, why_pair(a, b)));
}

static WhyFunctionId intern_function(WhyBuilder *builder, const WhyStackFrame *frame,
                                     WhyStr category)
{
    const uint32_t line =
        number_pair(builder, number_pair(builder, frame->library, frame->file), frame->first_line);
    uint32_t *slot =
        why_branches_slot(builder->scratch, &builder->trackers.samples->function_of_key,
                          frame->name, number_pair(builder, line, frame->first_column));
    return why_column_intern(
        builder->memory, &builder->capture->functions, slot,
        (WhyFunction){why_builder_checked(builder, why_builder_label(builder, frame->name, category,
                                                                     WHY_STR_EMPTY)),
                      frame->library,
                      frame->file,
                      frame->first_line,
                      frame->first_column,
                      {0},
                      frame->name});
}

/* The label of an idle frame: a tinted copy, as frames that are not idle may share the original. */
static WhyLabelId idle_label(WhyBuilder *builder, WhyLabelId busy)
{
    WhyLabel label = builder->capture->labels.at[busy];
    label.tint = WHY_TINT_WAITING;
    uint32_t *slot = why_map_slot(builder->scratch, &builder->trackers.samples->idle_labels, busy);
    return why_column_intern(builder->memory, &builder->capture->labels, slot, label);
}

/* The `jump` of a new stack called from `parent`. If the parent's jump and the jump after that span
 * equally many frames, the new jump spans both; otherwise it goes to the parent. These are the
 * skew-binary jump pointers that find any ancestor in a logarithmic number of steps. */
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
        why_branches_number(builder->scratch, &tracker->chains, outer_chain, stack->function),
        is_root ? id : jump_below(builder, stack->parent),
        stack->idle ? idle_label(builder, label) : label};
    if (id >= WHY_NO_STACK || links.chain == WHY_NONE || links.label > WHY_LABEL_MASK ||
        !why_column_reserve(builder->memory, &capture->stacks, 1) ||
        !why_column_push(builder->staging, &tracker->links, links))
        return WHY_NONE;
    capture->stacks.at[capture->stacks.len++] = *stack;
    return id;
}

WhyStackId why_builder_stack(WhyBuilder *builder, WhyStackId parent, const WhyStackFrame *frame)
{
    WhySampleTracker *tracker = why_builder_ensure(builder, builder->trackers.samples);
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
    if (stack.function == WHY_NONE)
        return WHY_NONE;
    WhyMemory *memory = builder->scratch;
    const uint32_t line =
        why_branches_number(memory, &tracker->lines_of_function, stack.function, stack.line);
    const uint32_t key =
        why_branches_number(memory, &tracker->keys_of_line, line, stack.category << 1 | stack.idle);
    if (line == WHY_NONE || key == WHY_NONE || builder->failed)
        return WHY_NONE;
    uint32_t *slot = why_branches_slot(memory, &tracker->stack_of_key, stack.parent, key);
    if (slot && *slot == WHY_NONE)
        *slot = add_stack(builder, &stack);
    return slot ? *slot : WHY_NONE;
}
