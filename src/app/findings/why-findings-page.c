/* Fills the page of why-findings-page.h with cards, and takes its keys. */
#include "why-findings-page.h"

#include "why-canvas.h"
#include "why-config.h"
#include "why-finding-card.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define FIRST_CARDS 4

struct _WhyFindingsPage {
    AdwBin parent_instance;
    GtkLabel *headline;
    GtkLabel *summary;
    GtkWidget *next_worst;
    GtkWidget *cards;
    GtkButton *more;
    GtkLabel *note;
    WhySession *session;
    /* The cards, in the order of the findings. */
    GPtrArray *shown;
};

G_DEFINE_FINAL_TYPE(WhyFindingsPage, why_findings_page, ADW_TYPE_BIN)

static gboolean choose(WhyFindingsPage *self, unsigned index)
{
    const WhyFindings *findings = why_session_get_findings(self->session);
    if (findings && index < findings->list->len)
        why_session_choose_finding(self->session,
                                   &g_array_index(findings->list, WhyFinding, index));
    return TRUE;
}

static void on_card_clicked(WhyFindingsPage *self, GtkWidget *card)
{
    unsigned index;
    if (g_ptr_array_find(self->shown, card, &index))
        choose(self, index);
}

static gboolean on_digit(GtkWidget *widget, GVariant *index, void *unused)
{
    return choose(WHY_FINDINGS_PAGE(widget), g_variant_get_uint32(index));
}

static void show_cards(WhyFindingsPage *self, unsigned count)
{
    const WhyFindings *findings = why_session_get_findings(self->session);
    const unsigned all = findings ? findings->list->len : 0;
    /* One card takes hardly more room than the button that would hide it. */
    while (self->shown->len < (all - 1 <= count ? all : MIN(count, all))) {
        GtkWidget *card = why_finding_card_new(self->session, self->shown->len);
        g_signal_connect_swapped(card, "clicked", G_CALLBACK(on_card_clicked), self);
        gtk_box_append(GTK_BOX(self->cards), card);
        g_ptr_array_add(self->shown, card);
    }
    const unsigned rest = all - self->shown->len;
    g_autofree char *label =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "Show %u More", "Show %u More", rest), rest);
    gtk_button_set_label(self->more, label);
    gtk_widget_set_visible(GTK_WIDGET(self->more), rest > 0);
}

static void show_more(WhyFindingsPage *self)
{
    const unsigned first = self->shown->len;
    show_cards(self, G_MAXUINT);
    if (first < self->shown->len)
        gtk_widget_grab_focus(self->shown->pdata[first]);
}

static char *dup_headline(WhySession *session)
{
    const WhyFindings *findings = why_session_get_findings(session);
    if (!findings)
        return g_strdup(why_session_get_findings_failure(session)
                            ? _("No Findings")
                            : _("Working out where the time went…"));
    const WhyFinding *first = &g_array_index(findings->list, WhyFinding, 0);
    const WhyFrameSeries *series = why_session_get_frames(session);
    if (first->kind == WHY_FINDING_SPAN)
        return why_question_dup_title(why_session_get_capture(session), &first->example);
    if (!series)
        return g_strdup(_("Nothing to explain"));
    if (first->kind == WHY_FINDING_TREND)
        return g_strdup(_("Frames get slower"));
    if (first->kind == WHY_FINDING_BOUND && first->lost > 0)
        return g_strdup(_("The usual frame misses its budget"));
    const size_t count = findings->hitches->list.len;
    if (count == 0)
        return g_strdup(_("No frame stands out"));
    /* Translators: two counts of frames. */
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s of %s frames is slow", "%s of %s frames are slow", count),
        why_text_count(count).text, why_text_count(series->len).text);
}

static char *dup_summary(WhySession *session)
{
    const WhyFrameSeries *series = why_session_get_frames(session);
    const WhyShortText length = why_time_brief(why_session_get_capture(session)->duration);
    if (!series)
        return g_strdup_printf(_("%s recorded, with no frames"), length.text);
    const WhyTime budget = why_session_get_budget(session);
    g_autofree char *name = why_text_dup_printable(series->name, WHY_TEXT_NAME_CHARS);
    g_autofree char *times =
        g_strdup_printf(_("%s recorded · worst frame %s"), length.text,
                        why_time_brief(why_frame_duration(&series->frames[series->worst])).text);
    g_autofree char *limit =
        budget > 0 ? g_strdup_printf(_("budget %s"), why_time_brief(budget).text) : NULL;
    return g_strjoin(" · ", name, times, limit, NULL);
}

static void update(WhyFindingsPage *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    WhySession *session = self->session;
    const WhyFrameSeries *series = why_session_get_frames(session);
    const bool had_focus = gtk_widget_get_state_flags(widget) & GTK_STATE_FLAG_FOCUS_WITHIN;
    /* The keys must keep working while there are no cards. */
    gtk_widget_set_focusable(widget, TRUE);
    if (had_focus)
        GTK_WIDGET_CLASS(why_findings_page_parent_class)->grab_focus(widget);
    while (self->shown->len > 0)
        gtk_box_remove(GTK_BOX(self->cards), g_ptr_array_steal_index(self->shown, 0));
    show_cards(self, FIRST_CARDS);
    if (had_focus)
        gtk_widget_grab_focus(widget);
    gtk_widget_set_focusable(widget, self->shown->len == 0);

    const char *failure = why_session_get_findings_failure(session);
    g_autofree char *headline = dup_headline(session);
    g_autofree char *summary = dup_summary(session);
    g_autofree char *inference =
        series ? why_series_dup_inference_note(why_session_get_capture(session), series) : NULL;
    gtk_label_set_text(self->headline, headline);
    why_set_css_class(GTK_WIDGET(self->headline), "dim-label", self->shown->len == 0);
    gtk_label_set_text(self->summary, summary);
    g_autofree char *note = g_strjoin(
        " ", _("Click a card, or press its number, to see it in the timeline."), inference, NULL);
    gtk_label_set_text(self->note, failure ? failure : self->shown->len > 0 ? note : "");
    gtk_widget_set_visible(self->next_worst, series != NULL);
}

void why_findings_page_set_session(WhyFindingsPage *self, WhySession *session)
{
    self->session = g_object_ref(session);
    g_signal_connect_object(session, "findings-changed", G_CALLBACK(update), self,
                            G_CONNECT_SWAPPED);
    update(self);
}

/* Coming back, the focus is on the card that was left. */
static gboolean why_findings_page_grab_focus(GtkWidget *widget)
{
    WhyFindingsPage *self = WHY_FINDINGS_PAGE(widget);
    if (self->shown->len == 0)
        return GTK_WIDGET_CLASS(why_findings_page_parent_class)->grab_focus(widget);
    const WhyFindings *findings = why_session_get_findings(self->session);
    const WhyFinding *chosen = why_session_get_chosen_finding(self->session);
    const size_t index =
        chosen ? (size_t)(chosen - &g_array_index(findings->list, WhyFinding, 0)) : 0;
    return gtk_widget_grab_focus(self->shown->pdata[index < self->shown->len ? index : 0]);
}

static void why_findings_page_finalize(GObject *object)
{
    WhyFindingsPage *self = WHY_FINDINGS_PAGE(object);
    g_ptr_array_unref(self->shown);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(why_findings_page_parent_class)->finalize(object);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyFindingsPage, child)

static void why_findings_page_class_init(WhyFindingsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_findings_page_finalize;
    widget_class->grab_focus = why_findings_page_grab_focus;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-findings-page.ui");
    BIND(headline);
    BIND(summary);
    BIND(next_worst);
    BIND(cards);
    BIND(more);
    BIND(note);
    gtk_widget_class_bind_template_callback(widget_class, show_more);
    for (unsigned i = 0; i < 9; i++) {
        gtk_widget_class_add_binding(widget_class, GDK_KEY_1 + i, 0, on_digit, "u", i);
        gtk_widget_class_add_binding(widget_class, GDK_KEY_KP_1 + i, 0, on_digit, "u", i);
    }
}

static void why_findings_page_init(WhyFindingsPage *self)
{
    self->shown = g_ptr_array_new();
    gtk_widget_init_template(GTK_WIDGET(self));
}
