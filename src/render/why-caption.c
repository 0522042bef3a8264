/* Writes the markup of why-caption.h. */
#include "why-caption.h"

#include "why-frame-chart.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Marks come from a file, and these keep them from making a picture that cannot be drawn. */
#define MAX_MARKS 100
#define MAX_MARK_CHARS 4000
#define NO_BREAK_SPACE "\u00a0"

/* One line of the legend. Its title is written with its first entry. */
typedef struct {
    GString *markup;
    const char *title;
} Group;

static void append_text(GString *markup, const char *text)
{
    g_autofree char *printable = why_text_dup_printable(text, SIZE_MAX);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(markup, escaped);
}

static void begin_line(GString *markup)
{
    g_string_append(markup, markup->len > 0 ? "\n" : "");
}

static void append_heading(GString *markup, const char *heading)
{
    begin_line(markup);
    g_string_append(markup, "<b>");
    append_text(markup, heading);
    g_string_append(markup, "</b>");
}

static void add_entry(Group *group, const char *symbol, WhyColor color, const char *name)
{
    if (group->title)
        append_heading(group->markup, g_steal_pointer(&group->title));
    g_string_append_printf(
        group->markup,
        "    <span allow_breaks='false'><span color='#%06x' size='larger'>%s</span>" NO_BREAK_SPACE,
        color & 0xffffff, symbol);
    append_text(group->markup, name);
    g_string_append(group->markup, "</span>");
}

static void add_frames(GString *markup, const WhyScene *scene, WhyRange view)
{
    const WhyPalette *palette = scene->palette;
    const char *const names[] = {_("Not late"), _("Over budget"), _("Hitch"), _("Long hitch")};
    bool is_shown[G_N_ELEMENTS(names)] = {0};
    bool shows_dropped = false;
    for (uint32_t i = 0; i < scene->frames->len; i++) {
        const WhyFrame *frame = &scene->frames->frames[i];
        if (frame->start >= view.end || frame->end <= view.start)
            continue;
        is_shown[why_norm_judge(&scene->norm, scene->frames, scene->budget, i)] = true;
        shows_dropped |= frame->status == WHY_FRAME_DROPPED;
    }
    g_autofree char *title = scene->budget > 0 ? g_strdup_printf(_("Frames, with a budget of %s"),
                                                                 why_time_brief(scene->budget).text)
                                               : g_strdup(_("Frames"));
    Group group = {markup, title};
    for (WhyLateness k = 0; k < G_N_ELEMENTS(names); k++)
        if (is_shown[k])
            add_entry(&group, "■", why_lateness_color(palette, k), names[k]);
    if (shows_dropped)
        add_entry(&group, "■", why_dropped_color(palette), _("Dropped"));
}

static void add_path(GString *markup, const WhyScene *scene, WhyRange view)
{
    const WhyInterval *intervals = scene->path->intervals.at;
    bool is_shown[WHY_PATH_STATES] = {0};
    bool changes_track = false;
    for (size_t i = 0; i < scene->path->intervals.len; i++) {
        if (intervals[i].range.start >= view.end || intervals[i].range.end <= view.start)
            continue;
        is_shown[intervals[i].state] = true;
        changes_track |= i > 0 && intervals[i].range.start >= view.start &&
                         intervals[i].track != intervals[i - 1].track;
    }
    Group group = {markup, _("Critical path")};
    for (int state = 0; state < WHY_PATH_STATES; state++)
        if (is_shown[state])
            add_entry(&group, "■", scene->palette->states[state],
                      why_path_state_get_title((WhyPathState)state));
    if (changes_track)
        add_entry(&group, "↓", scene->palette->arrow, _("Goes on in another track"));
}

static bool tracks_have_color(const WhyScene *scene, const WhyDrawList *list, WhyColor color)
{
    const int top = why_scene_pane_extent(scene, WHY_PANE_PINNED).top * scene->scale;
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        if (shape->kind != WHY_SHAPE_STRIP || shape->box.top < top)
            continue;
        for (uint32_t k = 0; k < shape->span_count; k++)
            if (list->spans.at[shape->first_span + k].color == color)
                return true;
    }
    return false;
}

static bool has_marker(const WhyDrawList *list, WhyColor color)
{
    for (size_t i = 0; i < list->shapes.len; i++)
        if (list->shapes.at[i].kind == WHY_SHAPE_MARKER && list->shapes.at[i].color == color)
            return true;
    return false;
}

static bool has_tag(const WhyDrawList *list, WhyColor color)
{
    for (size_t i = 0; i < list->shapes.len; i++) {
        const WhyShape *shape = &list->shapes.at[i];
        if (shape->kind == WHY_SHAPE_TEXT && shape->text_style & WHY_TEXT_TAG &&
            shape->color == color)
            return true;
    }
    return false;
}

static void add_tracks(GString *markup, const WhyScene *scene, const WhyDrawList *list)
{
    const WhyPalette *palette = scene->palette;
    const char *const colorings[] = {_("Slices are coloured by name"),
                                     _("Slices are coloured by category"),
                                     _("Slices are coloured by thread")};
    /* A thread that sleeps is left blank. */
    const char *const tints[WHY_TINTS] = {[WHY_TINT_WAITING] = _("Waiting"),
                                          [WHY_TINT_RUNNING] = _("Running"),
                                          [WHY_TINT_RUNNABLE] = _("Waiting for a CPU"),
                                          [WHY_TINT_UNINTERRUPTIBLE] = _("Uninterruptible sleep")};
    Group group = {markup, NULL};
    append_heading(markup, _("Tracks"));
    g_string_append(markup, "    ");
    append_text(markup, colorings[palette->coloring]);
    for (int tint = 0; tint < WHY_TINTS; tint++)
        if (tints[tint] && tracks_have_color(scene, list, palette->tints[tint]))
            add_entry(&group, "■", palette->tints[tint], tints[tint]);
    if (has_marker(list, palette->gpu))
        add_entry(&group, "▲", palette->gpu, _("Vsync"));
    if (scene->spotlight && has_tag(list, why_culprit_color(palette, scene->spotlight)))
        add_entry(&group, "□", why_culprit_color(palette, scene->spotlight),
                  why_spotlight_get_title(scene->spotlight));
    if (scene->path)
        add_entry(&group, "■", palette->dimmed, _("Faded: off the critical path"));
    if (scene->highlighted)
        add_entry(&group, "■", palette->dimmed, _("Not among the matches"));
}

static void add_marks(GString *markup, const WhyScene *scene, WhyRange view)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->notes->len; i++) {
        const WhyRange range = why_note_range(scene->capture, &scene->notes->at[i]);
        if (range.start > view.end || range.end < view.start || ++count > MAX_MARKS)
            continue;
        const WhyShortText start = why_time_exact(range.start);
        g_autofree char *heading =
            range.end > range.start
                /* Translators: a time, and a length of time. */
                ? g_strdup_printf(_("Mark at %s, for %s"), start.text,
                                  why_time_brief(range.end - range.start).text)
                : g_strdup_printf(_("Mark at %s"), start.text);
        g_string_append_printf(markup, "\n<span color='#%06x' weight='bold'>",
                               scene->palette->note & 0xffffff);
        append_text(markup, heading);
        g_string_append(markup, "</span>    ");
        g_autofree char *line = g_strdelimit(g_strdup(scene->notes->at[i].text), "\n", ' ');
        g_autofree char *text = why_text_dup_printable(line, MAX_MARK_CHARS);
        append_text(markup, text);
    }
    if (count <= MAX_MARKS)
        return;
    count -= MAX_MARKS;
    g_autofree char *rest = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%u more mark", "%u more marks", count), count);
    append_heading(markup, rest);
}

WhyCaption why_caption_new(const WhyScene *scene, const WhyDrawList *list, const char *title,
                           const char *sentence)
{
    GString *head = g_string_new(NULL);
    append_heading(head, title);
    if (sentence)
        append_text(g_string_append_c(head, '\n'), sentence);
    if (!scene)
        return (WhyCaption){g_string_free(head, FALSE), NULL};

    const WhyRange view = why_viewport_range(&scene->viewport);
    GString *foot = g_string_new(NULL);
    if (scene->frames)
        add_frames(foot, scene, view);
    if (scene->path)
        add_path(foot, scene, view);
    add_tracks(foot, scene, list);
    if (scene->notes)
        add_marks(foot, scene, view);
    return (WhyCaption){g_string_free(head, FALSE), g_string_free(foot, FALSE)};
}

void why_caption_clear(WhyCaption *caption)
{
    g_clear_pointer(&caption->head, g_free);
    g_clear_pointer(&caption->foot, g_free);
}
