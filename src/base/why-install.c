/* Implements why-install.h by searching relative to /proc/self/exe. */
#include "why-install.h"

#include "why-config.h"

#include <glib.h>
#include <libintl.h>

char *why_install_dup_folder(const char *const *folders, const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program_folder = g_path_get_dirname(program ? program : "/");
    for (; *folders; folders++) {
        g_autofree char *folder = g_canonicalize_filename(*folders, program_folder);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

void why_install_bind_translations(void)
{
    g_autofree char *folder =
        why_install_dup_folder((const char *[]){WHY_LOCALE_FROM_BIN, "../../po", NULL}, ".");
    bindtextdomain(GETTEXT_PACKAGE, folder ? folder : WHY_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}
