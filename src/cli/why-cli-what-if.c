#include "why-cli.h"

#include "why-what-if.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#define MAX_FACTOR 1e6
#define MAX_TEXT_ROWS 20

/* The name may itself hold "=". It is added to `names`, which owns it. */
static bool parse_scale(const char *text, GPtrArray *names, WhyScale *scale, GError **error)
{
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    scale->factor = equals ? g_ascii_strtod(equals + 1, &end) : -1;
    if (!equals || end == equals + 1 || *end ||
        !(scale->factor >= 0 && scale->factor <= MAX_FACTOR))
        return why_cli_misuse(
            error, _("“%s” is not a name and a factor. Give one such as Physics=0.5."), text);
    g_ptr_array_add(names, g_strndup(text, equals - text));
    scale->name = names->pdata[names->len - 1];
    return true;
}

static WhyScale *parse_scales(const WhyCliOptions *options, GPtrArray *names, GError **error)
{
    const unsigned count = options->scales ? g_strv_length(options->scales) : 0;
    g_autofree WhyScale *scales = g_new0(WhyScale, count + 1);
    for (unsigned i = 0; i < count; i++)
        if (!parse_scale(options->scales[i], names, &scales[i], error))
            return NULL;
    return g_steal_pointer(&scales);
}

static bool check(const WhyCliOptions *options, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree WhyScale *scales = parse_scales(options, names, error);
    return scales != NULL;
}

static void write_name(WhyTableWriter *writer, const WhyCapture *capture, const WhyWhatIf *what_if,
                       const WhyEstimate *row)
{
    g_autofree char *name = why_names_dup_text(capture, &what_if->names, row->name);
    why_write_text(writer, name);
}

static void write_slack(const WhyCapture *capture, const WhyWhatIf *what_if)
{
    g_autoptr(WhyTableWriter) writer =
        why_table_writer_new(WHY_OUTPUT_JSON, (const char *const[]){"name", "slack_ns", NULL});
    for (size_t i = 0; i < what_if->rows.len; i++) {
        if (what_if->rows.at[i].has_slack) {
            write_name(writer, capture, what_if, &what_if->rows.at[i]);
            why_write_duration(writer, what_if->rows.at[i].slack);
        }
    }
}

static void write_lines(const WhyCapture *capture, const WhyWhatIf *what_if, WhyOutputFormat format)
{
    static const char *const keys[] = {"gain_if_halved_ns", "path_ns", "new_path_ns",
                                       "slack_ns",          "name",    NULL};
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(format, keys);
    for (size_t i = 0; i < what_if->rows.len && (format != WHY_OUTPUT_TEXT || i < MAX_TEXT_ROWS);
         i++) {
        const WhyEstimate *row = &what_if->rows.at[i];
        why_write_duration(writer, row->trial == WHY_TIME_NONE ? WHY_TIME_NONE
                                                               : what_if->recorded - row->trial);
        why_write_duration(writer, row->on_path);
        why_write_duration(writer, row->on_new_path);
        why_write_duration(writer, row->slack);
        write_name(writer, capture, what_if, row);
    }
}

static void print(const WhyCapture *capture, const WhyWhatIf *what_if, const WhyCliOptions *options)
{
    if (options->format == WHY_OUTPUT_JSON) {
        why_print_json_time("{", "frames", what_if->frames);
        why_print_json_time(", ", "recorded_ns", what_if->recorded);
        why_print_json_time(", ", "estimate_ns", what_if->estimate);
        why_print_json_key(", ", "slack");
        write_slack(capture, what_if);
        why_print_json_key(", ", "lines");
    } else if (options->format == WHY_OUTPUT_TEXT) {
        printf(options->frame >= 0 ? _("The frame took %s. The estimate is %s (%s).\n")
                                   : _("The mean frame took %s. The estimate is %s (%s).\n"),
               why_time_brief(what_if->recorded).text, why_time_brief(what_if->estimate).text,
               why_time_signed(what_if->estimate - what_if->recorded).text);
        putchar('\n');
    }
    write_lines(capture, what_if, options->format);
    if (options->format == WHY_OUTPUT_JSON)
        puts("}");
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree WhyScale *scales = parse_scales(options, names, error);
    WhyFrameSeries series;
    uint32_t frame;
    if (!scales || !why_cli_get_frames(memory, capture, options, &series, error) ||
        !why_cli_get_frame(&series, options, &frame, error))
        return false;
    const WhyQuestion question = {
        options->frame < 0 ? WHY_NONE : frame, UINT32_MAX, scales, names->len, 0.5, NULL};
    g_autoptr(WhyWhatIf) what_if = why_what_if_new(capture, &series, &question, NULL, error);
    if (what_if)
        print(capture, what_if, options);
    return what_if != NULL;
}

const WhyCommand why_what_if_command = {
    "what-if",
    N_("FILE…"),
    N_("Estimate frame time with names made faster or slower, and list slack."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME | WHY_OPTIONS_SCALE |
        WHY_OPTIONS_RULES,
    check,
    run,
};
