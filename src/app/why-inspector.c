#include "why-inspector.h"

#include "why-flows.h"
#include "why-sheet.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Widgets are slow to make, and the arrow keys remake them at every step. */
#define MAX_FLOWS 12
#define MAX_CHILDREN 12
#define MAX_ARGUMENTS 150
#define MAX_TITLE_CHARS 1000

static void note_more(WhySheet *sheet, uint64_t more)
{
    g_autofree char *note =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "and %s more", "and %s more", more),
                        why_text_count(more).text);
    if (more > 0)
        why_sheet_add_note(sheet, note);
}

static char *dup_track_title(const WhyCapture *capture, WhyTrackId track)
{
    g_autofree char *process = why_group_dup_title(capture, capture->tracks.at[track].group);
    return g_strconcat(why_track_name(capture, track), " · ", process, NULL);
}

static void add_slice_link(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice)
{
    g_autofree char *title =
        why_label_dup_title(capture, why_slice_label(capture, slice), WHY_TEXT_NAME_CHARS);
    const WhyShortText duration = why_time_brief(why_slice_duration(capture, slice));
    const char *figure = why_slice_is_unfinished(capture, slice)               ? _("unfinished")
                         : why_slice_kind(capture, slice) == WHY_SLICE_INSTANT ? _("instant")
                                                                               : duration.text;
    why_sheet_add_link(sheet, title, NULL, figure, "doc.go-to-slice", g_variant_new_uint32(slice));
}

/* Links to all of a few slices in time order, or to the longest of many. */
static void add_slice_links(WhySheet *sheet, const WhyCapture *capture, WhySliceRun run)
{
    WhySliceId chosen[MAX_CHILDREN + 1];
    uint32_t len = 0;
    const bool ranked = run.end - run.first > MAX_CHILDREN;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        uint32_t place = len;
        for (; ranked && place > 0 &&
               why_slice_duration(capture, chosen[place - 1]) < why_slice_duration(capture, slice);
             place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = slice;
        len = MIN(len + 1, MAX_CHILDREN);
    }
    for (uint32_t i = 0; i < len; i++)
        add_slice_link(sheet, capture, chosen[i]);
    const uint32_t shorter = run.end - run.first - len;
    g_autofree char *note = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "and %s shorter one", "and %s shorter ones", shorter),
        why_text_count(shorter).text);
    if (shorter > 0)
        why_sheet_add_note(sheet, note);
}

static void add_flow_link(WhySheet *sheet, const WhyCapture *capture,
                          const struct WhyRelatedFlow *flow, WhyEdgeSide far_side)
{
    const WhyEdgeEnd *far = &flow->edge->ends[far_side];
    const WhyEdgeEnd *near = &flow->edge->ends[far_side == WHY_FROM ? WHY_TO : WHY_FROM];
    g_autofree char *title =
        far->slice == WHY_NONE ? g_strdup(_("(no slice there)"))
                               : why_label_dup_title(capture, why_slice_label(capture, far->slice),
                                                     WHY_TEXT_NAME_CHARS);
    g_autofree char *track = dup_track_title(capture, far->track);
    /* Translators: a track, and the slice in or around the selected one that the flow touches. */
    g_autofree char *subtitle =
        flow->relation == WHY_FLOW_OWN
            ? g_strdup(track)
            : g_strdup_printf(_("%s, via %s"), why_track_name(capture, far->track),
                              why_slice_name(capture, near->slice));
    why_sheet_add_link(sheet, title, subtitle, why_time_brief(why_edge_delay(flow->edge)).text,
                       "doc.go-to-edge",
                       g_variant_new("(uu)", (uint32_t)(flow->edge - capture->edges.at), far_side));
}

static void add_flows(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice,
                      WhyEdgeSide side)
{
    WhyFlows flows;
    why_flows_find(capture, slice, side, &flows);
    if (flows.len > 0)
        why_sheet_add_heading(sheet, side == WHY_TO ? _("Incoming Flows") : _("Outgoing Flows"));
    /* A slice's own flows are all listed; there is no other way to them. */
    uint32_t shown = 0;
    for (; shown < flows.len && (shown < MAX_FLOWS || flows.at[shown].relation == WHY_FLOW_OWN);
         shown++)
        add_flow_link(sheet, capture, &flows.at[shown], side == WHY_TO ? WHY_FROM : WHY_TO);
    note_more(sheet, flows.total - shown);
}

typedef struct {
    WhySheet *sheet;
    uint64_t count;
    /* The path of the object whose members are being listed. */
    GString *parent;
} Arguments;

static bool add_argument(const char *path, const WhyArg *arg, void *data)
{
    Arguments *arguments = data;
    char buffer[WHY_ARG_TEXT_SIZE];
    if (arguments->count == 0)
        why_sheet_add_heading(arguments->sheet, _("Arguments"));
    if (arguments->count++ >= MAX_ARGUMENTS)
        return true;
    const char *dot = arg->depth > 0 ? strrchr(path, '.') : NULL;
    g_autofree char *parent = g_strndup(path, dot ? dot - path : 0);
    if (strcmp(parent, arguments->parent->str) != 0)
        why_sheet_begin_facts(arguments->sheet, g_string_assign(arguments->parent, parent)->str);
    why_sheet_add_fact(arguments->sheet, dot ? dot + 1 : path, why_arg_format(arg, buffer));
    return true;
}

static void add_part_of_duration(WhySheet *sheet, const char *key, WhyTime part, WhyTime whole)
{
    /* Translators: a length of time and its share of another, in percent. */
    g_autofree char *text = g_strdup_printf(_("%s (%.0f%%)"), why_time_exact(part).text,
                                            100.0 * (double)part / (double)MAX(whole, 1));
    why_sheet_add_fact(sheet, key, text);
}

static void add_times(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    const WhyTime duration = range.end - range.start;
    const bool instant = why_slice_kind(capture, slice) == WHY_SLICE_INSTANT;
    why_sheet_add_fact(sheet, instant ? _("Time") : _("Start"), why_time_exact(range.start).text);
    if (why_slice_is_unfinished(capture, slice)) {
        g_autofree char *text =
            g_strdup_printf(_("Unfinished after %s"), why_time_exact(duration).text);
        why_sheet_add_fact(sheet, _("Duration"), text);
    } else if (!instant) {
        why_sheet_add_fact(sheet, _("End"), why_time_exact(range.end).text);
        why_sheet_add_fact(sheet, _("Duration"), why_time_exact(duration).text);
        add_part_of_duration(sheet, _("Self time"), why_slice_self_time(capture, slice), duration);
    }
    if (why_slice_cpu_time(capture, slice) != WHY_TIME_NONE)
        add_part_of_duration(sheet, _("Thread CPU time"), why_slice_cpu_time(capture, slice),
                             duration);
}

static void describe_slice(WhySheet *sheet, const WhyCapture *capture, WhySliceId slice)
{
    const WhyLabel *label = why_slice_label(capture, slice);
    g_autofree char *title = why_label_dup_title(capture, label, MAX_TITLE_CHARS);
    g_autofree char *track = dup_track_title(capture, why_slice_track(capture, slice));
    why_sheet_add_title(sheet, title, track);
    add_times(sheet, capture, slice);
    if (label->category != WHY_STR_EMPTY)
        why_sheet_add_fact(sheet, _("Category"), why_capture_text(capture, label->category));
    why_sheet_add_buttons(sheet, (const char *[]){_("Fit"), "doc.fit-selection", _("Find All"),
                                                  "doc.find-all", _("Use as Frames"),
                                                  "doc.use-as-frames", NULL});

    g_autoptr(GString) parent = g_string_new(NULL);
    Arguments arguments = {sheet, 0, parent};
    why_args_foreach_leaf(why_slice_args(capture, slice), add_argument, &arguments);
    note_more(sheet, arguments.count - MIN(arguments.count, MAX_ARGUMENTS));
    add_flows(sheet, capture, slice, WHY_TO);
    add_flows(sheet, capture, slice, WHY_FROM);
    if (capture->slices.parent[slice] != WHY_NONE) {
        why_sheet_add_heading(sheet, _("Parent"));
        add_slice_link(sheet, capture, capture->slices.parent[slice]);
    }
    const WhySliceRun children = why_slice_children(capture, slice);
    if (children.first < children.end) {
        why_sheet_add_heading(sheet, _("Children"));
        add_slice_links(sheet, capture, children);
    }
}

static void describe_sample(WhySheet *sheet, const WhyCapture *capture, WhyItem item,
                            uint32_t index)
{
    const WhyCounter *counter = capture->tracks.at[item.track].counter;
    const WhyCounterSample *sample = &counter->samples[index];
    g_autofree char *process = why_group_dup_title(capture, item.group);
    why_sheet_add_title(sheet, why_track_name(capture, item.track), process);
    why_sheet_add_fact(sheet, _("Value"), why_text_exact_number(sample->value).text);
    if (index > 0)
        why_sheet_add_fact(sheet, _("Value before"), why_text_exact_number(sample[-1].value).text);
    why_sheet_add_fact(sheet, _("Time"), why_time_exact(sample->time).text);
    if (index + 1 < counter->len)
        why_sheet_add_fact(sheet, _("Held for"),
                           why_time_exact(sample[1].time - sample->time).text);
    why_sheet_add_heading(sheet, _("Whole Capture"));
    why_sheet_add_fact(sheet, _("Samples"), why_text_count(counter->len).text);
    why_sheet_add_fact(sheet, _("Lowest"), why_text_exact_number(counter->min).text);
    why_sheet_add_fact(sheet, _("Highest"), why_text_exact_number(counter->max).text);
}

static void add_range(WhySheet *sheet, WhyRange range)
{
    why_sheet_add_fact(sheet, _("Start"), why_time_exact(range.start).text);
    why_sheet_add_fact(sheet, _("End"), why_time_exact(range.end).text);
    why_sheet_add_fact(sheet, _("Duration"), why_time_exact(range.end - range.start).text);
}

static void add_comparison(WhySheet *sheet, const char *key, WhyTime duration, WhyTime reference)
{
    const WhyShortText difference = why_time_brief(ABS(duration - reference));
    /* Translators: the median or budget, and how much longer or shorter this frame is. */
    g_autofree char *text =
        g_strdup_printf(duration > reference ? _("%s (%s over)") : _("%s (%s under)"),
                        why_time_brief(reference).text, difference.text);
    why_sheet_add_fact(sheet, key, text);
}

static void describe_frame(WhySheet *sheet, WhyDocument *document, uint32_t index)
{
    const WhyCapture *capture = why_document_get_capture(document);
    const WhyFrameSeries *series = why_document_get_frames(document);
    const WhyFrame *frame = &series->frames[index];
    const WhyRange range = {frame->start, frame->end};
    g_autofree char *title = g_strdup_printf(_("Frame %u"), index);
    g_autofree char *subject = dup_track_title(capture, frame->subject);
    why_sheet_add_title(sheet, title, subject);
    add_range(sheet, range);
    add_comparison(sheet, _("Median"), why_frame_duration(frame), series->median);
    if (why_document_get_budget(document) > 0)
        add_comparison(sheet, _("Budget"), why_frame_duration(frame),
                       why_document_get_budget(document));
    if (frame->status != WHY_FRAME_NORMAL)
        why_sheet_add_fact(sheet, _("Status"),
                           frame->status == WHY_FRAME_LATE ? _("Late") : _("Dropped"));
    why_sheet_add_heading(sheet, _("Marked By"));
    add_slice_link(sheet, capture, frame->slice);

    const WhySliceRun work = why_slice_children(capture, frame->slice);
    if (work.first < work.end) {
        why_sheet_add_heading(sheet, _("Its Children"));
        add_slice_links(sheet, capture, work);
    }
}

static void describe_range(WhySheet *sheet, const WhyCapture *capture, const WhyScope *scope)
{
    unsigned tracks = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        tracks += why_scope_has_track(scope, track);
    g_autofree char *some =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u track", "%u tracks", tracks), tracks);
    why_sheet_add_title(sheet, _("Range"), scope->tracks ? some : _("All tracks"));
    add_range(sheet, scope->range);
    why_sheet_add_buttons(sheet, (const char *[]){_("Fit"), "doc.fit-selection", NULL});
}

static void describe_nothing(WhySheet *sheet)
{
    static const char *const hints[][2] = {
        {N_("Zoom"), N_("W, S or Ctrl+wheel")},
        {N_("Pan"), N_("A, D or right drag")},
        {N_("Fit, fit all"), N_("F, Ctrl+0")},
        {N_("Relatives"), N_("Arrow keys")},
        {N_("Follow a flow"), N_("[ and ]")},
        {N_("Frames"), N_("Page Up, Page Down")},
        {N_("Longest frame"), N_("L")},
        {N_("Search"), N_("/ or Ctrl+F")},
        {N_("Back, forward"), N_("Alt+Left, Alt+Right")},
        {N_("Choose a track"), N_("Ctrl+Up, Ctrl+Down")},
        {N_("Pin, hide"), N_("P, H")},
    };
    why_sheet_add_title(sheet, _("Nothing Selected"),
                        _("Click a slice or a frame, or drag over a range."));
    why_sheet_add_heading(sheet, _("Keys"));
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        why_sheet_add_fact(sheet, _(hints[i][0]), _(hints[i][1]));
}

GtkWidget *why_inspector_build(WhyDocument *document)
{
    const WhyCapture *capture = why_document_get_capture(document);
    const WhyViewState *state = why_document_get_state(document);
    WhySheet sheet = why_sheet_new();
    if (state->slice != WHY_NONE)
        describe_slice(&sheet, capture, state->slice);
    else if (state->sample != WHY_NONE)
        describe_sample(&sheet, capture, state->current, state->sample);
    else if (state->frame != WHY_NONE)
        describe_frame(&sheet, document, state->frame);
    else if (state->has_range)
        describe_range(&sheet, capture, &state->range);
    else
        describe_nothing(&sheet);
    return GTK_WIDGET(sheet.box);
}
