/* Implements why-change-row.h. */
#include "why-change-row.h"

#include "why-config.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The slider moves in twentieths. */
#define SLIDER_STEPS 20

struct _WhyChangeRow {
    AdwBin parent_instance;
    GtkLabel *title;
    GtkLabel *unit;
    GtkWidget *keep;
    GtkWidget *remove;
    GtkRange *slider;
    GtkSpinButton *number;

    WhyExperiment *experiment;
    WhyEditKind kind;
    char *name;
    double recorded;
    /* Set while the controls follow the edit, which they must not change in turn. */
    bool updating;
};

G_DEFINE_FINAL_TYPE(WhyChangeRow, why_change_row, ADW_TYPE_BIN)

static const WhyEdit *find_edit(WhyChangeRow *self)
{
    return why_experiment_find_edit(self->experiment, self->kind, self->name);
}

static void set_value(WhyChangeRow *self, double value)
{
    const WhyEdit *edit = find_edit(self);
    /* A row whose edit was removed still commits its text when it loses the focus. */
    if (!self->updating && (edit || self->kind == WHY_EDIT_WORKERS) &&
        value != (edit ? edit->value : self->recorded))
        why_experiment_set_edit(self->experiment,
                                (WhyEdit){self->kind, self->name, .value = value});
}

static void on_number_changed(WhyChangeRow *self)
{
    const double value = gtk_spin_button_get_value(self->number);
    set_value(self, self->kind == WHY_EDIT_WORKERS ? round(value) : value);
}

static void on_slid(WhyChangeRow *self)
{
    set_value(self, round(gtk_range_get_value(self->slider) * SLIDER_STEPS) / SLIDER_STEPS);
}

/* A fixed number of digits would round a small factor to 0, which removes the name. */
static gboolean show_number(WhyChangeRow *self)
{
    g_autofree char *text = g_strdup_printf("%.7g", gtk_spin_button_get_value(self->number));
    if (strcmp(text, gtk_editable_get_text(GTK_EDITABLE(self->number))) != 0)
        gtk_editable_set_text(GTK_EDITABLE(self->number), text);
    return TRUE;
}

/* Text that is no number leaves the value as it is. GTK would make it the least. */
static int read_number(WhyChangeRow *self, double *value)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->number));
    char *end;
    *value = g_strtod(text, &end);
    if (end == text || *end || !isfinite(*value) || *value < 0)
        *value = gtk_spin_button_get_value(self->number);
    return TRUE;
}

bool why_change_row_update(WhyChangeRow *self)
{
    const WhyEdit *edit = find_edit(self);
    const double value = edit ? edit->value : self->recorded;
    self->updating = true;
    /* Setting the same value would wipe out what is being typed. */
    if (value != gtk_spin_button_get_value(self->number))
        gtk_spin_button_set_value(self->number, value);
    gtk_range_set_value(self->slider, value);
    self->updating = false;
    const bool is_trial = edit && edit->is_trial;
    if ((!is_trial && gtk_widget_has_focus(self->keep)) ||
        (!edit && gtk_widget_has_focus(self->remove)))
        why_change_row_focus(self);
    gtk_widget_set_visible(self->keep, is_trial);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "change.remove", edit != NULL);
    return edit != NULL;
}

bool why_change_row_is_of(WhyChangeRow *self, WhyEditKind kind, const char *name)
{
    return self->kind == kind && strcmp(self->name, name) == 0;
}

void why_change_row_focus(WhyChangeRow *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->number));
    gtk_editable_select_region(GTK_EDITABLE(self->number), 0, -1);
}

static void keep_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_experiment_add_name(WHY_CHANGE_ROW(widget)->experiment, WHY_CHANGE_ROW(widget)->name);
}

static void remove_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autoptr(WhyChangeRow) self = g_object_ref(WHY_CHANGE_ROW(widget));
    why_experiment_remove_edit(self->experiment, self->kind, self->name);
}

static void take_label(void *widget, char *label)
{
    gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    gtk_widget_set_tooltip_text(widget, label);
    g_free(label);
}

WhyChangeRow *why_change_row_new(WhyExperiment *experiment, WhyEditKind kind, const char *name,
                                 double recorded)
{
    WhyChangeRow *self = g_object_new(WHY_TYPE_CHANGE_ROW, NULL);
    g_autofree char *printable = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
    self->experiment = g_object_ref(experiment);
    self->kind = kind;
    self->name = g_strdup(name);
    self->recorded = recorded;
    self->updating = true;
    if (kind == WHY_EDIT_FACTOR) {
        gtk_label_set_text(self->title, printable);
        gtk_spin_button_set_range(self->number, 0, WHY_MOST_FACTOR);
        take_label(self->number, g_strdup_printf(_("Factor of %s"), printable));
        take_label(self->slider, g_strdup_printf(_("Scale %s"), printable));
        take_label(self->remove, g_strdup_printf(_("Undo the Change to %s"), printable));
    } else {
        g_autofree char *title = g_strdup_printf(_("Pool “%s”"), printable);
        gtk_label_set_text(self->title, title);
        gtk_spin_button_set_range(self->number, 1, WHY_MOST_WORKERS);
        gtk_spin_button_set_increments(self->number, 1, 4);
        gtk_widget_set_visible(GTK_WIDGET(self->slider), FALSE);
        gtk_widget_set_visible(GTK_WIDGET(self->unit), FALSE);
        take_label(self->number, g_strdup_printf(_("Workers in the Pool “%s”"), printable));
        take_label(self->remove, g_strdup_printf(_("Undo the Change to the Pool “%s”"), printable));
    }
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), printable);
    why_change_row_update(self);
    show_number(self);
    return self;
}

static void why_change_row_dispose(GObject *object)
{
    WHY_CHANGE_ROW(object)->updating = true;
    adw_bin_set_child(ADW_BIN(object), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(object), WHY_TYPE_CHANGE_ROW);
    G_OBJECT_CLASS(why_change_row_parent_class)->dispose(object);
    g_clear_object(&WHY_CHANGE_ROW(object)->experiment);
    g_clear_pointer(&WHY_CHANGE_ROW(object)->name, g_free);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyChangeRow, child)

static void why_change_row_class_init(WhyChangeRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_change_row_dispose;
    gtk_widget_class_install_action(widget_class, "change.keep", NULL, keep_activated);
    gtk_widget_class_install_action(widget_class, "change.remove", NULL, remove_activated);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-change-row.ui");
    BIND(title);
    BIND(unit);
    BIND(keep);
    BIND(remove);
    BIND(slider);
    BIND(number);
    gtk_widget_class_bind_template_callback(widget_class, on_number_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_slid);
    gtk_widget_class_bind_template_callback(widget_class, read_number);
    gtk_widget_class_bind_template_callback(widget_class, show_number);
}

static void why_change_row_init(WhyChangeRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
