/* Implements the menu of arrow kinds and its toggle actions (see why-arrow-menu.h). */
#include "why-arrow-menu.h"

#include "why-arrow-legend.h"
#include "why-canvas.h"
#include "why-paint.h"

#include <glib/gi18n-lib.h>

typedef enum { NEEDS_NOTHING, NEEDS_TASKS, NEEDS_GPU, NEEDS_STATES } ToggleNeed;

/* There is a toggle for each WhyArrowKind, and these two follow. */
enum { ALL_DEPTHS = WHY_ARROW_KINDS, ALL_EDGES, TOGGLES };

static const struct {
    const char *action;
    const char *label;
    ToggleNeed need;
} toggles[TOGGLES] = {
    [WHY_ARROW_PREREQUISITE] = {"prerequisite-arrows", N_("_Prerequisites"), NEEDS_TASKS},
    [WHY_ARROW_SUBSEQUENT] = {"subsequent-arrows", N_("_Subsequents"), NEEDS_TASKS},
    [WHY_ARROW_PARENT] = {"parent-arrows", N_("Pa_rent Tasks"), NEEDS_TASKS},
    [WHY_ARROW_NESTED] = {"nested-arrows", N_("_Nested Tasks"), NEEDS_TASKS},
    [WHY_ARROW_STAGE] = {"stage-arrows", N_("The Task’s _Own Stages"), NEEDS_TASKS},
    [WHY_ARROW_LAUNCH] = {"launch-arrows", N_("_Launched Tasks"), NEEDS_TASKS},
    [WHY_ARROW_AWAITED] = {"awaited-arrows", N_("A_waited Tasks"), NEEDS_TASKS},
    [WHY_ARROW_FLOW] = {"flow-arrows", N_("_Flows"), NEEDS_NOTHING},
    [WHY_ARROW_SUBMIT] = {"submit-arrows", N_("GPU S_ubmits"), NEEDS_GPU},
    [WHY_ARROW_FENCE] = {"fence-arrows", N_("GPU F_ences"), NEEDS_GPU},
    [WHY_ARROW_WAKEUP] = {"wakeup-arrows", N_("Wa_ke-ups"), NEEDS_STATES},
    [ALL_DEPTHS] = {"all-depths", N_("Relatives to Any _Depth"), NEEDS_TASKS},
    [ALL_EDGES] = {"all-flows", N_("_All Flows, Submits and Fences in View"), NEEDS_NOTHING},
};

static void on_toggled(GSimpleAction *action, GVariant *state, WhySession *session)
{
    const unsigned toggle = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(action), "toggle"));
    const bool on = g_variant_get_boolean(state);
    WhyArrowChoice choice = why_session_get_arrow_choice(session);
    if (toggle == ALL_DEPTHS)
        choice.all_depths = on;
    else if (toggle == ALL_EDGES)
        choice.all_edges = on;
    else
        choice.hidden = on ? choice.hidden & ~(1U << toggle) : choice.hidden | 1U << toggle;
    g_simple_action_set_state(action, state);
    why_session_set_arrow_choice(session, choice);
}

static void draw_sample(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *data)
{
    WhyCanvas *canvas = data;
    const WhyArrowKind kind = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(area), "toggle"));
    why_draw_list_reset(canvas->list, 1);
    why_draw_sample(canvas->list, (WhyBox){0, 0, width - 2, height},
                    why_arrow_look(&canvas->palette, kind));
    why_vector_paint(canvas->list, NULL, cr);
}

static void free_canvas(void *canvas)
{
    why_canvas_clear(canvas);
    g_free(canvas);
}

static GtkWidget *build_sample(WhyArrowKind kind)
{
    GtkWidget *area =
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", WHY_ARROW_SAMPLE_WIDTH + 12,
                     "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    WhyCanvas *canvas = g_new(WhyCanvas, 1);
    why_canvas_init(canvas, area);
    g_object_set_data(G_OBJECT(area), "toggle", GUINT_TO_POINTER(kind));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw_sample, canvas, free_canvas);
    return area;
}

static void add_row(GtkGrid *grid, unsigned toggle)
{
    const bool is_kind = toggle < WHY_ARROW_KINDS;
    const int row = (int)toggle + !is_kind;
    g_autofree char *action = g_strconcat("session.", toggles[toggle].action, NULL);
    GtkWidget *check = gtk_check_button_new_with_mnemonic(_(toggles[toggle].label));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(check), action);
    gtk_widget_set_hexpand(check, TRUE);
    gtk_grid_attach(grid, check, 0, row, is_kind ? 1 : 2, 1);
    if (is_kind)
        gtk_grid_attach(grid, build_sample(toggle), 1, row, 1, 1);
}

/* As in a menu, a mnemonic needs no Alt. */
static void use_bare_mnemonics(GtkWidget *popover)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(popover);
    for (unsigned i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_SHORTCUT_CONTROLLER(controller))
            gtk_shortcut_controller_set_mnemonics_modifiers(GTK_SHORTCUT_CONTROLLER(controller), 0);
    }
}

void why_arrow_menu_install(GtkMenuButton *button, GActionMap *actions, WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const bool met[] = {true, capture->tasks.list.len > 0, capture->queues.len > 0,
                        capture->thread_spans.len > 0};
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "margin-end", 6, NULL);
    gtk_grid_attach(grid,
                    g_object_new(GTK_TYPE_SEPARATOR, "margin-top", 4, "margin-bottom", 4, NULL), 0,
                    WHY_ARROW_KINDS, 2, 1);

    for (unsigned toggle = 0; toggle < TOGGLES; toggle++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            toggles[toggle].action, NULL, g_variant_new_boolean(toggle < WHY_ARROW_KINDS));
        g_object_set_data(G_OBJECT(action), "toggle", GUINT_TO_POINTER(toggle));
        g_signal_connect_object(action, "change-state", G_CALLBACK(on_toggled), session, 0);
        g_action_map_add_action(actions, G_ACTION(action));
        if (met[toggles[toggle].need])
            add_row(grid, toggle);
    }

    GtkWidget *popover =
        g_object_new(GTK_TYPE_POPOVER, "child", grid, "halign", GTK_ALIGN_END, NULL);
    use_bare_mnemonics(popover);
    gtk_menu_button_set_popover(button, popover);
}
