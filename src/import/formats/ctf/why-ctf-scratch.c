/* Implements why-ctf-scratch.h. A killed process cannot tidy up, so a "sweeper" removes the folder:
 * a shell in its own session, which waits until this process closes its end of a socket. */
#include "why-ctf-scratch.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define FOLDER_VARIABLE "WHYLATE_SCRATCH"
/* The sweeper tries up to three times, as a file may still be made while it removes the folder. */
#define SWEEP                                                                                      \
    "read -r _; for try in 1 2 3; do command -p rm -rf -- \"$" FOLDER_VARIABLE "\" && break; done"

/* Tells the sweeper to remove the folder, and waits until it has. */
static void sweep(const void *data)
{
    const WhyCtfScratch *scratch = data;
    shutdown(scratch->socket, SHUT_WR);
    for (char byte; read(scratch->socket, &byte, 1) < 0 && errno == EINTR;)
        continue;
}

/* The sweeper must survive signals sent to our process group, or to all of a service's
 * processes. */
static void detach(void *unused)
{
    setsid();
    why_ending_ignore_signals();
}

static void *fail_with_errno(GError **error)
{
    const int number = errno;
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(number), g_strerror(number));
    return NULL;
}

static GSubprocess *start_sweeper(const char *path, int socket, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_stdin_fd(launcher, socket);
    /* The path is passed in the environment, since other users can read a command's arguments. */
    g_subprocess_launcher_setenv(launcher, FOLDER_VARIABLE, path, TRUE);
    g_subprocess_launcher_set_child_setup(launcher, detach, NULL, NULL);
    return g_subprocess_launcher_spawn(launcher, error, "/bin/sh", "-c", SWEEP, NULL);
}

WhyCtfScratch *why_ctf_scratch_new(GError **error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail_with_errno(error);
    g_autofree char *unique = g_uuid_string_random();
    g_autoptr(WhyCtfScratch) scratch = g_new0(WhyCtfScratch, 1);
    g_autofree char *path = g_strdup_printf("%s/whylate-ctf-%s", g_get_tmp_dir(), unique);
    scratch->path = g_canonicalize_filename(path, NULL);
    scratch->socket = sockets[0];
    /* The sweeper starts before the folder is made, so the folder is never unwatched. */
    scratch->sweeper = start_sweeper(scratch->path, sockets[1], error);
    if (!scratch->sweeper)
        return NULL;
    scratch->cleanup = (WhyCleanup){sweep, scratch};
    why_ending_add(&scratch->cleanup);
    if (g_mkdir(scratch->path, 0700) == 0)
        return g_steal_pointer(&scratch);
    fail_with_errno(error);
    /* Whatever is there is not ours to remove. */
    g_subprocess_force_exit(scratch->sweeper);
    return NULL;
}

void why_ctf_scratch_free(WhyCtfScratch *scratch)
{
    if (scratch->sweeper) {
        sweep(scratch);
        g_subprocess_wait(scratch->sweeper, NULL, NULL);
        g_object_unref(scratch->sweeper);
    }
    why_ending_remove(&scratch->cleanup);
    close(scratch->socket);
    g_free(scratch->path);
    g_free(scratch);
}
