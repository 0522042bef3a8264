/* whylate-cli's main(): picks the command, loads its captures, and gives the exit status. */
#include "why-cli.h"

#include "why-config.h"
#include "why-error.h"
#include "why-install.h"
#include "why-text.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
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

static const WhyCommand *const commands[] = {
    &why_info_command,   &why_table_command,   &why_folded_command, &why_path_command,
    &why_why_command,    &why_what_if_command, &why_diff_command,   &why_check_command,
    &why_render_command, &why_export_command};

static void print_help(FILE *out)
{
    (void)fprintf(out, "%s\n\n", _("Usage: whylate-cli COMMAND [OPTION…]"));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(out, "  %s %s\n      %s\n", commands[i]->name, _(commands[i]->operands),
                      _(commands[i]->summary));
    (void)fprintf(out, "\n%s\n",
                  _("FILE may be compressed, or - for standard input. Several go on one timeline.\n"
                    "COMMAND --help lists the options."));
}

static Status fail(const char *message, Status status)
{
    g_autofree char *printable = why_text_dup_printable(message, G_MAXSIZE);
    (void)fflush(stdout);
    (void)fprintf(stderr, "whylate-cli: %s\n", printable);
    return status;
}

typedef struct {
    WhyProgress progress;
    GAsyncQueue *done;
} Meter;

static void *show_progress(void *data)
{
    Meter *meter = data;
    bool shown = false;
    while (!g_async_queue_timeout_pop(meter->done, PROGRESS_INTERVAL_US)) {
        g_autofree char *read = g_format_size(meter->progress.bytes_read);
        g_autofree char *line = g_strdup_printf(_("Loading: %s read"), read);
        shown = fprintf(stderr, "\r%s\033[K", line) > 0;
    }
    (void)fputs(shown ? "\r\033[K" : "", stderr);
    return NULL;
}

static WhyCapture *load(const WhyCommand *command, const GArray *inputs, WhySchedRules rules,
                        GError **error)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    Meter meter = {.done = done};
    GThread *thread =
        isatty(STDERR_FILENO) ? g_thread_new("why-progress", show_progress, &meter) : NULL;
    /* Options name tracks and slices, and must mean the same in every locale. */
    const WhyLoadOptions options = {
        .progress = &meter.progress,
        .rules = rules,
        .english_names = true,
        /* Only `render` draws that chart, and only `info` reports what it leaves out. */
        .without_stack_chart = command != &why_render_command && command != &why_info_command};
    WhyCapture *capture =
        why_load(&g_array_index(inputs, WhyInput, 0), inputs->len, &options, NULL, error);
    if (thread) {
        g_async_queue_push(done, &meter);
        g_thread_join(thread);
    }
    return capture;
}

static char *dup_file_names(const WhyCapture *capture, const GPtrArray *files)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; files && i < files->len; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", (const char *)files->pdata[i]);
    return why_text_dup_printable(
        files ? names->str : why_capture_text(capture, capture->sources.at[0].name), G_MAXSIZE);
}

/* Prints what was repaired or lost. Mere notes are usual, so only `info` lists those. */
static void warn(const WhyCapture *capture)
{
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        if (capture->report.entries[problem].count == 0 ||
            why_problem_get_severity(problem) == WHY_SEVERITY_NOTE)
            continue;
        g_autofree char *name = dup_file_names(capture, capture->report.entries[problem].files);
        g_autofree char *message = why_report_dup_message(&capture->report, problem);
        (void)fprintf(stderr, _("whylate-cli: %s: warning: %s\n"), name, message);
    }
}

static Status get_status(const GError *error)
{
    if (g_error_matches(error, WHY_ERROR, WHY_ERROR_NO_MEMORY) ||
        g_error_matches(error, WHY_ERROR, WHY_ERROR_PAST_LIMIT))
        return STATUS_UNREADABLE;
    return g_error_matches(error, WHY_ERROR, WHY_ERROR_OVER_BUDGET) ? STATUS_OVER_BUDGET
                                                                    : STATUS_USAGE;
}

static Status run(const WhyCommand *command, char **arguments)
{
    g_auto(WhyCliOptions) options = {0};
    g_autoptr(GError) error = NULL;
    if (!why_cli_options_parse(&options, command, arguments, &error))
        return fail(error->message, STATUS_USAGE);
    /* Output that programs read is never translated. */
    if (options.format != WHY_OUTPUT_TEXT || command == &why_folded_command)
        (void)setlocale(LC_MESSAGES, "C");
    g_autoptr(GArray) inputs = why_cli_list_inputs(command, &options, &error);
    if (!inputs)
        return fail(error->message, STATUS_USAGE);

    const char *old_path = command == &why_diff_command ? options.operands[0] : options.baseline;
    g_autoptr(GArray) old_inputs = old_path ? why_cli_list_one_input(old_path) : NULL;
    g_autoptr(WhyCapture) old =
        old_inputs ? load(command, old_inputs, options.rules, &error) : NULL;
    if (error)
        return fail(error->message, STATUS_UNREADABLE);
    if (old)
        warn(old);
    options.old_capture = old;

    g_autoptr(WhyCapture) capture = load(command, inputs, options.rules, &error);
    if (!capture)
        return fail(error->message, STATUS_UNREADABLE);
    warn(capture);
    if (!command->run(capture, &options, &error))
        return fail(error->message, get_status(error));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return STATUS_DONE;
    g_autofree char *message =
        g_strdup_printf(_("The output could not be written: %s"), g_strerror(errno));
    return fail(message, STATUS_USAGE);
}

int main(int argc, char **argv)
{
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
        if (strcmp(argv[1], commands[i]->name) == 0)
            return run(commands[i], argv + 1);
    g_autofree char *message =
        g_strdup_printf(_("“%s” is not a command. See whylate-cli --help."), argv[1]);
    return fail(message, STATUS_USAGE);
}
