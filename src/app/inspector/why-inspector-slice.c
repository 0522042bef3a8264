/* The details of a slice: its times, stack, arguments, arrows, parent and children. */
#include "why-inspector-private.h"

#include "why-arrows.h"
#include "why-flows.h"
#include "why-samples.h"

#define MAX_FLOWS 12
#define MAX_ARGUMENTS 150
#define MAX_TITLE_CHARS 1000

static void add_more_count(WhyDetails *details, uint64_t more)
{
    g_autofree char *note =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "and %s more", "and %s more", more),
                        why_text_count(more).text);
    if (more > 0)
        why_details_add_note(details, note);
}

static void add_flow_link(WhyDetails *details, const WhyCapture *capture,
                          const struct WhyRelatedFlow *flow, WhyEdgeSide far_side)
{
    const WhyEdgeEnd *far = &flow->edge->ends[far_side];
    const WhyEdgeEnd *near = &flow->edge->ends[far_side == WHY_FROM ? WHY_TO : WHY_FROM];
    g_autofree char *title =
        far->slice == WHY_NONE ? g_strdup(_("(no slice there)"))
                               : why_label_dup_title(capture, why_slice_label(capture, far->slice),
                                                     WHY_TEXT_NAME_CHARS);
    /* Translators: a track, and the slice in or around the selected one that the flow touches. */
    g_autofree char *subtitle =
        flow->relation == WHY_FLOW_OWN
            ? why_inspect_dup_track_title(capture, far->track)
            : g_strdup_printf(_("%s, via %s"), why_track_name(capture, far->track),
                              why_slice_name(capture, near->slice));
    const WhyArrowKind kind = why_arrow_of_edge(flow->edge, far_side, false).kind;
    g_autofree char *with_kind = g_strconcat(why_arrow_kind_get_title(kind), " · ", subtitle, NULL);
    why_inspect_place_link(details, title, flow->edge->kind == WHY_EDGE_FLOW ? subtitle : with_kind,
                           why_time_brief(why_edge_delay(flow->edge)).text, *far);
}

static void add_flows(WhyDetails *details, const WhyCapture *capture, WhySliceId slice,
                      WhyEdgeSide side)
{
    WhyFlows flows;
    why_flows_find(capture, slice, side, &flows);
    if (flows.len > 0)
        why_details_add_heading(details,
                                side == WHY_TO ? _("Incoming Arrows") : _("Outgoing Arrows"));
    /* The slice's own flows come first, and are all shown even beyond MAX_FLOWS, because nothing
     * else lists them. */
    uint32_t shown = 0;
    for (; shown < flows.len && (shown < MAX_FLOWS || flows.at[shown].relation == WHY_FLOW_OWN);
         shown++)
        add_flow_link(details, capture, &flows.at[shown], side == WHY_TO ? WHY_FROM : WHY_TO);
    add_more_count(details, flows.total - shown);
}

typedef struct {
    WhyDetails *details;
    uint64_t count;
    /* The path of the object whose members are being listed. */
    GString *parent;
} Arguments;

static bool add_argument(const char *path, const WhyArg *arg, void *data)
{
    Arguments *arguments = data;
    char buffer[WHY_ARG_TEXT_SIZE];
    if (strcmp(path, WHY_STACK_ARGUMENT) == 0)
        return true;
    if (arguments->count == 0)
        why_details_add_heading(arguments->details, _("Arguments"));
    if (arguments->count++ >= MAX_ARGUMENTS)
        return true;
    const char *dot = arg->depth > 0 ? strrchr(path, '.') : NULL;
    g_autofree char *parent = g_strndup(path, dot ? dot - path : 0);
    if (strcmp(parent, arguments->parent->str) != 0)
        why_details_begin_facts(arguments->details,
                                g_string_assign(arguments->parent, parent)->str);
    why_details_add_fact(arguments->details, dot ? dot + 1 : path, why_arg_format(arg, buffer));
    return true;
}

char *why_inspect_dup_origin(const WhyCapture *capture, const WhyFunction *function, uint32_t line)
{
    GString *origin = g_string_new(why_capture_text(capture, function->library));
    if (function->file == WHY_STR_EMPTY)
        return g_string_free(origin, origin->len == 0);
    g_string_append(origin, origin->len > 0 ? " · " : "");
    g_string_append(origin, why_capture_text(capture, function->file));
    if (line > 0 || function->line > 0)
        g_string_append_printf(origin, ":%u", line > 0 ? line : function->line);
    if (line == 0 && function->line > 0 && function->column > 0)
        g_string_append_printf(origin, ":%u", function->column);
    return g_string_free(origin, origin->len == 0);
}

typedef struct {
    const WhyCapture *capture;
    WhyStackId top;
} ListedStack;

static void add_caller(WhyDetails *details, uint32_t index, const void *data)
{
    const WhyCapture *capture = ((const ListedStack *)data)->capture;
    WhyStackId stack = ((const ListedStack *)data)->top;
    for (; index > 0; index--)
        stack = capture->stacks.at[stack].parent;
    const WhyFunction *function = why_stack_function(capture, stack);
    g_autofree char *origin =
        why_inspect_dup_origin(capture, function, capture->stacks.at[stack].line);
    why_details_add_line(details, why_function_name(capture, function));
    if (origin)
        why_details_add_note(details, origin);
}

/* The stack of a sample, of a sampled function, or of a slice that recorded one. */
static void add_stack(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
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
                             &(ListedStack){capture, stack}, sizeof(ListedStack));
}

static void add_times(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    const WhyTime duration = range.end - range.start;
    const bool instant = why_slice_is_instant(capture, slice);
    if (why_slice_is_unfinished(capture, slice)) {
        why_inspect_time(details, instant ? _("Time") : _("Start"), range.start);
        why_details_add_fact_printf(details, _("Duration"),
                                    capture->slices.flags[slice] & WHY_SLICE_UNBEGUN
                                        ? _("At least %s; its start was not recorded")
                                        : _("Unfinished after %s"),
                                    why_time_exact(duration).text);
    } else if (instant) {
        why_inspect_time(details, _("Time"), range.start);
    } else {
        why_inspect_range(details, range);
        if (!why_slice_is_derived(capture, slice))
            why_inspect_share(details, _("Self time"), why_slice_self_time(capture, slice),
                              duration);
    }
    if (why_slice_cpu_time(capture, slice) != WHY_TIME_NONE)
        why_inspect_share(details, _("Thread CPU time"), why_slice_cpu_time(capture, slice),
                          duration);
}

void why_inspect_slice(WhyDetails *details, WhySession *session, WhySliceId slice,
                       const WhySlack *slack)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyLabel *label = why_slice_label(capture, slice);
    g_autofree char *title = why_label_dup_title(capture, label, MAX_TITLE_CHARS);
    g_autofree char *track = why_inspect_dup_track_title(capture, why_slice_track(capture, slice));
    why_details_add_title(details, title, track);
    add_times(details, capture, slice);
    why_inspect_slack(details, capture, slice, slack);
    if (label->category != WHY_STR_EMPTY)
        why_details_add_fact(details, _("Category"), why_capture_text(capture, label->category));
    why_details_add_buttons(
        details, (const char *[]){_("Fit"), "session.fit-selection", _("Path"), "session.path",
                                  _("Find All"), "session.find-all",
                                  why_slice_is_derived(capture, slice) ? NULL : _("As Frames"),
                                  "session.use-as-frames", NULL});
    why_inspect_sentence(details, session);

    why_inspect_tasks_of_slice(details, capture, slice);
    if (why_slice_wait(capture, slice))
        why_inspect_wait(details, capture, why_slice_wait(capture, slice));
    why_inspect_gpu_slice(details, capture, slice);
    add_stack(details, capture, slice);
    why_inspect_scheduling(details, capture, slice);

    g_autoptr(GString) parent = g_string_new(NULL);
    Arguments arguments = {details, 0, parent};
    why_args_foreach_leaf(why_slice_args(capture, slice), add_argument, &arguments);
    add_more_count(details, arguments.count - MIN(arguments.count, MAX_ARGUMENTS));
    add_flows(details, capture, slice, WHY_TO);
    add_flows(details, capture, slice, WHY_FROM);
    if (capture->slices.parent[slice] != WHY_NONE) {
        why_details_add_heading(details, _("Parent"));
        why_inspect_slice_link(details, capture, capture->slices.parent[slice]);
    }
    why_inspect_children(details, _("Children"), capture, slice);
    why_inspect_breakdown(details, session);
}
