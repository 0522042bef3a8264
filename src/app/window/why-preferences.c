#include "why-preferences.h"

#include "why-compat-dialogs.h"
#include "why-config.h"
#include "why-settings.h"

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

void why_preferences_show(GtkWindow *parent)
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
    why_show_preferences(parent, ADW_PREFERENCES_PAGE(gtk_builder_get_object(builder, "page")));
}
