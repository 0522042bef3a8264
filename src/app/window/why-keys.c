/* The table of keyboard shortcuts, and the code that installs them (see why-keys.h). */
#include "why-keys.h"

#include <glib/gi18n-lib.h>

const WhyKey why_keys[] = {
    {.title = N_("General")},
    {"win.open", "<Control>o", WHY_IN_WINDOW, N_("Open a capture or a view")},
    {"win.open-folder", "<Control><Shift>o", WHY_IN_WINDOW, N_("Open a CTF folder")},
    {"win.reload", "F5|<Control>r", WHY_IN_WINDOW, N_("Reload")},
    {"win.add", "<Control><Shift>a", WHY_IN_WINDOW, N_("Add a capture")},
    {"win.captures", "<Control>l", WHY_IN_WINDOW, N_("Captures and offsets")},
    {"win.compare", "<Control>d", WHY_IN_WINDOW, N_("Compare with an older capture")},
    {"win.cancel", "Escape", WHY_IN_WINDOW, N_("Stop loading or exporting")},
    {"app.preferences", "<Control>comma", WHY_IN_WINDOW, N_("Preferences")},
    {"app.shortcuts", "<Control>question", WHY_IN_WINDOW, N_("Keyboard shortcuts")},
    {"window.close", "<Control>w", WHY_IN_WINDOW, N_("Close the window")},
    {"app.quit", "<Control>q", WHY_IN_WINDOW, N_("Quit")},

    {.title = N_("Moving")},
    {"session.zoom-in", "w|plus|<Control>plus|<Control>equal", WHY_IN_VIEW, N_("Zoom in")},
    {"session.zoom-out", "s|minus|<Control>minus", WHY_IN_VIEW, N_("Zoom out")},
    {"session.pan-left", "a", WHY_IN_VIEW, N_("Pan left")},
    {"session.pan-right", "d", WHY_IN_VIEW, N_("Pan right")},
    {"session.fit-selection", "f", WHY_IN_VIEW, N_("Fit the selection")},
    {"session.fit-all", "<Control>0|<Control>KP_0", WHY_IN_WINDOW, N_("Fit all")},
    {"session.back", "<Alt>Left|Back", WHY_IN_WINDOW, N_("Back")},
    {"session.forward", "<Alt>Right|Forward", WHY_IN_WINDOW, N_("Forward")},

    {.title = N_("Frames and Why")},
    {"session.findings", "<Control>Home", WHY_IN_WINDOW, N_("Findings")},
    {"session.graph", "g", WHY_IN_VIEW, N_("Show or hide the task graph")},
    {"session.comparison", "<Control><Shift>d", WHY_IN_WINDOW, N_("Show or hide the comparison")},
    {"session.worst", "l", WHY_IN_VIEW, N_("Longest frame, or the span")},
    {"session.next-worst", "j", WHY_IN_VIEW, N_("Next worst frame")},
    {"session.previous-worst", "<Shift>j", WHY_IN_VIEW, N_("Back to the worse one")},
    {"session.previous-frame", "Page_Up", WHY_IN_VIEW, N_("Previous frame")},
    {"session.next-frame", "Page_Down", WHY_IN_VIEW, N_("Next frame")},
    {"session.first-cause", "y", WHY_IN_VIEW, N_("Go to the cause")},
    {"session.copy-why", "<Control><Shift>c", WHY_IN_VIEW, N_("Copy the explanation")},
    {"session.typical", "t", WHY_IN_VIEW, N_("Show or hide a typical frame")},
    {"session.path", "c", WHY_IN_VIEW, N_("Show or hide the critical path")},
    {"session.path-tracks", "<Shift>c", WHY_IN_VIEW, N_("Show only its tracks")},
    {"session.path-back", "comma", WHY_IN_VIEW, N_("Step back along it")},
    {"session.path-forward", "period", WHY_IN_VIEW, N_("Step forward along it")},
    {"session.plot-causes", "b", WHY_IN_VIEW, N_("Chart the frames by cause, or by duration")},
    {"session.plot-selection", "<Shift>b", WHY_IN_VIEW, N_("Chart the selected name, or another")},
    {"session.use-as-frames", "u", WHY_IN_VIEW, N_("Use the selected name as frames")},

    {.title = N_("Task Graph")},
    {"graph.left", "Left", WHY_IN_GRAPH, N_("Back along an arrow")},
    {"graph.right", "Right", WHY_IN_GRAPH, N_("Forward along an arrow")},
    {"graph.up", "Up", WHY_IN_GRAPH, N_("Node above")},
    {"graph.down", "Down", WHY_IN_GRAPH, N_("Node below")},
    {"graph.previous-frame", "Page_Up", WHY_IN_GRAPH, N_("Previous frame")},
    {"graph.next-frame", "Page_Down", WHY_IN_GRAPH, N_("Next frame")},
    {"graph.toggle", "space", WHY_IN_GRAPH, N_("Unfold or fold")},
    {"graph.unfold", "<Shift>space", WHY_IN_GRAPH, N_("Unfold")},
    {"graph.fold", "BackSpace", WHY_IN_GRAPH, N_("Fold")},
    {"graph.go", "Return|KP_Enter", WHY_IN_GRAPH, N_("Show in the timeline")},
    {"graph.zoom-in", "w|plus|<Control>plus|<Control>equal", WHY_IN_GRAPH, N_("Zoom in")},
    {"graph.zoom-out", "s|minus|<Control>minus", WHY_IN_GRAPH, N_("Zoom out")},
    {"graph.pan-left", "a|<Shift>Left", WHY_IN_GRAPH, N_("Pan left")},
    {"graph.pan-right", "d|<Shift>Right", WHY_IN_GRAPH, N_("Pan right")},
    {"graph.pan-up", "<Shift>Up", WHY_IN_GRAPH, N_("Pan up")},
    {"graph.pan-down", "<Shift>Down", WHY_IN_GRAPH, N_("Pan down")},
    {"graph.fit", "f", WHY_IN_GRAPH, N_("Fit what stays readable")},
    {"graph.fit-all", "<Control>0|<Control>KP_0", WHY_IN_GRAPH, N_("Fit all")},

    {.title = N_("What If")},
    {"session.what-if", "i", WHY_IN_VIEW, N_("Show or hide the simulation")},
    {"session.change-selection", "x", WHY_IN_VIEW, N_("Change the selected name")},
    {"session.reset-changes", "<Shift>x", WHY_IN_VIEW, N_("Undo all changes")},

    {.title = N_("Selecting")},
    {"session.parent", "Up", WHY_IN_TIMELINE, N_("Parent slice")},
    {"session.child", "Down", WHY_IN_TIMELINE, N_("Child slice")},
    {"session.previous-sibling", "Left", WHY_IN_TIMELINE, N_("Previous slice")},
    {"session.next-sibling", "Right", WHY_IN_TIMELINE, N_("Next slice")},
    {"session.flow-back", "bracketleft", WHY_IN_VIEW, N_("Follow an arrow back")},
    {"session.flow-forward", "bracketright", WHY_IN_VIEW, N_("Follow an arrow forward")},
    {"session.parent-task", "braceleft", WHY_IN_VIEW, N_("Parent task")},
    {"session.nested-task", "braceright", WHY_IN_VIEW, N_("Nested task")},
    {"session.select-visible", "<Control>a", WHY_IN_TIMELINE, N_("Select what is in view")},
    {"session.copy-name", "<Control>c", WHY_IN_TIMELINE, N_("Copy the name")},
    {"session.escape", "Escape", WHY_IN_VIEW, N_("Close the search, path or selection")},

    {.title = N_("Tracks")},
    {"session.previous-track", "<Control>Up", WHY_IN_TIMELINE, N_("Previous track")},
    {"session.next-track", "<Control>Down", WHY_IN_TIMELINE, N_("Next track")},
    {"session.collapse-track", "space", WHY_IN_TIMELINE, N_("Collapse or expand")},
    {"session.collapse-all", "less", WHY_IN_VIEW, N_("Collapse all processes")},
    {"session.expand-all", "greater", WHY_IN_VIEW, N_("Expand all processes")},
    {"session.deep-stacks", "e", WHY_IN_VIEW, N_("Whole or short stacks")},
    {"session.pin-track", "p", WHY_IN_VIEW, N_("Pin or unpin")},
    {"session.hide-track", "h", WHY_IN_VIEW, N_("Hide")},
    {"session.show-hidden", "<Shift>h", WHY_IN_VIEW, N_("Show hidden tracks")},
    {"session.move-track-up", "<Alt>Up", WHY_IN_TIMELINE, N_("Move up")},
    {"session.move-track-down", "<Alt>Down", WHY_IN_TIMELINE, N_("Move down")},
    {"session.filter-tracks", "<Control>t", WHY_IN_WINDOW, N_("Filter tracks")},

    {.title = N_("Search and Panels")},
    {"session.search", "<Control>f|slash", WHY_IN_WINDOW, N_("Search")},
    {"session.next-result", "F3|Return|<Control>g", WHY_IN_VIEW, N_("Next result")},
    {"session.previous-result", "<Shift>F3|<Shift>Return|<Control><Shift>g", WHY_IN_VIEW,
     N_("Previous result")},
    {"session.find-all", "<Control><Shift>f", WHY_IN_VIEW, N_("Find all with this name")},
    {"session.inspector", "F9", WHY_IN_WINDOW, N_("Show or hide the inspector")},
    {"session.panels", "<Control>F9", WHY_IN_WINDOW, N_("Show or hide the panels")},
    {"session.previous-panel", "<Control>Page_Up", WHY_BEFORE_TABLES, N_("Previous panel")},
    {"session.count-all", "o", WHY_IN_VIEW, N_("Count the whole capture or the selection")},
    {"session.next-panel", "<Control>Page_Down", WHY_BEFORE_TABLES, N_("Next panel")},
    {"session.show-report", "<Control>i", WHY_IN_WINDOW, N_("Import report")},
    {"session.focus-timeline", "<Control>1", WHY_IN_WINDOW, N_("Go to the timeline")},
    {"session.focus-inspector", "<Control>2", WHY_IN_WINDOW, N_("Go to the inspector")},
    {"session.focus-panel", "<Control>3", WHY_IN_WINDOW, N_("Go to the panel")},

    {.title = N_("Arrows and Menus")},
    {"session.all-flows", "backslash", WHY_IN_VIEW, N_("Show all flows")},
    {"session.arrow-menu", "bar", WHY_IN_VIEW, N_("Choose arrows")},
    {"session.menu", "<Shift>F10|Menu", WHY_IN_TIMELINE, N_("Context menu")},

    {.title = N_("Marks, Views and Export")},
    {"session.mark", "m", WHY_IN_VIEW, N_("Mark with a note")},
    {"session.next-mark", "n", WHY_IN_VIEW, N_("Next mark")},
    {"session.previous-mark", "<Shift>n", WHY_IN_VIEW, N_("Previous mark")},
    {"session.remove-mark", "Delete", WHY_IN_VIEW, N_("Remove the selected mark")},
    {"session.restore-mark", "<Control>z", WHY_IN_VIEW, N_("Bring it back")},
    {"win.save-view", "<Control>s", WHY_IN_WINDOW, N_("Save the view")},
    {"win.export-picture", "<Control>p", WHY_IN_WINDOW, N_("Export a picture")},
    {"win.export-range", "<Control>e", WHY_IN_WINDOW, N_("Export a range")},
    {"win.export-table", "<Control><Shift>e", WHY_IN_WINDOW, N_("Export the table")},
    {0},
};

void why_keys_install(GtkWidget *widget, WhyReach reach)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    if (reach == WHY_BEFORE_TABLES)
        gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    for (const WhyKey *key = why_keys; key->title; key++)
        if (key->action && key->reach == reach)
            gtk_shortcut_controller_add_shortcut(
                GTK_SHORTCUT_CONTROLLER(controller),
                gtk_shortcut_new(gtk_shortcut_trigger_parse_string(key->keys),
                                 gtk_named_action_new(key->action)));
    gtk_widget_add_controller(widget, controller);
}

void why_keys_check(const char *prefix, GActionMap *actions)
{
    for (const WhyKey *key = why_keys; key->title; key++)
        if (key->action && g_str_has_prefix(key->action, prefix) &&
            !g_action_map_lookup_action(actions, key->action + strlen(prefix)))
            g_warning("A key is listed for %s, which is no action", key->action);
}

static void show_in_item(GMenu *menu, int index, const char *action)
{
    for (const WhyKey *key = why_keys; key->title; key++) {
        if (g_strcmp0(key->action, action) != 0)
            continue;
        g_autoptr(GMenuItem) item = g_menu_item_new_from_model(G_MENU_MODEL(menu), index);
        g_autofree char *first = g_strndup(key->keys, strcspn(key->keys, "|"));
        g_menu_item_set_attribute(item, "accel", "s", first);
        g_menu_remove(menu, index);
        g_menu_insert_item(menu, index, item);
    }
}

void why_keys_show_in_menu(GMenu *menu)
{
    static const char *const links[] = {G_MENU_LINK_SECTION, G_MENU_LINK_SUBMENU};
    g_autoptr(GPtrArray) menus = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(menus, g_object_ref(menu));
    for (unsigned next = 0; next < menus->len; next++) {
        GMenuModel *model = menus->pdata[next];
        for (int i = 0; i < g_menu_model_get_n_items(model); i++) {
            g_autofree char *action = NULL;
            if (g_menu_model_get_item_attribute(model, i, G_MENU_ATTRIBUTE_ACTION, "s", &action))
                show_in_item(G_MENU(model), i, action);
            for (size_t link = 0; link < G_N_ELEMENTS(links); link++) {
                GMenuModel *part = g_menu_model_get_item_link(model, i, links[link]);
                if (part)
                    g_ptr_array_add(menus, part);
            }
        }
    }
}
