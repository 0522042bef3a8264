/* The whylate program: its command line, its application-wide actions, and how it ends. */
#include "why-compat-dialogs.h"
#include "why-compat.h"
#include "why-config.h"
#include "why-install.h"
#include "why-keys.h"
#include "why-window.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <signal.h>

/* Each window stores its view as it closes, and asks first if it would lose anything. */
static void quit_activated(GSimpleAction *action, GVariant *parameter, void *application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (const GList *window = windows; window; window = window->next)
        why_close_window(window->data);
}

/* A signal cancels exports without asking, since nobody may be there to answer. */
static gboolean on_signal(void *application)
{
    for (const GList *window = gtk_application_get_windows(application); window;
         window = window->next)
        if (WHY_IS_WINDOW(window->data))
            why_window_cancel_exports(window->data);
    g_action_group_activate_action(application, "quit", NULL);
    return G_SOURCE_REMOVE;
}

static void show_dialog(GSimpleAction *action, GVariant *parameter, void *application)
{
    const char *name = g_action_get_name(G_ACTION(action));
    GtkWindow *parent = gtk_application_get_active_window(application);
    if (parent)
        (strcmp(name, "about") == 0       ? why_show_about
         : strcmp(name, "shortcuts") == 0 ? why_show_shortcuts
                                          : why_show_preferences)(parent);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry actions[] = {
        {.name = "quit", .activate = quit_activated},
        {.name = "about", .activate = show_dialog},
        {.name = "preferences", .activate = show_dialog},
        {.name = "shortcuts", .activate = show_dialog},
    };
    static const int quit_signals[] = {SIGHUP, SIGINT, SIGTERM};
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    why_keys_check("app.", G_ACTION_MAP(application));
    gtk_window_set_default_icon_name(WHY_APP_ID);
    why_let_clicks_through_tooltips();
    for (size_t i = 0; i < G_N_ELEMENTS(quit_signals); i++)
        g_unix_signal_add(quit_signals[i], on_signal, application);
}

static void on_activate(GtkApplication *application)
{
    gtk_window_present(GTK_WINDOW(why_window_new(application)));
}

static void on_open(GtkApplication *application, GFile **files, int count)
{
    for (int i = 0; i < count; i++)
        why_open(application, files + i, 1);
}

/* This runs in the primary instance, also for a command that a second instance forwards to it. */
static int on_command_line(GtkApplication *application, GApplicationCommandLine *line)
{
    GVariantDict *options = g_application_command_line_get_options_dict(line);
    g_autofree const char **names = NULL;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_object_unref);
    g_variant_dict_lookup(options, G_OPTION_REMAINING, "^a&ay", &names);
    for (size_t i = 0; names && names[i]; i++)
        g_ptr_array_add(files, g_application_command_line_create_file_for_arg(line, names[i]));
    if (files->len == 0)
        on_activate(application);
    else if (g_variant_dict_contains(options, "together"))
        why_open(application, (GFile **)files->pdata, files->len);
    else
        on_open(application, (GFile **)files->pdata, (int)files->len);
    return 0;
}

/* A name such as /dev/stdin would mean another file in the instance that is already running. */
static bool is_own_descriptor(const char *name)
{
    return g_str_has_prefix(name, "/dev/fd/") || g_str_has_prefix(name, "/proc/self/") ||
           strcmp(name, "/dev/stdin") == 0;
}

static int on_local_options(GApplication *application, GVariantDict *options)
{
    if (g_variant_dict_contains(options, "version")) {
        g_print("whylate %s\n", WHY_VERSION);
        return 0;
    }
    g_autofree const char **names = NULL;
    bool needs_own_instance = g_variant_dict_contains(options, "new-instance");
    g_variant_dict_lookup(options, G_OPTION_REMAINING, "^a&ay", &names);
    for (size_t i = 0; names && names[i]; i++)
        needs_own_instance |= is_own_descriptor(names[i]);
    if (needs_own_instance)
        g_application_set_flags(application,
                                g_application_get_flags(application) | G_APPLICATION_NON_UNIQUE);
    return -1;
}

int main(int argc, char **argv)
{
    static const GOptionEntry options[] = {
        {"together", 0, 0, G_OPTION_ARG_NONE, NULL, N_("Open the files on one timeline"), NULL},
        {"new-instance", 0, 0, G_OPTION_ARG_NONE, NULL,
         N_("Do not hand the files to a running Whylate"), NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, NULL, N_("Print the version"), NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL, N_("[FILE…]")},
        {0},
    };
    (void)setlocale(LC_ALL, "");
    why_install_bind_translations();
    textdomain(GETTEXT_PACKAGE);
    g_set_application_name(_("Whylate"));

    g_autoptr(AdwApplication) application = adw_application_new(
        WHY_APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_HANDLES_COMMAND_LINE);
    g_application_add_main_option_entries(G_APPLICATION(application), options);
    g_signal_connect(application, "handle-local-options", G_CALLBACK(on_local_options), NULL);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    g_signal_connect(application, "open", G_CALLBACK(on_open), NULL);
    g_signal_connect(application, "command-line", G_CALLBACK(on_command_line), NULL);
    return g_application_run(G_APPLICATION(application), argc, argv);
}
