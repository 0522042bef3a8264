/* whylate-cli's main(): picks the command, loads its captures, and gives the exit status. */
#include "why-cli.h"

#include "why-config.h"
#include "why-error.h"
#include "why-install.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>

/* Exit statuses. Scripts rely on their numbers. */
typedef enum {
    STATUS_DONE = 0,
    STATUS_OVER_BUDGET = 1,
    STATUS_USAGE = 2,
    STATUS_UNREADABLE = 3
} Status;

#define PROGRESS_INTERVAL_US ((guint64)200 * 1000)

/* The options that name a critical path. */
#define PATH_OPTIONS (WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAME | WHY_OPTIONS_SUBJECT)

static const WhyCommand commands[] = {
    {"info", N_("FILE…"), N_("Summarize a capture, with all that was skipped or repaired."), 1,
     WHY_OPTIONS_FORMAT, NULL, why_cli_run_info},
    {"table", N_("NAME FILE…"),
     N_("List tracks, slices, stats, edges, counters, frames, tasks, gpu, passes, states, samples, "
        "calltree or log."),
     2,
     WHY_OPTIONS_FORMAT | PATH_OPTIONS | WHY_OPTIONS_CALLS | WHY_OPTIONS_STATE | WHY_OPTIONS_STATS,
     why_cli_validate_table, why_cli_run_table},
    {"folded", N_("FILE"), N_("Print folded stacks, for other flame graph tools."), 1,
     PATH_OPTIONS | WHY_OPTIONS_CALLS, why_cli_validate_calls, why_cli_run_folded},
    {"path", N_("FILE…"), N_("List the critical path of a frame, task or thread."), 1,
     WHY_OPTIONS_FORMAT | PATH_OPTIONS, why_cli_validate_subject, why_cli_run_path},
    {"why", N_("FILE…"),
     N_("Say why the longest frame, a launch, a slice, a task or a range took as long as it did."),
     1, WHY_OPTIONS_FORMAT | PATH_OPTIONS | WHY_OPTIONS_SLICE, why_cli_validate_subject,
     why_cli_run_why},
    {"findings", N_("FILE…"), N_("List hitches by cause, trends, and what bounds the usual frame."),
     1, WHY_OPTIONS_FORMAT, NULL, why_cli_run_findings},
    {"what-if", N_("FILE…"),
     N_("Simulate the recording with other times or workers, and list slack."), 1,
     WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAME | WHY_OPTIONS_SCALE, why_cli_validate_what_if,
     why_cli_run_what_if},
    {"diff", N_("OLD NEW"),
     N_("Compare frame times, and what changed on and off the critical path."), 2,
     WHY_OPTIONS_FORMAT, NULL, why_cli_run_diff},
    {"check", N_("FILE…"),
     N_("Fail, and say why, if frames are over a budget or the run is incomplete."), 1,
     WHY_OPTIONS_FORMAT | WHY_OPTIONS_CHECK, why_cli_validate_check, why_cli_run_check},
    {"render", N_("FILE… -o OUT.png|OUT.svg"), N_("Draw the timeline."), 1,
     PATH_OPTIONS | WHY_OPTIONS_PICTURE, why_cli_validate_render, why_cli_run_render},
    {"export", N_("FILE… -o OUT.json"), N_("Write a range as Trace Event JSON."), 1,
     WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAME | WHY_OPTIONS_TRACE, why_cli_validate_export,
     why_cli_run_export},
};

static void print_help(FILE *out)
{
    (void)fprintf(out, "%s\n\n", _("Usage: whylate-cli COMMAND [OPTION…]"));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(out, "  %s %s\n      %s\n", commands[i].name, _(commands[i].operands),
                      _(commands[i].summary));
    (void)fprintf(out, "\n%s\n",
                  _("FILE may be compressed, or - for standard input. Several go on one timeline.\n"
                    "COMMAND --help lists the options."));
}

static Status fail(WhyCli *cli, Status status)
{
    (void)fflush(stdout);
    (void)fprintf(stderr, "whylate-cli: %s\n", why_cli_printable(cli->error->message, G_MAXSIZE));
    return status;
}

typedef struct {
    WhyProgress progress;
    GAsyncQueue *done;
} ProgressMeter;

static void *show_progress(void *data)
{
    ProgressMeter *meter = data;
    bool shown = false;
    while (!g_async_queue_timeout_pop(meter->done, PROGRESS_INTERVAL_US)) {
        g_autofree char *read = g_format_size(meter->progress.bytes_read);
        g_autofree char *line = g_strdup_printf(_("Loading: %s read"), read);
        shown = fprintf(stderr, "\r%s\033[K", line) > 0;
    }
    (void)fputs(shown ? "\r\033[K" : "", stderr);
    return NULL;
}

/* Warns of what was repaired or lost. Problems that are only notes are common, so only `info` lists
 * those. */
static void warn(const WhyCapture *capture)
{
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        const WhyReportEntry *entry = &capture->report.entries[problem];
        if (entry->count == 0 || why_problem_get_severity(problem) == WHY_SEVERITY_NOTE)
            continue;
        g_autoptr(GString) files = g_string_new(
            entry->files ? "" : why_capture_text(capture, capture->sources.at[0].name));
        for (unsigned i = 0; entry->files && i < entry->files->len; i++)
            g_string_append(g_string_append(files, i > 0 ? ", " : ""), entry->files->pdata[i]);
        g_autofree char *message = why_report_dup_message(&capture->report, problem);
        (void)fprintf(stderr, _("whylate-cli: %s: warning: %s\n"),
                      why_cli_printable(files->str, G_MAXSIZE), message);
    }
}

static WhyCapture *load(WhyCli *cli, const WhyCommand *command, const GArray *inputs)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    ProgressMeter meter = {.done = done};
    GThread *thread =
        isatty(STDERR_FILENO) ? g_thread_new("why-progress", show_progress, &meter) : NULL;
    /* Options name tracks and slices, and must mean the same in every locale. */
    const WhyLoadOptions options = {
        .progress = &meter.progress, .rules = cli->rules, .english_names = true};
    WhyCapture *capture =
        why_load(&g_array_index(inputs, WhyInput, 0), inputs->len, &options, NULL, &cli->error);
    if (thread) {
        g_async_queue_push(done, &meter);
        g_thread_join(thread);
    }
    if (capture)
        warn(capture);
    return capture;
}

static Status get_status(const GError *error)
{
    if (g_error_matches(error, WHY_ERROR, WHY_ERROR_NO_MEMORY) ||
        g_error_matches(error, WHY_ERROR, WHY_ERROR_PAST_LIMIT))
        return STATUS_UNREADABLE;
    return g_error_matches(error, WHY_ERROR, WHY_ERROR_OVER_BUDGET) ? STATUS_OVER_BUDGET
                                                                    : STATUS_USAGE;
}

static Status run(WhyCli *cli, const WhyCommand *command, char **arguments)
{
    if (!why_cli_parse(cli, command, arguments))
        return fail(cli, STATUS_USAGE);
    /* Output that programs read is never translated. */
    if (cli->format != WHY_OUTPUT_TEXT || command->run == why_cli_run_folded)
        (void)setlocale(LC_MESSAGES, "C");
    char **paths = cli->operands + command->operand_count - 1;
    g_autoptr(GArray) inputs = why_cli_list_inputs(paths, g_strv_length(paths));
    if (!why_cli_apply_offsets(cli, inputs, paths))
        return fail(cli, STATUS_USAGE);

    char *old_path = command->run == why_cli_run_diff ? cli->operands[0] : cli->baseline;
    g_autoptr(GArray) old_inputs = old_path ? why_cli_list_inputs(&old_path, 1) : NULL;
    g_autoptr(WhyCapture) old = old_path ? load(cli, command, old_inputs) : NULL;
    g_autoptr(WhyCapture) capture = cli->error ? NULL : load(cli, command, inputs);
    if (!capture)
        return fail(cli, STATUS_UNREADABLE);

    g_autoptr(WhyMemory) memory = why_memory_new(0);
    cli->memory = memory;
    cli->capture = capture;
    cli->old_capture = old;
    if (!command->run(cli) && !cli->error)
        why_memory_explain_failure(memory, NULL, &cli->error);
    if (!cli->error && (fflush(stdout) != 0 || ferror(stdout)))
        why_cli_misuse(cli, _("The output could not be written: %s"), g_strerror(errno));
    return cli->error ? fail(cli, get_status(cli->error)) : STATUS_DONE;
}

int main(int argc, char **argv)
{
    static WhyCli cli;
    /* Not LC_NUMERIC: numbers look the same everywhere. */
    (void)setlocale(LC_CTYPE, "");
    (void)setlocale(LC_MESSAGES, "");
    why_install_bind_translations();
    g_set_prgname("whylate-cli");
    /* Files here are local, and looking for GVfs costs a D-Bus round trip. */
    g_setenv("GIO_USE_VFS", "local", FALSE);

    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return STATUS_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("whylate-cli " WHY_VERSION);
        return STATUS_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return run(&cli, &commands[i], argv + 1);
    why_cli_misuse(&cli, _("“%s” is not a command. See whylate-cli --help."), argv[1]);
    return fail(&cli, STATUS_USAGE);
}
