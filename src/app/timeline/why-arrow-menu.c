/* Implements the menu of arrow kinds and its toggle actions (see why-arrow-menu.h). */
#include "why-arrow-menu.h"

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

void why_arrow_menu_install(GtkMenuButton *button, GActionMap *actions, WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const bool met[] = {true, capture->tasks.list.len > 0, capture->queues.len > 0,
                        capture->thread_spans.len > 0};
    g_autoptr(GMenu) kinds = g_menu_new();
    g_autoptr(GMenu) reach = g_menu_new();

    for (unsigned toggle = 0; toggle < TOGGLES; toggle++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            toggles[toggle].action, NULL, g_variant_new_boolean(toggle < WHY_ARROW_KINDS));
        g_object_set_data(G_OBJECT(action), "toggle", GUINT_TO_POINTER(toggle));
        g_signal_connect_object(action, "change-state", G_CALLBACK(on_toggled), session, 0);
        g_action_map_add_action(actions, G_ACTION(action));

        g_autofree char *name = g_strconcat("session.", toggles[toggle].action, NULL);
        if (met[toggles[toggle].need])
            g_menu_append(toggle < WHY_ARROW_KINDS ? kinds : reach, _(toggles[toggle].label), name);
    }

    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append_section(menu, _("Arrows"), G_MENU_MODEL(kinds));
    g_menu_append_section(menu, NULL, G_MENU_MODEL(reach));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}
