/* Implements the start page and the list of recent captures (see why-start-page.h). */
#include "why-start-page.h"

#include "why-config.h"
#include "why-file-list.h"
#include "why-install.h"
#include "why-settings.h"
#include "why-text.h"

#define EXAMPLE "example-game.json.zst"
#define MAX_RECENT 8
#define RECENT_KEY "recent-captures"

struct _WhyStartPage {
    AdwBin parent_instance;
    AdwStatusPage *status;
    GtkWidget *examples;
    GtkActionable *example;
    GtkWidget *recent;
    GtkListBox *list;
};

G_DEFINE_FINAL_TYPE(WhyStartPage, why_start_page, ADW_TYPE_BIN)

static bool desktop_keeps_history(void)
{
    gboolean enabled;
    g_object_get(gtk_settings_get_default(), "gtk-recent-files-enabled", &enabled, NULL);
    return enabled;
}

void why_recent_add(GFile *file)
{
    if (!desktop_keeps_history() || !why_file_can_be_reread(file))
        return;
    g_autofree char *uri = g_file_get_uri(file);
    g_auto(GStrv) former = g_settings_get_strv(why_settings_get(), RECENT_KEY);
    const char *uris[MAX_RECENT + 1] = {uri};
    size_t len = 1;
    for (char **other = former; *other && len < MAX_RECENT; other++)
        if (strcmp(*other, uri) != 0)
            uris[len++] = *other;
    g_settings_set_strv(why_settings_get(), RECENT_KEY, uris);
}

static char *dup_folder_markup(GFile *file)
{
    g_autoptr(GFile) home = g_file_new_for_path(g_get_home_dir());
    g_autoptr(GFile) folder = g_file_get_parent(file);
    g_autofree char *inside = folder ? g_file_get_relative_path(home, folder) : NULL;
    g_autofree char *path =
        inside ? g_strconcat("~/", inside, NULL) : g_file_get_path(folder ? folder : file);
    g_autofree char *printable = why_text_dup_printable(path, WHY_TEXT_NAME_CHARS);
    return g_markup_escape_text(printable, -1);
}

static void add_row(WhyStartPage *self, GFile *file, const char *uri)
{
    g_autofree char *name = why_file_dup_name(file);
    g_autofree char *title = g_markup_escape_text(name, -1);
    g_autofree char *folder = dup_folder_markup(file);
    GtkActionable *row =
        g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "title-lines", 1, "subtitle", folder,
                     "subtitle-lines", 1, "activatable", TRUE, NULL);
    gtk_actionable_set_action_target(row, "s", uri);
    gtk_actionable_set_action_name(row, "win.open-recent");
    gtk_list_box_append(self->list, GTK_WIDGET(row));
}

/* A missing file is not listed, but stays in the settings, as its disk may be mounted again. */
static void refresh(WhyStartPage *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    g_auto(GStrv) uris = g_settings_get_strv(why_settings_get(), RECENT_KEY);
    for (char **uri = uris; *uri && desktop_keeps_history(); uri++) {
        g_autoptr(GFile) file = g_file_new_for_uri(*uri);
        if (why_file_can_be_reread(file))
            add_row(self, file, *uri);
    }
    const bool any = gtk_list_box_get_row_at_index(self->list, 0) != NULL;
    gtk_widget_set_visible(self->recent, any);
    adw_status_page_set_icon_name(self->status, any ? NULL : WHY_APP_ID);
}

static void offer_example(WhyStartPage *self)
{
    g_autofree char *folder =
        why_install_dup_folder((const char *[]){WHY_DATA_FROM_BIN, "../../data", NULL}, EXAMPLE);
    gtk_widget_set_visible(self->examples, folder != NULL);
    if (!folder)
        return;
    g_autoptr(GFile) file = g_file_new_build_filename(folder, EXAMPLE, NULL);
    g_autofree char *uri = g_file_get_uri(file);
    gtk_actionable_set_action_target(self->example, "s", uri);
    gtk_actionable_set_action_name(self->example, "win.open-recent");
}

static void forget_recent(WhyStartPage *self)
{
    g_settings_reset(why_settings_get(), RECENT_KEY);
}

static void why_start_page_class_init(WhyStartPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-start-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyStartPage, status);
    gtk_widget_class_bind_template_child(widget_class, WhyStartPage, examples);
    gtk_widget_class_bind_template_child(widget_class, WhyStartPage, example);
    gtk_widget_class_bind_template_child(widget_class, WhyStartPage, recent);
    gtk_widget_class_bind_template_child(widget_class, WhyStartPage, list);
    gtk_widget_class_bind_template_callback(widget_class, forget_recent);
}

static void why_start_page_init(WhyStartPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    offer_example(self);
    g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
    g_signal_connect_object(why_settings_get(), "changed::" RECENT_KEY, G_CALLBACK(refresh), self,
                            G_CONNECT_SWAPPED);
}
