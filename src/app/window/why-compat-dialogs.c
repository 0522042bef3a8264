/* The alert, About, preferences and shortcuts dialogs, which libadwaita 1.5 and 1.8 replaced. */
#undef GDK_VERSION_MIN_REQUIRED
#undef GDK_VERSION_MAX_ALLOWED
#undef ADW_VERSION_MIN_REQUIRED
#undef ADW_VERSION_MAX_ALLOWED

#include "why-compat-dialogs.h"

#include "why-config.h"
#include "why-keys.h"
#include "why-settings.h"

#include <glib/gi18n-lib.h>

#if ADW_CHECK_VERSION(1, 5, 0)
#define ALERT(call) adw_alert_dialog_##call
#define TYPE_ALERT ADW_TYPE_ALERT_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_DIALOG
#define TYPE_PREFERENCES ADW_TYPE_PREFERENCES_DIALOG
#define add_preferences_page adw_preferences_dialog_add
#else
#define ALERT(call) adw_message_dialog_##call
#define TYPE_ALERT ADW_TYPE_MESSAGE_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_WINDOW
#define TYPE_PREFERENCES ADW_TYPE_PREFERENCES_WINDOW
#define add_preferences_page adw_preferences_window_add
#endif

static void present(void *dialog, GtkWindow *parent)
{
#if ADW_CHECK_VERSION(1, 5, 0)
    if (ADW_IS_DIALOG(dialog)) {
        adw_dialog_present(dialog, GTK_WIDGET(parent));
        return;
    }
#endif
    g_object_set(dialog, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
    gtk_window_present(dialog);
}

void why_close_window(GtkWindow *window)
{
#if ADW_CHECK_VERSION(1, 5, 0)
    AdwDialog *dialog =
        ADW_IS_APPLICATION_WINDOW(window)
            ? adw_application_window_get_visible_dialog(ADW_APPLICATION_WINDOW(window))
            : NULL;
    if (dialog)
        adw_dialog_force_close(dialog);
#endif
    gtk_window_close(window);
}

static void call_at_idle(GClosure *closure)
{
    g_autoptr(GSource) idle = g_idle_source_new();
    g_source_set_closure(idle, closure);
    g_source_attach(idle, NULL);
}

void why_confirm_loss(GtkWindow *parent, const char *heading, const char *body, const char *button,
                      GSourceFunc agreed)
{
    void *dialog = g_object_new(TYPE_ALERT, "heading", heading, "body", body, "default-response",
                                "back", "close-response", "back", NULL);
    ALERT(add_responses)(dialog, "back", _("Go _Back"), "agree", button, NULL);
    ALERT(set_response_appearance)(dialog, "agree", ADW_RESPONSE_DESTRUCTIVE);
    /* The closure is not called if the parent closes first. */
    GClosure *closure = g_cclosure_new_object(G_CALLBACK(agreed), G_OBJECT(parent));
    g_closure_sink(g_closure_ref(closure));
    g_object_set_data_full(dialog, "agreed", closure, (GDestroyNotify)g_closure_unref);
    g_signal_connect_swapped(dialog, "response::agree", G_CALLBACK(call_at_idle), closure);
    present(dialog, parent);
}

void why_show_about(GtkWindow *parent)
{
    present(g_object_new(TYPE_ABOUT, "application-name", _("Whylate"), "application-icon",
                         WHY_APP_ID, "version", WHY_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                         "comments", _("A timeline viewer that says why a frame was late."),
                         /* Translators: say here who, or what, wrote the translation. */
                         "translator-credits", _("translator-credits"), NULL),
            parent);
}

/* The frame rates, in the order of the choices in why-preferences.ui. */
static const int rates[] = {-1, 30, 60, 90, 120, 144, 0};

static void on_rate_chosen(AdwComboRow *row)
{
    g_settings_set_int(why_settings_get(), "frame-rate", rates[adw_combo_row_get_selected(row)]);
}

static void on_coloring_chosen(AdwComboRow *row)
{
    g_settings_set_enum(why_settings_get(), "colour-by", (int)adw_combo_row_get_selected(row));
}

void why_show_preferences(GtkWindow *parent)
{
    static const char *const switches[] = {"wheel-zooms", "colour-blind", "reload-on-change"};
    GSettings *settings = why_settings_get();
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(WHY_RESOURCE_PATH "/why-preferences.ui");
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        g_settings_bind(settings, switches[i], gtk_builder_get_object(builder, switches[i]),
                        "active", G_SETTINGS_BIND_DEFAULT);

    AdwComboRow *coloring = ADW_COMBO_ROW(gtk_builder_get_object(builder, "colour-by"));
    AdwComboRow *rate = ADW_COMBO_ROW(gtk_builder_get_object(builder, "frame-rate"));
    adw_combo_row_set_selected(coloring, g_settings_get_enum(settings, "colour-by"));
    for (unsigned i = 0; i < G_N_ELEMENTS(rates); i++)
        if (rates[i] == g_settings_get_int(settings, "frame-rate"))
            adw_combo_row_set_selected(rate, i);
    g_signal_connect(coloring, "notify::selected", G_CALLBACK(on_coloring_chosen), NULL);
    g_signal_connect(rate, "notify::selected", G_CALLBACK(on_rate_chosen), NULL);

    void *dialog = g_object_new(TYPE_PREFERENCES, "search-enabled", FALSE, NULL);
    add_preferences_page(dialog, ADW_PREFERENCES_PAGE(gtk_builder_get_object(builder, "page")));
    present(dialog, parent);
}

#if ADW_CHECK_VERSION(1, 8, 0)
void why_show_shortcuts(GtkWindow *parent)
{
    AdwDialog *dialog = adw_shortcuts_dialog_new();
    for (const WhyKey *key = why_keys; key->title;) {
        AdwShortcutsSection *part = adw_shortcuts_section_new(_(key->title));
        for (key++; key->action; key++) {
            g_auto(GStrv) choices = g_strsplit(key->keys, "|", -1);
            g_autofree char *accelerators = g_strjoin(" ", choices[0], choices[1], NULL);
            adw_shortcuts_section_add(part, adw_shortcuts_item_new(_(key->title), accelerators));
        }
        adw_shortcuts_dialog_add(ADW_SHORTCUTS_DIALOG(dialog), part);
    }
    present(dialog, parent);
}
#else
static GtkWidget *new_shortcut_row(const WhyKey *key)
{
    g_auto(GStrv) choices = g_strsplit(key->keys, "|", -1);
    g_autofree char *title = g_markup_escape_text(_(key->title), -1);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, NULL);
    for (size_t i = 0; i < 2 && choices[i]; i++) {
        unsigned value;
        GdkModifierType modifiers;
        gtk_accelerator_parse(choices[i], &value, &modifiers);
        g_autofree char *text = gtk_accelerator_get_label(value, modifiers);
        adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                                  g_object_new(GTK_TYPE_LABEL, "label", text, "valign",
                                               GTK_ALIGN_CENTER, "css-classes",
                                               (const char *[]){"keycap", NULL}, NULL));
    }
    return row;
}

/* GtkShortcutsWindow is too tall for a small screen, and warns on 4.8. */
void why_show_shortcuts(GtkWindow *parent)
{
    AdwPreferencesPage *page = g_object_new(ADW_TYPE_PREFERENCES_PAGE, "css-classes",
                                            (const char *[]){"shortcut-list", NULL}, NULL);
    for (const WhyKey *key = why_keys; key->title;) {
        g_autofree char *title = g_markup_escape_text(_(key->title), -1);
        AdwPreferencesGroup *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);
        for (key++; key->action; key++)
            adw_preferences_group_add(group, new_shortcut_row(key));
        adw_preferences_page_add(page, group);
    }
    void *dialog = g_object_new(TYPE_PREFERENCES, "title", _("Keyboard Shortcuts"), NULL);
    add_preferences_page(dialog, page);
    present(dialog, parent);
}
#endif
