/* The timeline's input: the pointer, the wheel, the touchpad and held keys. */
#include "why-timeline-private.h"

#include "why-navigation.h"
#include "why-path-commands.h"
#include "why-settings.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define WHEEL_PIXELS 60.0
#define WHEEL_ZOOM 1.35
/* A tap zooms or pans once, through its action. A key held longer than this moves smoothly. */
#define HOLD_US ((int64_t)140 * 1000)
#define ZOOM_PER_SECOND 14.0
#define WIDTHS_PER_SECOND 1.3
#define COAST_SECONDS 0.25
/* Kinetic scrolling stops below this speed, in pixels a second. */
#define SLOWEST_COAST 40

typedef enum {
    KEY_ZOOM_IN = 1 << 0,
    KEY_ZOOM_OUT = 1 << 1,
    KEY_LEFT = 1 << 2,
    KEY_RIGHT = 1 << 3
} HeldKey;

static WhyScene get_scene_at(WhyTimeline *self, double y)
{
    const WhyScene scene = why_timeline_get_scene(self);
    return why_scene_at(&scene, y);
}

static void pan_pixels(WhyTimeline *self, double pixels, bool animate)
{
    const WhyScene scene = why_timeline_get_scene(self);
    const WhyViewport from = why_session_get_state(self->session)->viewport;
    if (pixels != 0)
        why_session_move(
            self->session,
            why_viewport_pan(from, why_scene_position(&scene, WHY_NAMES_WIDTH + pixels)), animate);
}

/* Pans, and scrolls the pane that is at `y`. */
static void move_pixels(WhyTimeline *self, double dx, double dy, double y, bool animate)
{
    const WhyScene scene = get_scene_at(self, y);
    const WhyExtent pinned = why_scene_pane_extent(&scene, WHY_PANE_PINNED);
    const bool is_pinned = y >= pinned.top && y < pinned.bottom;
    pan_pixels(self, dx, animate);
    why_timeline_scroll_by(self, is_pinned ? WHY_PANE_PINNED : WHY_PANE_MAIN, dy);
}

static void stop_coasting(WhyTimeline *self)
{
    self->coast_x = self->coast_y = 0;
}

/* Starts kinetic scrolling ("coasting") after a swipe, along the swipe's main axis only. */
static void on_flung(WhyTimeline *self, double vx, double vy, GtkEventController *controller)
{
    if (gtk_event_controller_get_current_event_state(controller) &
        gtk_accelerator_get_default_mod_mask())
        return;
    self->coast_x = fabs(vx) > fabs(vy) ? vx : 0;
    self->coast_y = fabs(vx) > fabs(vy) ? 0 : vy;
    why_timeline_start_ticking(self);
}

static gboolean on_scroll(WhyTimeline *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    const GdkModifierType modifiers =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller));
    const bool wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    const double unit = wheel ? WHEEL_PIXELS : 1;
    const bool zooms_without_ctrl = wheel && self->canvas.pointer_x >= WHY_NAMES_WIDTH &&
                                    g_settings_get_boolean(why_settings_get(), "wheel-zooms");
    if (modifiers & GDK_SHIFT_MASK)
        pan_pixels(self, (dx + dy) * unit * (wheel ? 2 : 1), wheel);
    else if ((bool)(modifiers & GDK_CONTROL_MASK) != zooms_without_ctrl)
        why_timeline_zoom(self, pow(WHEEL_ZOOM, -dy * unit / WHEEL_PIXELS));
    else
        move_pixels(self, dx * unit, dy * unit, self->canvas.pointer_y, wheel);
    return GDK_EVENT_STOP;
}

static void on_pinch_begin(WhyTimeline *self)
{
    stop_coasting(self);
    self->pinched = 1;
}

static void on_pinch(WhyTimeline *self, double scale, GtkGesture *gesture)
{
    gtk_gesture_get_bounding_box_center(gesture, &self->canvas.pointer_x, &self->canvas.pointer_y);
    why_timeline_zoom(self, scale / self->pinched);
    self->pinched = scale;
}

static WhyTime time_at(const WhyScene *scene, double x)
{
    const WhyTime time =
        why_viewport_time_at(&scene->viewport, CLAMP(why_scene_position(scene, x), 0, 1));
    return CLAMP(time, 0, scene->capture->duration);
}

/* Puts the tracks between two heights into `scope`. A collapsed process stands for its tracks. */
static void choose_tracks(const WhyScene *scene, double top, double bottom, WhyScope *scope)
{
    const WhyCapture *capture = scene->capture;
    bool *chosen = g_new0(bool, capture->tracks.len + 1);
    scope->tracks = g_bytes_new_take(chosen, capture->tracks.len + 1);
    scope->with_async = true;
    for (WhyPaneId id = 0; id < WHY_PANES; id++) {
        const WhyExtent extent = why_scene_pane_extent(scene, id);
        const WhyPane *pane = why_track_list_get_pane(scene->tracks, id);
        const int64_t from = (int64_t)MAX(top, extent.top) - extent.top + scene->scroll[id];
        const int64_t to = (int64_t)MIN(bottom, extent.bottom - 1) - extent.top + scene->scroll[id];
        for (uint32_t i = why_pane_find(pane, from);
             from <= to && i < pane->len && pane->entries[i].top <= to; i++) {
            const WhyItem item = pane->entries[i].item;
            const WhyGroup *group = &capture->groups.at[item.group];
            if (item.track != WHY_NONE)
                chosen[item.track] = true;
            else if (why_track_list_has(scene->tracks, item, WHY_ITEM_COLLAPSED))
                memset(chosen + group->first_track, true, group->track_count);
        }
    }
}

static void on_drag_begin(WhyTimeline *self, double x, double y)
{
    const WhyScene scene = get_scene_at(self, y);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    stop_coasting(self);
    self->drag = WHY_DRAG_PENDING;
    self->drag_hit = why_scene_hit(&scene, x, y);
    self->drag_time = time_at(&scene, x);
    self->dragged_x = self->dragged_y = 0;
}

static void start_drag(WhyTimeline *self, GtkGestureDrag *gesture, double start_x)
{
    GdkDevice *device =
        gtk_event_controller_get_current_event_device(GTK_EVENT_CONTROLLER(gesture));
    const bool touch = device && gdk_device_get_source(device) == GDK_SOURCE_TOUCHSCREEN;
    if (touch ||
        gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) != GDK_BUTTON_PRIMARY)
        self->drag = WHY_DRAG_PAN;
    else if (start_x >= WHY_NAMES_WIDTH)
        self->drag = WHY_DRAG_RANGE;
    else if (self->drag_hit.item.group != WHY_NONE)
        self->drag = WHY_DRAG_REORDER;
    if (self->drag == WHY_DRAG_REORDER ||
        (self->drag == WHY_DRAG_RANGE && self->drag_hit.item.track != WHY_NONE))
        why_session_set_current(self->session, self->drag_hit.item);
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                    self->drag == WHY_DRAG_RANGE ? "col-resize" : "grabbing");
}

static void on_drag_update(WhyTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
    double x;
    double y;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    if (self->drag == WHY_DRAG_PENDING && hypot(dx, dy) >= DRAG_THRESHOLD)
        start_drag(self, gesture, x);

    const WhyScene scene = get_scene_at(self, y);
    if (self->drag == WHY_DRAG_PAN) {
        move_pixels(self, self->dragged_x - dx, round(self->dragged_y) - round(dy), y, false);
        self->dragged_x = dx;
        self->dragged_y = dy;
    } else if (self->drag == WHY_DRAG_RANGE) {
        const WhyTime time = time_at(&scene, x + dx);
        why_scope_clear(&self->drag_range);
        self->drag_range =
            (WhyScope){{MIN(self->drag_time, time), MAX(self->drag_time, time)}, NULL, false};
        if (self->drag_hit.item.group != WHY_NONE)
            choose_tracks(&scene, MIN(y, y + dy), MAX(y, y + dy), &self->drag_range);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void click(WhyTimeline *self, const WhyHit *hit)
{
    static const char *const name_actions[] = {
        [WHY_HIT_NAME] = "session.collapse-track",
        [WHY_HIT_PIN_BUTTON] = "session.pin-track",
        [WHY_HIT_HIDE_BUTTON] = "session.hide-track",
        [WHY_HIT_FOLD] = "session.show-hidden",
    };
    WhySession *session = self->session;
    if (hit->item.group != WHY_NONE && hit->arrow == WHY_NONE)
        why_session_set_current(session, hit->item);
    if (name_actions[hit->area])
        gtk_widget_activate_action(GTK_WIDGET(self), name_actions[hit->area], NULL);
    else if (hit->arrow < why_session_get_arrows(session)->len)
        why_go_along_arrow(session, why_session_get_arrows(session)->at[hit->arrow]);
    else if (hit->note != WHY_NONE)
        gtk_widget_activate_action(GTK_WIDGET(self), "session.edit-mark", "u", hit->note);
    else if (hit->segment != WHY_NONE)
        why_go_to_segment(session, hit->segment);
    else if (hit->state != WHY_STAMPS)
        why_fit_selection(session);
    else if (hit->slice != WHY_NONE)
        why_session_select_slice(session, hit->slice);
    else if (hit->sample != WHY_NONE)
        why_session_select_sample(session, hit->item.track, hit->sample);
    else if (hit->frame != WHY_NONE)
        why_go_to_frame(session, hit->frame);
    else
        why_session_select_range(session, NULL, WHY_NONE);
}

static void on_drag_end(WhyTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
    const unsigned button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
    const WhyDrag drag = self->drag;
    const WhyHit *hit = &self->drag_hit;
    double x;
    double y;
    gtk_gesture_drag_get_start_point(gesture, &x, &y);
    const WhyScene scene = get_scene_at(self, y);
    self->drag = WHY_DRAG_NONE;
    gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
    gtk_widget_queue_draw(GTK_WIDGET(self));

    if (drag == WHY_DRAG_RANGE && self->drag_range.range.end > self->drag_range.range.start) {
        why_session_select_range(self->session, &self->drag_range, WHY_NONE);
    } else if (drag == WHY_DRAG_REORDER) {
        const WhyItem target = why_scene_hit(&scene, 0, y + dy).item;
        if (target.group != WHY_NONE &&
            why_track_list_move(why_session_get_tracks(self->session), hit->item, target))
            why_session_tracks_changed(self->session);
    } else if (drag == WHY_DRAG_PENDING && button == GDK_BUTTON_PRIMARY) {
        /* The typical frame's path is not the one that the session can step along. */
        if (!scene.is_typical || hit->area != WHY_HIT_BAND)
            click(self, hit);
    } else if (drag == WHY_DRAG_PENDING && button == GDK_BUTTON_SECONDARY) {
        if (hit->slice != WHY_NONE)
            why_session_select_slice(self->session, hit->slice);
        else if (hit->item.group != WHY_NONE)
            why_session_set_current(self->session, hit->item);
        why_timeline_popup_menu(self, x, y);
    }
}

static void on_released(WhyTimeline *self, int presses)
{
    if (presses == 2 && self->drag_hit.slice != WHY_NONE)
        why_fit_selection(self->session);
}

void why_timeline_add_controllers(WhyTimeline *self)
{
    WhyCanvas *canvas = &self->canvas;
    GtkEventController *scroll = gtk_event_controller_scroll_new(
        GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES | GTK_EVENT_CONTROLLER_SCROLL_KINETIC);
    g_signal_connect_swapped(scroll, "scroll-begin", G_CALLBACK(stop_coasting), self);
    g_signal_connect_swapped(scroll, "decelerate", G_CALLBACK(on_flung), self);
    why_canvas_add_controller(canvas, scroll, "scroll", G_CALLBACK(on_scroll));

    GtkGesture *pinch = gtk_gesture_zoom_new();
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
    why_canvas_add_controller(canvas, pinch, "scale-changed", G_CALLBACK(on_pinch));

    why_canvas_add_controller(canvas, gtk_gesture_click_new(), "released", G_CALLBACK(on_released));
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    why_canvas_add_controller(canvas, drag, "drag-end", G_CALLBACK(on_drag_end));
}

static unsigned held_key(unsigned keyval)
{
    static const unsigned keys[] = {GDK_KEY_w, GDK_KEY_s, GDK_KEY_a, GDK_KEY_d};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (gdk_keyval_to_lower(keyval) == keys[i])
            return 1U << i;
    return 0;
}

static gboolean on_key_pressed(WhyTimeline *self, unsigned keyval, unsigned keycode,
                               GdkModifierType modifiers)
{
    const unsigned key = modifiers & gtk_accelerator_get_default_mod_mask() ? 0 : held_key(keyval);
    /* Swallows key repeat, whose actions would jolt the smooth movement. */
    if (self->held_keys & key)
        return GDK_EVENT_STOP;
    if (key) {
        self->held_since = self->held_keys ? self->held_since : g_get_monotonic_time();
        self->held_keys |= key;
        why_timeline_start_ticking(self);
    }
    return GDK_EVENT_PROPAGATE;
}

static void on_key_released(WhyTimeline *self, unsigned keyval)
{
    self->held_keys &= ~held_key(keyval);
}

static void release_keys(WhyTimeline *self)
{
    self->held_keys = 0;
}

void why_timeline_watch_keys(WhyTimeline *self, GtkWidget *scope)
{
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_object(keys, "key-pressed", G_CALLBACK(on_key_pressed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(keys, "key-released", G_CALLBACK(on_key_released), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(focus, "leave", G_CALLBACK(release_keys), self, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(scope, keys);
    gtk_widget_add_controller(scope, focus);
}

bool why_timeline_glide(WhyTimeline *self, double seconds)
{
    if (self->coast_x != 0 || self->coast_y != 0)
        move_pixels(self, self->coast_x * seconds, self->coast_y * seconds, self->canvas.pointer_y,
                    false);
    self->coast_x *= exp(-seconds / COAST_SECONDS);
    self->coast_y *= exp(-seconds / COAST_SECONDS);
    const bool coasts = hypot(self->coast_x, self->coast_y) >= SLOWEST_COAST;
    if (!coasts)
        stop_coasting(self);

    /* A key's release goes to whatever has the focus by then, so we might never see it. */
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
    if (!gtk_window_is_active(window) || GTK_IS_EDITABLE(gtk_window_get_focus(window)))
        release_keys(self);
    const unsigned keys = g_get_monotonic_time() - self->held_since < HOLD_US ? 0 : self->held_keys;
    const int zoom = (keys & KEY_ZOOM_IN ? 1 : 0) - (keys & KEY_ZOOM_OUT ? 1 : 0);
    const int pan = (keys & KEY_RIGHT ? 1 : 0) - (keys & KEY_LEFT ? 1 : 0);
    if (zoom)
        why_timeline_zoom(self, pow(ZOOM_PER_SECOND, zoom * seconds));
    if (pan)
        why_timeline_pan(self, pan * WIDTHS_PER_SECOND * seconds);
    return coasts || self->held_keys;
}
