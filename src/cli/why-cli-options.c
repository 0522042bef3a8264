/* The options of all commands, and the combinations of them that are refused. */
#include "why-cli.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>

#define MIN_PICTURE_SIDE 64
#define MAX_PICTURE_SIDE 16384

bool why_cli_misuse(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(WHY_ERROR, WHY_ERROR_USAGE, format, args));
    va_end(args);
    return false;
}

static gboolean parse_format(const char *option, const char *value, void *data, GError **error)
{
    static const char *const names[] = {
        [WHY_OUTPUT_TEXT] = "text", [WHY_OUTPUT_JSON] = "json", [WHY_OUTPUT_CSV] = "csv"};
    WhyCliOptions *options = data;
    for (options->format = 0; options->format < G_N_ELEMENTS(names); options->format++)
        if (strcmp(value, names[options->format]) == 0)
            return TRUE;
    return why_cli_misuse(error, _("“%s” is not an output format. Use text, json or csv."), value);
}

static gboolean parse_bound(const char *option, const char *value, void *data, GError **error)
{
    WhyRange *range = &((WhyCliOptions *)data)->range;
    return why_time_parse(value, strcmp(option, "--from") == 0 ? &range->start : &range->end,
                          error);
}

static gboolean parse_frame(const char *option, const char *value, void *data, GError **error)
{
    return g_ascii_string_to_signed(value, 10, 0, INT64_MAX, &((WhyCliOptions *)data)->frame,
                                    NULL) ||
           why_cli_misuse(error, _("“%s” is not a frame number. Frames count from 0."), value);
}

static gboolean parse_state(const char *option, const char *value, void *data, GError **error)
{
    WhyCliOptions *options = data;
    g_autoptr(GString) names = g_string_new(NULL);
    for (options->state = 0; options->state < WHY_TASK_FILTERS; options->state++) {
        if (strcmp(value, why_task_filter_get_id(options->state)) == 0)
            return TRUE;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                               why_task_filter_get_id(options->state));
    }
    return why_cli_misuse(error, _("“%s” is not a state of tasks. The states are: %s."), value,
                          names->str);
}

static gboolean parse_rules(const char *option, const char *value, void *data, GError **error)
{
    const bool is_reference = strcmp(value, "tracecompass") == 0;
    ((WhyCliOptions *)data)->rules = is_reference ? WHY_RULES_TRACE_COMPASS : WHY_RULES_WHYLATE;
    return is_reference || strcmp(value, "whylate") == 0 ||
           why_cli_misuse(error, _("“%s” is not a set of rules. Use whylate or tracecompass."),
                          value);
}

static gboolean parse_size(const char *option, const char *value, void *data, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(value, "x", -1);
    int64_t width;
    int64_t height;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_signed(sides[0], 10, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, &width, NULL) ||
        !g_ascii_string_to_signed(sides[1], 10, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, &height, NULL))
        return why_cli_misuse(
            error, _("“%s” is not a size. Give one such as 1920x1080, with sides from %d to %d."),
            value, MIN_PICTURE_SIDE, MAX_PICTURE_SIDE);
    ((WhyCliOptions *)data)->width = (int)width;
    ((WhyCliOptions *)data)->height = (int)height;
    return TRUE;
}

static GOptionGroup *new_option_group(WhyCliOptions *options, const WhyCommand *command)
{
    const unsigned sets = command->option_sets;
    /* Names of tracks and slices are read as file names, so that GLib does not convert them from
     * the locale's encoding. Captures are always UTF-8. */
    const struct {
        WhyOptionSets set;
        GOptionEntry entry;
    } known[] = {
        {WHY_OPTIONS_FORMAT,
         {"format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format,
          N_("Print as text (the default), json or csv"), N_("FORMAT")}},
        {WHY_OPTIONS_SCOPE,
         {"from", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_bound,
          N_("Start at this time from the origin, such as 250us or 2s"), N_("TIME")}},
        {WHY_OPTIONS_SCOPE,
         {"to", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_bound,
          N_("Stop at this time"), N_("TIME")}},
        {WHY_OPTIONS_SCOPE,
         {"track", 0, 0, G_OPTION_ARG_FILENAME, &options->track,
          N_("Only the tracks with this name"), N_("NAME")}},
        {WHY_OPTIONS_STATE,
         {"state", 0, 0, G_OPTION_ARG_CALLBACK, parse_state,
          N_("Only the tasks in this state, such as queued"), N_("STATE")}},
        {WHY_OPTIONS_RULES,
         {"rules", 0, 0, G_OPTION_ARG_CALLBACK, parse_rules,
          N_("Read scheduler events by the rules of whylate (the default) or tracecompass"),
          N_("RULES")}},
        {command == &why_diff_command ? 0 : sets,
         {"offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->offsets,
          N_("Move a file in time, as in perf.txt=-1.5ms; without FILE, the last one"),
          N_("[FILE=]TIME")}},
        {WHY_OPTIONS_FRAMES,
         {"series", 0, 0, G_OPTION_ARG_FILENAME, &options->series,
          N_("Use another of the capture’s frame series"), N_("NAME")}},
        {WHY_OPTIONS_FRAMES,
         {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
          N_("Use the slices with this name as frames"), N_("NAME")}},
        {WHY_OPTIONS_PICTURE,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
          N_("The .png or .svg file to write"), N_("FILE")}},
        {WHY_OPTIONS_TRACE,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
          N_("The file to write, or - for standard output"), N_("FILE")}},
        {WHY_OPTIONS_FRAME,
         {"frame", 0, 0, G_OPTION_ARG_CALLBACK, parse_frame, N_("This frame, counted from 0"),
          N_("NUMBER")}},
        {WHY_OPTIONS_SUBJECT,
         {"task", 0, 0, G_OPTION_ARG_FILENAME, &options->task, N_("The path of this task"),
          N_("ID")}},
        {WHY_OPTIONS_SUBJECT,
         {"tid", 0, 0, G_OPTION_ARG_FILENAME, &options->tid, N_("The path of this thread"),
          N_("ID")}},
        {WHY_OPTIONS_PICTURE,
         {"path", 0, 0, G_OPTION_ARG_NONE, &options->path,
          N_("Draw the critical path, and only the tracks on it"), NULL}},
        {WHY_OPTIONS_SCALE,
         {"scale", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->scales,
          N_("Multiply the running time of a name, as in Physics=0.5"), N_("NAME=FACTOR")}},
        {WHY_OPTIONS_CHECK,
         {"budget", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->budgets,
          N_("A limit on median, max, mean or a percentile, as in p95=16.6ms"), N_("FIGURE=TIME")}},
        {WHY_OPTIONS_CHECK,
         {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->baseline,
          N_("Fail if p95 is worse than this capture’s"), N_("FILE")}},
        {WHY_OPTIONS_CHECK,
         {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options->tolerance,
          N_("How much worse it may be; 5 percent by default"), N_("PERCENT")}},
        {WHY_OPTIONS_CALLS,
         {"inverted", 0, 0, G_OPTION_ARG_NONE, &options->inverted,
          N_("Put the functions that ran at the roots of the call tree"), NULL}},
        {WHY_OPTIONS_CALLS,
         {"slices", 0, 0, G_OPTION_ARG_NONE, &options->slices,
          N_("Make the call tree of slices, though there are samples"), NULL}},
        {WHY_OPTIONS_CALLS,
         {"event", 0, 0, G_OPTION_ARG_FILENAME, &options->event,
          N_("Make the call tree of this event’s samples, such as page-faults"), N_("NAME")}},
        {WHY_OPTIONS_CALLS,
         {"on-path", 0, 0, G_OPTION_ARG_NONE, &options->on_path,
          N_("Count only the calls on the critical path of a frame, task or thread"), NULL}},
        {WHY_OPTIONS_PICTURE,
         {"size", 0, 0, G_OPTION_ARG_CALLBACK, parse_size, N_("In pixels; 1920x1080 by default"),
          N_("WIDTHxHEIGHT")}},
        {WHY_OPTIONS_PICTURE,
         {"dark", 0, 0, G_OPTION_ARG_NONE, &options->dark, N_("Use the dark style"), NULL}},
        {WHY_OPTIONS_PICTURE,
         {"flows", 0, 0, G_OPTION_ARG_NONE, &options->flows, N_("Draw flow arrows"), NULL}},
        {sets,
         {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->operands, NULL, NULL}},
    };
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i].set & sets)
            g_option_group_add_entries(group,
                                       (const GOptionEntry[]){known[i].entry, G_OPTION_ENTRY_NULL});
    return group;
}

bool why_cli_options_parse(WhyCliOptions *options, const WhyCommand *command, char **arguments,
                           GError **error)
{
    *options = (WhyCliOptions){.range = {WHY_TIME_NONE, WHY_TIME_NONE},
                               .frame = -1,
                               .state = WHY_TASK_FILTERS,
                               .width = 1920,
                               .height = 1080};
    g_autofree char *usage = g_strconcat(command->name, " ", _(command->operands), NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, _(command->summary));
    g_option_context_set_main_group(context, new_option_group(options, command));
    g_auto(GStrv) copy = g_strdupv(arguments);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &copy, &failure))
        return why_cli_misuse(error, "%s", failure->message);
    const unsigned count = options->operands ? g_strv_length(options->operands) : 0;
    if (count < command->operand_count ||
        (command == &why_diff_command && count > command->operand_count))
        return why_cli_misuse(error, _("Usage: whylate-cli %s [OPTION…]"), usage);
    if (options->range.end != WHY_TIME_NONE && options->range.end < MAX(options->range.start, 0))
        return why_cli_misuse(error, "%s", _("--to is earlier than --from."));
    return !command->check || command->check(options, error);
}

void why_cli_options_clear(WhyCliOptions *options)
{
    g_free(options->track);
    g_free(options->event);
    g_free(options->series);
    g_free(options->frames);
    g_free(options->output);
    g_free(options->task);
    g_free(options->tid);
    g_free(options->baseline);
    g_free(options->tolerance);
    g_strfreev(options->scales);
    g_strfreev(options->budgets);
    g_strfreev(options->offsets);
    g_strfreev(options->operands);
}

bool why_cli_check_view(const WhyCliOptions *options, GError **error)
{
    return options->frame < 0 ||
           (options->range.start == WHY_TIME_NONE && options->range.end == WHY_TIME_NONE) ||
           why_cli_misuse(error, "%s", _("Give --frame, or --from and --to, not both."));
}

bool why_cli_check_subject(const WhyCliOptions *options, GError **error)
{
    return (options->frame >= 0) + !!options->task + !!options->track + !!options->tid <= 1 ||
           why_cli_misuse(error, "%s", _("Give only one of --frame, --task, --track and --tid."));
}
