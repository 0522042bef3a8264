/* Implements the overlaid message of why-toast.h. It stays while the pointer is over it. */
#include "why-toast.h"

#include "why-compat.h"
#include "why-config.h"
#include "why-wrapping.h"

struct _WhyToast {
    AdwBin parent_instance;
    GtkLabel *label;
    GtkButton *button;
    GtkEventControllerMotion *pointer;
    const char *action;
    unsigned timer;
};

G_DEFINE_FINAL_TYPE(WhyToast, why_toast, ADW_TYPE_BIN)

static void dismiss(WhyToast *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

static gboolean on_timeout(void *data)
{
    WhyToast *self = data;
    if (gtk_event_controller_motion_contains_pointer(self->pointer))
        return G_SOURCE_CONTINUE;
    dismiss(self);
    return G_SOURCE_REMOVE;
}

/* Dismisses first, because the action may show the next message. */
static void on_clicked(WhyToast *self)
{
    dismiss(self);
    gtk_widget_activate_action(GTK_WIDGET(self), self->action, NULL);
}

void why_toast_show(WhyToast *self, const char *text, unsigned seconds, const char *button,
                    const char *action)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    self->timer = g_timeout_add_seconds(seconds, on_timeout, self);
    self->action = action;
    gtk_label_set_text(self->label, text);
    g_object_set(self->button, "label", button ? button : "", "visible", button != NULL, NULL);
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    why_announce(GTK_WIDGET(self), text);
}

static void why_toast_dispose(GObject *object)
{
    g_clear_handle_id(&WHY_TOAST(object)->timer, g_source_remove);
    G_OBJECT_CLASS(why_toast_parent_class)->dispose(object);
}

static void why_toast_class_init(WhyToastClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_toast_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-toast.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyToast, label);
    gtk_widget_class_bind_template_child(widget_class, WhyToast, button);
    gtk_widget_class_bind_template_child(widget_class, WhyToast, pointer);
    gtk_widget_class_bind_template_callback(widget_class, dismiss);
    gtk_widget_class_bind_template_callback(widget_class, on_clicked);
    gtk_widget_class_set_css_name(widget_class, "toast");
}

static void why_toast_init(WhyToast *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    why_label_break_names(self->label);
}
