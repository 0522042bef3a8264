/* The call stack of a sample, of a sampled function's slice, or of a slice that recorded one. */
#include "why-inspector-private.h"

#include "why-samples.h"

char *why_inspect_dup_origin(const WhyCapture *capture, const WhyFunction *function, uint32_t line)
{
    GString *origin = g_string_new(why_capture_text(capture, function->library));
    if (function->file != WHY_STR_EMPTY)
        g_string_append(g_string_append(origin, origin->len > 0 ? " · " : ""),
                        why_capture_text(capture, function->file));
    if (function->file != WHY_STR_EMPTY && (line > 0 || function->line > 0))
        g_string_append_printf(origin, ":%u", line > 0 ? line : function->line);
    if (function->file != WHY_STR_EMPTY && line == 0 && function->line > 0 && function->column > 0)
        g_string_append_printf(origin, ":%u", function->column);
    return g_string_free(origin, origin->len == 0);
}

typedef struct {
    const WhyCapture *capture;
    WhyStackId top;
} Stack;

static void add_caller(WhyDetails *details, uint32_t index, const void *data)
{
    const WhyCapture *capture = ((const Stack *)data)->capture;
    WhyStackId stack = ((const Stack *)data)->top;
    for (; index > 0; index--)
        stack = capture->stacks.at[stack].parent;
    const WhyFunction *function = why_stack_function(capture, stack);
    g_autofree char *origin =
        why_inspect_dup_origin(capture, function, capture->stacks.at[stack].line);
    why_details_add_line(details, why_function_name(capture, function));
    if (origin)
        why_details_add_note(details, origin);
}

void why_inspect_stack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhySamples *samples = &capture->tracks.at[why_slice_track(capture, slice)].samples;
    const WhySample *sample = why_slice_sample(capture, slice);
    const WhyRange range = why_slice_range(capture, slice);
    if (sample || why_slice_kind(capture, slice) == WHY_SLICE_SAMPLED_FRAME) {
        const uint32_t first =
            sample ? (uint32_t)(sample - samples->at) : why_samples_from(samples, range.start);
        const uint32_t end = sample ? first + 1 : why_samples_from(samples, range.end);
        const double cpu = samples->cpu_before[end] - samples->cpu_before[first];
        why_details_add_fact(details, _("Samples"), why_text_count(end - first).text);
        if (samples->measures_cpu)
            why_details_add_fact_printf(details, _("CPU use"), _("%.0f%% of a core"),
                                        100 * cpu / MAX(end - first, 1));
    }
    const WhyStackId stack = why_slice_stack(capture, slice);
    if (stack != WHY_NONE)
        why_details_add_list(details, _("Stack"), capture->stacks.at[stack].depth + 1, add_caller,
                             &(Stack){capture, stack}, sizeof(Stack));
}
