/* A killed process cannot tidy up, so the folder is removed by a sweeper: a shell in a session of
 * its own, which waits until this process lets go of a socket. */
#include "why-ctf-scratch.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#define FOLDER_VARIABLE "WHYLATE_SCRATCH"
/* It tries again, as a file may still be made while the first try runs. */
#define SWEEP                                                                                      \
    "read -r _; for try in 1 2 3; do command -p rm -rf -- \"$" FOLDER_VARIABLE "\" && break; done"
#define MAX_AWAITED 16

struct WhyCtfScratch {
    char *path;
    GSubprocess *sweeper;
    int socket;
};

/* The sockets of the sweepers that a signal waits for, each plus one. Others finish by themselves.
 */
static atomic_int awaited[MAX_AWAITED];
static const int endings[] = {SIGHUP, SIGINT, SIGTERM};

static void sweep(int socket)
{
    shutdown(socket, SHUT_WR);
    for (char byte; read(socket, &byte, 1) < 0 && errno == EINTR;)
        continue;
}

static void on_ending(int number)
{
    for (size_t i = 0; i < MAX_AWAITED; i++) {
        const int entry = atomic_exchange(&awaited[i], 0);
        if (entry > 0)
            sweep(entry - 1);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void swap_handlers(void (*present)(int), void (*next)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler == present)
            sigaction(endings[i], &(struct sigaction){.sa_handler = next}, NULL);
    }
}

/* So that whoever ends the program finds the folder gone as soon as the program is. */
static void await_at_signals(int socket)
{
    for (size_t i = 0; i < MAX_AWAITED; i++)
        if (atomic_compare_exchange_strong(&awaited[i], &(int){0}, socket + 1))
            break;
    swap_handlers(SIG_DFL, on_ending);
}

/* The last one gives the signals back, since why_save() too takes only those that nobody has. */
static void stop_awaiting(int socket)
{
    bool others = false;
    for (size_t i = 0; i < MAX_AWAITED; i++) {
        atomic_compare_exchange_strong(&awaited[i], &(int){socket + 1}, 0);
        others |= awaited[i] != 0;
    }
    if (!others)
        swap_handlers(on_ending, SIG_DFL);
}

/* Signals come to a whole group from a terminal, and to all processes from a service manager. */
static void detach(void *unused)
{
    setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        (void)signal(endings[i], SIG_IGN);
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
    /* Not an argument, which other users could read before the folder is made. */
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
    /* First, so that the folder is at no time unwatched. */
    scratch->sweeper = start_sweeper(scratch->path, sockets[1], error);
    if (!scratch->sweeper)
        return NULL;
    await_at_signals(scratch->socket);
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
        sweep(scratch->socket);
        g_subprocess_wait(scratch->sweeper, NULL, NULL);
        g_object_unref(scratch->sweeper);
    }
    stop_awaiting(scratch->socket);
    close(scratch->socket);
    g_free(scratch->path);
    g_free(scratch);
}

const char *why_ctf_scratch_get_path(const WhyCtfScratch *scratch)
{
    return scratch->path;
}
