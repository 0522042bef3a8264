/* Keeps the frame chart's controls up to date with a session. */
#include "why-frame-bar.h"

#include "why-config.h"
#include "why-frame-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED_SERIES 200

struct _WhyFrameBar {
    GtkBox parent_instance;
    GtkLabel *series_name;
    GMenu *series_menu;
    WhyFrameView *frame_view;
    WhySession *session;
};

G_DEFINE_FINAL_TYPE(WhyFrameBar, why_frame_bar, GTK_TYPE_BOX)

static char *dup_series_title(const WhyFrameSeries *series)
{
    g_autofree char *name = why_text_dup_printable(series->name, WHY_TEXT_NAME_CHARS);
    /* Translators: the name of a series of frames that the capture does not mark. */
    return series->origin == WHY_FRAMES_MARKED ? g_steal_pointer(&name)
                                               : g_strdup_printf(_("%s (inferred)"), name);
}

static void on_frames_changed(WhyFrameBar *self)
{
    const WhyFrameSeries *frames = why_session_get_frames(self->session);
    gtk_widget_set_visible(GTK_WIDGET(self), frames != NULL);
    g_autofree char *chosen = frames ? dup_series_title(frames) : g_strdup("");
    gtk_label_set_text(self->series_name, chosen);
    g_menu_remove_all(self->series_menu);
    for (uint32_t i = 0; i < MAX_LISTED_SERIES && why_session_get_series(self->session, i); i++) {
        g_autofree char *name = dup_series_title(why_session_get_series(self->session, i));
        /* In a menu, a single underscore marks a mnemonic. */
        g_autoptr(GString) label = g_string_new(NULL);
        why_text_append_doubling(label, name, '_');
        g_autofree char *action = g_strdup_printf("session.series(%u)", i);
        g_menu_append(self->series_menu, label->str, action);
    }
}

void why_frame_bar_set_session(WhyFrameBar *self, WhySession *session)
{
    self->session = g_object_ref(session);
    why_frame_view_set_session(self->frame_view, session);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(on_frames_changed), self,
                            G_CONNECT_SWAPPED);
    on_frames_changed(self);
}

static void why_frame_bar_dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), WHY_TYPE_FRAME_BAR);
    G_OBJECT_CLASS(why_frame_bar_parent_class)->dispose(object);
    g_clear_object(&WHY_FRAME_BAR(object)->session);
}

static void why_frame_bar_class_init(WhyFrameBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_frame_bar_dispose;
    g_type_ensure(WHY_TYPE_FRAME_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-frame-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, series_name);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, series_menu);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, frame_view);
}

static void why_frame_bar_init(WhyFrameBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
