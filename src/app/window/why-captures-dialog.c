/* The dialog that edits the offsets of a window's captures (see why-captures-dialog.h). */
#include "why-captures-dialog.h"

#include "why-canvas.h"
#include "why-config.h"
#include "why-inputs.h"

#include <glib/gi18n-lib.h>

#define OFFSET_CHARS 22

typedef struct {
    /* NULL once the capture is removed. */
    GtkWidget *widget;
    GtkEditable *offset;
    /* When the capture starts with no offset, or WHY_TIME_NONE if it has no events. */
    WhyTime start;
    WhyTime length;
} Row;

struct _WhyCapturesDialog {
    AdwWindow parent_instance;
    GtkListBox *list;
    GtkLabel *complaint;

    WhyFileList *files;
    /* One row for each file. */
    Row *rows;
    WhyFilesApplied applied;
};

G_DEFINE_FINAL_TYPE(WhyCapturesDialog, why_captures_dialog, ADW_TYPE_WINDOW)

/* An empty entry means no offset. */
static bool read_offset(const Row *row, WhyTime *offset, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(row->offset)));
    *offset = 0;
    return !*text || why_time_parse(text, offset, error);
}

static void update(WhyCapturesDialog *self)
{
    g_autoptr(GError) error = NULL;
    unsigned kept = 0;
    for (const Row *row = self->rows; row < self->rows + self->files->len; row++) {
        if (!row->widget)
            continue;
        kept++;
        const bool valid = read_offset(row, &(WhyTime){0}, error ? NULL : &error);
        why_set_css_class(GTK_WIDGET(row->offset), "error", !valid);
    }
    gtk_label_set_text(self->complaint, error ? error->message : "");
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "captures.apply", !error);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "captures.line-up", kept > 1);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "captures.remove", kept > 1);
}

static bool can_line_up(const Row *row)
{
    return row->widget && row->start != WHY_TIME_NONE;
}

/* Where the capture would lie with the offset that is typed. */
static WhyRange extent_of(const Row *row)
{
    WhyTime offset;
    const WhyTime start =
        why_time_add_saturating(row->start, read_offset(row, &offset, NULL) ? offset : 0);
    return (WhyRange){start, why_time_add_saturating(start, row->length)};
}

/* Sets offsets so that each capture which does not overlap the first capture starts when that one
 * does. If they all overlap the first already, they are all moved to its start. */
static void line_up_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyCapturesDialog *self = WHY_CAPTURES_DIALOG(widget);
    const Row *end = self->rows + self->files->len;
    const Row *first = self->rows;
    while (first < end && !can_line_up(first))
        first++;
    if (first == end)
        return;
    const WhyRange target = extent_of(first);
    bool all_overlap = true;
    for (const Row *row = first + 1; row < end; row++)
        all_overlap &= !can_line_up(row) || why_extents_meet(target, extent_of(row));
    for (const Row *row = first + 1; row < end; row++)
        if (can_line_up(row) && (all_overlap || !why_extents_meet(target, extent_of(row))))
            gtk_editable_set_text(
                row->offset,
                why_time_typed(why_time_add_saturating(target.start, -row->start)).text);
}

static void remove_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyCapturesDialog *self = WHY_CAPTURES_DIALOG(widget);
    const uint32_t index = g_variant_get_uint32(parameter);
    if (index >= self->files->len || !self->rows[index].widget)
        return;
    gtk_widget_grab_focus(gtk_window_get_default_widget(GTK_WINDOW(self)));
    /* The row's button is still handling its click, so the row is only hidden. */
    gtk_widget_set_visible(g_steal_pointer(&self->rows[index].widget), FALSE);
    update(self);
}

static void apply_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyCapturesDialog *self = WHY_CAPTURES_DIALOG(widget);
    g_autoptr(WhyFileList) files = why_file_list_new();
    bool changed = false;
    for (unsigned i = 0; i < self->files->len; i++) {
        const WhyInput *input = why_file_list_at(self->files, i);
        WhyTime offset = 0;
        if (self->rows[i].widget && read_offset(&self->rows[i], &offset, NULL))
            why_file_list_add(files, input->file, offset);
        changed |= !self->rows[i].widget || offset != input->offset;
    }
    if (changed)
        self->applied(gtk_window_get_transient_for(GTK_WINDOW(self)), files);
    gtk_window_close(GTK_WINDOW(self));
}

static void add_row(WhyCapturesDialog *self, const WhyCapture *capture, unsigned index)
{
    const WhyInput *input = why_file_list_at(self->files, index);
    const WhyRange extent = why_input_extent(capture, index);
    const bool has_events = extent.start <= extent.end;
    const char *format = why_input_source(capture, index)->format;
    g_autofree char *title = g_markup_escape_text(input->name, -1);
    g_autofree char *subtitle =
        has_events ? g_strdup_printf(_("%s, from %s to %s"), format,
                                     why_time_brief(extent.start - capture->origin).text,
                                     why_time_brief(extent.end - capture->origin).text)
                   : g_strdup(format);
    g_autofree char *markup = g_markup_escape_text(subtitle, -1);
    g_autofree char *offset_label = g_strdup_printf(_("Offset of %s"), input->name);
    g_autofree char *remove_label = g_strdup_printf(_("Remove %s"), input->name);

    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", why_time_typed(input->offset).text,
                                    "width-chars", OFFSET_CHARS, "xalign", 1.0, "valign",
                                    GTK_ALIGN_CENTER, "activates-default", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   offset_label, -1);
    g_signal_connect_object(entry, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", _("Remove"), "valign", GTK_ALIGN_CENTER, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   remove_label, -1);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "captures.remove");

    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "title-lines", 1,
                                     "subtitle", markup, "focusable", FALSE, NULL);
    adw_action_row_add_suffix(row, entry);
    adw_action_row_add_suffix(row, button);
    gtk_list_box_append(self->list, GTK_WIDGET(row));
    self->rows[index] =
        (Row){GTK_WIDGET(row), GTK_EDITABLE(entry),
              has_events ? why_time_add_saturating(extent.start, -input->offset) : WHY_TIME_NONE,
              has_events ? extent.end - extent.start : 0};
}

void why_captures_dialog_show(GtkWindow *parent, const WhyFileList *files,
                              const WhyCapture *capture, WhyFilesApplied applied)
{
    WhyCapturesDialog *self = g_object_new(WHY_TYPE_CAPTURES_DIALOG, "transient-for", parent, NULL);
    self->files = why_file_list_copy(files);
    self->rows = g_new0(Row, files->len);
    self->applied = applied;
    for (unsigned i = 0; i < files->len; i++)
        add_row(self, capture, i);
    update(self);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(GTK_WIDGET(self->rows[files->len - 1].offset));
}

static void why_captures_dialog_finalize(GObject *object)
{
    WhyCapturesDialog *self = WHY_CAPTURES_DIALOG(object);
    g_clear_pointer(&self->files, g_array_unref);
    g_free(self->rows);
    G_OBJECT_CLASS(why_captures_dialog_parent_class)->finalize(object);
}

static void why_captures_dialog_class_init(WhyCapturesDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_captures_dialog_finalize;
    gtk_widget_class_install_action(widget_class, "captures.apply", NULL, apply_activated);
    gtk_widget_class_install_action(widget_class, "captures.line-up", NULL, line_up_activated);
    gtk_widget_class_install_action(widget_class, "captures.remove", "u", remove_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-captures-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyCapturesDialog, list);
    gtk_widget_class_bind_template_child(widget_class, WhyCapturesDialog, complaint);
}

static void why_captures_dialog_init(WhyCapturesDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
