#include "why-driver.h"

#include "why-test.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define PATIENCE_US ((int64_t)60 * G_USEC_PER_SEC)
#define POLL_US ((gulong)50 * 1000)
#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define WINDOW_COORDINATES 1U
#define WHOLE_LINE 3U
#define ROLE_BUTTON 43U
#define STATE_SENSITIVE (1U << 24)
/* A table keeps far more rows alive than it shows. */
#define MAX_CHILDREN 80

static GSubprocess *program;

static void confine(void *data)
{
    const WhyLaunch *launch = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (launch->memory_cap > 0)
        setrlimit(RLIMIT_AS, &(struct rlimit){launch->memory_cap, launch->memory_cap});
}

/* GTK 4.22 leaves the padding of a widget's ancestors out of the place that AT-SPI gives for it, so
 * clicks would miss. Scroll bars cannot do without theirs. */
static void remove_padding(const char *config_home)
{
    g_autofree char *folder = g_build_filename(config_home, "gtk-4.0", NULL);
    g_autofree char *path = g_build_filename(folder, "gtk.css", NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(
        path,
        "*:not(scrollbar):not(trough):not(slider) { padding: 0; border-width: 0; margin: 0; }", -1,
        NULL));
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

void why_driver_launch(const char *path, WhyLaunch launch)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "G_DEBUG", "fatal-warnings", TRUE);
    const char *home = launch.home ? launch.home : why_test_make_folder();
    g_subprocess_launcher_setenv(launcher, "XDG_DATA_HOME", home, TRUE);
    g_subprocess_launcher_setenv(launcher, "XDG_CONFIG_HOME", home, TRUE);
    if (g_strcmp0(g_getenv("WHY_TEST_UNPADDED"), "1") == 0)
        remove_padding(home);
    g_subprocess_launcher_setenv(launcher, "GSETTINGS_BACKEND", "keyfile", TRUE);
    if (launch.locale)
        g_subprocess_launcher_setenv(launcher, "LC_ALL", launch.locale, TRUE);
    if (launch.uses_chooser)
        g_subprocess_launcher_setenv(launcher, "ASAN_OPTIONS", "detect_leaks=0", TRUE);
    g_subprocess_launcher_set_child_setup(launcher, confine, &launch, NULL);
    program = g_subprocess_launcher_spawn(launcher, NULL, g_getenv("WHYLATE"), path,
                                          launch.together_with ? "--together" : NULL,
                                          launch.together_with, NULL);
    g_assert_nonnull(program);
    why_driver_focus("Whylate$");
}

void why_driver_start(const char *path)
{
    why_driver_launch(path, (WhyLaunch){0});
}

void why_driver_hand_over(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const char *command[] = {"timeout", "60", g_getenv("WHYLATE"), name, NULL};
    int status;
    g_assert_true(g_spawn_sync(folder, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                               NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

void why_driver_kill(int signal)
{
    g_subprocess_send_signal(program, signal);
    g_assert_true(g_subprocess_wait(program, NULL, NULL));
    g_clear_object(&program);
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
    why_driver_expect_end();
}

void why_driver_expect_end(void)
{
    g_autofree char *printed = dup_complaints();
    g_assert_cmpstr(printed, ==, "");
    g_assert_true(g_subprocess_get_successful(program));
    g_clear_object(&program);
}

/* AT-SPI is spoken directly, as libatspi can crash when a widget goes while it is asked about. */
static GDBusConnection *get_accessibility_bus(void)
{
    static GDBusConnection *bus;
    if (bus)
        return bus;
    g_autoptr(GError) error = NULL;
    g_autoptr(GDBusConnection) session = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_sync(session, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus",
                                    "GetAddress", NULL, G_VARIANT_TYPE("(s)"), 0, -1, NULL, &error);
    g_assert_no_error(error);
    const char *address;
    g_variant_get(reply, "(&s)", &address);
    bus = g_dbus_connection_new_for_address_sync(address,
                                                 G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                     G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                 NULL, NULL, &error);
    g_assert_no_error(error);
    return bus;
}

/* The first value of the reply, or NULL if the node has gone. */
static GVariant *ask(GVariant *node, const char *interface, const char *method, GVariant *arguments)
{
    const char *owner;
    const char *path;
    g_variant_get(node, "(&s&o)", &owner, &path);
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_sync(get_accessibility_bus(), owner, path, interface, method,
                                    arguments, NULL, 0, -1, NULL, NULL);
    return reply ? g_variant_get_child_value(reply, 0) : NULL;
}

static GVariant *new_root(void)
{
    return g_variant_ref_sink(
        g_variant_new("(so)", "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"));
}

void why_driver_ping(void)
{
    /* Asking the registry each time would add its delays to the program's. */
    static GVariant *application;
    g_autoptr(GVariant) role = application ? ask(application, ACCESSIBLE, "GetRole", NULL) : NULL;
    if (role)
        return;
    g_autoptr(GVariant) root = new_root();
    g_clear_pointer(&application, g_variant_unref);
    application = ask(root, ACCESSIBLE, "GetChildAtIndex", g_variant_new("(i)", 0));
    role = ask(application, ACCESSIBLE, "GetRole", NULL);
    g_assert_nonnull(role);
}

/* Whether a widget fits `pattern`. It lists in `seen` what it looked at. */
typedef bool (*Matcher)(GVariant *node, const char *pattern, GString *seen);

static bool text_matches(GVariant *text, const char *pattern, GString *seen)
{
    const char *shown = text ? g_variant_get_string(text, NULL) : "";
    g_string_append_printf(seen, *shown ? "%s | " : "%s", shown);
    return g_pattern_match_simple(pattern, shown);
}

static bool property_matches(GVariant *node, const char *property, const char *pattern,
                             GString *seen)
{
    g_autoptr(GVariant) boxed = ask(node, "org.freedesktop.DBus.Properties", "Get",
                                    g_variant_new("(ss)", ACCESSIBLE, property));
    g_autoptr(GVariant) value = boxed ? g_variant_get_variant(boxed) : NULL;
    return text_matches(value, pattern, seen);
}

static bool is_labelled(GVariant *node, const char *pattern, GString *seen)
{
    return property_matches(node, "Name", pattern, seen) ||
           property_matches(node, "Description", pattern, seen);
}

static bool holds_text(GVariant *node, const char *pattern, GString *seen)
{
    g_autoptr(GVariant) text =
        ask(node, "org.a11y.atspi.Text", "GetStringAtOffset", g_variant_new("(iu)", 0, WHOLE_LINE));
    return text_matches(text, pattern, seen);
}

static bool is_disabled_button(GVariant *node, const char *pattern, GString *seen)
{
    if (!property_matches(node, "Name", pattern, seen))
        return false;
    g_autoptr(GVariant) role = ask(node, ACCESSIBLE, "GetRole", NULL);
    g_autoptr(GVariant) states = ask(node, ACCESSIBLE, "GetState", NULL);
    uint32_t first_states = 0;
    if (states)
        g_variant_get_child(states, 0, "u", &first_states);
    return role && g_variant_get_uint32(role) == ROLE_BUTTON && !(first_states & STATE_SENSITIVE);
}

static bool find_place(GVariant *node, WhyRect *place)
{
    g_autoptr(GVariant) extents = ask(node, "org.a11y.atspi.Component", "GetExtents",
                                      g_variant_new("(u)", WINDOW_COORDINATES));
    if (extents)
        g_variant_get(extents, "(iiii)", &place->x, &place->y, &place->width, &place->height);
    return extents && place->width > 0;
}

/* Last children come first, so the inspector is searched before the long tables. */
static bool find(Matcher matches, const char *pattern, GString *seen, WhyRect *place)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    g_ptr_array_add(pending, new_root());
    while (pending->len > 0) {
        g_autoptr(GVariant) node = g_ptr_array_steal_index(pending, pending->len - 1);
        if (matches(node, pattern, seen) && find_place(node, place))
            return true;
        g_autoptr(GVariant) children = ask(node, ACCESSIBLE, "GetChildren", NULL);
        for (size_t i = 0; children && i < MIN(g_variant_n_children(children), MAX_CHILDREN); i++)
            g_ptr_array_add(pending, g_variant_get_child_value(children, i));
    }
    return false;
}

static WhyRect wait_until(Matcher matches, const char *pattern, bool present)
{
    const int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    g_autoptr(GString) seen = g_string_new(NULL);
    while (g_get_monotonic_time() < deadline && g_subprocess_get_identifier(program)) {
        WhyRect place = {0};
        if (find(matches, pattern, g_string_truncate(seen, 0), &place) == present)
            return place;
        g_usleep(POLL_US);
    }
    g_subprocess_force_exit(program);
    g_error("“%s” is %s: %s\nThe program printed: %s", pattern,
            present ? "not among" : "still among", g_strdelimit(seen->str, "\n", '/'),
            dup_complaints());
}

WhyRect why_driver_expect(const char *pattern)
{
    return wait_until(is_labelled, pattern, true);
}

void why_driver_expect_gone(const char *pattern)
{
    wait_until(is_labelled, pattern, false);
}

void why_driver_click(const char *pattern)
{
    const WhyRect place = why_driver_expect(pattern);
    why_driver_do("mousemove %d %d click 1", place.x + place.width / 2, place.y + place.height / 2);
}

void why_driver_choose(const char *keys, const char *title_pattern, const char *path,
                       const char *button)
{
    why_driver_do("key %s", keys);
    why_driver_focus(title_pattern);
    /* The first slash goes in last, as GTK 4.22 can raise a critical while it completes a path that
     * is being typed. At the end of a folder's path it would complete a name inside. */
    const bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *typed = g_strconcat(path, is_folder ? "/" : "", NULL);
    why_driver_do("key ctrl+l ctrl+a type --delay 2 '%s'", typed + 1);
    why_driver_do("key Home slash %s", is_folder ? "" : "End");
    /* The chooser ignores Enter until it has looked at the path and enabled its button. */
    wait_until(holds_text, typed, true);
    g_autofree char *name = g_strconcat("*", button, NULL);
    wait_until(is_disabled_button, name, false);
    why_driver_do("key Return");
}

char *why_driver_dup_proc_path(const char *name)
{
    return g_build_filename("/proc", g_subprocess_get_identifier(program), name, NULL);
}
