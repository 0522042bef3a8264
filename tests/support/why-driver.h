/* Drives the real program from outside: xdotool presses the keys and buttons, and AT-SPI reads what
 * a screen reader would. Every wait is for a condition, and fails the test after a long time. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    int x;
    int y;
    int width;
    int height;
} WhyRect;

typedef struct {
    /* The folder for settings and stored views; NULL for a new one. */
    const char *home;
    /* For LC_ALL; may be NULL. */
    const char *locale;
    /* A second capture for the same timeline; may be NULL. */
    const char *together_with;
    /* GTK's file chooser leaks, so leaks are not looked for. */
    bool uses_chooser;
    /* Drawing each step of an animation without a GPU is slow, so few tests ask for them. */
    bool animates;
    /* On its addresses, in bytes; 0 for none. */
    size_t memory_cap;
} WhyLaunch;

/* `path` may be NULL. Any GTK warning ends the program, and so the test. */
void why_driver_launch(const char *path, WhyLaunch launch);
void why_driver_start(const char *path);
/* Runs the program again, which must give the path to the first and end. */
void why_driver_hand_over(const char *path);
/* Sends a signal, and waits for the program to end. */
void why_driver_kill(int signal);
/* Presses keys that bring up the file chooser with that title, and gives it a path. `button` is the
 * label of the button that accepts it. */
void why_driver_choose(const char *keys, const char *title_pattern, const char *path,
                       const char *button);
/* Waits for the program to end, and checks that it ended well and printed nothing. */
void why_driver_expect_end(void);
/* The same after quitting by the keyboard. */
void why_driver_quit(void);
/* Gives the keyboard to the window whose title matches. */
void why_driver_focus(const char *title_pattern);
/* Runs xdotool with arguments split as a shell would. */
void why_driver_do(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Waits until something on screen has a name or description that matches a glob, and says where. */
WhyRect why_driver_expect(const char *pattern);
void why_driver_expect_gone(const char *pattern);
void why_driver_click(const char *pattern);
/* Waits for a capture to open, and leaves its findings. */
void why_driver_show_timeline(void);
/* The path of one of the program's files in /proc. */
char *why_driver_dup_proc_path(const char *name);
