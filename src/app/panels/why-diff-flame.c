/* Gives a flame graph the words, colours and legend of a comparison. See why-diff-flame.h. */
#include "why-diff-flame.h"

#include "why-flame-view.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* The opacity of a change that may be noise, out of 255. */
#define PALE 80
#define MARGIN 8
#define KEY_WIDTH 100
#define LEAST_ROWS 6

struct _WhyDiffFlame {
    AdwBin parent_instance;
    WhyFlameView *flame;
    /* They own the tree that `view` is of. */
    WhyTableRows *rows;
    WhyCallView *view;
};

G_DEFINE_FINAL_TYPE(WhyDiffFlame, why_diff_flame, ADW_TYPE_BIN)

static unsigned chosen_signal;

static const char *const tone_titles[WHY_TONES] = {
    [WHY_TONE_SLOWER] = N_("Slower"),  [WHY_TONE_MAYBE_SLOWER] = N_("Perhaps slower"),
    [WHY_TONE_SAME] = N_("Unchanged"), [WHY_TONE_MAYBE_FASTER] = N_("Perhaps faster"),
    [WHY_TONE_FASTER] = N_("Faster"),
};

static WhyColor color_of_tone(const WhyPalette *palette, WhyTone tone)
{
    const WhyColor same = palette->dimmed;
    const WhyColor colors[WHY_TONES] = {
        [WHY_TONE_SLOWER] = palette->slower,
        [WHY_TONE_MAYBE_SLOWER] = why_color_mix(same, palette->slower, PALE),
        [WHY_TONE_SAME] = same,
        [WHY_TONE_MAYBE_FASTER] = why_color_mix(same, palette->faster, PALE),
        [WHY_TONE_FASTER] = palette->faster,
    };
    return colors[tone];
}

static WhyColor get_fill(const void *data, const WhyPalette *palette, WhyCallee callee)
{
    const WhyDiff *diff = data;
    return color_of_tone(palette, diff->tree->nodes.at[callee].tone);
}

static char *dup_name(const WhyDiff *diff, const WhyDiffNode *node)
{
    if (node->name == WHY_NONE)
        return g_strdup(diff->is_by_frame ? _("The mean frame") : _("All"));
    return node->state == WHY_PATH_RUNNING
               ? why_text_dup_printable(diff->names.at[node->name].name, WHY_TEXT_NAME_CHARS)
               : g_strdup_printf("(%s)", why_path_state_get_title(node->state));
}

/* The change is written out, so that nothing is told by colour alone. */
static char *dup_label(const void *data, WhyCallee callee)
{
    const WhyDiff *diff = data;
    const WhyDiffNode *node = &diff->tree->nodes.at[callee];
    g_autofree char *name = dup_name(diff, node);
    return node->tone == WHY_TONE_SAME
               ? g_steal_pointer(&name)
               : g_strconcat(name, "  ", why_time_signed(why_diff_node_growth(node)).text, NULL);
}

/* What the table has for a node's name, so that the two can be told apart. NULL for none. */
static char *dup_name_figures(const WhyDiff *diff, const WhyDiffNode *node)
{
    if (node->name == WHY_NONE || node->state != WHY_PATH_RUNNING)
        return NULL;
    const WhyChange *change = &diff->names.at[node->name];
    /* Translators: two changes such as "+2 ms", and a verdict such as "Noise". */
    return g_strdup_printf(_("From all callers: %s with its callees, %s in itself (%s)"),
                           why_time_signed(change->growth_with_callees).text,
                           why_time_signed(why_change_path_growth(change)).text,
                           why_change_get_title(change));
}

static char *dup_description(const void *data, WhyCallee callee)
{
    const WhyDiff *diff = data;
    const WhyDiffNode *node = &diff->tree->nodes.at[callee];
    g_autofree char *name = dup_name(diff, node);
    g_autofree char *caller =
        node->state == WHY_PATH_RUNNING
            ? g_strdup("")
            : why_text_dup_printable(diff->names.at[node->name].name, WHY_TEXT_NAME_CHARS);
    /* Translators: a word such as "Slower", two lengths of time, and their difference. */
    g_autofree char *times =
        g_strdup_printf(node->state == WHY_PATH_RUNNING
                            ? _("%s: from %s to %s (%s) here, with its callees and waits")
                            : _("%s: from %s to %s (%s) on the critical path"),
                        _(tone_titles[node->tone]), why_time_brief(node->times[WHY_OLD]).text,
                        why_time_brief(node->times[WHY_NEW]).text,
                        why_time_signed(why_diff_node_growth(node)).text);
    g_autofree char *whole = dup_name_figures(diff, node);
    return g_strconcat(caller, *caller ? " " : "", name, "\n", times, whole ? "\n" : NULL, whole,
                       NULL);
}

static void draw_legend(WhyDrawList *list, const WhyPalette *palette, WhyBox box)
{
    const int margin = MARGIN * list->scale;
    const int width = MIN((box.right - box.left - margin) / WHY_TONES, KEY_WIDTH * list->scale);
    WhyBox key = {box.left + margin, box.top + 3 * list->scale, 0, box.bottom - 3 * list->scale};
    for (WhyTone tone = 0; tone < WHY_TONES; tone++, key.left += width) {
        key.right = key.left + width - list->scale;
        why_draw_box(list, key, color_of_tone(palette, tone));
        why_draw_text(list, key, _(tone_titles[tone]), palette->text, WHY_TEXT_CENTERED);
    }
    key.left += margin;
    key.right = box.right - margin;
    why_draw_text(list, key, _("Width: mean time"), palette->faint_text, 0);
}

static const WhyFlameLook look = {dup_label, get_fill, dup_description, draw_legend};

/* The depth at which the cause changed most, or 0. */
static uint32_t find_depth_of_cause(const WhyDiff *diff)
{
    const WhyDiffTree *tree = diff->tree;
    WhyTime greatest = 0;
    uint32_t found = 0;
    for (uint32_t id = 1; id < tree->nodes.len; id++) {
        const WhyTime size = ABS(why_diff_node_growth(&tree->nodes.at[id]));
        if (tree->nodes.at[id].name == diff->cause_name && size > greatest) {
            greatest = size;
            found = id;
        }
    }
    uint32_t depth = 0;
    for (; found > 0; found = tree->calls.calls.at[found].parent)
        depth++;
    return depth;
}

bool why_diff_flame_set_rows(WhyDiffFlame *self, WhyTableRows *rows)
{
    const WhyDiff *diff = rows ? ((const WhyComparison *)rows->source)->diff : NULL;
    why_flame_view_set(self->flame, NULL, NULL);
    g_clear_pointer(&self->view, why_call_view_free);
    g_clear_pointer(&self->rows, why_table_rows_unref);
    if (diff && diff->tree) {
        self->rows = why_table_rows_ref(rows);
        self->view = why_call_view_new(&diff->tree->calls, WHY_CALLS_TOP_DOWN, WHY_NONE);
    }
    why_flame_view_set_look(self->flame, &look, diff);
    why_flame_view_set(self->flame, NULL, self->view);
    if (!self->view)
        return false;
    why_flame_view_reveal_row(self->flame, find_depth_of_cause(diff));
    return true;
}

static gboolean why_diff_flame_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(WHY_DIFF_FLAME(widget)->flame));
}

static void on_node_chosen(WhyDiffFlame *self, uint32_t node)
{
    const WhyDiff *diff = ((const WhyComparison *)self->rows->source)->diff;
    if (node > 0)
        g_signal_emit(self, chosen_signal, 0,
                      diff->tree->nodes.at[self->view->nodes.at[node].callee].name);
}

static void why_diff_flame_dispose(GObject *object)
{
    WhyDiffFlame *self = WHY_DIFF_FLAME(object);
    if (self->flame)
        why_diff_flame_set_rows(self, NULL);
    self->flame = NULL;
    G_OBJECT_CLASS(why_diff_flame_parent_class)->dispose(object);
}

static void why_diff_flame_class_init(WhyDiffFlameClass *class)
{
    G_OBJECT_CLASS(class)->dispose = why_diff_flame_dispose;
    GTK_WIDGET_CLASS(class)->grab_focus = why_diff_flame_grab_focus;
    chosen_signal = g_signal_new("chosen", WHY_TYPE_DIFF_FLAME, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_diff_flame_init(WhyDiffFlame *self)
{
    self->flame =
        g_object_new(WHY_TYPE_FLAME_VIEW, "hexpand", TRUE, "vexpand", TRUE, "height-request",
                     LEAST_ROWS * WHY_FLAME_ROW_HEIGHT + WHY_FLAME_LEGEND_HEIGHT, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->flame), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Flame graph of the changes"),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   _("The critical paths of both captures, as wide as their mean "
                                     "time. The arrow keys go from call to call."),
                                   -1);
    g_signal_connect_swapped(self->flame, "chosen", G_CALLBACK(on_node_chosen), self);
    GtkWidget *bar =
        gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, why_flame_view_get_adjustment(self->flame));
    gtk_widget_add_css_class(bar, "timeline-scrollbar");
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->flame));
    gtk_box_append(GTK_BOX(box), bar);
    adw_bin_set_child(ADW_BIN(self), box);
}
