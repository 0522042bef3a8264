#include "why-config.h"
#include "why-install.h"
#include "why-window.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

static void quit_activated(GSimpleAction *action, GVariant *parameter, void *application)
{
    for (GList *windows; (windows = gtk_application_get_windows(application));)
        gtk_window_destroy(windows->data);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry actions[] = {{.name = "quit", .activate = quit_activated},
                                           {.name = "wheel-zooms", .state = "false"}};
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    gtk_application_set_accels_for_action(application, "app.quit",
                                          (const char *[]){"<Control>q", NULL});
    gtk_application_set_accels_for_action(application, "win.open",
                                          (const char *[]){"<Control>o", NULL});
    gtk_application_set_accels_for_action(application, "window.close",
                                          (const char *[]){"<Control>w", NULL});
}

static void on_activate(GtkApplication *application)
{
    gtk_window_present(GTK_WINDOW(why_window_new(application)));
}

static void on_open(GtkApplication *application, GFile **files, int count, const char *hint,
                    const bool *together)
{
    const int per_window = *together ? count : 1;
    for (int i = 0; i < count; i += per_window)
        why_window_open_together(why_window_new(application), files + i, per_window);
}

static int on_local_options(GApplication *application, GVariantDict *options, bool *together)
{
    *together = g_variant_dict_contains(options, "together");
    if (!g_variant_dict_contains(options, "version"))
        return -1;
    g_print("whylate %s\n", WHY_VERSION);
    return 0;
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_ALL, "");
    why_install_bind_translations();
    textdomain(GETTEXT_PACKAGE);
    g_set_application_name(_("Whylate"));

    g_autoptr(AdwApplication) application =
        adw_application_new(WHY_APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
    g_application_set_option_context_parameter_string(G_APPLICATION(application), _("[FILE…]"));
    g_application_add_main_option(G_APPLICATION(application), "version", 0, 0, G_OPTION_ARG_NONE,
                                  _("Print the version"), NULL);
    g_application_add_main_option(G_APPLICATION(application), "together", 0, 0, G_OPTION_ARG_NONE,
                                  _("Open the files on one timeline"), NULL);
    bool together = false;
    g_signal_connect(application, "handle-local-options", G_CALLBACK(on_local_options), &together);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
    g_signal_connect(application, "open", G_CALLBACK(on_open), &together);
    return g_application_run(G_APPLICATION(application), argc, argv);
}
