/* Reads the widgets on the screen through AT-SPI, as a screen reader does. */
#pragma once

#include <gio/gio.h>

/* A widget as it was when the screen was read. Its texts may be NULL. */
typedef struct {
    GVariant *address;
    char *name;
    char *description;
    /* Of WhyAccessible. */
    GPtrArray *children;
} WhyAccessible;

WhyAccessible *why_accessible_read_screen(void);
void why_accessible_free(void *widget);
/* Calls a method of org.a11y.atspi.`interface`. Gives the first value of the reply, or NULL if the
 * widget has gone. */
GVariant *why_accessible_ask(const WhyAccessible *widget, const char *interface, const char *method,
                             GVariant *arguments);
/* Returns once the program's main loop has answered. One thread at a time may call it. */
void why_accessible_ping(void);
