#include "why-cli.h"

#include "why-trace-export.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool check(const WhyCliOptions *options, GError **error)
{
    if (!options->output || !*options->output)
        return why_cli_misuse(
            error, "%s",
            _("Name the file to write with -o OUT.json, or -o - for standard output."));
    return why_cli_check_view(options, error) && why_cli_check_output(options, error);
}

static bool refuse(const char *path, const char *reason, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    return why_cli_misuse(error, _("“%s” could not be written: %s"), name, reason);
}

typedef struct {
    const WhyCapture *capture;
    WhyScope scope;
    const char *path;
    WhyExportSummary summary;
} Export;

static bool write_to(Export *request, int fd, GError **error)
{
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(fd, FALSE);
    g_autoptr(GError) failure = NULL;
    if (!why_export_trace(request->capture, &request->scope, out, &request->summary, NULL,
                          &failure))
        return refuse(request->path, failure->message, error);
    return !why_export_summary_is_empty(&request->summary) ||
           why_cli_misuse(error, "%s", _("There is nothing to export in this range."));
}

/* A pipe or a device, which must not be replaced. */
static bool write_in_place(Export *request, GError **error)
{
    const int fd = g_open(request->path, O_WRONLY | O_CLOEXEC, 0);
    if (fd < 0)
        return refuse(request->path, g_strerror(errno), error);
    const bool ok = write_to(request, fd, error);
    close(fd);
    return ok;
}

/* g_file_replace() writes a file that does not exist yet under its final name. */
static bool write_atomically(Export *request, int mode, GError **error)
{
    g_autofree char *resolved = realpath(request->path, NULL);
    const char *target = resolved ? resolved : request->path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(folder, ".whylate-export-XXXXXX", NULL);
    const int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, mode);
    if (fd < 0)
        return refuse(request->path, g_strerror(errno), error);
    const bool ok =
        write_to(request, fd, error) && ((fsync(fd) == 0 && g_rename(draft, target) == 0) ||
                                         refuse(request->path, g_strerror(errno), error));
    close(fd);
    if (!ok)
        g_unlink(draft);
    return ok;
}

static bool save(Export *request, GError **error)
{
    const int permissions = 0666;
    GStatBuf existing;
    if (strcmp(request->path, "-") == 0)
        return write_to(request, STDOUT_FILENO, error);
    if (g_stat(request->path, &existing) != 0)
        return write_atomically(request, permissions, error);
    return S_ISREG(existing.st_mode)
               ? write_atomically(request, (int)existing.st_mode & permissions, error)
               : write_in_place(request, error);
}

static bool apply_frame(const WhyCapture *capture, const WhyCliOptions *options, WhyScope *scope,
                        GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries series;
    uint32_t frame;
    if (!why_cli_get_frames(memory, capture, options, &series, error) ||
        !why_cli_get_frame(&series, options, &frame, error))
        return false;
    scope->range = why_subject_of_frame(&series.frames[frame]).window;
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    if (!why_cli_get_scope(capture, options, &scope, error) ||
        (options->frame >= 0 && !apply_frame(capture, options, &scope, error)))
        return false;
    if (scope.range.start > capture->duration)
        return why_cli_misuse(error, _("--from is after the capture’s end, %s."),
                              why_time_exact(capture->duration).text);
    Export request = {.capture = capture, .scope = scope, .path = options->output};
    if (!save(&request, error))
        return false;
    g_autofree char *sentence = why_export_summary_dup_sentence(&request.summary);
    (void)fprintf(stderr, "%s\n", sentence);
    return true;
}

const WhyCommand why_export_command = {
    "export",
    N_("FILE… -o OUT.json"),
    N_("Write a range as Trace Event JSON."),
    1,
    WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME | WHY_OPTIONS_TRACE |
        WHY_OPTIONS_RULES,
    check,
    run,
};
