/* Implements why-file-watch.h with a GFileMonitor for each file. */
#include "why-file-watch.h"

#include <stdlib.h>

/* How long the files must stay unchanged before the owner is told. */
#define QUIET_MS 400

struct WhyFileWatch {
    GPtrArray *monitors;
    unsigned timer;
    bool has_change;
    void (*changed)(void *owner);
    void *owner;
};

static void on_quiet(void *data)
{
    WhyFileWatch *watch = data;
    watch->timer = 0;
    watch->has_change = true;
    watch->changed(watch->owner);
}

/* GIO hints that changes are done after a close, a move into place, or a pause in writing. */
static void on_event(WhyFileWatch *watch, GFile *file, GFile *other, GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_ATTRIBUTE_CHANGED)
        return;
    g_clear_handle_id(&watch->timer, g_source_remove);
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        watch->timer = g_timeout_add_once(QUIET_MS, on_quiet, watch);
}

static void stop_monitor(void *monitor)
{
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

static void add_monitor(WhyFileWatch *watch, GFile *file)
{
    GFileMonitor *monitor = g_file_monitor(file, 0, NULL, NULL);
    if (!monitor)
        return;
    g_signal_connect_swapped(monitor, "changed", G_CALLBACK(on_event), watch);
    g_ptr_array_add(watch->monitors, monitor);
}

WhyFileWatch *why_file_watch_new(const WhyFileList *files, void (*changed)(void *owner),
                                 void *owner)
{
    WhyFileWatch *watch = g_new(WhyFileWatch, 1);
    *watch = (WhyFileWatch){.monitors = g_ptr_array_new_with_free_func(stop_monitor),
                            .changed = changed,
                            .owner = owner};
    for (unsigned i = 0; i < files->len; i++) {
        GFile *file = why_file_list_at(files, i)->file;
        if (!why_file_can_be_reread(file))
            continue;
        add_monitor(watch, file);
        /* A symbolic link's monitor does not see the file that it leads to. */
        g_autofree char *path = realpath(g_file_peek_path(file), NULL);
        g_autoptr(GFile) real = path ? g_file_new_for_path(path) : NULL;
        if (real && !g_file_equal(real, file))
            add_monitor(watch, real);
    }
    return watch;
}

bool why_file_watch_pop_change(WhyFileWatch *watch)
{
    const bool had_change = watch->has_change;
    watch->has_change = false;
    return had_change;
}

bool why_file_watch_drop_changes(WhyFileWatch *watch)
{
    watch->has_change |= watch->timer != 0;
    g_clear_handle_id(&watch->timer, g_source_remove);
    return why_file_watch_pop_change(watch);
}

void why_file_watch_free(WhyFileWatch *watch)
{
    g_clear_handle_id(&watch->timer, g_source_remove);
    g_ptr_array_unref(watch->monitors);
    g_free(watch);
}
