/* The details of a task, and the sections that link a slice or a wait to its tasks. */
#include "why-inspector-private.h"

#include "why-occupants.h"

/* A list of tasks: those in `ids`, or if that is NULL those in `relatives`. */
typedef struct {
    const WhyCapture *capture;
    WhyRelatives relatives;
    const WhyTaskId *ids;
    /* The task that was released last, or WHY_NONE. It is listed first, and marked. */
    WhyTaskId blocker;
    uint32_t blocker_index;
    WhyTime held_since;
} ListedTasks;

static WhyTaskId task_at(const ListedTasks *tasks, uint32_t index)
{
    return tasks->ids ? tasks->ids[index] : why_relatives_task(&tasks->relatives, index);
}

static void add_listed_task(WhyDetails *details, uint32_t index, const void *data)
{
    const ListedTasks *tasks = data;
    /* The blocker is shown first, which moves the tasks before it down by one. */
    const uint32_t original_index = index == 0                      ? tasks->blocker_index
                                    : index <= tasks->blocker_index ? index - 1
                                                                    : index;
    const WhyTaskId task = task_at(tasks, original_index);
    const WhyCapture *capture = tasks->capture;
    const WhyTrackId track = why_task_track(why_task(capture, task));
    const WhyTime released = why_task_release_time(why_task(capture, task));
    g_autoptr(GString) subtitle = g_string_new(NULL);
    if (task == tasks->blocker && (released == WHY_TIME_NONE || tasks->held_since == WHY_TIME_NONE))
        g_string_append(subtitle, _("Held it up"));
    else if (task == tasks->blocker)
        g_string_printf(subtitle, _("Held it up for %s"),
                        why_time_brief(released - tasks->held_since).text);
    g_string_append(subtitle, subtitle->len > 0 ? " · " : "");
    g_string_append(subtitle, track == WHY_NONE ? _("never ran") : why_track_name(capture, track));

    const WhyTime running = why_task_get_field(capture, task, WHY_TASK_RUNNING);
    const WhyShortText duration = why_time_brief(MAX(running, 0));
    const char *figure = running == WHY_TIME_NONE ? _("unfinished") : duration.text;
    why_details_add_link(details, why_task_name(capture, task), subtitle->str,
                         track == WHY_NONE ? "" : figure, "session.go-to-task",
                         g_variant_new_uint32(task));
    if (task == tasks->blocker)
        gtk_widget_add_css_class(gtk_widget_get_last_child(GTK_WIDGET(details->box)), "marked");
}

static void add_tasks(WhyDetails *details, const char *heading, ListedTasks tasks, uint32_t len)
{
    while (tasks.blocker != WHY_NONE && task_at(&tasks, tasks.blocker_index) != tasks.blocker)
        tasks.blocker_index++;
    why_details_add_list(details, heading, len, add_listed_task, &tasks, sizeof tasks);
}

static void add_relatives(WhyDetails *details, const WhyCapture *capture, WhyTaskId id,
                          WhyRelativeKind kind)
{
    static const char *const headings[WHY_RELATIVE_KINDS] = {
        N_("Prerequisites"), N_("Subsequents"), N_("Parent Tasks"), N_("Nested Tasks")};
    const bool can_hold_up = kind == WHY_PREREQUISITES || kind == WHY_NESTED;
    const ListedTasks tasks = {
        .capture = capture,
        .relatives = why_task_relatives(capture, id, kind),
        .blocker = can_hold_up ? why_task_blocker(capture, id, kind) : WHY_NONE,
        .held_since =
            why_task(capture, id)->time[kind == WHY_NESTED ? WHY_FINISHED : WHY_LAUNCHED]};
    add_tasks(details, _(headings[kind]), tasks, tasks.relatives.len);
}

static void add_states(WhyDetails *details, const WhyCapture *capture, WhyTaskId id)
{
    const WhyTime total = why_task_get_field(capture, id, WHY_TASK_TOTAL);
    for (WhyStamp state = 0; state < WHY_DESTROYED; state++) {
        WhyRange range;
        if (!why_task_state_range(why_task(capture, id), state, &range) ||
            (range.start == range.end && state != WHY_STARTED) ||
            (state == WHY_COMPLETED && range.end == INT64_MAX))
            continue;
        const char *title = why_task_state_get_title(state);
        if (range.end == INT64_MAX)
            why_details_add_fact(details, title, _("until the capture ends"));
        else if (total != WHY_TIME_NONE && state >= WHY_LAUNCHED && state < WHY_COMPLETED)
            why_inspect_share(details, title, range.end - range.start, total);
        else
            why_inspect_time(details, title, range.end - range.start);
    }
    if (total != WHY_TIME_NONE)
        why_inspect_time(details, _("Launch to completion"), total);
}

static void add_occupants(WhyDetails *details, const WhyCapture *capture, WhyTaskId id)
{
    const WhyOccupants occupants = why_task_occupants(capture, id);
    if (occupants.available == 0)
        return;
    why_details_add_heading(details, _("While It Was Queued"));
    const double percent = 100.0 * (double)occupants.busy / (double)occupants.available;
    g_autofree char *note =
        why_task(capture, id)->pinned
            ? g_strdup_printf(_("Its thread was busy %.0f%% of the time"), percent)
            : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u worker was busy %.0f%% of the time",
                                          "%u workers were busy %.0f%% of the time",
                                          occupants.workers),
                              occupants.workers, percent);
    why_details_add_note(details, occupants.partial ? _("Too much ran to count it all") : note);
    why_inspect_occupants(details, capture, &occupants);
}

static void add_stamps(WhyDetails *details, const WhyCapture *capture, WhyTaskId id)
{
    const WhyTask *task = why_task(capture, id);
    why_details_add_heading(details, _("Stamps"));
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        if (task->time[stamp] == WHY_TIME_NONE)
            continue;
        const char *thread = why_track_name(capture, task->thread[stamp]);
        g_autofree char *subtitle =
            task->omitted & 1U << stamp
                ? g_strdup_printf(_("%s, restored: not in the file"), thread)
            : task->moved & 1U << stamp ? g_strdup_printf(_("%s, moved into order"), thread)
                                        : g_strdup(thread);
        why_inspect_place_link(details, why_stamp_get_title(stamp), subtitle,
                               why_time_exact(task->time[stamp]).text,
                               why_task_stamp_point(capture, id, stamp));
    }
    if (why_task_first_time(task) == WHY_TIME_NONE)
        why_details_add_note(details, _("None: only other tasks mention this one."));
}

static void add_launched(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    uint32_t len;
    const WhyTaskId *launched = why_tasks_launched_in(capture, slice, &len);
    add_tasks(details, _("Tasks Launched Here"),
              (ListedTasks){.capture = capture, .ids = launched, .blocker = WHY_NONE}, len);
}

void why_inspect_task(WhyDetails *details, WhySession *session, WhyTaskId id, const WhySlack *slack)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    /* Translators: a task's id, and the thread that ran it. */
    g_autofree char *subtitle = g_strdup_printf(
        _("Task %s · %s"), why_id_format(capture->strings, task->id, &buffer),
        why_task_ran(task) ? why_track_name(capture, why_task_track(task)) : _("never ran"));
    why_details_add_title(details, why_task_name(capture, id), subtitle);
    add_states(details, capture, id);
    why_inspect_slack(details, capture, task->slice, slack);
    why_details_add_buttons(details, (const char *[]){_("Fit"), "session.fit-selection", _("Path"),
                                                      "session.path", _("Find All"),
                                                      "session.find-all", NULL});
    why_inspect_sentence(details, session);

    add_relatives(details, capture, id, WHY_PREREQUISITES);
    add_occupants(details, capture, id);
    add_relatives(details, capture, id, WHY_NESTED);
    add_relatives(details, capture, id, WHY_PARENTS);
    add_relatives(details, capture, id, WHY_SUBSEQUENTS);
    if (task->slice != WHY_NONE) {
        add_launched(details, capture, task->slice);
        why_inspect_scheduling(details, capture, task->slice);
    }
    why_inspect_breakdown(details, session);
    add_stamps(details, capture, id);

    if (task->pinned)
        why_details_add_fact(details, _("Must run on"),
                             task->target == WHY_STR_EMPTY
                                 ? _("a named thread")
                                 : why_capture_text(capture, task->target));
    if (task->size > 0) {
        g_autofree char *size = g_format_size(task->size);
        why_details_add_fact(details, _("Size"), size);
    }
}

void why_inspect_tasks_of_slice(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyWait *wait = why_slice_wait(capture, slice);
    if (wait && wait->task_count > 0)
        add_tasks(details, _("Tasks Awaited"),
                  (ListedTasks){.capture = capture,
                                .ids = capture->awaited.at + wait->first_task,
                                .blocker = wait->blocker,
                                .held_since = wait->range.start},
                  wait->task_count);
    if (why_slice_kind(capture, slice) != WHY_SLICE_SYNC)
        return;

    /* Link to the task or wait at the slice's midpoint, if that is at least half as long. */
    const WhyRange range = why_slice_range(capture, slice);
    const WhySliceId around =
        why_track_slice_at(capture, why_slice_track(capture, slice), WHY_TIER_TASKS,
                           range.start + (range.end - range.start) / 2);
    if (around != WHY_NONE && !capture->tracks.at[why_slice_track(capture, slice)].queue &&
        why_slice_duration(capture, around) >= (range.end - range.start) / 2) {
        why_details_add_heading(details,
                                why_slice_wait(capture, around) ? _("Its Wait") : _("Its Task"));
        why_inspect_slice_link(details, capture, around);
    }
    add_launched(details, capture, slice);
}
