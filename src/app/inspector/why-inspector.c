#include "why-inspector.h"

#include "why-inspector-private.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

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
    why_sheet_add_fact(sheet, C_("of a counter", "Samples"), why_text_count(counter->len).text);
    why_sheet_add_fact(sheet, _("Lowest"), why_text_exact_number(counter->min).text);
    why_sheet_add_fact(sheet, _("Highest"), why_text_exact_number(counter->max).text);
}

static void describe_log_line(WhySheet *sheet, const WhyCapture *capture, const WhyLogLine *line)
{
    g_autofree char *thread = why_inspect_dup_track_title(capture, line->thread);
    why_sheet_add_title(sheet, why_log_level_get_title(line->level), thread);
    why_sheet_add_line(sheet, why_capture_text(capture, line->text));
    why_sheet_add_fact(sheet, _("Time"), why_time_exact(line->time).text);
    why_sheet_add_fact(sheet, _("Category"), why_capture_text(capture, line->category));
    if (line->origin != WHY_STR_EMPTY)
        why_sheet_add_fact(sheet, _("Source"), why_capture_text(capture, line->origin));

    const WhySliceId slice = why_track_slice_at(capture, line->thread, WHY_TIER_STACK, line->time);
    if (slice != WHY_NONE) {
        why_sheet_add_heading(sheet, _("Written During"));
        why_inspect_slice_link(sheet, capture, slice);
    }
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
    g_autofree char *subject = why_inspect_dup_track_title(capture, frame->subject);
    why_sheet_add_title(sheet, title, subject);
    why_inspect_sentence(sheet, document);
    why_sheet_add_buttons(
        sheet, (const char *[]){_("Path"), "doc.path", _("Copy as Text"), "doc.copy-why", NULL});
    why_inspect_lines(sheet, document);
    why_sheet_add_heading(sheet, _("Times"));
    add_range(sheet, range);
    add_comparison(sheet, _("Median"), why_frame_duration(frame), series->median);
    if (why_document_get_budget(document) > 0)
        add_comparison(sheet, _("Budget"), why_frame_duration(frame),
                       why_document_get_budget(document));
    if (frame->status != WHY_FRAME_NORMAL)
        why_sheet_add_fact(sheet, _("Status"),
                           frame->status == WHY_FRAME_LATE      ? _("Late")
                           : frame->status == WHY_FRAME_DROPPED ? _("Dropped")
                                                                : _("Unfinished"));
    why_inspect_gpu_frame(sheet, capture, series, index);
    if (frame->slice == WHY_NONE)
        return;

    why_sheet_add_heading(sheet, _("Marked By"));
    why_inspect_slice_link(sheet, capture, frame->slice);

    const WhySliceRun work = why_slice_children(capture, frame->slice);
    if (work.first < work.end) {
        why_sheet_add_heading(sheet, _("Its Children"));
        why_inspect_slice_links(sheet, capture, work);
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
    why_sheet_add_buttons(sheet, (const char *[]){_("Fit"), "doc.fit-selection", _("Path"),
                                                  "doc.path", C_("verb", "Mark"), "doc.mark",
                                                  _("Export…"), "win.export-range", NULL});
}

static void describe_leg(WhySheet *sheet, const WhyCapture *capture, const WhyPath *path,
                         uint32_t leg)
{
    const WhyPiece *piece = &path->legs.at[leg].piece;
    /* Translators: two counts, a state such as "Queued", a length of time, and a thread. */
    g_autofree char *text =
        g_strdup_printf(_("Step %s of %s on the path: %s, %s, on %s"), why_text_count(leg + 1).text,
                        why_text_count(path->legs.len).text, why_path_state_get_title(piece->state),
                        why_time_brief(piece->range.end - piece->range.start).text,
                        why_track_name(capture, piece->track));
    why_sheet_add_banner(sheet, text);
}

static void describe_nothing(WhySheet *sheet, WhyDocument *document)
{
    static const char *const hints[][2] = {
        {N_("Zoom"), N_("W, S or Ctrl+wheel")},
        {N_("Pan"), N_("A, D or right drag")},
        {N_("Fit, fit all"), N_("F, Ctrl+0")},
        {N_("Relatives"), N_("Arrow keys")},
        {N_("Follow an arrow"), N_("[ and ]")},
        {N_("Parent, nested task"), N_("{ and }")},
        {N_("Critical path"), N_("C")},
        {N_("Step along it"), N_(", and .")},
        {N_("Frames"), N_("Page Up, Page Down")},
        {N_("Longest frame"), N_("L")},
        {N_("Its first cause"), N_("Y")},
        {N_("Search"), N_("/ or Ctrl+F")},
        {N_("Back, forward"), N_("Alt+Left, Alt+Right")},
        {N_("Mark with a note"), N_("M")},
    };
    why_sheet_add_title(sheet, _("Nothing Selected"),
                        _("Click a slice or a frame, or drag over a range."));
    if (why_document_get_frames(document)) {
        why_sheet_add_heading(sheet, _("The Longest Frame"));
        why_inspect_sentence(sheet, document);
        why_sheet_add_buttons(sheet, (const char *[]){_("Go There"), "doc.longest-frame", NULL});
    }
    why_sheet_add_heading(sheet, _("Keys"));
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        why_sheet_add_fact(sheet, _(hints[i][0]), _(hints[i][1]));
    why_sheet_add_buttons(sheet, (const char *[]){_("All Shortcuts"), "app.shortcuts", NULL});
}

GtkWidget *why_inspector_build(WhyDocument *document)
{
    const WhyCapture *capture = why_document_get_capture(document);
    const WhyViewState *state = why_document_get_state(document);
    const WhySlack *slack = why_findings_get_slack(why_document_get_findings(document));
    const uint32_t note = why_document_get_note(document);
    WhySheet sheet = why_sheet_new();
    if (why_document_get_leg(document) != WHY_NONE)
        describe_leg(&sheet, capture, why_document_get_path(document),
                     why_document_get_leg(document));
    if (note != WHY_NONE && *why_document_get_notes(document)->at[note].text)
        why_sheet_add_banner(&sheet, why_document_get_notes(document)->at[note].text);
    if (state->task != WHY_NONE)
        why_inspect_task(&sheet, capture, state->task, slack);
    else if (state->log_line != WHY_NONE)
        describe_log_line(&sheet, capture, &capture->log.at[state->log_line]);
    else if (state->slice != WHY_NONE)
        why_inspect_slice(&sheet, capture, state->slice, slack);
    else if (state->sample != WHY_NONE)
        describe_sample(&sheet, capture, state->current, state->sample);
    else if (state->frame != WHY_NONE)
        describe_frame(&sheet, document, state->frame);
    else if (state->has_range)
        describe_range(&sheet, capture, &state->range);
    else if (why_document_get_leg(document) == WHY_NONE)
        describe_nothing(&sheet, document);
    return GTK_WIDGET(sheet.box);
}
