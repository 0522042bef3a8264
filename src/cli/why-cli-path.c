#include "why-cli.h"

#include "why-path-sums.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#define MAX_SUMS 10

bool why_cli_check_subject(const WhyCliOptions *options, GError **error)
{
    return (options->frame >= 0) + !!options->task + !!options->track + !!options->tid <= 1 ||
           why_cli_misuse(error, "%s", _("Give only one of --frame, --task, --track and --tid."));
}

static bool find_task(const WhyCapture *capture, const char *id, WhySubject *subject,
                      GError **error)
{
    WhyShortText buffer;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++) {
        if (strcmp(why_id_format(capture->strings, why_task(capture, task)->id, &buffer), id) != 0)
            continue;
        *subject = why_subject_of_task(capture, task);
        return subject->track != WHY_NONE ||
               why_cli_misuse(error, _("Task %s has no stamps, and so no path."), id);
    }
    return why_cli_misuse(error, _("No task has the id “%s”."), id);
}

/* Of several that fit, the one with the most events. */
static bool find_track(const WhyCapture *capture, const WhyCliOptions *options, WhySubject *subject,
                       GError **error)
{
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    if (!why_cli_get_scope(capture, options, &scope, error))
        return false;
    WhyTrackId best = WHY_NONE;
    unsigned fitting = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (!why_scope_has_track(&scope, id) || track->counter || track->kind == WHY_TRACK_CPU ||
            (options->tid && g_strcmp0(why_capture_text(capture, track->tid), options->tid) != 0))
            continue;
        if (fitting++ == 0 || track->slice_count > capture->tracks.at[best].slice_count)
            best = id;
    }
    if (fitting == 0)
        return why_cli_misuse(error,
                              options->tid ? _("No thread has the id “%s”.")
                                           : _("“%s” is not a thread or a queue."),
                              options->tid ? options->tid : options->track);
    if (fitting > 1)
        (void)fprintf(
            stderr,
            _("whylate-cli: warning: %u tracks fit; the path is of the busiest, track %u\n"),
            fitting, best);
    *subject = why_subject_of_track(capture, best);
    return true;
}

static bool find_subject(const WhyCapture *capture, const WhyFrameSeries *series,
                         const WhyCliOptions *options, WhySubject *subject, GError **error)
{
    if (options->task)
        return find_task(capture, options->task, subject, error);
    if (options->track || options->tid)
        return find_track(capture, options, subject, error);
    if (series->len == 0 && options->frame < 0)
        return why_cli_misuse(error, "%s",
                              _("Say whose path you want, with --task, --track or --tid."));
    uint32_t frame;
    if (!why_cli_get_frame(series, options, &frame, error))
        return false;
    *subject = why_subject_of_frame(&series->frames[frame]);
    return true;
}

WhyPath *why_cli_find_path(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyCliOptions *options, GError **error)
{
    WhySubject subject = {0};
    if (!find_subject(capture, series, options, &subject, error))
        return NULL;
    const WhyRange whole = subject.window;
    const WhyRange asked = {options->range.start,
                            options->range.end == WHY_TIME_NONE ? INT64_MAX : options->range.end};
    if (asked.start > whole.end || asked.end < whole.start) {
        why_cli_misuse(error, _("--from and --to leave nothing of the window, %s to %s."),
                       why_time_exact(whole.start).text, why_time_exact(whole.end).text);
        return NULL;
    }
    subject.window = why_range_clip(whole, asked);
    if (!why_graph_has_dependencies(capture))
        (void)fprintf(stderr, _("whylate-cli: warning: %s\n"), why_graph_get_advice());

    g_autoptr(WhyPath) path = why_path_new();
    return why_path_find(path, capture, subject, NULL, error) ? g_steal_pointer(&path) : NULL;
}

static void write_name(WhyTableWriter *writer, const WhyCapture *capture, WhyStr name,
                       WhyStr detail)
{
    g_autofree char *text = why_name_dup_text(capture, name, detail);
    why_write_text(writer, text);
}

static void write_segments(const WhyCapture *capture, const WhyPath *path, WhyOutputFormat format)
{
    static const char *const keys[] = {"start_ns", "dur_ns", "state", "task", "track", "track_name",
                                       "tid",      "slice",  "label", "name", NULL};
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(format, keys);
    for (uint32_t i = 0; i < path->segments.len; i++) {
        const WhySegment *segment = &path->segments.at[i];
        const WhyInterval *interval = &path->intervals.at[segment->interval];
        const WhyName name = why_segment_name(capture, path, i);
        WhyShortText buffer;
        why_write_time(writer, segment->range.start);
        why_write_duration(writer, segment->range.end - segment->range.start);
        why_write_text(writer, why_path_state_get_id(interval->state));
        why_write_text(writer, interval->task == WHY_NONE
                                   ? NULL
                                   : why_id_format(capture->strings,
                                                   why_task(capture, interval->task)->id, &buffer));
        why_write_index(writer, interval->track);
        why_write_text(writer, why_track_name(capture, interval->track));
        why_write_text(writer, why_capture_text(capture, capture->tracks.at[interval->track].tid));
        why_write_index(writer, segment->slice);
        why_write_text(writer, interval->label == WHY_STR_EMPTY
                                   ? NULL
                                   : why_capture_text(capture, interval->label));
        write_name(writer, capture, name.name, name.detail);
    }
}

static bool write_sums(const WhyCapture *capture, const WhyPath *path, GError **error)
{
    WhyPathSums sums = {0};
    if (!why_path_sum(path->walk.memory, capture, path, WHY_SUM_BY_NAME, &sums)) {
        why_memory_explain_failure(path->walk.memory, NULL, error);
        return false;
    }
    putchar('\n');
    printf(_("Most of these %s went to:\n"),
           why_time_brief(path->subject.window.end - path->subject.window.start).text);
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(
        WHY_OUTPUT_TEXT, (const char *const[]){"total_ns", "state", "name", NULL});
    for (size_t i = 0; i < MIN(sums.len, MAX_SUMS); i++) {
        const WhyName name = why_segment_name(capture, path, sums.at[i].segment);
        why_write_duration(writer, sums.at[i].time);
        why_write_text(
            writer, why_path_state_get_id(
                        path->intervals.at[path->segments.at[sums.at[i].segment].interval].state));
        write_name(writer, capture, name.key, why_detail_key(capture, name.detail));
    }
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries series;
    if (!why_cli_get_frames(memory, capture, options, &series, error))
        return false;
    g_autoptr(WhyPath) path = why_cli_find_path(capture, &series, options, error);
    if (!path)
        return false;

    if (options->format == WHY_OUTPUT_JSON) {
        why_print_json_time("{", "start_ns", path->subject.window.start);
        why_print_json_time(", ", "end_ns", path->subject.window.end);
        why_print_json_key(", ", "segments");
    }
    write_segments(capture, path, options->format);
    if (options->format == WHY_OUTPUT_JSON)
        puts("}");
    return options->format != WHY_OUTPUT_TEXT || write_sums(capture, path, error);
}

const WhyCommand why_path_command = {
    "path",
    N_("FILE…"),
    N_("List the critical path of a frame, task or thread."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME |
        WHY_OPTIONS_SUBJECT | WHY_OPTIONS_RULES,
    why_cli_check_subject,
    run,
};
