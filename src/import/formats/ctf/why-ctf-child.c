/* Implements why-ctf-child.h by polling the decoder's standard output and standard error. */
#include "why-ctf-child.h"

#include "why-config.h"
#include "why-ctf-config.h"
#include "why-error.h"
#include "why-install.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

/* The time without output grows by at most one tick for each poll, so that a suspended machine does
 * not make the child look hung. */
#define TICK_MS 50
#define MAX_STDERR_TAIL 2048

typedef enum { STATE_RUNNING, STATE_ENDED, STATE_STALLED } ChildState;
enum { POLL_RECORDS, POLL_MESSAGES, POLL_CANCEL, POLLS };

struct WhyCtfChild {
    GSubprocess *process;
    GCancellable *cancellable;
    GPollFD polls[POLLS];
    WhyTime timeout;
    ChildState state;
    /* The last bytes of the child's standard error. */
    GString *stderr_tail;
    /* The bytes of `buffer` from `start` to `len` are not yet handed out. */
    size_t start;
    size_t len;
    uint8_t buffer[2 * WHY_CTF_MAX_RECORD];
};

char *why_ctf_dup_decoder_path(GError **error)
{
    if (!WHY_HAVE_CTF) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                            _("This is a CTF trace, and this build of Whylate cannot read those. "
                              "Build it with libbabeltrace2 and -Dctf=enabled."));
        return NULL;
    }
    static const char *const places[] = {WHY_LIBEXEC_FROM_BIN, WHY_DECODER_FROM_PROGRAM,
                                         WHY_DECODER_FROM_TEST, WHY_LIBEXEC_DIR, NULL};
    g_autofree char *folder = why_install_dup_folder(places, WHY_CTF_DECODER);
    if (folder)
        return g_build_filename(folder, WHY_CTF_DECODER, NULL);
    g_set_error(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                _("The program that decodes CTF traces, %s, is not installed."),
                WHY_LIBEXEC_DIR "/" WHY_CTF_DECODER);
    return NULL;
}

static GPollFD poll_for(GInputStream *pipe)
{
    return (GPollFD){g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(pipe)), G_IO_IN, 0};
}

WhyCtfChild *why_ctf_child_new(const char *const *command, const char *scratch, WhyTime timeout,
                               GCancellable *cancellable, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "TMPDIR", scratch ? scratch : "/dev/null", TRUE);
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, command, error);
    if (!process)
        return NULL;
    WhyCtfChild *child = g_new0(WhyCtfChild, 1);
    child->process = process;
    child->cancellable = cancellable;
    child->timeout = timeout;
    child->stderr_tail = g_string_new(NULL);
    child->polls[POLL_RECORDS] = poll_for(g_subprocess_get_stdout_pipe(process));
    child->polls[POLL_MESSAGES] = poll_for(g_subprocess_get_stderr_pipe(process));
    if (!g_cancellable_make_pollfd(cancellable, &child->polls[POLL_CANCEL]))
        child->polls[POLL_CANCEL].fd = -1;
    return child;
}

static void stop(WhyCtfChild *child)
{
    g_subprocess_force_exit(child->process);
    g_subprocess_wait(child->process, NULL, NULL);
}

void why_ctf_child_free(WhyCtfChild *child)
{
    stop(child);
    if (child->polls[POLL_CANCEL].fd >= 0)
        g_cancellable_release_fd(child->cancellable);
    g_object_unref(child->process);
    g_string_free(child->stderr_tail, TRUE);
    g_free(child);
}

/* Stops polling a pipe at its end. */
static size_t read_pipe(GPollFD *pipe, void *buffer, size_t size)
{
    if (!pipe->revents)
        return 0;
    const ssize_t len = read(pipe->fd, buffer, size);
    if (len == 0 || (len < 0 && errno != EINTR))
        pipe->fd = -1;
    return MAX(len, 0);
}

static void read_messages(WhyCtfChild *child)
{
    char text[MAX_STDERR_TAIL];
    const size_t len = read_pipe(&child->polls[POLL_MESSAGES], text, sizeof text);
    GString *tail = g_string_append_len(child->stderr_tail, text, (gssize)len);
    if (tail->len > MAX_STDERR_TAIL)
        g_string_erase(tail, 0, (gssize)(tail->len - MAX_STDERR_TAIL));
}

static bool read_more(WhyCtfChild *child)
{
    child->len -= child->start;
    memmove(child->buffer, child->buffer + child->start, child->len);
    child->start = 0;
    GPollFD *records = &child->polls[POLL_RECORDS];
    for (WhyTime silence = 0; silence < child->timeout;) {
        const int64_t before = g_get_monotonic_time();
        const int ready = g_poll(child->polls, POLLS, TICK_MS);
        if (g_cancellable_is_cancelled(child->cancellable))
            return false;
        silence +=
            MIN((g_get_monotonic_time() - before) * WHY_MICROSECOND, TICK_MS * WHY_MILLISECOND);
        if (ready <= 0)
            continue;
        read_messages(child);
        const size_t len =
            read_pipe(records, child->buffer + child->len, sizeof child->buffer - child->len);
        child->len += len;
        if (len > 0)
            return true;
        if (records->fd < 0 && child->polls[POLL_MESSAGES].fd < 0) {
            child->state = STATE_ENDED;
            return false;
        }
    }
    child->state = STATE_STALLED;
    return false;
}

bool why_ctf_child_next(WhyCtfChild *child, WhyCtfRecord *record)
{
    WhyCtfHeader *header = &record->header;
    while (child->len - child->start < sizeof *header)
        if (!read_more(child))
            return false;
    memcpy(header, child->buffer + child->start, sizeof *header);
    if (header->size < sizeof *header)
        return false;
    while (child->len - child->start < header->size)
        if (!read_more(child))
            return false;
    record->next = child->buffer + child->start + sizeof *header;
    child->start += header->size;
    record->end = child->buffer + child->start;
    return true;
}

char *why_ctf_child_dup_failure(WhyCtfChild *child)
{
    if (child->state == STATE_RUNNING)
        return g_strdup(_("the decoder’s output makes no sense"));
    if (child->state == STATE_STALLED)
        return g_strdup_printf(_("the decoder made no progress for %s"),
                               why_time_brief(child->timeout).text);
    /* Killing a process that has already died does not change its exit status. */
    stop(child);
    g_autofree char *how =
        g_subprocess_get_if_signaled(child->process)
            ? g_strdup(g_strsignal(g_subprocess_get_term_sig(child->process)))
            : g_strdup_printf(_("exit status %d"), g_subprocess_get_exit_status(child->process));
    const char *tail = g_strchomp(child->stderr_tail->str);
    const char *line_break = strrchr(tail, '\n');
    g_autofree char *line = g_utf8_make_valid(line_break ? line_break + 1 : tail, -1);
    return *line ? g_strdup_printf(_("the decoder died (%s): %s"), how, g_strstrip(line))
                 : g_strdup_printf(_("the decoder died (%s)"), how);
}
