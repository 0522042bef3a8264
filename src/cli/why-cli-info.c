#include "why-cli.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *key;
    /* Translatable; NULL keeps it out of the text form. */
    const char *title;
    uint64_t value;
} Count;

static const char *format_of(const WhyCapture *capture)
{
    return capture->sources.at[0].format;
}

static void print_other_series(const WhyFrameSeries *series)
{
    g_autofree char *name = why_text_dup_printable(series->name, WHY_TEXT_NAME_CHARS);
    printf(_("Another series: --series \"%s\"\n"), name);
}

/* From the origin; WHY_TIME_NONE for a source without events. */
static WhyRange range_of(const WhyCapture *capture, const WhySource *source)
{
    const WhyRange extent = source->extent;
    return extent.start > extent.end
               ? (WhyRange){WHY_TIME_NONE, WHY_TIME_NONE}
               : (WhyRange){extent.start - capture->origin, extent.end - capture->origin};
}

static void print_sources(const WhyCapture *capture)
{
    printf("\n%s\n", _("Sources"));
    for (size_t i = 0; i < capture->sources.len; i++) {
        const WhySource *source = &capture->sources.at[i];
        const WhyRange range = range_of(capture, source);
        g_autofree char *name =
            why_text_dup_printable(why_capture_text(capture, source->name), G_MAXSIZE);
        g_autofree char *host =
            why_text_dup_printable(why_capture_text(capture, source->host), WHY_TEXT_NAME_CHARS);
        printf("  %" PRIu32 "  %s: %s", source->input + 1, name, source->format);
        if (*host)
            printf(_(", host %s"), host);
        if (source->rank != WHY_NONE)
            printf(_(", rank %u"), source->rank);
        if (range.start != WHY_TIME_NONE)
            printf(_(", from %s to %s"), why_time_brief(range.start).text,
                   why_time_brief(range.end).text);
        if (source->given_offset != 0)
            printf(_(", offset %s"), why_time_typed(source->given_offset).text);
        putchar('\n');
    }
}

static void append_text(GString *out, const char *key, const char *text)
{
    g_string_append_printf(out, ", \"%s\": %s", key, *text ? "" : "null");
    if (*text)
        why_json_append_string(out, text);
}

/* A reading of a clock is quoted, as a double cannot hold it. */
static void append_time(GString *out, const char *key, WhyTime time, const char *quote)
{
    if (time == WHY_TIME_NONE)
        g_string_append_printf(out, ", \"%s\": null", key);
    else
        g_string_append_printf(out, ", \"%s\": %s%" PRId64 "%s", key, quote, time, quote);
}

static void append_sources(GString *out, const WhyCapture *capture)
{
    for (size_t i = 0; i < capture->sources.len; i++) {
        const WhySource *source = &capture->sources.at[i];
        g_string_append_printf(out, "%s\n  {\"format\": \"%s\"", i > 0 ? "," : "", source->format);
        append_text(out, "file", why_capture_text(capture, source->name));
        append_text(out, "label", why_capture_text(capture, source->label));
        append_text(out, "host", why_capture_text(capture, source->host));
        if (source->rank == WHY_NONE)
            g_string_append(out, ", \"rank\": null");
        else
            g_string_append_printf(out, ", \"rank\": %" PRIu32, source->rank);
        append_time(out, "clock_base_ns", source->clock_base, "\"");
        append_time(out, "offset_ns", source->given_offset, "\"");
        append_time(out, "start_ns", range_of(capture, source).start, "");
        append_time(out, "end_ns", range_of(capture, source).end, "");
        g_string_append_c(out, '}');
    }
}

/* printf() pads to a number of bytes, which misaligns translations. */
static void print_fact(const char *title, const char *value)
{
    printf("%s%*s%s\n", title, (int)MAX(18 - g_utf8_strlen(title, -1), 1), "", value);
}

static void print_text(const WhyCapture *capture, const Count *counts, const WhyFrameSeries *frames)
{
    print_fact(_("Format"), format_of(capture));
    print_fact(_("Length"), why_time_brief(capture->duration).text);
    for (const Count *count = counts; count->key; count++)
        if (count->title && count->value > 0)
            print_fact(_(count->title), why_text_count(count->value).text);
    if (capture->sources.len > 1)
        print_sources(capture);
    if (frames->len > 0) {
        g_autofree char *name = why_text_dup_printable(frames->name, WHY_TEXT_NAME_CHARS);
        printf(_("\nFrames are %s: median %s, p95 %s, worst %s (frame %u)\n"), name,
               why_time_brief(frames->median).text, why_time_brief(frames->p95).text,
               why_time_brief(why_frame_duration(&frames->frames[frames->worst])).text,
               frames->worst);
    }
    for (size_t i = 0; i < capture->frame_series.len; i++)
        if (capture->frame_series.at[i].frames != frames->frames)
            print_other_series(&capture->frame_series.at[i]);

    bool any = false;
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        if (capture->report.entries[problem].count == 0)
            continue;
        if (!any)
            printf("\n%s\n", _("Import report"));
        any = true;
        g_autofree char *message = why_report_dup_message(&capture->report, problem);
        printf("  %s\n", message);
    }
}

static void append_report(GString *out, const WhyReport *report)
{
    static const char *const severities[] = {[WHY_SEVERITY_NOTE] = "note",
                                             [WHY_SEVERITY_REPAIRED] = "repaired",
                                             [WHY_SEVERITY_LOST] = "lost"};
    const char *separator = "";
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        const WhyReportEntry *entry = &report->entries[problem];
        if (entry->count == 0)
            continue;
        g_autofree char *message = why_report_dup_message(report, problem);
        g_string_append_printf(out,
                               "%s\n  {\"kind\": \"%s\", \"severity\": \"%s\", \"count\": %" PRIu64
                               ", \"message\": ",
                               separator, why_problem_get_id(problem),
                               severities[why_problem_get_severity(problem)], entry->count);
        why_json_append_string(out, message);
        g_string_append(out, ", \"places\": [");
        for (size_t i = 0; entry->places[i]; i++)
            why_json_append_string(g_string_append(out, i > 0 ? ", " : ""), entry->places[i]);
        g_string_append(out, "]}");
        separator = ",";
    }
}

static void print_json(const WhyCapture *capture, const Count *counts)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out,
                    "{\"format\": \"%s\", \"origin_ns\": \"%" PRId64 "\", \"duration_ns\": %" PRId64
                    ",\n \"counts\": {",
                    format_of(capture), capture->origin, capture->duration);
    for (const Count *count = counts; count->key; count++)
        g_string_append_printf(out, "%s\"%s\": %" PRIu64, count > counts ? ", " : "", count->key,
                               count->value);
    g_string_append(out, "},\n \"series\": [");
    for (size_t i = 0; i < capture->frame_series.len; i++)
        why_json_append_string(g_string_append(out, i > 0 ? ", " : ""),
                               capture->frame_series.at[i].name);
    append_sources(g_string_append(out, "],\n \"sources\": ["), capture);
    append_report(g_string_append(out, "],\n \"report\": ["), &capture->report);
    printf("%s]}\n", out->str);
}

static void print_csv(const WhyCapture *capture, const Count *counts)
{
    printf("key,value\nformat,%s\norigin_ns,%" PRId64 "\nduration_ns,%" PRId64 "\n",
           format_of(capture), capture->origin, capture->duration);
    for (const Count *count = counts; count->key; count++)
        printf("%s,%" PRIu64 "\n", count->key, count->value);
    printf("sources,%zu\n", capture->sources.len);
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (capture->report.entries[problem].count > 0)
            printf("report.%s,%" PRIu64 "\n", why_problem_get_id(problem),
                   capture->report.entries[problem].count);
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries frames;
    if (!why_cli_get_frames(memory, capture, options, &frames, error))
        return false;
    const WhyCounts *held = &capture->counts;
    const Count counts[] = {
        {"processes", N_("Processes"), held->processes},
        {"threads", N_("Threads"), held->threads},
        {"slices", N_("Slices"), held->slices[WHY_SLICE_SYNC]},
        {"unfinished", N_("Unfinished"), held->unfinished},
        {"async", N_("Async slices"), held->slices[WHY_SLICE_ASYNC]},
        {"instants", N_("Instants"), held->slices[WHY_SLICE_INSTANT]},
        {"edges", N_("Edges"), capture->edges.len + capture->tasks.relations.len},
        {"counter_samples", N_("Counter samples"), held->counter_samples},
        {"frames", N_("Frames"), frames.len},
        {"tasks", N_("Tasks"), capture->tasks.list.len},
        {"samples", N_("Samples"), held->samples},
        {"gpu_queues", N_("GPU queues"), capture->queues.len},
        {"log_lines", N_("Log lines"), capture->log.len},
        {NULL, NULL, 0},
    };
    if (options->format == WHY_OUTPUT_TEXT)
        print_text(capture, counts, &frames);
    else
        (options->format == WHY_OUTPUT_JSON ? print_json : print_csv)(capture, counts);
    return true;
}

const WhyCommand why_info_command = {
    "info",
    N_("FILE…"),
    N_("Summarize a capture, with all that was skipped or repaired."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_RULES,
    NULL,
    run,
};
