/* The options of all commands. */
#include "why-cli.h"

#include "why-error.h"

#define MIN_PICTURE_SIDE 64
#define MAX_PICTURE_SIDE 16384

bool why_cli_misuse(WhyCli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(&cli->error, g_error_new_valist(WHY_ERROR, WHY_ERROR_USAGE, format, args));
    va_end(args);
    return false;
}

/* The next six are GOptionArgFuncs. They leave their error in `cli`, as the rest of the program
 * does. */

static gboolean parse_format(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    static const char *const names[] = {
        [WHY_OUTPUT_TEXT] = "text", [WHY_OUTPUT_JSON] = "json", [WHY_OUTPUT_CSV] = "csv"};
    for (cli->format = 0; cli->format < G_N_ELEMENTS(names); cli->format++)
        if (strcmp(value, names[cli->format]) == 0)
            return TRUE;
    return why_cli_misuse(cli, _("“%s” is not an output format. Use text, json or csv."), value);
}

static gboolean parse_bound(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    WhyRange *range = &cli->range;
    return why_time_parse(value, strcmp(option, "--from") == 0 ? &range->start : &range->end,
                          &cli->error);
}

static gboolean parse_frame(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    return g_ascii_string_to_signed(value, 10, 0, INT64_MAX, &cli->frame, NULL) ||
           why_cli_misuse(cli, _("“%s” is not a frame number. Frames count from 0."), value);
}

static gboolean parse_state(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (cli->state = 0; cli->state < WHY_TASK_FILTERS; cli->state++) {
        if (strcmp(value, why_task_filter_get_id(cli->state)) == 0)
            return TRUE;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                               why_task_filter_get_id(cli->state));
    }
    return why_cli_misuse(cli, _("“%s” is not a state of tasks. The states are: %s."), value,
                          names->str);
}

static gboolean parse_rules(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    const bool is_trace_compass = strcmp(value, "tracecompass") == 0;
    cli->rules = is_trace_compass ? WHY_RULES_TRACE_COMPASS : WHY_RULES_WHYLATE;
    return is_trace_compass || strcmp(value, "whylate") == 0 ||
           why_cli_misuse(cli, _("“%s” is not a set of rules. Use whylate or tracecompass."),
                          value);
}

static gboolean parse_size(const char *option, const char *value, WhyCli *cli, GError **unused)
{
    g_auto(GStrv) sides = g_strsplit(value, "x", -1);
    int64_t width;
    int64_t height;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_signed(sides[0], 10, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, &width, NULL) ||
        !g_ascii_string_to_signed(sides[1], 10, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, &height, NULL))
        return why_cli_misuse(
            cli, _("“%s” is not a size. Give one such as 1920x1080, with sides from %d to %d."),
            value, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE);
    cli->width = (int)width;
    cli->height = (int)height;
    return TRUE;
}

/* Stores an option in a member of `cli`. Text is read as a file name, so that GLib does not convert
 * it from the locale's encoding: names in captures are always UTF-8. */
// clang-format off
#define STORE(member)                                                                              \
    _Generic(cli->member, char *: G_OPTION_ARG_FILENAME, char **: G_OPTION_ARG_FILENAME_ARRAY,     \
             gboolean: G_OPTION_ARG_NONE), &cli->member
// clang-format on

static GOptionGroup *new_option_group(WhyCli *cli, const WhyCommand *command)
{
    const unsigned all = ~0U;
    const struct {
        const char *name;
        WhyOptionSets sets;
        GOptionArg kind;
        void *target;
        const char *help;
        const char *value_name;
    } known[] = {
        {"format", WHY_OPTIONS_FORMAT, G_OPTION_ARG_CALLBACK, parse_format,
         N_("Print as text (the default), json or csv"), N_("FORMAT")},
        {"from", WHY_OPTIONS_SCOPE, G_OPTION_ARG_CALLBACK, parse_bound,
         N_("Start at this time from the origin, such as 250us or 2s"), N_("TIME")},
        {"to", WHY_OPTIONS_SCOPE, G_OPTION_ARG_CALLBACK, parse_bound, N_("Stop at this time"),
         N_("TIME")},
        {"track", WHY_OPTIONS_SCOPE, STORE(track), N_("Only the tracks with this name"),
         N_("NAME")},
        {"state", WHY_OPTIONS_STATE, G_OPTION_ARG_CALLBACK, parse_state,
         N_("Only the tasks in this state, such as queued"), N_("STATE")},
        {"rules", all, G_OPTION_ARG_CALLBACK, parse_rules,
         N_("Read scheduler events by the rules of whylate (the default) or tracecompass"),
         N_("RULES")},
        {"offset", command->run == why_cli_run_diff ? 0 : all, STORE(offsets),
         N_("Move a file in time, as in perf.txt=-1.5ms; without FILE, the last one"),
         N_("[FILE=]TIME")},
        {"series", all, STORE(series), N_("Use another of the capture’s frame series"), N_("NAME")},
        {"frames", all, STORE(frame_name), N_("Use the slices with this name as frames"),
         N_("NAME")},
        {"output", WHY_OPTIONS_PICTURE, STORE(output), N_("The .png or .svg file to write"),
         N_("FILE")},
        {"output", WHY_OPTIONS_TRACE, STORE(output),
         N_("The file to write, or - for standard output"), N_("FILE")},
        {"frame", WHY_OPTIONS_FRAME, G_OPTION_ARG_CALLBACK, parse_frame,
         N_("This frame, counted from 0"), N_("NUMBER")},
        {"task", WHY_OPTIONS_SUBJECT, STORE(task),
         N_("This task, from its launch to its completion"), N_("ID")},
        {"slice", WHY_OPTIONS_SLICE, STORE(slice), N_("This slice, by its id in “table slices”"),
         N_("ID")},
        {"tid", WHY_OPTIONS_SUBJECT, STORE(tid), N_("This thread"), N_("ID")},
        {"path", WHY_OPTIONS_PICTURE, STORE(path),
         N_("Draw the critical path, and only the tracks on it"), NULL},
        {"scale", WHY_OPTIONS_SCALE, STORE(scales),
         N_("Multiply the time of a name, as in Physics=0.5"), N_("NAME=FACTOR")},
        {"workers", WHY_OPTIONS_SCALE, STORE(workers),
         N_("Give a pool this many workers; the busiest pool by default"), N_("[POOL=]NUMBER")},
        {"budget", WHY_OPTIONS_CHECK, STORE(budgets),
         N_("A limit on median, max, mean or a percentile, as in p95=16.6ms"), N_("FIGURE=TIME")},
        {"baseline", WHY_OPTIONS_CHECK, STORE(baseline),
         N_("Fail if frames are slower than this capture’s, beyond noise"), N_("FILE")},
        {"tolerance", WHY_OPTIONS_CHECK, STORE(tolerance),
         N_("How much slower they may be; 5 percent by default"), N_("PERCENT")},
        {"markdown", WHY_OPTIONS_CHECK, STORE(output),
         N_("Write a summary for a pull request to this file"), N_("FILE")},
        {"inverted", WHY_OPTIONS_CALLS, STORE(inverted),
         N_("Put the functions that ran at the roots of the call tree"), NULL},
        {"slices", WHY_OPTIONS_CALLS, STORE(slices),
         N_("Make the call tree of slices, though there are samples"), NULL},
        {"event", WHY_OPTIONS_CALLS, STORE(event),
         N_("Make the call tree of this event’s samples, such as page-faults"), N_("NAME")},
        {"on-path", WHY_OPTIONS_CALLS, STORE(on_path),
         N_("Count only the calls on the critical path of a frame, task or thread"), NULL},
        {"hide-idle", WHY_OPTIONS_CALLS, STORE(hide_idle),
         N_("Leave out the time in which a thread waits for work"), NULL},
        {"own-code", WHY_OPTIONS_CALLS, STORE(own_code),
         N_("Give the time of libraries and runtimes to the code that called them"), NULL},
        {"fold-recursion", WHY_OPTIONS_CALLS, STORE(fold_recursion),
         N_("Merge the rounds of a recursion"), NULL},
        {"filter", WHY_OPTIONS_STATS, STORE(filter),
         N_("Count only the slices that match these search terms"), N_("TERMS")},
        {"group-by", WHY_OPTIONS_STATS, STORE(group_by),
         N_("Group statistics by name (the default), thread, name,thread or name,arg:KEY"),
         N_("GROUPS")},
        {"size", WHY_OPTIONS_PICTURE, G_OPTION_ARG_CALLBACK, parse_size,
         N_("In pixels; 1920x1080 by default"), N_("WIDTHxHEIGHT")},
        {"dark", WHY_OPTIONS_PICTURE, STORE(dark), N_("Use the dark style"), NULL},
        {"flows", WHY_OPTIONS_PICTURE, STORE(flows), N_("Draw flow arrows"), NULL},
        {G_OPTION_REMAINING, all, STORE(operands), NULL, NULL},
    };
    GOptionGroup *group = g_option_group_new("", "", "", cli, NULL);
    g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        const GOptionEntry entry = {known[i].name,
                                    strcmp(known[i].name, "output") == 0 ? 'o' : 0,
                                    known[i].target == parse_bound ? G_OPTION_FLAG_FILENAME : 0,
                                    known[i].kind,
                                    known[i].target,
                                    known[i].help,
                                    known[i].value_name};
        if (known[i].sets & command->option_sets)
            g_option_group_add_entries(group, (const GOptionEntry[]){entry, G_OPTION_ENTRY_NULL});
    }
    return group;
}

bool why_cli_parse(WhyCli *cli, const WhyCommand *command, char **arguments)
{
    *cli = (WhyCli){.range = {WHY_TIME_NONE, WHY_TIME_NONE},
                    .frame = -1,
                    .state = WHY_TASK_FILTERS,
                    .width = 1920,
                    .height = 1080};
    g_autofree char *usage = g_strconcat(command->name, " ", _(command->operands), NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, _(command->summary));
    g_option_context_set_main_group(context, new_option_group(cli, command));
    g_auto(GStrv) copy = g_strdupv(arguments);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &copy, &failure))
        return !cli->error && why_cli_refuse(cli, failure->message);
    const unsigned count = cli->operands ? g_strv_length(cli->operands) : 0;
    if (count < command->operand_count ||
        (command->run == why_cli_run_diff && count > command->operand_count))
        return why_cli_misuse(cli, _("Usage: whylate-cli %s [OPTION…]"), usage);
    if (cli->range.end != WHY_TIME_NONE && cli->range.end < MAX(cli->range.start, 0))
        return why_cli_refuse(cli, _("--to is earlier than --from."));
    return !command->validate || command->validate(cli);
}

bool why_cli_has_range(const WhyCli *cli)
{
    return cli->range.start != WHY_TIME_NONE || cli->range.end != WHY_TIME_NONE;
}

bool why_cli_validate_subject(WhyCli *cli)
{
    const int given =
        (cli->frame >= 0 ? 1 : 0) + (cli->task ? 1 : 0) + (cli->track ? 1 : 0) + (cli->tid ? 1 : 0);
    if (cli->slice && given > 0)
        return why_cli_refuse(cli, _("Give --slice without --frame, --task, --track and --tid."));
    return given <= 1 ||
           why_cli_refuse(cli, _("Give only one of --frame, --task, --track and --tid."));
}
