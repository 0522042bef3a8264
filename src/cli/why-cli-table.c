/* `table`, which streams one of the capture's tables, and `folded`, which prints the rows of the
 * call tree as stacks. The tables themselves are in src/tables. */
#include "why-cli.h"

#include "why-nearest.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static const WhyTable *find_table(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const WhyTable *const *table = why_capture_tables; *table; table++) {
        if (strcmp(name, (*table)->name) == 0)
            return *table;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*table)->name);
    }
    why_cli_misuse(error, _("“%s” is not a table. The tables are: %s."), name, names->str);
    return NULL;
}

static bool check_calls(const WhyCliOptions *options, GError **error)
{
    if (options->event && options->slices)
        return why_cli_misuse(error, "%s", _("Give --event or --slices, not both."));
    if (options->on_path)
        return why_cli_check_subject(options, error);
    return (options->frame < 0 && !options->task && !options->tid) ||
           why_cli_misuse(error, "%s", _("--frame, --task and --tid go with --on-path."));
}

static bool check_table(const WhyCliOptions *options, GError **error)
{
    const WhyTable *table = find_table(options->operands[0], error);
    if (table && table != &why_tasks_table && options->state != WHY_TASK_FILTERS)
        return why_cli_misuse(error, "%s", _("--state is only for the table of tasks."));
    if (table && table != &why_calls_table &&
        (options->event || options->inverted || options->slices || options->on_path))
        return why_cli_misuse(
            error, "%s",
            _("--event, --inverted, --slices and --on-path are only for the call tree."));
    return table && check_calls(options, error);
}

/* Narrows `scope` to an event, named in full or without its modifiers: "cycles" for "cycles:P". */
static bool choose_event(const WhyCapture *capture, const char *wanted, WhyScope *scope,
                         GError **error)
{
    g_autoptr(GArray) events = why_list_sampled_events(capture);
    WhyNearest nearest = {.wanted = wanted};
    WhyStr found = WHY_NONE;
    unsigned matches = 0;
    for (unsigned i = 0; i < events->len; i++) {
        const WhyStr event = g_array_index(events, WhyStr, i);
        const char *name = why_capture_text(capture, event);
        if (strcmp(name, wanted) == 0) {
            found = event;
            matches = 1;
            break;
        }
        if (g_str_has_prefix(name, wanted) && strchr(":/", name[strlen(wanted)])) {
            found = event;
            matches++;
        }
        if (*name)
            why_nearest_offer(&nearest, name);
    }
    if (matches == 1) {
        why_scope_choose_event(capture, scope, found);
        return true;
    }
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return why_cli_misuse(error, _("No sampled event is named “%s”. The nearest names are: %s."),
                          wanted, names);
}

/* Applies the options of the call tree and of tasks to `scan`, and runs it. */
static bool run_scan(const WhyTable *table, WhyTableScan scan, const WhyCliOptions *options,
                     GError **error)
{
    g_autoptr(WhyPath) path =
        options->on_path ? why_cli_find_path(scan.capture, scan.frames, options, error) : NULL;
    if (options->on_path && !path)
        return false;
    /* With --on-path, the range and the track have chosen the path, and narrow nothing more. */
    g_auto(WhyScope) scope = path ? WHY_SCOPE_EVERYTHING : why_scope_copy(scan.scope);
    if (options->event && !choose_event(scan.capture, options->event, &scope, error))
        return false;
    const bool has_range =
        options->range.start != WHY_TIME_NONE || options->range.end != WHY_TIME_NONE;
    scan.scope = &scope;
    scan.task_filter =
        options->state == WHY_TASK_FILTERS && has_range ? WHY_TASKS_ALIVE : options->state;
    scan.path = path;
    scan.of_slices = options->slices;
    scan.inverted = options->inverted;
    scan.abridged = options->format == WHY_OUTPUT_TEXT;
    if (!table->scan(&scan, error))
        return false;

    if (scan.unfinished > 0)
        g_printerr(
            g_dngettext(GETTEXT_PACKAGE, "whylate-cli: %lu slice that never ends is left out\n",
                        "whylate-cli: %lu slices that never end are left out\n", scan.unfinished),
            (unsigned long)scan.unfinished);
    if (table == &why_frames_table && scan.frames->len == 0)
        g_printerr(
            "whylate-cli: %s\n",
            _("This capture marks no frames. Name the slices that are frames with --frames."));
    return true;
}

static bool run_table(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    const WhyTable *table = find_table(options->operands[0], error);
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    WhyFrameSeries frames;
    if (!table || !why_cli_get_scope(capture, options, &scope, error) ||
        !why_cli_get_frames(memory, capture, options, &frames, error))
        return false;
    const bool lists_slack = frames.len > 0 && why_capture_has_slack(capture) &&
                             why_table_find_column(table, "slack_ns");
    g_autoptr(WhySlack) slack = lists_slack ? why_slack_new(capture, &frames, NULL, error) : NULL;
    if (lists_slack && !slack)
        return false;
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(table, options->format, stdout);
    const WhyTableScan scan = {capture,       &scope, &frames, slack, .visit = why_table_writer_add,
                               .data = writer};
    return run_scan(table, scan, options, error);
}

const WhyCommand why_table_command = {
    "table",
    N_("NAME FILE…"),
    N_("List tracks, slices, stats, edges, counters, frames, tasks, gpu, passes, states, samples, "
       "calltree or log."),
    2,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_CALLS |
        WHY_OPTIONS_FRAME | WHY_OPTIONS_SUBJECT | WHY_OPTIONS_STATE | WHY_OPTIONS_RULES,
    check_table,
    run_table,
};

/* The stack of the node that was visited last, as "main;draw;". */
typedef struct {
    GString *text;
    /* Of size_t: the length of the text down to each depth. */
    GArray *lengths;
} FoldedStack;

static void print_stack(const WhyTableRow *row, void *data)
{
    const FoldedStack *stack = data;
    const WhyCalls *calls = row->source;
    const WhyCallNode *node = row->record;
    g_array_set_size(stack->lengths, node->depth);
    const size_t kept = g_array_index(stack->lengths, size_t, node->depth - 1);
    g_autofree char *name = why_callee_dup_name(row->capture, calls->tree, node->callee);
    g_autofree char *printable = why_text_dup_printable(name, G_MAXSIZE);
    g_string_append(g_string_truncate(stack->text, kept), g_strdelimit(printable, ";", ':'));

    int64_t own = node->total;
    for (uint32_t i = 0; i < node->child_count; i++)
        own -= calls->view->nodes.at[node->first_child + i].total;
    if (own > 0)
        printf("%s %" G_GINT64_FORMAT "\n", stack->text->str, own);
    g_string_append_c(stack->text, ';');
    g_array_append_val(stack->lengths, stack->text->len);
}

static bool run_folded(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    WhyFrameSeries frames;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(size_t));
    const WhyTableScan scan = {capture, &scope, &frames, .visit = print_stack,
                               .data = &(FoldedStack){text, lengths}};
    return why_cli_get_scope(capture, options, &scope, error) &&
           why_cli_get_frames(memory, capture, options, &frames, error) &&
           run_scan(&why_calls_table, scan, options, error);
}

const WhyCommand why_folded_command = {
    "folded",
    N_("FILE"),
    N_("Print folded stacks, for other flame graph tools."),
    1,
    WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_CALLS | WHY_OPTIONS_FRAME |
        WHY_OPTIONS_SUBJECT | WHY_OPTIONS_RULES,
    check_calls,
    run_folded,
};
