/* `info`: a capture's counts, sources, frame series, spans and import report. */
#include "why-cli.h"

#include <inttypes.h>

typedef struct {
    const char *key;
    /* Translatable. */
    const char *title;
    uint64_t value;
} Count;

/* A source's extent from the origin. Both ends are WHY_TIME_NONE if it has no events. */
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
        const char *name = why_cli_printable(why_capture_text(capture, source->name), G_MAXSIZE);
        const char *host =
            why_cli_printable(why_capture_text(capture, source->host), WHY_TEXT_NAME_CHARS);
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

/* A clock reading is written as a string, because most JSON readers hold numbers as doubles, which
 * would round it. */
static void print_json_clock(const char *key, WhyTime time)
{
    g_autofree char *digits = time == WHY_TIME_NONE ? NULL : g_strdup_printf("%" PRId64, time);
    why_print_json_text(", ", key, digits);
}

static void print_json_name(const WhyCapture *capture, const char *key, WhyStr name)
{
    why_print_json_text(", ", key, name == WHY_STR_EMPTY ? NULL : why_capture_text(capture, name));
}

static void print_json_sources(const WhyCapture *capture)
{
    for (size_t i = 0; i < capture->sources.len; i++) {
        const WhySource *source = &capture->sources.at[i];
        why_print_json_text(i > 0 ? ",\n  {" : "\n  {", "format", source->format);
        print_json_name(capture, "file", source->name);
        print_json_name(capture, "label", source->label);
        print_json_name(capture, "host", source->host);
        why_print_json_integer(", ", "rank",
                               source->rank == WHY_NONE ? WHY_TIME_NONE : source->rank);
        print_json_clock("clock_base_ns", source->clock_base);
        print_json_clock("offset_ns", source->given_offset);
        why_print_json_integer(", ", "start_ns", range_of(capture, source).start);
        why_print_json_integer(", ", "end_ns", range_of(capture, source).end);
        putchar('}');
    }
}

/* printf() pads to a number of bytes, which misaligns translations. */
static void print_fact(const char *title, const char *value)
{
    printf("%s%*s%s\n", title, (int)MAX(18 - g_utf8_strlen(title, -1), 1), "", value);
}

static void print_spans(const WhyCapture *capture)
{
    if (capture->spans.len > 0)
        printf("\n%s\n", _("Spans"));
    for (size_t i = 0; i < capture->spans.len; i++) {
        const WhySpan *span = &capture->spans.at[i];
        /* Translators: a kind of span such as "Build", its length, its start and its thread. */
        printf(_("  %s: %s from %s, on %s"), why_span_kind_get_title(span->kind),
               why_time_brief(span->range.end - span->range.start).text,
               why_time_brief(span->range.start).text,
               why_cli_printable(why_track_name(capture, span->subject), WHY_TEXT_NAME_CHARS));
        if (span->name != WHY_STR_EMPTY)
            printf(" (%s)",
                   why_cli_printable(why_capture_text(capture, span->name), WHY_TEXT_NAME_CHARS));
        putchar('\n');
    }
}

static void print_json_spans(const WhyCapture *capture)
{
    for (size_t i = 0; i < capture->spans.len; i++) {
        const WhySpan *span = &capture->spans.at[i];
        why_print_json_text(i > 0 ? ",\n  {" : "\n  {", "kind", why_span_kind_get_id(span->kind));
        print_json_name(capture, "name", span->name);
        why_print_json_integer(", ", "start_ns", span->range.start);
        why_print_json_integer(", ", "dur_ns", span->range.end - span->range.start);
        why_print_json_integer(", ", "track", span->subject);
        why_print_json_text(", ", "track_name", why_track_name(capture, span->subject));
        putchar('}');
    }
}

static void print_text(const WhyCapture *capture, const Count *counts, const WhyFrameSeries *frames)
{
    print_fact(_("Format"), capture->sources.at[0].format);
    print_fact(_("Length"), why_time_brief(capture->duration).text);
    for (const Count *count = counts; count->key; count++)
        if (count->value > 0)
            print_fact(_(count->title), why_text_count(count->value).text);
    if (capture->sources.len > 1)
        print_sources(capture);
    if (frames->len > 0) {
        const char *name = why_cli_printable(frames->name, WHY_TEXT_NAME_CHARS);
        printf(_("\nFrames are %s: median %s, p95 %s, worst %s (frame %u)\n"), name,
               why_time_brief(frames->median).text, why_time_brief(frames->p95).text,
               why_time_brief(why_frame_duration(&frames->frames[frames->worst])).text,
               frames->worst);
        if (frames->origin != WHY_FRAMES_MARKED)
            puts(why_frame_origin_get_note(frames->origin));
    }
    for (size_t i = 0; i < capture->frame_series.len; i++)
        if (capture->frame_series.at[i].frames != frames->frames)
            printf(_("Another series: --series \"%s\"\n"),
                   why_cli_printable(capture->frame_series.at[i].name, WHY_TEXT_NAME_CHARS));
    print_spans(capture);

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

static void print_json_report(const WhyReport *report)
{
    static const char *const severities[] = {[WHY_SEVERITY_NOTE] = "note",
                                             [WHY_SEVERITY_REPAIRED] = "repaired",
                                             [WHY_SEVERITY_LOST] = "lost"};
    const char *before = "\n  {";
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        const WhyReportEntry *entry = &report->entries[problem];
        if (entry->count == 0)
            continue;
        g_autofree char *message = why_report_dup_message(report, problem);
        why_print_json_text(before, "kind", why_problem_get_id(problem));
        why_print_json_text(", ", "severity", severities[why_problem_get_severity(problem)]);
        printf(", \"count\": %" PRIu64, entry->count);
        why_print_json_text(", ", "message", message);
        why_print_json_texts(", ", "places", entry->places, g_strv_length((char **)entry->places));
        putchar('}');
        before = ",\n  {";
    }
}

static void print_json(const WhyCapture *capture, const Count *counts, const WhyFrameSeries *frames)
{
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (size_t i = 0; i < capture->frame_series.len; i++)
        g_ptr_array_add(series, (char *)capture->frame_series.at[i].name);
    why_print_json_text("{", "format", capture->sources.at[0].format);
    print_json_clock("origin_ns", capture->origin);
    why_print_json_integer(", ", "duration_ns", capture->duration);
    printf(",\n \"counts\": ");
    for (const Count *count = counts; count->key; count++)
        why_print_json_integer(count == counts ? "{" : ", ", count->key, (int64_t)count->value);
    why_print_json_texts("},\n ", "series", series->pdata, series->len);
    why_print_json_text(", ", "frames_origin",
                        frames->len > 0 ? why_frame_origin_get_id(frames->origin) : NULL);
    printf(",\n \"spans\": [");
    print_json_spans(capture);
    printf("],\n \"sources\": [");
    print_json_sources(capture);
    printf("],\n \"report\": [");
    print_json_report(&capture->report);
    puts("]}");
}

static void print_csv(const WhyCapture *capture, const Count *counts)
{
    printf("key,value\nformat,%s\norigin_ns,%" PRId64 "\nduration_ns,%" PRId64 "\n",
           capture->sources.at[0].format, capture->origin, capture->duration);
    for (const Count *count = counts; count->key; count++)
        printf("%s,%" PRIu64 "\n", count->key, count->value);
    printf("sources,%zu\n", capture->sources.len);
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (capture->report.entries[problem].count > 0)
            printf("report.%s,%" PRIu64 "\n", why_problem_get_id(problem),
                   capture->report.entries[problem].count);
}

bool why_cli_run_info(WhyCli *cli)
{
    if (!why_cli_find_frames(cli))
        return false;
    const WhyCapture *capture = cli->capture;
    const WhyCounts *totals = &capture->counts;
    const Count counts[] = {
        {"processes", N_("Processes"), totals->processes},
        {"threads", N_("Threads"), totals->threads},
        {"slices", N_("Slices"), totals->slices[WHY_SLICE_SYNC]},
        {"unfinished", N_("Unfinished"), totals->unfinished},
        {"async", N_("Async slices"), totals->slices[WHY_SLICE_ASYNC]},
        {"instants", N_("Instants"), totals->slices[WHY_SLICE_INSTANT]},
        {"edges", N_("Edges"), capture->edges.len + capture->tasks.relations.len},
        {"counter_samples", N_("Counter samples"), totals->counter_samples},
        {"frames", N_("Frames"), cli->frames.len},
        {"tasks", N_("Tasks"), capture->tasks.list.len},
        {"samples", N_("Samples"), totals->samples},
        {"gpu_queues", N_("GPU queues"), capture->queues.len},
        {"log_lines", N_("Log lines"), capture->log.len},
        {NULL, NULL, 0},
    };
    if (cli->format == WHY_OUTPUT_TEXT)
        print_text(capture, counts, &cli->frames);
    else if (cli->format == WHY_OUTPUT_JSON)
        print_json(capture, counts, &cli->frames);
    else
        print_csv(capture, counts);
    return true;
}
