/* The timeline widget's drawing, scrollbars and animation. Input is in why-timeline-input.c. */
#include "why-timeline-private.h"

#include "why-compat.h"
#include "why-hit-text.h"
#include "why-layout.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The animation's time constant: in this time the view covers about two thirds of the way that
 * remains to its target. */
#define ANIMATION_SECONDS 0.045
#define LONGEST_FRAME_SECONDS 0.1
#define MIN_HEIGHT 120
/* How much stays in sight above and below a row that is scrolled to. */
#define REVEAL_MARGIN ((int64_t)2 * WHY_ROW_HEIGHT)

G_DEFINE_FINAL_TYPE(WhyTimeline, why_timeline, GTK_TYPE_WIDGET)

static int64_t clamp_scroll(const WhyScene *scene, WhyPaneId pane, int64_t scroll)
{
    const WhyExtent extent = why_scene_pane_extent(scene, pane);
    return MAX(MIN(scroll, why_track_list_get_pane(scene->tracks, pane)->height -
                               (extent.bottom - extent.top)),
               0);
}

WhyScene why_timeline_get_scene(WhyTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    WhySession *session = self->session;
    const WhyViewState *state = why_session_get_state(session);
    WhyScene scene = why_scene_make(why_session_get_capture(session),
                                    why_session_get_tracks(session), &self->canvas.palette,
                                    gtk_widget_get_width(widget), gtk_widget_get_height(widget));
    scene.viewport = self->shown;
    scene.scale = gtk_widget_get_scale_factor(widget);
    scene.frames = why_session_get_frames(session);
    scene.budget = why_session_get_budget(session);
    scene.norm = why_session_get_norm(session);
    scene.selected_range = self->drag == WHY_DRAG_RANGE ? &self->drag_range
                           : state->has_range           ? &state->range
                                                        : NULL;
    scene.highlighted = why_session_get_highlighted(session);
    scene.selected_slice = state->slice;
    scene.selected_sample = state->sample;
    scene.current = state->current;
    scene.selected_task = state->task;
    scene.path = why_session_get_path(session);
    scene.spotlight = why_session_get_spotlight(session);
    scene.shows_typical = why_session_shows_typical(session);
    scene.notes = why_session_get_notes(session);
    scene.selected_interval = why_session_get_interval(session);
    scene.selected_log_line =
        state->log_line == WHY_NONE ? NULL : &scene.capture->log.at[state->log_line];
    /* While an interval of the path is selected, the selection's arrows would hide the path's. */
    scene.arrows = scene.selected_interval == WHY_NONE ? why_session_get_arrows(session) : NULL;
    scene.arrow_choice = why_session_get_arrow_choice(session);
    for (WhyPaneId pane = 0; pane < WHY_PANES; pane++)
        scene.scroll[pane] = clamp_scroll(&scene, pane, state->scroll[pane]);
    const WhyScene pointed = why_scene_at(&scene, self->canvas.pointer_y);
    if (self->drag <= WHY_DRAG_PENDING)
        scene.hover = why_scene_hit(&pointed, self->canvas.pointer_x, self->canvas.pointer_y);
    return scene;
}

WhyTime why_timeline_get_pointed_time(WhyTimeline *self)
{
    const WhyScene scene = why_timeline_get_scene(self);
    const WhyTime time = why_viewport_time_at(
        &scene.viewport, self->canvas.pointer_x >= WHY_NAMES_WIDTH
                             ? why_scene_position(&scene, self->canvas.pointer_x)
                             : 0.5);
    return CLAMP(time, 0, scene.capture->duration);
}

static void why_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WhyTimeline *self = WHY_TIMELINE(widget);
    const WhyScene scene = why_timeline_get_scene(self);
    why_layout(&scene, self->canvas.list);
    why_canvas_snapshot(&self->canvas, snapshot);
}

static void sync_adjustments(WhyTimeline *self)
{
    const WhyScene scene = why_timeline_get_scene(self);
    const WhyExtent extent = why_scene_pane_extent(&scene, WHY_PANE_MAIN);
    const WhyViewport *viewport = &why_session_get_state(self->session)->viewport;
    const double page = extent.bottom - extent.top;
    const double start = (double)viewport->start;
    self->syncing_adjustments = true;
    gtk_adjustment_configure(
        self->adjustments[GTK_ORIENTATION_VERTICAL], (double)scene.scroll[WHY_PANE_MAIN], 0,
        MAX((double)why_track_list_get_pane(scene.tracks, WHY_PANE_MAIN)->height, page),
        WHY_ROW_HEIGHT, page, page);
    gtk_adjustment_configure(self->adjustments[GTK_ORIENTATION_HORIZONTAL], start, MIN(start, 0),
                             MAX(start + viewport->span, (double)scene.capture->duration),
                             viewport->span / 10, viewport->span, viewport->span);
    self->syncing_adjustments = false;
}

static void on_adjusted(WhyTimeline *self, GtkAdjustment *adjustment)
{
    if (self->syncing_adjustments)
        return;
    const double value = gtk_adjustment_get_value(adjustment);
    const WhyViewport viewport = why_session_get_state(self->session)->viewport;
    if (adjustment == self->adjustments[GTK_ORIENTATION_VERTICAL])
        why_session_scroll(self->session, WHY_PANE_MAIN, (int64_t)value);
    else
        why_session_move(
            self->session,
            why_viewport_pan(viewport, (value - (double)viewport.start) / viewport.span), false);
}

static bool has_arrived(WhyTimeline *self, const WhyViewport *target)
{
    const double pixel = 1.0 / MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1);
    const double offset =
        why_viewport_position(target, self->shown.start) + self->shown.fraction / target->span;
    return fabs(offset) < pixel && fabs(self->shown.span / target->span - 1) < pixel;
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *data)
{
    WhyTimeline *self = WHY_TIMELINE(widget);
    const int64_t now = g_get_monotonic_time();
    const double seconds =
        MIN((double)(now - self->last_frame_time) / G_USEC_PER_SEC, LONGEST_FRAME_SECONDS);
    self->last_frame_time = now;
    const bool input_continues = why_timeline_glide(self, seconds);

    const WhyViewport *target = &why_session_get_state(self->session)->viewport;
    self->shown = why_viewport_blend(self->shown, *target, 1 - exp(-seconds / ANIMATION_SECONDS));
    gtk_widget_queue_draw(widget);
    if (input_continues || !has_arrived(self, target))
        return G_SOURCE_CONTINUE;
    self->shown = *target;
    self->tick = 0;
    return G_SOURCE_REMOVE;
}

void why_timeline_start_ticking(WhyTimeline *self)
{
    if (self->tick)
        return;
    self->last_frame_time = g_get_monotonic_time();
    self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, NULL, NULL);
}

static void on_view_changed(WhyTimeline *self, gboolean animate)
{
    const WhyViewport *target = &why_session_get_state(self->session)->viewport;
    gboolean animations_wanted;
    g_object_get(gtk_widget_get_settings(GTK_WIDGET(self)), "gtk-enable-animations",
                 &animations_wanted, NULL);
    if (animate && animations_wanted && !has_arrived(self, target))
        why_timeline_start_ticking(self);
    else
        self->shown = *target;
    sync_adjustments(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Appends in words what the spotlight shows. */
static void describe_spotlight(const WhyScene *scene, char **text)
{
    const WhySpotlight *spotlight = scene->spotlight;
    GString *more = g_string_new(*text);
    for (uint32_t i = 0; i < spotlight->culprit_count; i++)
        g_string_append_printf(g_string_append_c(more, '\n'), _("Marked: %s"),
                               spotlight->culprits[i].label);
    if (scene->shows_typical) {
        const WhyShortText length =
            why_time_brief(why_subject_duration(spotlight->typical->subject));
        g_string_append_c(more, '\n');
        if (spotlight->typical_frame == WHY_NONE)
            g_string_append_printf(more, _("Below: a typical one, %s"), length.text);
        else
            g_string_append_printf(more, _("Below: typical frame %u, %s"), spotlight->typical_frame,
                                   length.text);
    }
    g_free(*text);
    *text = g_string_free(more, FALSE);
}

static void describe_selection(WhyTimeline *self)
{
    const WhyScene scene = why_timeline_get_scene(self);
    const WhyViewState *state = why_session_get_state(self->session);
    g_autofree char *markup = why_selection_dup_markup(&scene, state->frame);
    g_autofree char *text = NULL;
    pango_parse_markup(markup ? markup : "", -1, 0, NULL, &text, NULL, NULL);
    if (scene.spotlight && state->slice == WHY_NONE && state->task == WHY_NONE)
        describe_spotlight(&scene, &text);
    if (g_strcmp0(text, self->description) == 0)
        return;
    why_describe(GTK_WIDGET(self), text);
    g_free(self->description);
    self->description = g_steal_pointer(&text);
}

void why_timeline_scroll_by(WhyTimeline *self, WhyPaneId pane, double pixels)
{
    const WhyScene scene = why_timeline_get_scene(self);
    why_session_scroll(self->session, pane,
                       clamp_scroll(&scene, pane, scene.scroll[pane] + llround(pixels)));
}

static void on_reveal(WhyTimeline *self, WhyGroupId group, WhyTrackId track, WhySliceId slice)
{
    WhyScene scene = why_timeline_get_scene(self);
    /* Where a sampled function hangs depends on the view, which may be on its way. */
    scene.viewport = why_session_get_state(self->session)->viewport;
    WhyPaneId pane;
    const WhyEntry *entry = why_track_list_locate(scene.tracks, (WhyItem){group, track}, &pane);
    if (!entry)
        return;
    const WhyExtent extent = why_scene_pane_extent(&scene, pane);
    const int64_t height = extent.bottom - extent.top;
    int64_t top = entry->top - scene.scroll[pane];
    if (track != WHY_NONE && why_scene_slice_top(&scene, track, slice, &pane, &top))
        top -= extent.top + WHY_TRACK_PADDING;
    const int sticky_height =
        track == WHY_NONE ? 0 : why_scene_uncovered_extent(&scene, pane).top - extent.top;
    if (top >= sticky_height && top + WHY_ROW_HEIGHT + WHY_TRACK_PADDING <= height)
        return;
    /* A row just outside the view is scrolled just into sight. A row further away is centred. */
    int64_t wanted = height / 2;
    if (top > -REVEAL_MARGIN && top < height + REVEAL_MARGIN)
        wanted =
            top < sticky_height ? MIN(REVEAL_MARGIN, wanted) : MAX(height - REVEAL_MARGIN, wanted);
    why_timeline_scroll_by(self, pane, (double)(top - wanted));
}

static gboolean why_timeline_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                           GtkTooltip *tooltip)
{
    WhyTimeline *self = WHY_TIMELINE(widget);
    const WhyScene whole = why_timeline_get_scene(self);
    const WhyScene scene = why_scene_at(&whole, y);
    g_autofree char *markup = keyboard ? NULL : why_hit_dup_markup(&scene, &scene.hover);
    why_canvas_fill_tooltip(tooltip, markup, x, y);
    return markup != NULL;
}

void why_timeline_zoom(WhyTimeline *self, double factor)
{
    const WhyScene scene = why_timeline_get_scene(self);
    const WhyViewport viewport = why_session_get_state(self->session)->viewport;
    double anchor = 0.5;
    if (self->canvas.pointer_x >= WHY_NAMES_WIDTH) {
        anchor = why_scene_position(&scene, self->canvas.pointer_x);
    } else if (scene.selected_slice != WHY_NONE) {
        const WhyRange range = why_slice_range(scene.capture, scene.selected_slice);
        const double middle =
            why_viewport_position(&viewport, range.start + (range.end - range.start) / 2);
        anchor = middle >= 0 && middle <= 1 ? middle : anchor;
    }
    why_session_move(self->session,
                     why_viewport_zoom(viewport, factor, anchor, scene.capture->duration), true);
}

void why_timeline_pan(WhyTimeline *self, double distance)
{
    why_session_move(self->session,
                     why_viewport_pan(why_session_get_state(self->session)->viewport, distance),
                     true);
}

void why_timeline_popup_menu(WhyTimeline *self, double x, double y)
{
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

void why_timeline_show_menu(WhyTimeline *self)
{
    why_timeline_popup_menu(self, WHY_NAMES_WIDTH, WHY_RULER_HEIGHT);
}

static void why_timeline_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WhyTimeline *self = WHY_TIMELINE(widget);
    sync_adjustments(self);
    gtk_popover_present(GTK_POPOVER(self->menu));
}

static void why_timeline_dispose(GObject *object)
{
    WhyTimeline *self = WHY_TIMELINE(object);
    g_clear_pointer(&self->menu, gtk_widget_unparent);
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    G_OBJECT_CLASS(why_timeline_parent_class)->dispose(object);
}

static void why_timeline_finalize(GObject *object)
{
    WhyTimeline *self = WHY_TIMELINE(object);
    g_clear_object(&self->session);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_VERTICAL]);
    why_scope_clear(&self->drag_range);
    g_free(self->description);
    why_canvas_clear(&self->canvas);
    G_OBJECT_CLASS(why_timeline_parent_class)->finalize(object);
}

static void why_timeline_class_init(WhyTimelineClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_timeline_dispose;
    G_OBJECT_CLASS(class)->finalize = why_timeline_finalize;
    widget_class->snapshot = why_timeline_snapshot;
    widget_class->size_allocate = why_timeline_size_allocate;
    widget_class->query_tooltip = why_timeline_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void why_timeline_init(WhyTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    why_canvas_init(&self->canvas, widget);
    why_canvas_follow_pointer(&self->canvas);
    for (size_t i = 0; i < G_N_ELEMENTS(self->adjustments); i++) {
        self->adjustments[i] = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
        g_signal_connect_object(self->adjustments[i], "value-changed", G_CALLBACK(on_adjusted),
                                self, G_CONNECT_SWAPPED);
    }
    gtk_widget_set_focusable(widget, TRUE);
    gtk_widget_set_size_request(widget, WHY_NAMES_WIDTH + MIN_HEIGHT, MIN_HEIGHT);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Timeline"), -1);
    why_timeline_add_controllers(self);
}

void why_timeline_set_session(WhyTimeline *self, WhySession *session, GMenuModel *context_menu)
{
    self->session = g_object_ref(session);
    self->shown = why_session_get_state(session)->viewport;
    self->menu = gtk_popover_menu_new_from_model(context_menu);
    gtk_popover_set_has_arrow(GTK_POPOVER(self->menu), FALSE);
    gtk_widget_set_halign(self->menu, GTK_ALIGN_START);
    gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
    g_signal_connect_swapped(session, "view-changed", G_CALLBACK(on_view_changed), self);
    g_signal_connect_swapped(session, "selection-changed", G_CALLBACK(describe_selection), self);
    g_signal_connect_swapped(session, "tracks-changed", G_CALLBACK(describe_selection), self);
    describe_selection(self);
    g_signal_connect_swapped(session, "reveal", G_CALLBACK(on_reveal), self);
}

GtkAdjustment *why_timeline_get_adjustment(WhyTimeline *self, GtkOrientation orientation)
{
    return self->adjustments[orientation];
}
