/* Builds the tooltips and screen reader texts of the timeline (see why-hit-text.h). */
#include "why-hit-text.h"

#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_CHARS 200
#define MAX_COMMAND_CHARS 1500
#define COMMAND_LINE_LEN 70

static char *dup_two_lines(const char *title, const char *detail)
{
    g_autofree char *printable = why_text_dup_printable(title, MAX_CHARS);
    return g_markup_printf_escaped("<b>%s</b>\n%s", printable, detail);
}

static char *describe_task(const WhyCapture *capture, WhyTaskId task)
{
    const WhyTime running = why_task_get_field(capture, task, WHY_TASK_RUNNING);
    const WhyTime queued = why_task_get_field(capture, task, WHY_TASK_QUEUED);
    g_autofree char *detail =
        !why_task_ran(why_task(capture, task)) ? g_strdup(_("Task that never ran"))
        : running == WHY_TIME_NONE             ? g_strdup(_("Task that is still running"))
        : queued == WHY_TIME_NONE
            ? g_strdup_printf(_("Task, ran %s"), why_time_brief(running).text)
            : g_strdup_printf(_("Task, ran %s after %s queued"), why_time_brief(running).text,
                              why_time_brief(queued).text);
    return dup_two_lines(why_task_name(capture, task), detail);
}

static char *describe_state(const WhyScene *scene, WhyStamp state)
{
    WhyRange range;
    why_task_state_range(why_task(scene->capture, scene->selected_task), state, &range);
    const WhyShortText duration = why_time_brief(range.end - range.start);
    return dup_two_lines(why_task_state_get_title(state),
                         range.end == INT64_MAX ? _("unfinished") : duration.text);
}

static char *describe_segment(const WhyCapture *capture, const WhyPath *path, uint32_t segment)
{
    const WhyInterval *interval = why_segment_interval(path, segment);
    const WhyPathState state = why_segment_true_state(capture, path, segment);
    const WhyName name = why_segment_name(capture, path, segment);
    g_autofree char *title = why_name_dup_text(capture, name.name, name.detail);
    g_autofree char *detail = g_strjoin(
        " · ", why_path_state_get_title(state),
        why_time_brief(state == interval->state ? interval->range.end - interval->range.start
                                                : why_segment_duration(path, segment))
            .text,
        why_track_name(capture, interval->track),
        interval->label == WHY_STR_EMPTY ? NULL : why_capture_text(capture, interval->label), NULL);
    g_autofree char *printable = why_text_dup_printable(detail, MAX_CHARS);
    return dup_two_lines(title, printable);
}

static char *describe_arrow(const WhyCapture *capture, const WhyArrow *arrow)
{
    const WhyEdgeEnd *far = &arrow->ends[arrow->far];
    const char *name = arrow->task != WHY_NONE  ? why_task_name(capture, arrow->task)
                       : far->slice != WHY_NONE ? why_slice_name(capture, far->slice)
                                                : why_track_name(capture, far->track);
    /* Translators: a kind of arrow, and how long it takes from tail to head. */
    g_autofree char *detail =
        g_strdup_printf(_("%s, %s. Click to follow"), why_arrow_kind_get_title(arrow->kind),
                        why_time_brief(arrow->ends[WHY_TO].time - arrow->ends[WHY_FROM].time).text);
    return dup_two_lines(name, detail);
}

static char *describe_slice(const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return describe_task(capture, why_slice_task(capture, slice));

    g_autofree char *title =
        why_label_dup_title(capture, why_slice_label(capture, slice), MAX_CHARS);
    const WhyShortText duration = why_time_brief(why_slice_duration(capture, slice));
    g_autofree char *detail = NULL;
    if (why_slice_is_instant(capture, slice))
        detail =
            g_strdup_printf(_("Instant at %s"), why_time_exact(capture->slices.start[slice]).text);
    else if (why_slice_is_unfinished(capture, slice))
        detail = g_strdup_printf(_("Unfinished after %s"), duration.text);
    else if (why_slice_is_derived(capture, slice))
        detail = g_strdup(duration.text);
    else
        detail = g_strdup_printf(_("%s (self %s)"), duration.text,
                                 why_time_brief(why_slice_self_time(capture, slice)).text);
    return dup_two_lines(title, detail);
}

char *why_frame_dup_markup(const WhyFrameSeries *series, uint32_t frame, WhyLateness lateness)
{
    g_autofree char *title = g_strdup_printf(_("Frame %u"), frame);
    g_autoptr(GString) detail =
        g_string_new(why_time_brief(why_frame_duration(&series->frames[frame])).text);
    if (series->gpu_times && series->gpu_times[frame] != WHY_TIME_NONE)
        g_string_append_printf(g_string_append(detail, " · "), _("GPU %s"),
                               why_time_brief(series->gpu_times[frame]).text);
    if (lateness != WHY_ON_TIME)
        g_string_append(g_string_append(detail, " · "), why_lateness_get_title(lateness));
    else if (series->frames[frame].status == WHY_FRAME_LATE)
        g_string_append(g_string_append(detail, " · "), _("Shown late"));
    if (series->frames[frame].status == WHY_FRAME_DROPPED)
        g_string_append(g_string_append(detail, " · "), _("Dropped"));
    if (series->frames[frame].status == WHY_FRAME_UNFINISHED)
        g_string_append(g_string_append(detail, " · "), _("Unfinished"));
    return dup_two_lines(title, detail->str);
}

static char *describe_name(const WhyCapture *capture, WhyItem item)
{
    const WhyGroup *group = &capture->groups.at[item.group];
    g_autofree char *process = why_group_dup_title(capture, item.group);
    if (item.track == WHY_NONE) {
        const char *hint = _("Click to collapse or expand, drag to move");
        g_autofree char *command =
            why_text_dup_printable(why_capture_text(capture, group->name), MAX_COMMAND_CHARS);
        /* GTK does not wrap a tooltip of several lines. */
        for (char *at = command, *line = command; (at = strchr(at, ' ')); at++)
            if (at - line > COMMAND_LINE_LEN)
                *(line = at) = '\n';
        g_autofree char *both = g_strconcat(command, "\n", hint, NULL);
        return dup_two_lines(process, group->name == group->short_name ? hint : both);
    }
    const char *tid = why_capture_text(capture, capture->tracks.at[item.track].tid);
    g_autofree char *where =
        tid ? g_strdup_printf(_("Thread %s of %s"), tid, process) : g_strdup(process);
    g_autofree char *printable = why_text_dup_printable(where, MAX_CHARS);
    return dup_two_lines(why_track_name(capture, item.track), printable);
}

static char *describe_range(const char *title, WhyRange range)
{
    /* Translators: a length of time, and when it starts. */
    g_autofree char *detail =
        g_strdup_printf(_("%s from %s"), why_time_brief(range.end - range.start).text,
                        why_time_exact(range.start).text);
    return dup_two_lines(title,
                         range.end > range.start ? detail : why_time_exact(range.start).text);
}

char *why_hit_dup_markup(const WhyScene *scene, const WhyHit *hit)
{
    const WhyCapture *capture = scene->capture;
    if (hit->arrow != WHY_NONE)
        return describe_arrow(capture, &scene->arrows->at[hit->arrow]);
    if (hit->note != WHY_NONE) {
        const WhyNote *note = &scene->notes->at[hit->note];
        return describe_range(*note->text ? note->text : _("Mark"), why_note_range(capture, note));
    }
    if (hit->segment != WHY_NONE)
        return describe_segment(capture, scene->path, hit->segment);
    if (hit->state != WHY_STAMPS)
        return describe_state(scene, hit->state);
    if (hit->slice != WHY_NONE)
        return describe_slice(capture, hit->slice);
    if (hit->sample != WHY_NONE) {
        const WhyCounter *counter = capture->tracks.at[hit->item.track].counter;
        const WhyCounterSample *sample = &counter->samples[hit->sample];
        const WhyShortText value = counter->unit == WHY_UNIT_PLAIN
                                       ? why_text_exact_number(sample->value)
                                       : why_counter_brief(counter, sample->value);
        /* Translators: a counter's value and a time. */
        g_autofree char *detail =
            g_strdup_printf(_("%s since %s"), value.text, why_time_exact(sample->time).text);
        return dup_two_lines(why_track_name(capture, hit->item.track), detail);
    }
    if (hit->frame != WHY_NONE)
        return why_frame_dup_markup(
            scene->frames, hit->frame,
            why_norm_judge(&scene->norm, scene->frames, scene->budget, hit->frame));
    if (hit->area == WHY_HIT_PIN_BUTTON)
        return g_markup_escape_text(why_track_list_has(scene->tracks, hit->item, WHY_ITEM_PINNED)
                                        ? _("Unpin (P)")
                                        : _("Pin to the Top (P)"),
                                    -1);
    if (hit->area == WHY_HIT_HIDE_BUTTON)
        return g_markup_escape_text(_("Hide (H)"), -1);
    return hit->area == WHY_HIT_NAME ? describe_name(capture, hit->item) : NULL;
}

char *why_selection_dup_markup(const WhyScene *scene, uint32_t frame)
{
    if (scene->selected_task != WHY_NONE)
        return describe_task(scene->capture, scene->selected_task);
    if (scene->selected_log_line)
        return dup_two_lines(why_capture_text(scene->capture, scene->selected_log_line->text),
                             why_time_exact(scene->selected_log_line->time).text);
    WhyHit selected = WHY_NO_HIT;
    selected.area = scene->current.group == WHY_NONE ? WHY_HIT_NOTHING : WHY_HIT_NAME;
    selected.item = scene->current;
    selected.slice = scene->selected_slice;
    selected.sample = scene->selected_sample;
    selected.frame = frame;
    if (scene->selected_range && frame == WHY_NONE && selected.slice == WHY_NONE &&
        selected.sample == WHY_NONE)
        return describe_range(_("Range"), scene->selected_range->range);
    return why_hit_dup_markup(scene, &selected);
}
