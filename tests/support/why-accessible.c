/* A question for each widget would take most of a window test's time. So the program lists in one
 * answer all widgets that were ever asked about, and only the gaps in that list are asked for. */
#include "why-accessible.h"

#include <stdbool.h>
#include <stdint.h>

#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define ROOT "/org/a11y/atspi/accessible/root"
/* A table keeps far more rows alive than it shows. */
#define MAX_CHILDREN 80

typedef struct {
    GVariant *address;
    const char *name;
    const char *description;
    int32_t index;
    int32_t child_count;
    /* Of Listed: those that name this as their parent. */
    GPtrArray *children;
    const char *parent;
    uint32_t role;
} Listed;

/* While the screen is read: the program's list by path, the widgets that have only an address so
 * far, and the number of questions under way. */
static GHashTable *listing;
static GQueue unread;
static unsigned unanswered;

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

/* The first value of the reply, or NULL if there is none. */
static GVariant *call(GVariant *address, const char *interface, const char *method,
                      GVariant *arguments)
{
    const char *owner;
    const char *path;
    g_variant_get(address, "(&s&o)", &owner, &path);
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_sync(get_accessibility_bus(), owner, path, interface, method,
                                    arguments, NULL, 0, -1, NULL, NULL);
    return reply ? g_variant_get_child_value(reply, 0) : NULL;
}

GVariant *why_accessible_ask(const WhyAccessible *widget, const char *interface, const char *method,
                             GVariant *arguments)
{
    g_autofree char *name = g_strconcat("org.a11y.atspi.", interface, NULL);
    return call(widget->address, name, method, arguments);
}

static GVariant *new_root(void)
{
    return g_variant_ref_sink(g_variant_new("(so)", "org.a11y.atspi.Registry", ROOT));
}

void why_accessible_ping(void)
{
    /* Asking the registry each time would add its delays to the program's. */
    static GVariant *application;
    g_autoptr(GVariant) role = application ? call(application, ACCESSIBLE, "GetRole", NULL) : NULL;
    if (role)
        return;
    g_autoptr(GVariant) root = new_root();
    g_clear_pointer(&application, g_variant_unref);
    application = call(root, ACCESSIBLE, "GetChildAtIndex", g_variant_new("(i)", 0));
    role = call(application, ACCESSIBLE, "GetRole", NULL);
    g_assert_nonnull(role);
}

static void free_listed(void *data)
{
    Listed *listed = data;
    g_variant_unref(listed->address);
    g_ptr_array_unref(listed->children);
    g_free(listed);
}

/* The listing borrows its texts from `items`. */
static void fill_listing(GVariant *items)
{
    for (size_t i = 0; i < g_variant_n_children(items); i++) {
        Listed *listed = g_new0(Listed, 1);
        const char *path;
        g_variant_get_child(items, i, "(@(so)@(so)(&s&o)ii@as&su&s@au)", &listed->address, NULL,
                            NULL, &listed->parent, &listed->index, &listed->child_count, NULL,
                            &listed->name, &listed->role, &listed->description, NULL);
        listed->children = g_ptr_array_new();
        g_variant_get_child(listed->address, 1, "&o", &path);
        g_hash_table_replace(listing, (char *)path, listed);
    }
    /* It is listed as if it had no windows. */
    g_hash_table_remove(listing, ROOT);
    g_autoptr(GList) all = g_hash_table_get_values(listing);
    for (const GList *each = all; each; each = each->next) {
        Listed *listed = each->data;
        const Listed *parent = g_hash_table_lookup(listing, listed->parent);
        if (parent)
            g_ptr_array_add(parent->children, listed);
    }
}

static int compare_indices(const void *a, const void *b)
{
    return (*(const Listed *const *)a)->index - (*(const Listed *const *)b)->index;
}

/* The list does not say which widgets are hidden, so one could pass for a sibling that has taken
 * its place. That does not happen in the parts of a table, a button or a scroll bar. */
static bool lists_all_children(const Listed *listed)
{
    enum { COLUMN_HEADER = 10, BUTTON = 43, SCROLL_BAR = 48, CELL = 56, ROW = 90 };
    if (listed->role != COLUMN_HEADER && listed->role != BUTTON && listed->role != SCROLL_BAR &&
        listed->role != CELL && listed->role != ROW)
        return false;
    g_ptr_array_sort(listed->children, compare_indices);
    for (unsigned i = 0; i < listed->children->len; i++)
        if (((const Listed *)listed->children->pdata[i])->index != (int32_t)i)
            return false;
    return (int32_t)listed->children->len == listed->child_count;
}

void why_accessible_free(void *widget)
{
    WhyAccessible *self = widget;
    g_variant_unref(self->address);
    g_free(self->name);
    g_free(self->description);
    g_ptr_array_unref(self->children);
    g_free(self);
}

static WhyAccessible *new_widget(GVariant *address)
{
    WhyAccessible *widget = g_new0(WhyAccessible, 1);
    widget->address = address;
    widget->children = g_ptr_array_new_with_free_func(why_accessible_free);
    return widget;
}

/* Questions go out together. One at a time, each would wake three processes. */
static void send_question(WhyAccessible *widget, const char *interface, const char *method,
                          GVariant *arguments, GAsyncReadyCallback on_answer)
{
    const char *owner;
    const char *path;
    g_variant_get(widget->address, "(&s&o)", &owner, &path);
    unanswered++;
    g_dbus_connection_call(get_accessibility_bus(), owner, path, interface, method, arguments, NULL,
                           0, -1, NULL, on_answer, widget);
}

static GVariant *take_answer(GAsyncResult *result)
{
    unanswered--;
    g_autoptr(GVariant) reply =
        g_dbus_connection_call_finish(get_accessibility_bus(), result, NULL);
    return reply ? g_variant_get_child_value(reply, 0) : NULL;
}

static void add_child(WhyAccessible *parent, GVariant *address)
{
    if (parent->children->len == MAX_CHILDREN)
        return;
    WhyAccessible *child = new_widget(g_variant_ref(address));
    g_ptr_array_add(parent->children, child);
    g_queue_push_tail(&unread, child);
}

static void on_children(GObject *bus, GAsyncResult *result, void *parent)
{
    g_autoptr(GVariant) children = take_answer(result);
    for (size_t i = 0; children && i < g_variant_n_children(children); i++) {
        g_autoptr(GVariant) address = g_variant_get_child_value(children, i);
        add_child(parent, address);
    }
}

static void on_properties(GObject *bus, GAsyncResult *result, void *data)
{
    WhyAccessible *widget = data;
    g_autoptr(GVariant) properties = take_answer(result);
    if (!properties)
        return;
    int32_t count = -1;
    g_variant_lookup(properties, "Name", "s", &widget->name);
    g_variant_lookup(properties, "Description", "s", &widget->description);
    g_variant_lookup(properties, "ChildCount", "i", &count);
    if (count != 0)
        send_question(widget, ACCESSIBLE, "GetChildren", NULL, on_children);
}

static void read_widget(WhyAccessible *widget)
{
    const char *path;
    g_variant_get_child(widget->address, 1, "&o", &path);
    const Listed *listed = g_hash_table_lookup(listing, path);
    if (!listed) {
        send_question(widget, "org.freedesktop.DBus.Properties", "GetAll",
                      g_variant_new("(s)", ACCESSIBLE), on_properties);
        return;
    }
    widget->name = g_strdup(listed->name);
    widget->description = g_strdup(listed->description);
    if (listed->child_count == 0)
        return;
    if (lists_all_children(listed))
        for (unsigned i = 0; i < listed->children->len; i++)
            add_child(widget, ((const Listed *)listed->children->pdata[i])->address);
    else
        send_question(widget, ACCESSIBLE, "GetChildren", NULL, on_children);
}

static void read_application(WhyAccessible *screen, GVariant *address)
{
    const char *owner;
    g_variant_get_child(address, 0, "&s", &owner);
    g_autoptr(GVariant) cache =
        g_variant_ref_sink(g_variant_new("(so)", owner, "/org/a11y/atspi/cache"));
    g_autoptr(GVariant) items = call(cache, "org.a11y.atspi.Cache", "GetItems", NULL);
    listing = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_listed);
    if (items)
        fill_listing(items);
    add_child(screen, address);
    while (unread.length > 0 || unanswered > 0)
        if (unread.length > 0)
            read_widget(g_queue_pop_head(&unread));
        else
            g_main_context_iteration(NULL, TRUE);
    g_clear_pointer(&listing, g_hash_table_unref);
}

WhyAccessible *why_accessible_read_screen(void)
{
    WhyAccessible *screen = new_widget(new_root());
    g_autoptr(GVariant) applications = call(screen->address, ACCESSIBLE, "GetChildren", NULL);
    for (size_t i = 0; applications && i < g_variant_n_children(applications); i++) {
        g_autoptr(GVariant) address = g_variant_get_child_value(applications, i);
        read_application(screen, address);
    }
    return screen;
}
