/* Adds, edits and removes marks (see why-note-editor.h). A mark is a WhyNote. */
#include "why-note-editor.h"

#include "why-config.h"
#include "why-navigation.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

struct _WhyNoteEditor {
    GtkPopover parent_instance;
    GtkEditable *entry;

    WhySession *session;
    WhyTimeline *timeline;
    /* The removed marks, the latest last. Each is a WhyNotes of one note. */
    GPtrArray *removed;
    /* A list of one note: the note being edited. NULL while the program fills the entry, so that
     * on_typed() ignores that change. */
    WhyNotes *edited;
};

G_DEFINE_FINAL_TYPE(WhyNoteEditor, why_note_editor, GTK_TYPE_POPOVER)

/* Applies why_notes_replace() to the session, and returns the new note's index. */
static uint32_t replace_note(WhyNoteEditor *self, uint32_t index, const WhyNote *note)
{
    g_autoptr(WhyNotes) notes =
        why_notes_replace(why_session_get_notes(self->session), index, note);
    why_session_set_notes(self->session, notes);
    return note ? why_notes_find(notes, note) : WHY_NONE;
}

/* Each keystroke goes straight into the session, so that there is no draft to lose. */
static void on_typed(WhyNoteEditor *self)
{
    g_autoptr(WhyNotes) former = g_steal_pointer(&self->edited);
    if (!former)
        return;
    self->edited =
        why_notes_new(&(WhyNote){former->at->range, gtk_editable_get_text(self->entry)}, 1);
    const uint32_t index = why_notes_find(why_session_get_notes(self->session), former->at);
    why_session_set_note(self->session, replace_note(self, index, self->edited->at));
}

static void on_closed(WhyNoteEditor *self)
{
    g_clear_pointer(&self->edited, why_notes_unref);
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

static void show_editor(WhyNoteEditor *self, uint32_t index)
{
    const WhyScene scene = why_timeline_get_scene(self->timeline);
    const WhyNote *note = &scene.notes->at[index];
    const WhyViewport *viewport = &why_session_get_state(self->session)->viewport;
    const double position =
        why_viewport_position(viewport, why_note_range(scene.capture, note).start);
    graphene_point_t tip = {(float)why_scene_x(&scene, CLAMP(position, 0, 1)),
                            (float)why_scene_band_extent(&scene, WHY_BAND_NOTES).bottom};
    if (gtk_widget_compute_point(GTK_WIDGET(self->timeline),
                                 gtk_widget_get_parent(GTK_WIDGET(self)), &tip, &tip))
        gtk_popover_set_pointing_to(GTK_POPOVER(self),
                                    &(GdkRectangle){(int)tip.x, (int)tip.y, 1, 1});
    g_clear_pointer(&self->edited, why_notes_unref);
    gtk_editable_set_text(self->entry, note->text);
    self->edited = why_notes_new(note, 1);
    why_session_set_note(self->session, index);
    gtk_popover_popup(GTK_POPOVER(self));
    gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->entry));
    gtk_editable_set_position(self->entry, -1);
}

void why_note_editor_edit(WhyNoteEditor *self, uint32_t note)
{
    if (note >= why_session_get_notes(self->session)->len)
        return;
    why_go_to_note(self->session, note);
    show_editor(self, note);
}

/* The range that a new mark would get, on the capture's clock: the selection's, or else the time
 * under the pointer. */
static WhyRange range_to_mark(WhyNoteEditor *self)
{
    const WhyCapture *capture = why_session_get_capture(self->session);
    const WhyViewState *state = why_session_get_state(self->session);
    const WhyTime time =
        state->log_line != WHY_NONE ? capture->log.at[state->log_line].time
        : state->sample != WHY_NONE
            ? capture->tracks.at[state->current.track].counter->samples[state->sample].time
            : why_timeline_get_pointed_time(self->timeline);
    const WhyRange range =
        state->slice != WHY_NONE ? why_slice_range(capture, state->slice)
        : state->has_range && state->log_line == WHY_NONE && state->sample == WHY_NONE
            ? state->range.range
            : (WhyRange){time, time};
    return (WhyRange){range.start + capture->origin, range.end + capture->origin};
}

static uint32_t find_note_with_range(const WhyNotes *notes, WhyRange range)
{
    for (uint32_t i = 0; i < notes->len; i++)
        if (notes->at[i].range.start == range.start && notes->at[i].range.end == range.end)
            return i;
    return WHY_NONE;
}

/* The mark that the user went to or just wrote, or else one that covers exactly the selection. */
static uint32_t find_selected(WhyNoteEditor *self)
{
    const uint32_t note = why_session_get_note(self->session);
    return note != WHY_NONE
               ? note
               : find_note_with_range(why_session_get_notes(self->session), range_to_mark(self));
}

/* Whether the current mark was reached by going to it, which selects its range unless it lies
 * outside the capture. Otherwise the user has only just written it, and marking again should start
 * a new mark at the pointer. */
static bool has_gone_to_note(WhySession *session)
{
    const uint32_t note = why_session_get_note(session);
    return note != WHY_NONE && (why_session_get_state(session)->has_range ||
                                !why_note_is_inside(why_session_get_capture(session),
                                                    &why_session_get_notes(session)->at[note]));
}

void why_note_editor_mark(WhyNoteEditor *self)
{
    const WhyRange range = range_to_mark(self);
    const uint32_t note = has_gone_to_note(self->session)
                              ? why_session_get_note(self->session)
                              : find_note_with_range(why_session_get_notes(self->session), range);
    show_editor(self,
                note != WHY_NONE ? note : replace_note(self, WHY_NONE, &(WhyNote){range, ""}));
}

void why_note_editor_step(WhyNoteEditor *self, int direction)
{
    const WhyNotes *notes = why_session_get_notes(self->session);
    const uint32_t selected = find_selected(self);
    const WhyTime here = range_to_mark(self).start;
    const uint32_t after = WHY_BISECT(i, 0, notes->len, notes->at[i].range.start >= here);
    const uint32_t next = selected != WHY_NONE ? selected + direction
                          : direction < 0      ? after - 1
                                               : after;
    if (notes->len > 0)
        why_go_to_note(self->session, (next + notes->len) % notes->len);
}

bool why_note_editor_remove(WhyNoteEditor *self)
{
    const uint32_t note = find_selected(self);
    gtk_popover_popdown(GTK_POPOVER(self));
    if (note == WHY_NONE) {
        why_session_notice(self->session, _("Select a mark first"));
        return false;
    }
    g_ptr_array_add(self->removed,
                    why_notes_new(&why_session_get_notes(self->session)->at[note], 1));
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
    replace_note(self, note, NULL);
    return true;
}

void why_note_editor_restore(WhyNoteEditor *self)
{
    g_autoptr(WhyNotes) last = self->removed->len > 0
                                   ? g_ptr_array_steal_index(self->removed, self->removed->len - 1)
                                   : NULL;
    if (last)
        why_go_to_note(self->session, replace_note(self, WHY_NONE, last->at));
}

WhyNoteEditor *why_note_editor_new(WhySession *session, WhyTimeline *timeline)
{
    WhyNoteEditor *self = g_object_new(WHY_TYPE_NOTE_EDITOR, NULL);
    self->session = g_object_ref(session);
    self->timeline = timeline;
    return self;
}

static void why_note_editor_finalize(GObject *object)
{
    WhyNoteEditor *self = WHY_NOTE_EDITOR(object);
    g_clear_object(&self->session);
    g_clear_pointer(&self->edited, why_notes_unref);
    g_ptr_array_unref(self->removed);
    G_OBJECT_CLASS(why_note_editor_parent_class)->finalize(object);
}

static void why_note_editor_class_init(WhyNoteEditorClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = why_note_editor_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-note-editor.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyNoteEditor, entry);
    gtk_widget_class_bind_template_callback(widget_class, on_typed);
    gtk_widget_class_bind_template_callback(widget_class, on_closed);
    gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
}

static void why_note_editor_init(WhyNoteEditor *self)
{
    self->removed = g_ptr_array_new_with_free_func((GDestroyNotify)why_notes_unref);
    gtk_widget_init_template(GTK_WIDGET(self));
}
