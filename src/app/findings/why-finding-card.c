/* Builds the card of why-finding-card.h, and the widget that paints its picture. */
#include "why-finding-card.h"

#include "why-canvas.h"
#include "why-finding-chart.h"
#include "why-text.h"
#include "why-wrapping.h"

#include <glib/gi18n-lib.h>

#define LEAST_PICTURE_WIDTH 380

G_DECLARE_FINAL_TYPE(WhyFindingPicture, why_finding_picture, WHY, FINDING_PICTURE, GtkWidget)

struct _WhyFindingPicture {
    GtkWidget parent_instance;
    WhyCanvas canvas;
    WhyFindingChart chart;
    /* What the chart points into. */
    WhyFindings *findings;
    WhySharedFrames *frames;
};

G_DEFINE_FINAL_TYPE(WhyFindingPicture, why_finding_picture, GTK_TYPE_WIDGET)

static void why_finding_picture_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyFindingPicture *self = WHY_FINDING_PICTURE(widget);
    self->chart.width = gtk_widget_get_width(widget);
    self->chart.height = gtk_widget_get_height(widget);
    self->chart.scale = gtk_widget_get_scale_factor(widget);
    why_finding_chart_layout(&self->chart, self->canvas.list);
    why_canvas_snapshot(&self->canvas, snapshot);
}

static void why_finding_picture_finalize(GObject *object)
{
    WhyFindingPicture *self = WHY_FINDING_PICTURE(object);
    why_canvas_clear(&self->canvas);
    why_findings_unref(self->findings);
    why_shared_frames_unref(self->frames);
    G_OBJECT_CLASS(why_finding_picture_parent_class)->finalize(object);
}

static void why_finding_picture_class_init(WhyFindingPictureClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_finding_picture_finalize;
    widget_class->snapshot = why_finding_picture_snapshot;
    gtk_widget_class_set_css_name(widget_class, "evidence");
    /* The card's sentence says all that the picture shows. */
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void why_finding_picture_init(WhyFindingPicture *self)
{
    why_canvas_init(&self->canvas, GTK_WIDGET(self));
}

static GtkWidget *new_picture(WhySession *session, const WhyFinding *finding, int height)
{
    WhyFindingPicture *self = g_object_new(why_finding_picture_get_type(), "width-request",
                                           LEAST_PICTURE_WIDTH, "height-request", height, "valign",
                                           GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    self->findings = why_findings_ref(why_session_get_findings(session));
    self->frames = why_session_ref_frames(session);
    self->chart =
        (WhyFindingChart){self->findings, finding, why_session_get_frames(session),
                          why_session_get_budget(session), .palette = &self->canvas.palette};
    if (finding->kind == WHY_FINDING_BOUND
            ? self->chart.series->len > 2
            : finding->kind == WHY_FINDING_HITCH && finding->shares.usual_duration > 0)
        gtk_widget_set_tooltip_text(GTK_WIDGET(self), why_usual_get_definition());
    return GTK_WIDGET(self);
}

static const char *get_headline(const WhyFinding *finding, const WhyFrameSeries *series)
{
    const WhyShares *shares = &finding->shares;
    if (finding->kind == WHY_FINDING_BLIND)
        return _("What the capture cannot show");
    if (finding->kind == WHY_FINDING_BOUND && (finding->lost == 0 || shares->is_spread))
        return series->len > 2 ? _("The usual frame") : _("The longest frame");
    if (shares->duration == 0)
        return _("Lesser causes");
    return shares->len == 0 || shares->is_spread ? _("No single cause") : shares->at[0].name;
}

static char *dup_headline(WhySession *session, const WhyFinding *finding)
{
    const char *headline = get_headline(finding, why_session_get_frames(session));
    g_autofree char *rank = why_text_dup_printable(
        why_capture_text(why_session_get_capture(session), finding->rank), WHY_TEXT_NAME_CHARS);
    return *rank ? g_strdup_printf(_("%s on %s"), headline, rank) : g_strdup(headline);
}

/* Such as "Hitch · 28 ms lost". */
static char *dup_tag(const WhyCapture *capture, const WhyFinding *finding)
{
    const WhyShortText time = why_time_brief(finding->lost);
    if (finding->kind == WHY_FINDING_SPAN)
        return g_strjoin(" · ",
                         why_span_kind_get_title(capture->spans.at[finding->example.number].kind),
                         time.text, NULL);
    g_autofree char *lost = finding->lost > 0 ? g_strdup_printf(_("%s lost"), time.text) : NULL;
    return g_strjoin(" · ", why_finding_kind_get_title(finding->kind), lost, NULL);
}

static GtkLabel *add_label(GtkWidget *box, const char *text, const char *css_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL);
    gtk_widget_add_css_class(label, css_class);
    gtk_box_append(GTK_BOX(box), label);
    return GTK_LABEL(label);
}

GtkWidget *why_finding_card_new(WhySession *session, unsigned index)
{
    const WhyFinding *finding =
        &g_array_index(why_session_get_findings(session)->list, WhyFinding, index);
    g_autofree char *tag = dup_tag(why_session_get_capture(session), finding);
    GtkWidget *head = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
    gtk_label_set_xalign(add_label(head, why_text_count(index + 1).text, "finding-number"), 0.5F);
    g_autofree char *headline = dup_headline(session, finding);
    gtk_label_set_ellipsize(add_label(head, headline, "finding-headline"), PANGO_ELLIPSIZE_END);
    add_label(head, tag, "finding-tag");

    GtkWidget *words = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
    gtk_box_append(GTK_BOX(words), head);
    GtkLabel *sentence = add_label(words, finding->sentence, "finding-sentence");
    gtk_label_set_wrap(sentence, TRUE);
    why_label_break_names(sentence);

    GtkWidget *halves = g_object_new(GTK_TYPE_BOX, "spacing", 20, "homogeneous", TRUE, NULL);
    gtk_box_append(GTK_BOX(halves), words);
    const int height = why_finding_chart_measure(finding);
    if (height > 0)
        gtk_box_append(GTK_BOX(halves), new_picture(session, finding, height));

    GtkWidget *card = g_object_new(GTK_TYPE_BUTTON, "child", halves, NULL);
    gtk_widget_add_css_class(card, "card");
    gtk_widget_add_css_class(card, "finding");
    gtk_accessible_update_property(GTK_ACCESSIBLE(card), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   finding->sentence, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, tag, -1);
    return card;
}
