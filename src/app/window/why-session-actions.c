/* Every command on a session, as an action of the "session" group. why-keys.c has their keys. */
#include "why-session-view.h"

#include "why-arrow-menu.h"
#include "why-keys.h"
#include "why-navigation.h"
#include "why-path-commands.h"
#include "why-session-findings.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define ZOOM_STEP 1.5
#define PAN_STEP 0.12

typedef WhySessionView View;

static void zoom(View *view, int direction)
{
    why_timeline_zoom(view->timeline, direction > 0 ? ZOOM_STEP : 1 / ZOOM_STEP);
}

static void pan(View *view, int direction)
{
    why_timeline_pan(view->timeline, direction * PAN_STEP);
}

static void go_to_relative(WhySession *session, int relative)
{
    why_go_to_relative(session, relative);
}

static void follow(WhySession *session, int way)
{
    why_go_along_way(session, way);
}

static void go_to_longest_frame(WhySession *session)
{
    why_go_to_frame(session, why_session_get_frames(session)->worst);
}

static void select_visible(WhySession *session)
{
    const WhyRange visible = why_viewport_range(&why_session_get_state(session)->viewport);
    const WhyTime duration = why_session_get_capture(session)->duration;
    const WhyScope scope = {.range = {MAX(visible.start, 0), MIN(visible.end, duration)}};
    why_session_select_range(session, &scope, WHY_NONE);
}

/* Escape ends one thing at each press, in this order: a load or export, a page that covers the
 * timeline, the list of instances, the search, the path, the selection. */
static void escape(View *view, int unused)
{
    GActionGroup *window = G_ACTION_GROUP(gtk_widget_get_root(GTK_WIDGET(view)));
    if (g_action_group_get_action_enabled(window, "cancel"))
        g_action_group_activate_action(window, "cancel", NULL);
    else if (why_session_get_page(view->session) != WHY_PAGE_TIMELINE)
        why_session_set_page(view->session, WHY_PAGE_TIMELINE);
    else if (why_results_has_list(why_stats_view_get_instances(view->stats_view)))
        why_stats_view_close_instances(view->stats_view);
    else if (why_search_box_has_query(view->search_box))
        why_search_box_clear(view->search_box);
    else if (why_session_get_path(view->session))
        why_session_hide_path(view->session);
    else
        why_session_select_range(view->session, NULL, WHY_NONE);
    why_session_view_focus_page(view);
}

static void start_search(View *view, int unused)
{
    why_search_box_start(view->search_box);
}

static void step_result(View *view, int direction)
{
    WhyResults *instances = why_stats_view_get_instances(view->stats_view);
    const bool shows_instances =
        why_results_has_list(instances) &&
        (gtk_widget_get_mapped(GTK_WIDGET(instances)) || !why_results_has_list(view->matches));
    why_results_move(shows_instances ? instances : view->matches, direction);
}

static const char *selected_name(View *view)
{
    return why_slice_name(why_session_get_capture(view->session),
                          why_session_get_state(view->session)->slice);
}

static void find_all(View *view, int unused)
{
    g_autoptr(GString) query = g_string_new("name=\"");
    why_text_append_doubling(query, selected_name(view), '"');
    why_search_box_set_query(view->search_box, g_string_append_c(query, '"')->str);
}

static void copy_name(View *view, int unused)
{
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), selected_name(view));
}

static void use_as_frames(WhySession *session)
{
    why_session_make_frames(session, why_session_get_state(session)->slice);
}

static void toggle_track(WhySession *session, int flag)
{
    WhyTrackList *tracks = why_session_get_tracks(session);
    const WhyItem item = why_session_get_state(session)->current;
    why_track_list_set(tracks, item, flag, !why_track_list_has(tracks, item, flag));
    why_session_tracks_changed(session);
    /* A track that collapses while its top is out of sight would vanish. */
    if (flag == WHY_ITEM_COLLAPSED && why_track_list_has(tracks, item, flag))
        why_session_reveal(session, item, WHY_NONE);
}

static bool can_shorten(WhySession *session, WhyTrackId track)
{
    return track != WHY_NONE &&
           (why_session_get_capture(session)->tracks.at[track].samples.len > 0 ||
            why_track_list_is_raised(why_session_get_tracks(session), track));
}

/* Shortens or expands the stacks of the current track, or else of the first track that has such
 * stacks, from the top of the view down. */
static void toggle_stacks(WhySession *session)
{
    const WhyViewState *state = why_session_get_state(session);
    WhyTrackList *tracks = why_session_get_tracks(session);
    const WhyPane *pane = why_track_list_get_pane(tracks, WHY_PANE_MAIN);
    WhyItem item = state->current;
    for (uint32_t i = why_pane_find(pane, state->scroll[WHY_PANE_MAIN]);
         !can_shorten(session, item.track); i++) {
        if (i == pane->len)
            return;
        item = pane->entries[i].item;
    }
    why_track_list_shorten(tracks, item.track, !why_track_list_is_shortened(tracks, item.track));
    why_session_set_current(session, item);
}

static void move_track(WhySession *session, int direction)
{
    const WhyItem item = why_session_get_state(session)->current;
    if (!why_track_list_nudge(why_session_get_tracks(session), item, direction))
        return;
    why_session_tracks_changed(session);
    why_session_reveal(session, item, WHY_NONE);
}

static void collapse_all(WhySession *session, int collapsed)
{
    why_track_list_collapse_groups(why_session_get_tracks(session), collapsed);
    why_session_tracks_changed(session);
}

static void show_hidden(View *view, int unused)
{
    WhyTrackList *tracks = why_session_get_tracks(view->session);
    if (why_track_list_count_folded(tracks) > 0)
        why_track_list_unfold(tracks);
    else
        why_track_list_show_only(tracks, &WHY_SCOPE_EVERYTHING);
    why_session_tracks_changed(view->session);
    gtk_widget_grab_focus(GTK_WIDGET(view->timeline));
}

static void focus(View *view, int on_filter)
{
    if (on_filter)
        gtk_widget_grab_focus(GTK_WIDGET(view->track_filter));
    else
        why_session_view_focus_page(view);
}

static void show_menu(View *view, int unused)
{
    why_timeline_show_menu(view->timeline);
}

static void show_report(View *view, int unused)
{
    gtk_widget_set_visible(view->drawer, TRUE);
    gtk_notebook_set_current_page(view->panels,
                                  gtk_notebook_page_num(view->panels, GTK_WIDGET(view->report)));
}

static void copy_why(View *view, int unused)
{
    const WhyExplanation *explanation = why_session_get_explanation(view->session);
    if (!explanation)
        return;
    g_autofree char *text = why_explanation_dup_text(explanation);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), text);
    why_session_notice(view->session, _("Copied"));
}

static void step_panel(View *view, int direction)
{
    why_session_leave_findings(view->session);
    gtk_widget_set_visible(view->drawer, TRUE);
    g_signal_emit_by_name(view->panels, "change-current-page", direction, &(gboolean){FALSE});
}

static void focus_pane(View *view, int on_inspector)
{
    why_session_leave_findings(view->session);
    gtk_widget_set_visible(on_inspector ? view->side : view->drawer, TRUE);
    GtkWidget *pane = on_inspector ? view->side : why_session_view_get_panel(view);
    WhyTableView *table = why_table_view_find(pane);
    gtk_widget_child_focus(table ? GTK_WIDGET(table) : pane, GTK_DIR_TAB_FORWARD);
}

static void mark(View *view, int unused)
{
    why_note_editor_mark(view->note_editor);
}

static void step_mark(View *view, int direction)
{
    why_note_editor_step(view->note_editor, direction);
}

static void remove_mark(View *view, int unused)
{
    if (why_note_editor_remove(view->note_editor))
        why_session_view_show_toast(view, _("Mark removed"), _("Undo"), "session.restore-mark");
}

static void restore_mark(View *view, int unused)
{
    why_note_editor_restore(view->note_editor);
}

static void show_arrow_menu(View *view, int unused)
{
    gtk_menu_button_popup(view->arrow_button);
}

/* A page's key also leads back from it. */
static void toggle_page(WhySession *session, int page)
{
    why_session_set_page(session,
                         (int)why_session_get_page(session) == page ? WHY_PAGE_TIMELINE : page);
}

static void change_selection(View *view, int unused)
{
    gtk_widget_set_visible(view->side, TRUE);
    why_changes_pane_add_selection(view->changes);
}

static void reset_changes(WhySession *session)
{
    why_experiment_reset(why_session_get_experiment(session));
}

typedef enum {
    ALWAYS,
    WITH_SLICE,
    WITH_TRACK,
    WITH_FRAMES,
    WITH_FRAMES_AND_SLICE,
    WITH_CHANGES,
    WITH_QUESTION,
    WITH_TASKS,
    WITH_PATH,
    WITH_MARKS,
    CAN_GO_BACK,
    CAN_GO_FORWARD
} Condition;

typedef struct {
    const char *name;
    Condition condition;
    /* Passed to `call_with` or `run`: a direction, a flag or an enum value. */
    int argument;
    /* One of these three is set. */
    void (*call)(WhySession *session);
    void (*call_with)(WhySession *session, int argument);
    void (*run)(View *view, int argument);
    /* Any other command is about the timeline, and so brings that back. */
    bool keeps_page;
} Command;

static const Command commands[] = {
    {"findings", ALWAYS, WHY_PAGE_FINDINGS, .call_with = toggle_page, .keeps_page = true},
    {"graph", WITH_TASKS, WHY_PAGE_GRAPH, .call_with = toggle_page, .keeps_page = true},
    {"what-if", WITH_FRAMES, WHY_PAGE_WHAT_IF, .call_with = toggle_page, .keeps_page = true},
    {"comparison", ALWAYS, WHY_PAGE_COMPARISON, .call_with = toggle_page, .keeps_page = true},
    {"count-all", ALWAYS, .call = why_session_toggle_counts_all, .keeps_page = true},
    {"zoom-in", ALWAYS, 1, .run = zoom},
    {"zoom-out", ALWAYS, -1, .run = zoom},
    {"pan-left", ALWAYS, -1, .run = pan},
    {"pan-right", ALWAYS, 1, .run = pan},
    {"fit-selection", ALWAYS, .call = why_fit_selection},
    {"fit-all", ALWAYS, .call = why_fit_all},
    {"parent", ALWAYS, WHY_TO_PARENT, .call_with = go_to_relative},
    {"child", ALWAYS, WHY_TO_CHILD, .call_with = go_to_relative},
    {"previous-sibling", ALWAYS, WHY_TO_PREVIOUS, .call_with = go_to_relative},
    {"next-sibling", ALWAYS, WHY_TO_NEXT, .call_with = go_to_relative},
    {"flow-back", ALWAYS, WHY_WAY_BACK, .call_with = follow},
    {"flow-forward", ALWAYS, WHY_WAY_FORWARD, .call_with = follow},
    {"parent-task", WITH_TASKS, WHY_WAY_OUT, .call_with = follow},
    {"nested-task", WITH_TASKS, WHY_WAY_IN, .call_with = follow},
    {"first-cause", WITH_QUESTION, .call = why_go_to_cause},
    {"copy-why", WITH_QUESTION, .run = copy_why},
    {"path", ALWAYS, .call = why_toggle_path},
    {"typical", WITH_QUESTION, .call = why_toggle_typical},
    {"path-tracks", WITH_PATH, .call = why_show_only_path_tracks},
    {"path-back", WITH_PATH, -1, .call_with = why_go_to_neighbour_interval},
    {"path-forward", WITH_PATH, 1, .call_with = why_go_to_neighbour_interval},
    {"change-selection", WITH_FRAMES_AND_SLICE, .run = change_selection, .keeps_page = true},
    {"reset-changes", WITH_CHANGES, .call = reset_changes, .keeps_page = true},
    {"previous-frame", WITH_FRAMES, -1, .call_with = why_go_to_neighbour_frame, .keeps_page = true},
    {"next-frame", WITH_FRAMES, 1, .call_with = why_go_to_neighbour_frame, .keeps_page = true},
    {"longest-frame", WITH_FRAMES, .call = go_to_longest_frame, .keeps_page = true},
    {"next-worst", WITH_FRAMES, 1, .call_with = why_go_to_next_worst, .keeps_page = true},
    {"previous-worst", WITH_FRAMES, -1, .call_with = why_go_to_next_worst, .keeps_page = true},
    {"worst", ALWAYS, .call = why_go_to_worst, .keeps_page = true},
    {"back", CAN_GO_BACK, -1, .call_with = why_session_travel, .keeps_page = true},
    {"forward", CAN_GO_FORWARD, 1, .call_with = why_session_travel, .keeps_page = true},
    {"select-visible", ALWAYS, .call = select_visible},
    {"escape", ALWAYS, .run = escape, .keeps_page = true},
    {"search", ALWAYS, .run = start_search},
    {"next-result", ALWAYS, 1, .run = step_result},
    {"previous-result", ALWAYS, -1, .run = step_result},
    {"find-all", WITH_SLICE, .run = find_all},
    {"copy-name", WITH_SLICE, .run = copy_name, .keeps_page = true},
    {"use-as-frames", WITH_SLICE, .call = use_as_frames},
    {"previous-track", ALWAYS, -1, .call_with = why_go_to_neighbour_track},
    {"next-track", ALWAYS, 1, .call_with = why_go_to_neighbour_track},
    {"collapse-track", WITH_TRACK, WHY_ITEM_COLLAPSED, .call_with = toggle_track},
    {"deep-stacks", ALWAYS, .call = toggle_stacks},
    {"pin-track", WITH_TRACK, WHY_ITEM_PINNED, .call_with = toggle_track},
    {"hide-track", WITH_TRACK, WHY_ITEM_HIDDEN, .call_with = toggle_track},
    {"move-track-up", WITH_TRACK, -1, .call_with = move_track},
    {"move-track-down", WITH_TRACK, 1, .call_with = move_track},
    {"collapse-all", ALWAYS, true, .call_with = collapse_all},
    {"expand-all", ALWAYS, false, .call_with = collapse_all},
    {"show-hidden", ALWAYS, .run = show_hidden},
    {"filter-tracks", ALWAYS, true, .run = focus},
    {"focus-timeline", ALWAYS, false, .run = focus},
    {"focus-page", ALWAYS, false, .run = focus, .keeps_page = true},
    {"menu", ALWAYS, .run = show_menu},
    {"show-report", ALWAYS, .run = show_report},
    {"previous-panel", ALWAYS, -1, .run = step_panel, .keeps_page = true},
    {"next-panel", ALWAYS, 1, .run = step_panel, .keeps_page = true},
    {"arrow-menu", ALWAYS, .run = show_arrow_menu},
    {"focus-inspector", ALWAYS, true, .run = focus_pane, .keeps_page = true},
    {"focus-panel", ALWAYS, false, .run = focus_pane, .keeps_page = true},
    {"mark", ALWAYS, .run = mark},
    {"next-mark", WITH_MARKS, 1, .run = step_mark},
    {"previous-mark", WITH_MARKS, -1, .run = step_mark},
    {"remove-mark", WITH_MARKS, .run = remove_mark},
    {"restore-mark", ALWAYS, .run = restore_mark},
};

static void run_command(GSimpleAction *action, GVariant *parameter, View *view)
{
    const Command *command = g_object_get_data(G_OBJECT(action), "command");
    if (!command->keeps_page)
        why_session_set_page(view->session, WHY_PAGE_TIMELINE);
    if (command->call)
        command->call(view->session);
    else if (command->call_with)
        command->call_with(view->session, command->argument);
    else
        command->run(view, command->argument);
}

/* Other programs can activate actions too, so their parameters are checked. */

static void go_to_slice(GSimpleAction *action, GVariant *slice, void *session)
{
    if (g_variant_get_uint32(slice) < why_session_get_capture(session)->slices.len)
        why_go_to_slice(session, g_variant_get_uint32(slice));
}

static void go_to_place(GSimpleAction *action, GVariant *parameter, void *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    WhyEdgeEnd place;
    g_variant_get(parameter, "(xuu)", &place.time, &place.track, &place.slice);
    if (place.time >= 0 && place.time <= capture->duration && place.track < capture->tracks.len &&
        (place.slice == WHY_NONE || place.slice < capture->slices.len))
        why_go_to_edge_end(session, &place);
}

static void go_to_evidence(GSimpleAction *action, GVariant *parameter, void *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    WhyEvidence evidence;
    g_variant_get(parameter, "(uuuxx)", &evidence.track, &evidence.task, &evidence.slice,
                  &evidence.range.start, &evidence.range.end);
    evidence.range = why_range_clip(evidence.range, (WhyRange){0, capture->duration});
    if (evidence.track < capture->tracks.len && evidence.range.start <= evidence.range.end &&
        (evidence.task == WHY_NONE || evidence.task < capture->tasks.list.len) &&
        (evidence.slice == WHY_NONE || evidence.slice < capture->slices.len))
        why_go_to_evidence(session, evidence);
}

static void go_to_task(GSimpleAction *action, GVariant *task, void *session)
{
    if (g_variant_get_uint32(task) < why_session_get_capture(session)->tasks.list.len)
        why_go_to_task(session, g_variant_get_uint32(task));
}

static void edit_mark(GSimpleAction *action, GVariant *note, void *editor)
{
    why_note_editor_edit(editor, g_variant_get_uint32(note));
}

static void choose_series(GSimpleAction *action, GVariant *index, void *session)
{
    if (why_session_get_series(session, g_variant_get_int32(index)))
        why_session_choose_series(session, g_variant_get_int32(index));
}

/* The action's state is a frame rate: see why_budget_of_rate(). */
static void choose_budget(GSimpleAction *action, GVariant *rate, void *session)
{
    why_session_set_budget(session, why_budget_of_rate(g_variant_get_int32(rate)));
}

static const char *const page_names[] = {[WHY_PAGE_FINDINGS] = "findings",
                                         [WHY_PAGE_TIMELINE] = "timeline",
                                         [WHY_PAGE_GRAPH] = "graph",
                                         [WHY_PAGE_WHAT_IF] = "what-if",
                                         [WHY_PAGE_COMPARISON] = "comparison"};

static void choose_page(GSimpleAction *action, GVariant *name, void *session)
{
    for (WhyPage page = 0; page < G_N_ELEMENTS(page_names); page++)
        if (g_str_equal(g_variant_get_string(name, NULL), page_names[page]))
            why_session_set_page(session, page);
}

static void update_actions(WhySession *session, GActionMap *actions)
{
    const WhyViewState *state = why_session_get_state(session);
    const bool met[] = {
        [ALWAYS] = true,
        [WITH_SLICE] = state->slice != WHY_NONE,
        [WITH_TRACK] = state->current.group != WHY_NONE,
        [WITH_FRAMES] = why_session_get_frames(session) != NULL,

        [WITH_FRAMES_AND_SLICE] = why_session_get_frames(session) && state->slice != WHY_NONE,
        [WITH_CHANGES] = why_experiment_get_edits(why_session_get_experiment(session))->len > 0,
        [WITH_QUESTION] = why_session_get_question(session) != NULL,
        [WITH_TASKS] = why_session_get_capture(session)->tasks.list.len > 0,
        [WITH_PATH] = why_session_get_path(session) != NULL,
        [WITH_MARKS] = why_session_get_notes(session)->len > 0,
        [CAN_GO_BACK] = why_session_can_travel(session, -1),
        [CAN_GO_FORWARD] = why_session_can_travel(session, 1),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_simple_action_set_enabled(
            G_SIMPLE_ACTION(g_action_map_lookup_action(actions, commands[i].name)),
            met[commands[i].condition]);
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, "page")),
                              g_variant_new_string(page_names[why_session_get_page(session)]));
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, "series")),
                              g_variant_new_int32((int)why_session_get_chosen_series(session)));
    const WhyTime budget = why_session_get_budget_choice(session);
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(actions, "budget")),
        g_variant_new_int32((int)(budget > 0 ? WHY_SECOND / budget : budget)));
}

void why_session_view_install_actions(WhySessionView *self, GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "go-to-slice", .activate = go_to_slice, .parameter_type = "u"},
        {.name = "go-to-evidence", .activate = go_to_evidence, .parameter_type = "(uuuxx)"},
        {.name = "go-to-task", .activate = go_to_task, .parameter_type = "u"},
        {.name = "go-to-place", .activate = go_to_place, .parameter_type = "(xuu)"},
        {.name = "page", .parameter_type = "s", .state = "'findings'", .change_state = choose_page},
        {.name = "series", .parameter_type = "i", .state = "0", .change_state = choose_series},
        {.name = "budget", .parameter_type = "i", .state = "-1", .change_state = choose_budget},
    };
    static const GActionEntry edit = {
        .name = "edit-mark", .activate = edit_mark, .parameter_type = "u"};
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    GActionMap *actions = G_ACTION_MAP(group);
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self->session);
    g_action_map_add_action_entries(actions, &edit, 1, self->note_editor);
    why_frame_bar_add_actions(self->frame_bar, actions);
    why_arrow_menu_install(self->arrow_button, actions, self->session);
    g_autoptr(GPropertyAction) inspector =
        g_property_action_new("inspector", self->side, "visible");
    g_autoptr(GPropertyAction) panels = g_property_action_new("panels", self->drawer, "visible");
    g_action_map_add_action(actions, G_ACTION(inspector));
    g_action_map_add_action(actions, G_ACTION(panels));

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(commands[i].name, NULL);
        g_object_set_data(G_OBJECT(action), "command", (void *)&commands[i]);
        g_signal_connect_object(action, "activate", G_CALLBACK(run_command), self, 0);
        g_action_map_add_action(actions, G_ACTION(action));
    }
    why_keys_check("session.", actions);
    why_keys_install(GTK_WIDGET(self), WHY_IN_VIEW);
    why_keys_install(GTK_WIDGET(self), WHY_BEFORE_TABLES);
    why_keys_install(GTK_WIDGET(self->timeline), WHY_IN_TIMELINE);
    /* This must come last, because the controller that is added last gets keys first. */
    why_timeline_watch_keys(self->timeline, GTK_WIDGET(self));

    static const char *const changes[] = {"selection-changed", "tracks-changed", "frames-changed",
                                          "history-changed",   "path-changed",   "notes-changed",
                                          "experiment-edited", "page-changed"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        g_signal_connect_object(self->session, changes[i], G_CALLBACK(update_actions), group, 0);
    update_actions(self->session, actions);
    gtk_widget_insert_action_group(GTK_WIDGET(window), "session", G_ACTION_GROUP(group));
    why_session_view_focus_page(self);
}
