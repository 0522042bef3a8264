/* Finds the GSettings schema and opens the settings (see why-settings.h). */
#include "why-settings.h"

#include "why-config.h"
#include "why-install.h"

GSettings *why_settings_get(void)
{
    static GSettings *settings;
    if (settings)
        return settings;
    /* A schema beside the program comes first, so that it runs from a build tree or any prefix. */
    g_autofree char *folder = why_install_dup_folder(
        (const char *[]){WHY_DATA_FROM_BIN, "../../data", NULL}, "gschemas.compiled");
    g_autoptr(GSettingsSchemaSource) source =
        folder ? g_settings_schema_source_new_from_directory(folder, NULL, FALSE, NULL) : NULL;
    g_autoptr(GSettingsSchema) schema =
        source ? g_settings_schema_source_lookup(source, WHY_APP_ID, FALSE) : NULL;
    settings = schema ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(WHY_APP_ID);
    return settings;
}
