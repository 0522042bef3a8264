/* Shortens names and lists parts, for why-name-text.h. */
#include "why-name-text.h"

#include "why-symbols.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A longer detail is a description and no name, and is left out. */
#define MAX_DETAIL_CHARS 60

char *why_text_dup_short_name(const WhyCapture *capture, WhyStr name)
{
    g_autofree char *bounded = g_strndup(why_capture_text(capture, name), WHY_TEXT_EXAMINED_LEN);
    g_autofree char *text =
        why_function_name_is_missing(bounded) ? g_strdup(bounded) : why_symbol_dup_short(bounded);
    return why_text_dup_printable(*text ? text : _("(no name)"), WHY_SHORT_NAME_CHARS);
}

/* A long path or URL is told by its file's name. */
static char *dup_short_detail(const WhyCapture *capture, WhyStr detail)
{
    g_autofree char *text = g_strndup(why_capture_text(capture, detail), WHY_TEXT_EXAMINED_LEN);
    if (!g_path_is_absolute(text) && (!strstr(text, "://") || strchr(text, ' ')))
        return why_text_dup_short_name(capture, detail);
    if (strlen(text) > MAX_DETAIL_CHARS) {
        text[strcspn(text, "?#")] = '\0';
        why_text_replace(&text, g_path_get_basename(text));
    }
    return why_text_dup_printable(text, WHY_SHORT_NAME_CHARS);
}

char *why_node_name_dup_short(const WhyCapture *capture, WhyNodeName name)
{
    if (name.detail == WHY_NONE)
        return why_text_dup_printable(why_capture_text(capture, name.key), WHY_SHORT_NAME_CHARS);
    g_autofree char *key = why_text_dup_short_name(capture, name.key);
    g_autofree char *detail =
        name.detail == WHY_STR_EMPTY ? NULL : dup_short_detail(capture, name.detail);
    return detail && g_utf8_strlen(detail, -1) <= MAX_DETAIL_CHARS
               ? g_strconcat(key, " · ", detail, NULL)
               : g_steal_pointer(&key);
}

char *why_track_dup_short(const WhyCapture *capture, WhyTrackId track, WhyTrackId beside)
{
    const char *label = why_group_source_label(capture, capture->tracks.at[track].group);
    const char *own = why_track_name(capture, track);
    /* Translators: the name of a thread. */
    g_autofree char *name = capture->tracks.at[track].is_main
                                ? g_strdup_printf(_("%s (main thread)"), own)
                                : g_strdup(own);
    const bool is_elsewhere =
        label && why_track_source(capture, track) != why_track_source(capture, beside);
    g_autofree char *text = is_elsewhere ? g_strconcat(label, " · ", name, NULL) : g_strdup(name);
    return why_text_dup_printable(text, WHY_SHORT_NAME_CHARS);
}

/* An anonymous function is known by its place in a file. */
static char *dup_anonymous(const WhyCapture *capture, const WhyFunction *function)
{
    g_autofree char *base = g_path_get_basename(why_capture_text(capture, function->file));
    g_autofree char *place = why_text_dup_printable(base, WHY_SHORT_NAME_CHARS);
    return g_strdup_printf(_("the function at %s:%u"), place, function->line);
}

bool why_node_is_nameless(const WhyTree *tree, const WhyNode *node)
{
    return node->function && !why_code_is_service(node->code) && node->code != WHY_CODE_DISPATCH &&
           why_function_name_is_missing(why_capture_text(tree->capture, node->name.key));
}

char *why_node_dup_short(const WhyTree *tree, WhyNodeId id)
{
    const WhyNode *node = &tree->nodes.at[id];
    g_autofree char *name = why_node_name_dup_short(tree->capture, node->name);
    if (why_node_is_anonymous(tree, node))
        return dup_anonymous(tree->capture, node->function);
    if (node->code == WHY_CODE_PAGE_FAULT)
        return g_strdup(_("the handling of page faults"));
    if (node->code == WHY_CODE_PROFILER)
        return g_strdup_printf(_("the profiler’s own %s"), name);
    if (node->code != WHY_CODE_GARBAGE_COLLECTION)
        return g_steal_pointer(&name);
    return node->kind == WHY_NODE_FUNCTION ? g_strdup(_("garbage collection"))
                                           : g_strdup_printf(_("garbage collection (%s)"), name);
}

const char *why_awaited_get_title(WhyAwaited awaits, WhyPathState state)
{
    /* Translators: these all follow "waited 5 ms for". */
    static const char *const of_state[WHY_PATH_STATES] = {
        [WHY_PATH_PREEMPTED] = N_("a CPU"), [WHY_PATH_TIMER] = N_("a timer"),
        [WHY_PATH_DISK] = N_("the disk"),   [WHY_PATH_NETWORK] = N_("the network"),
        [WHY_PATH_INPUT] = N_("input"),     [WHY_PATH_INTERRUPT] = N_("an interrupt"),
    };
    static const char *const of_call[] = {
        [WHY_AWAITS_GPU] = N_("the GPU"),
        [WHY_AWAITS_LOCK] = N_("a lock"),
        [WHY_AWAITS_THREAD] = N_("another thread"),
        [WHY_AWAITS_DATA] = N_("data from another thread or process"),
        [WHY_AWAITS_REPLY] = N_("a reply from another process"),
        [WHY_AWAITS_RANKS] = N_("the other ranks"),
        [WHY_AWAITS_TIMER] = N_("a timer"),
        [WHY_AWAITS_DISPLAY] = N_("the display"),
        [WHY_AWAITS_DISK] = N_("the disk"),
        [WHY_AWAITS_NETWORK] = N_("the network"),
        [WHY_AWAITS_EVENTS] = N_("its next event"),
    };
    const bool is_vsync = state == WHY_PATH_TIMER && awaits == WHY_AWAITS_DISPLAY;
    const char *title = of_state[state] && !is_vsync ? of_state[state] : of_call[awaits];
    return title ? _(title) : NULL;
}

/* Translators: the texts here are items of a list, each followed by a length of time in brackets.
 */
static char *dup_part(const WhyTree *tree, const WhyPart *part)
{
    const WhyNode *node = &tree->nodes.at[part->node];
    g_autofree char *name = why_node_dup_short(tree, part->node);
    const char *awaited = why_awaited_get_title(part->piece.awaits, part->state);
    const bool has_calls = node->first_child != WHY_NONE;
    if (part->state == WHY_PATH_RUNNING && node->kind == WHY_NODE_TRACK && !part->piece.is_measured)
        return g_strdup_printf(_("%s outside its slices"), name);
    if (part->state == WHY_PATH_RUNNING && node->kind == WHY_NODE_TRACK)
        return g_strdup_printf(has_calls ? _("other work of %s") : _("%s running"), name);
    if (part->state == WHY_PATH_RUNNING && part->is_own)
        return g_strdup(_("its own work"));
    if (part->state == WHY_PATH_RUNNING)
        return has_calls && node->kind == WHY_NODE_SLICE && !node->is_meaningful
                   ? g_strdup_printf(_("other work in %s"), name)
                   : g_steal_pointer(&name);
    if (part->state == WHY_PATH_QUEUED)
        return g_strdup_printf(_("%s being queued"), name);
    if (awaited)
        return g_strdup_printf(_("%s waiting for %s"), name, awaited);
    return g_strdup_printf(
        part->state == WHY_PATH_BLOCKED ? _("%s waiting") : _("unrecorded time of %s"), name);
}

/* The part by whose name another is listed. For "FunctionCall · tick" that is the sampled tick. */
static const WhyPart *find_namesake(const WhyTree *tree, const WhyParts *parts, const WhyPart *part)
{
    const WhyStr callee = tree->nodes.at[part->node].name.detail;
    for (const WhyPart *other = parts->at; other < parts->at + parts->len; other++)
        if (tree->nodes.at[other->node].name.key == callee && other->state == part->state)
            return other;
    return part;
}

static bool read_alike(const WhyTree *tree, const WhyPart *a, const WhyPart *b)
{
    g_autofree char *first = dup_part(tree, a);
    g_autofree char *second = dup_part(tree, b);
    return strcmp(first, second) == 0;
}

WhyParts why_parts_merge(const WhyTree *tree, const WhyParts *parts)
{
    WhyParts merged = {0};
    for (const WhyPart *part = parts->at; part < parts->at + parts->len; part++) {
        WhyPart sum = *find_namesake(tree, parts, part);
        sum.excess = 0;
        uint32_t i = 0;
        while (i < merged.len && !read_alike(tree, &merged.at[i], &sum))
            i++;
        if (i < merged.len)
            sum = merged.at[i];
        else
            merged.len++;
        sum.excess += part->excess;
        for (; i > 0 && merged.at[i - 1].excess < sum.excess; i--)
            merged.at[i] = merged.at[i - 1];
        merged.at[i] = sum;
    }
    return merged;
}

char *why_parts_dup_text(const WhyTree *tree, const WhyParts *parts)
{
    const WhyParts items = why_parts_merge(tree, parts);
    char *text = NULL;
    for (uint32_t i = 0; i < items.len; i++) {
        g_autofree char *name = dup_part(tree, &items.at[i]);
        g_autofree char *timed =
            g_strdup_printf(_("%s (%s)"), name, why_time_brief(items.at[i].excess).text);
        /* Translators: these join the items of a list. */
        why_text_replace(&text,
                         i == 0 ? g_strdup(timed)
                                : g_strdup_printf(i + 1 < items.len ? _("%s, %s") : _("%s and %s"),
                                                  text, timed));
    }
    return text;
}
