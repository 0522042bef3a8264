#include "why-driver.h"

#include "why-accessible.h"
#include "why-test.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define PATIENCE_US ((int64_t)60 * G_USEC_PER_SEC)
#define POLL_US 30000
#define MAX_BUSY_POLLS 30
#define WINDOW_COORDINATES 1U
#define WHOLE_LINE 3U
#define ROLE_BUTTON 43U
#define STATE_SENSITIVE (1U << 24)

static GSubprocess *program;
/* All that was on screen at the last look, or NULL if the program has had input since. */
static WhyAccessible *screen;

static void forget_screen(void)
{
    g_clear_pointer(&screen, why_accessible_free);
}

static void confine(void *data)
{
    const WhyLaunch *launch = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (launch->memory_cap > 0)
        setrlimit(RLIMIT_AS, &(struct rlimit){launch->memory_cap, launch->memory_cap});
}

static void configure_gtk(const char *home, const char *name, const char *text)
{
    g_autofree char *folder = g_build_filename(home, "gtk-4.0", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static int64_t read_clock_us(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* Asking a program that is still at work mostly has to be repeated, and slows it down. */
static void await_pause(void)
{
    const char *id = g_subprocess_get_identifier(program);
    clockid_t clock;
    const bool runs = id && clock_getcpuclockid((pid_t)g_ascii_strtoll(id, NULL, 10), &clock) == 0;
    int64_t before = runs ? read_clock_us(clock) : 0;
    for (int i = 0; i < MAX_BUSY_POLLS; i++) {
        g_usleep(POLL_US);
        const int64_t now = runs ? read_clock_us(clock) : 0;
        if (now - before < POLL_US / 20)
            return;
        before = now;
    }
}

static bool run_xdotool(const char *arguments)
{
    forget_screen();
    g_autofree char *command = g_strconcat("timeout 60 xdotool ", arguments, NULL);
    int status;
    g_assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
    return status == 0;
}

void why_driver_do(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *arguments = g_strdup_vprintf(format, args);
    va_end(args);
    if (!run_xdotool(arguments))
        g_error("xdotool failed to %s", arguments);
}

void why_driver_focus(const char *title_pattern)
{
    /* xdotool's own wait sleeps for half a second at a time, and dies if a window goes meanwhile.
     */
    g_autofree char *arguments =
        g_strdup_printf("search --onlyvisible --name '%s' windowfocus --sync", title_pattern);
    const int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    for (await_pause(); !run_xdotool(arguments); await_pause())
        if (g_get_monotonic_time() > deadline)
            g_error("No window's title matches “%s”", title_pattern);
}

void why_driver_launch(const char *path, WhyLaunch launch)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "G_DEBUG", "fatal-warnings", TRUE);
    const char *home = launch.home ? launch.home : why_test_make_folder();
    g_subprocess_launcher_setenv(launcher, "XDG_DATA_HOME", home, TRUE);
    g_subprocess_launcher_setenv(launcher, "XDG_CONFIG_HOME", home, TRUE);
    /* GTK 4.22 leaves the padding of a widget's ancestors out of the place that AT-SPI gives for
     * it, so clicks would miss. Scroll bars cannot do without theirs. */
    if (g_strcmp0(g_getenv("WHY_TEST_UNPADDED"), "1") == 0)
        configure_gtk(
            home, "gtk.css",
            "*:not(scrollbar):not(trough):not(slider) { padding: 0; border-width: 0; margin: 0; }");
    if (!launch.animates)
        configure_gtk(home, "settings.ini",
                      "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n");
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
    forget_screen();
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

/* Whether a widget fits `pattern`. It lists in `seen` what it looked at. */
typedef bool (*Matcher)(const WhyAccessible *node, const char *pattern, GString *seen);

static bool text_matches(const char *text, const char *pattern, GString *seen)
{
    if (text && *text)
        g_string_append_printf(seen, "%s | ", text);
    return g_pattern_match_simple(pattern, text ? text : "");
}

static bool is_labelled(const WhyAccessible *node, const char *pattern, GString *seen)
{
    return text_matches(node->name, pattern, seen) ||
           text_matches(node->description, pattern, seen);
}

static bool holds_text(const WhyAccessible *node, const char *pattern, GString *seen)
{
    g_autoptr(GVariant) text =
        why_accessible_ask(node, "Text", "GetStringAtOffset", g_variant_new("(iu)", 0, WHOLE_LINE));
    return text_matches(text ? g_variant_get_string(text, NULL) : NULL, pattern, seen);
}

static bool has_role(const WhyAccessible *node, uint32_t wanted)
{
    g_autoptr(GVariant) role = why_accessible_ask(node, "Accessible", "GetRole", NULL);
    return role && g_variant_get_uint32(role) == wanted;
}

static bool is_disabled_button(const WhyAccessible *node, const char *pattern, GString *seen)
{
    if (!text_matches(node->name, pattern, seen) || !has_role(node, ROLE_BUTTON))
        return false;
    g_autoptr(GVariant) states = why_accessible_ask(node, "Accessible", "GetState", NULL);
    uint32_t first_states = 0;
    if (states)
        g_variant_get_child(states, 0, "u", &first_states);
    return !(first_states & STATE_SENSITIVE);
}

static bool find_place(const WhyAccessible *node, WhyRect *place)
{
    g_autoptr(GVariant) extents = why_accessible_ask(node, "Component", "GetExtents",
                                                     g_variant_new("(u)", WINDOW_COORDINATES));
    if (extents)
        g_variant_get(extents, "(iiii)", &place->x, &place->y, &place->width, &place->height);
    return extents && place->width > 0;
}

/* Last children come first, as they lie on top. */
static bool find(Matcher matches, const char *pattern, GString *seen, WhyRect *place)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, screen);
    while (pending->len > 0) {
        const WhyAccessible *node = g_ptr_array_steal_index(pending, pending->len - 1);
        if (matches(node, pattern, seen) && find_place(node, place))
            return true;
        g_ptr_array_extend(pending, node->children, NULL, NULL);
    }
    return false;
}

static WhyRect wait_until(Matcher matches, const char *pattern, bool present)
{
    const int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    g_autoptr(GString) seen = g_string_new(NULL);
    WhyRect place = {0};
    if (present && screen && find(matches, pattern, seen, &place))
        return place;
    while (g_get_monotonic_time() < deadline && g_subprocess_get_identifier(program)) {
        await_pause();
        forget_screen();
        screen = why_accessible_read_screen();
        if (find(matches, pattern, g_string_truncate(seen, 0), &place) == present)
            return place;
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

void why_driver_show_timeline(void)
{
    why_driver_expect("Findings");
    why_driver_do("key ctrl+1");
    why_driver_expect("Inspector");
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
