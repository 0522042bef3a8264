/* `what-if`: the estimated frame time with some names scaled, and the slack of each name. */
#include "why-cli.h"

#include <glib/gi18n-lib.h>

#define MAX_FACTOR 1e6
#define MAX_TEXT_ROWS 20

/* Reads "Physics=0.5". The name may itself hold "=". It is added to `names`, which owns it. */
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

static void print_slack(const WhyTableRows *rows)
{
    g_autoptr(WhyTableWriter) writer =
        why_table_writer_new(&why_slack_table, WHY_OUTPUT_JSON, stdout);
    for (uint32_t position = 0; position < rows->len; position++) {
        const WhyTableRow row = why_table_rows_get(rows, position);
        if (((const WhyEstimate *)row.record)->has_slack)
            why_table_writer_add(&row, writer);
    }
}

static void print(const WhyTableRows *rows, const WhyCliOptions *options)
{
    const WhyWhatIf *what_if = ((const WhyWhatIfAnswer *)rows->source)->result;
    if (options->format == WHY_OUTPUT_JSON) {
        why_print_json_integer("{", "frames", what_if->frames);
        why_print_json_integer(", ", "recorded_ns", what_if->recorded);
        why_print_json_integer(", ", "estimate_ns", what_if->estimate);
        why_print_json_key(", ", "slack");
        print_slack(rows);
        why_print_json_key(", ", "lines");
    } else if (options->format == WHY_OUTPUT_TEXT) {
        printf(options->frame >= 0 ? _("The frame took %s. The estimate is %s (%s).\n")
                                   : _("The mean frame took %s. The estimate is %s (%s).\n"),
               why_time_brief(what_if->recorded).text, why_time_brief(what_if->estimate).text,
               why_time_signed(what_if->estimate - what_if->recorded).text);
        putchar('\n');
    }
    why_cli_print_rows(&why_what_if_table, rows, options->format, MAX_TEXT_ROWS);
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
    const WhyWhatIfQuery question = {.frame = options->frame < 0 ? WHY_NONE : frame,
                                     .max_frames = UINT32_MAX,
                                     .scales = scales,
                                     .scale_count = names->len,
                                     .trial_factor = 0.5};
    g_autoptr(WhyTableRows) rows = why_what_if_rows_new(capture, &series, &question, NULL, error);
    if (rows)
        print(rows, options);
    return rows != NULL;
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
