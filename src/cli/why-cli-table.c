/* `table`, which streams one of the capture's tables, and `folded`, which prints the rows of the
 * call tree as stacks. The tables themselves are in src/tables. */
#include "why-cli.h"

#include "why-nearest.h"

static const WhyTable *find_table(WhyCli *cli)
{
    const char *name = cli->operands[0];
    g_autoptr(GString) names = g_string_new(NULL);
    for (const WhyTable *const *table = why_capture_tables; *table; table++) {
        if (strcmp(name, (*table)->name) == 0)
            return *table;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*table)->name);
    }
    why_cli_misuse(cli, _("“%s” is not a table. The tables are: %s."), name, names->str);
    return NULL;
}

bool why_cli_validate_calls(WhyCli *cli)
{
    if (cli->event && cli->slices)
        return why_cli_refuse(cli, _("Give --event or --slices, not both."));
    if (cli->on_path)
        return why_cli_validate_subject(cli);
    return (cli->frame < 0 && !cli->task && !cli->tid) ||
           why_cli_refuse(cli, _("--frame, --task and --tid go with --on-path."));
}

static WhyCallFilters get_call_filters(const WhyCli *cli)
{
    return (cli->hide_idle ? WHY_CALLS_HIDE_IDLE : 0) | (cli->own_code ? WHY_CALLS_OWN_CODE : 0) |
           (cli->fold_recursion ? WHY_CALLS_FOLD_RECURSION : 0);
}

static bool parse_grouping(WhyCli *cli, WhyGrouping *grouping)
{
    static const char *const names[] = {[WHY_BY_NAME] = "name",
                                        [WHY_BY_THREAD] = "thread",
                                        [WHY_BY_NAME_AND_THREAD] = "name,thread",
                                        [WHY_BY_NAME_AND_ARGUMENT] = "name,arg:"};
    const char *given = cli->group_by ? cli->group_by : names[WHY_BY_NAME];
    for (WhyGroupBy by = 0; by < G_N_ELEMENTS(names); by++) {
        if (by == WHY_BY_NAME_AND_ARGUMENT ? g_str_has_prefix(given, names[by])
                                           : strcmp(given, names[by]) == 0) {
            *grouping = (WhyGrouping){by, given + strlen(names[by]), .filter = cli->filter};
            return true;
        }
    }
    return why_cli_misuse(
        cli, _("“%s” is not a grouping. Use name, thread, name,thread or name,arg:KEY."), given);
}

bool why_cli_validate_table(WhyCli *cli)
{
    const WhyTable *table = find_table(cli);
    if (table && table != &why_tasks_table && cli->state != WHY_TASK_FILTERS)
        return why_cli_refuse(cli, _("--state is only for the table of tasks."));
    if (table && table != &why_calls_table &&
        (cli->event || cli->inverted || cli->slices || cli->on_path))
        return why_cli_refuse(
            cli, _("--event, --inverted, --slices and --on-path are only for the call tree."));
    if (table && table != &why_calls_table && get_call_filters(cli))
        return why_cli_refuse(
            cli, _("--hide-idle, --own-code and --fold-recursion are only for the call tree."));
    if (table && table != &why_stats_table && (cli->filter || cli->group_by))
        return why_cli_refuse(cli, _("--filter and --group-by are only for the statistics."));
    if (cli->filter && !g_utf8_validate(cli->filter, -1, NULL))
        return why_cli_refuse(cli, _("The filter is not valid UTF-8."));
    return table && parse_grouping(cli, &(WhyGrouping){0}) && why_cli_validate_calls(cli);
}

/* Narrows the scope to an event, named in full or without its modifiers: "cycles" for "cycles:P".
 */
static bool choose_event(WhyCli *cli, const WhyCapture *capture, const char *wanted)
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
        why_scope_choose_event(capture, &cli->scope, found);
        return true;
    }
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return why_cli_misuse(cli, _("No sampled event is named “%s”. The nearest names are: %s."),
                          wanted, names);
}

/* Completes `scan` from the options, and runs it. */
static bool run_scan(WhyCli *cli, const WhyTable *table, WhyTableScan scan)
{
    g_autoptr(WhyPath) path = cli->on_path ? why_cli_find_path(cli) : NULL;
    if (path) {
        /* With --on-path, the range and the track only choose the path. They must not also filter
         * the calls on it. */
        why_scope_clear(&cli->scope);
        cli->scope = WHY_SCOPE_EVERYTHING;
    }
    if (cli->error || (cli->event && !choose_event(cli, cli->capture, cli->event)))
        return false;
    scan.capture = cli->capture;
    scan.scope = &cli->scope;
    scan.frames = &cli->frames;
    scan.task_filter =
        cli->state == WHY_TASK_FILTERS && why_cli_has_range(cli) ? WHY_TASKS_ALIVE : cli->state;
    scan.path = path;
    scan.filters = get_call_filters(cli);
    scan.of_slices = cli->slices;
    scan.inverted = cli->inverted;
    scan.abridged = cli->format == WHY_OUTPUT_TEXT;
    if (!parse_grouping(cli, &scan.grouping) || !table->scan(&scan, &cli->error))
        return false;

    if (scan.unfinished > 0)
        g_printerr(
            g_dngettext(GETTEXT_PACKAGE, "whylate-cli: %lu slice that never ends is left out\n",
                        "whylate-cli: %lu slices that never end are left out\n", scan.unfinished),
            (unsigned long)scan.unfinished);
    if (table == &why_frames_table && scan.frames->len == 0)
        g_printerr("whylate-cli: %s\n", WHY_NO_FRAMES);
    if (table == &why_frames_table)
        why_cli_note_origin(scan.frames);
    return true;
}

bool why_cli_run_table(WhyCli *cli)
{
    const WhyTable *table = find_table(cli);
    if (!table || !why_cli_find_scope(cli) || !why_cli_find_frames(cli))
        return false;
    g_autoptr(WhySlack) slack = NULL;
    if (cli->frames.len > 0 && why_capture_has_slack(cli->capture) &&
        why_table_find_column(table, "slack_ns"))
        slack = why_slack_new(cli->capture, &cli->frames, NULL, &cli->error);
    if (cli->error)
        return false;
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(table, cli->format, stdout);
    return run_scan(cli, table,
                    (WhyTableScan){.slack = slack, .visit = why_table_writer_add, .data = writer});
}

/* The stack of the node that was visited last, as "main;draw;". */
typedef struct {
    GString *text;
    /* Of size_t: the length of the text down to each depth. */
    GArray *lengths;
} FoldedStack;

static void print_stack(const WhyTableRow *row, void *data)
{
    const FoldedStack *stack = data;
    const WhyCallView *view = row->source;
    const WhyCallNode *node = row->record;
    g_array_set_size(stack->lengths, node->depth);
    const size_t kept = g_array_index(stack->lengths, size_t, node->depth - 1);
    g_autofree char *name = why_callee_dup_name(row->capture, view->tree, node->callee);
    g_autofree char *printable = why_text_dup_printable(name, G_MAXSIZE);
    g_string_append(g_string_truncate(stack->text, kept), g_strdelimit(printable, ";", ':'));

    int64_t self_weight = node->total;
    for (uint32_t i = 0; i < node->child_count; i++)
        self_weight -= view->nodes.at[node->first_child + i].total;
    if (self_weight > 0)
        printf("%s %" G_GINT64_FORMAT "\n", stack->text->str, self_weight);
    g_string_append_c(stack->text, ';');
    g_array_append_val(stack->lengths, stack->text->len);
}

bool why_cli_run_folded(WhyCli *cli)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(size_t));
    const WhyTableScan scan = {.visit = print_stack, .data = &(FoldedStack){text, lengths}};
    return why_cli_find_scope(cli) && why_cli_find_frames(cli) &&
           run_scan(cli, &why_calls_table, scan);
}
