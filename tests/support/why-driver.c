#include "why-driver.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>

#define PATIENCE_US ((int64_t)60 * G_USEC_PER_SEC)
#define POLL_US ((gulong)50 * 1000)

static GSubprocess *program;

static void die_with_parent(void *data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void why_driver_do(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *arguments = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *command = g_strconcat("timeout 60 xdotool ", arguments, NULL);
    int status;
    g_assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

void why_driver_focus(const char *title_pattern)
{
    why_driver_do("search --sync --onlyvisible --name '%s' windowfocus --sync", title_pattern);
}

void why_driver_start(const char *path)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "G_DEBUG", "fatal-warnings", TRUE);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    program = g_subprocess_launcher_spawn(launcher, NULL, g_getenv("WHYLATE"), path, NULL);
    g_assert_nonnull(program);
    why_driver_focus("Whylate$");
}

static char *dup_complaints(void)
{
    char *printed = NULL;
    g_subprocess_communicate_utf8(program, NULL, NULL, NULL, &printed, NULL);
    return printed;
}

void why_driver_quit(void)
{
    why_driver_do("key ctrl+q");
    g_autofree char *printed = dup_complaints();
    g_assert_cmpstr(printed, ==, "");
    g_assert_true(g_subprocess_get_successful(program));
    g_clear_object(&program);
}

/* Looks below `node`, listing in `seen` what it passes. */
static bool find(AtspiAccessible *node, const char *pattern, GString *seen, AtspiRect *place)
{
    g_autofree char *name = atspi_accessible_get_name(node, NULL);
    g_autofree char *description = atspi_accessible_get_description(node, NULL);
    for (const char *const *text = (const char *[]){name, description, NULL}; *text; text++) {
        g_string_append_printf(seen, **text ? "%s | " : "%s", *text);
        if (!g_pattern_match_simple(pattern, *text))
            continue;
        g_autofree AtspiRect *extents =
            atspi_component_get_extents(ATSPI_COMPONENT(node), ATSPI_COORD_TYPE_WINDOW, NULL);
        if (extents && extents->width > 0) {
            *place = *extents;
            return true;
        }
    }
    const int children = atspi_accessible_get_child_count(node, NULL);
    bool found = false;
    /* From the end, where the inspector is; the long tables come before it. */
    for (int i = children - 1; i >= 0 && !found; i--) {
        AtspiAccessible *child = atspi_accessible_get_child_at_index(node, i, NULL);
        found = child && find(child, pattern, seen, place);
        g_clear_object(&child);
    }
    return found;
}

static AtspiRect wait_until(const char *pattern, bool present)
{
    const int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    g_autoptr(GString) seen = g_string_new(NULL);
    while (g_get_monotonic_time() < deadline && g_subprocess_get_identifier(program)) {
        while (g_main_context_iteration(NULL, FALSE))
            continue;
        AtspiAccessible *desktop = atspi_get_desktop(0);
        AtspiRect place = {0};
        atspi_accessible_clear_cache(desktop);
        const bool found = find(desktop, pattern, g_string_truncate(seen, 0), &place);
        g_object_unref(desktop);
        if (found == present)
            return place;
        g_usleep(POLL_US);
    }
    g_subprocess_force_exit(program);
    g_error("“%s” is %s: %s\nThe program printed: %s", pattern,
            present ? "not among" : "still among", seen->str, dup_complaints());
}

AtspiRect why_driver_expect(const char *pattern)
{
    return wait_until(pattern, true);
}

void why_driver_expect_gone(const char *pattern)
{
    wait_until(pattern, false);
}

void why_driver_click(const char *pattern)
{
    const AtspiRect place = why_driver_expect(pattern);
    why_driver_do("mousemove %d %d click 1", place.x + place.width / 2, place.y + place.height / 2);
}
