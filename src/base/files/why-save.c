/* Implements why-save.h. The content goes to a draft, an unnamed temporary file (O_TMPFILE) that
 * the kernel removes however the program ends. The finished draft replaces the file atomically. */
#include "why-save.h"

#include "why-ending.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n-lib.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The umask applies to this. */
#define NEW_FILE_MODE 0666
#define PRIVATE_MODE 0600
#define ACL_ATTRIBUTE "system.posix_acl_access"
/* As many symbolic links as Linux follows. */
#define MAX_LINKS 40
#define PIPE_POLL_US ((gulong)20 * 1000)

typedef enum { TARGET_NEW, TARGET_FILE, TARGET_STREAM } TargetKind;

/* Where a file is to go, and the draft that it is written to. */
typedef struct {
    /* The path after following symbolic links, and its folder. */
    char *path;
    char *folder;
    /* A stream is a pipe, a device or an open descriptor. It is written without a draft. */
    TargetKind kind;
    struct stat status;
    WhyCompression compression;
    /* The open draft or stream, or -1. */
    int fd;
    /* The draft's path, or NULL while it has none. `removal` deletes it on a fatal signal. */
    char *draft;
    WhyCleanup removal;
} Target;

static void clear_target(Target *target)
{
    if (target->fd >= 0)
        close(target->fd);
    if (target->draft) {
        unlink(target->draft);
        why_ending_remove(&target->removal);
    }
    g_free(target->draft);
    g_free(target->path);
    g_free(target->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, clear_target)

static bool refuse(GError **error, GIOErrorEnum code, const char *reason)
{
    g_set_error_literal(error, G_IO_ERROR, code, reason);
    return false;
}

static bool fail(int code, GError **error)
{
    return refuse(error, g_io_error_from_errno(code), g_strerror(code));
}

/* Unlike realpath(), this follows a link to a file that does not exist yet, and stops at one in
 * /proc, such as where /dev/stdout leads. */
static Target follow_links(const char *path)
{
    Target target = {.path = g_strdup(path), .folder = g_path_get_dirname(path), .fd = -1};
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        g_autofree char *next = g_file_read_link(target.path, NULL);
        struct statfs system;
        if (next && statfs(target.folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            target.kind = TARGET_STREAM;
        if (!next || target.kind == TARGET_STREAM)
            break;
        char *resolved =
            g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(target.folder, next, NULL);
        clear_target(&target);
        target = (Target){.path = resolved, .folder = g_path_get_dirname(resolved), .fd = -1};
    }
    target.compression = why_compression_of(path, NULL);
    if (target.compression == WHY_UNCOMPRESSED)
        target.compression = why_compression_of(target.path, NULL);
    return target;
}

static bool may_write(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

static bool check_target(const char *path, Target *target, GError **error)
{
    if (target->compression == WHY_COMPRESSED_OTHERWISE)
        return refuse(error, G_IO_ERROR_NOT_SUPPORTED,
                      _("Whylate cannot write that kind of archive. To compress a file, end its "
                        "name in .gz, .zst or .xz."));
    /* stat() gets the original path, so that the kernel decides if its links may be followed. */
    const bool exists = stat(path, &target->status) == 0;
    if (!exists && errno != ENOENT)
        return fail(errno, error);
    if (exists && S_ISDIR(target->status.st_mode))
        return fail(EISDIR, error);
    if (exists && (target->kind == TARGET_STREAM || !S_ISREG(target->status.st_mode))) {
        target->kind = TARGET_STREAM;
        return true;
    }
    target->kind = exists ? TARGET_FILE : TARGET_NEW;
    if (!may_write(target->folder))
        return errno == EACCES
                   ? refuse(error, G_IO_ERROR_PERMISSION_DENIED, _("Its folder is read-only."))
                   : fail(errno, error);
    /* rename() ignores the file's mode, and root may write anything, so the mode is checked too. */
    const bool read_only =
        exists && (!(target->status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || !may_write(path));
    return !read_only || refuse(error, G_IO_ERROR_READ_ONLY, _("The file is read-only."));
}

static void remove_file(const void *path)
{
    unlink(path);
}

static void name_draft(Target *target)
{
    target->draft =
        g_strdup_printf("%s/.whylate-%08x%08x", target->folder, g_random_int(), g_random_int());
    target->removal = (WhyCleanup){remove_file, target->draft};
    why_ending_add(&target->removal);
}

/* Falls back to a named draft: NFS and FAT have no nameless files, and linking one needs /proc. */
static bool open_draft(Target *target, GError **error)
{
    const mode_t mode = target->kind == TARGET_NEW ? NEW_FILE_MODE : PRIVATE_MODE;
    if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR))
        target->fd = open(target->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (target->fd < 0) {
        name_draft(target);
        target->fd = open(target->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    return target->fd >= 0 || fail(errno, error);
}

/* Copies the old file's owner, ACL and mode as far as this user and the file system allow. The
 * draft starts private, so a call that fails gives nobody more access. */
static void copy_permissions(const Target *target)
{
    const struct stat *old = &target->status;
    const bool keeps_group = fchown(target->fd, old->st_uid, old->st_gid) == 0 ||
                             fchown(target->fd, (uid_t)-1, old->st_gid) == 0;
    g_autofree char *acl = g_malloc(XATTR_SIZE_MAX);
    const ssize_t acl_len = getxattr(target->path, ACL_ATTRIBUTE, acl, XATTR_SIZE_MAX);
    const bool keeps_acl =
        acl_len <= 0 || fsetxattr(target->fd, ACL_ATTRIBUTE, acl, acl_len, 0) == 0;
    if (acl_len <= 0)
        fremovexattr(target->fd, ACL_ATTRIBUTE);
    /* If the group or the ACL was not kept, the group gets only the rights that everyone has. */
    const mode_t group =
        keeps_group && keeps_acl ? old->st_mode & S_IRWXG : (old->st_mode & S_IRWXO) << 3;
    fchmod(target->fd, (old->st_mode & (S_IRWXU | S_IRWXO)) | group);
}

/* Keeps the old file's tags, comments and the like. */
static void copy_user_attributes(const Target *target)
{
    g_autofree char *names = g_malloc(XATTR_LIST_MAX);
    g_autofree char *value = g_malloc(XATTR_SIZE_MAX);
    const ssize_t end = listxattr(target->path, names, XATTR_LIST_MAX);
    for (ssize_t at = 0; at < end; at += (ssize_t)strlen(names + at) + 1) {
        const ssize_t len = g_str_has_prefix(names + at, "user.")
                                ? getxattr(target->path, names + at, value, XATTR_SIZE_MAX)
                                : -1;
        if (len >= 0)
            fsetxattr(target->fd, names + at, value, len, 0);
    }
}

/* linkat() cannot replace a file, so in that case the draft is given a name and then renamed. */
static bool put_in_place(Target *target)
{
    if (!target->draft) {
        g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", target->fd);
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, target->path, AT_SYMLINK_FOLLOW) == 0)
            return true;
        name_draft(target);
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, target->draft, AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    return rename(target->draft, target->path) == 0;
}

/* A pipe cannot be opened until it has a reader. Polling for that, without blocking, lets the wait
 * be cancelled. O_APPEND keeps the old content of a file that a shell opened with `>>`. */
static bool open_stream(Target *target, GCancellable *cancellable, GError **error)
{
    /* A file that is our own standard output is not opened again: the two offsets would clash. */
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++) {
        struct stat status;
        if (!S_ISFIFO(target->status.st_mode) && fstat(standard, &status) == 0 &&
            status.st_dev == target->status.st_dev && status.st_ino == target->status.st_ino)
            return (target->fd = fcntl(standard, F_DUPFD_CLOEXEC, 0)) >= 0 || fail(errno, error);
    }
    while ((target->fd =
                open(target->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0) {
        if (errno != ENXIO || !S_ISFIFO(target->status.st_mode))
            return fail(errno, error);
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return false;
        g_usleep(PIPE_POLL_US);
    }
    return true;
}

bool why_save(const char *path, WhyContent content, void *data, GCancellable *cancellable,
              GError **error)
{
    g_auto(Target) target = follow_links(path);
    if (!check_target(path, &target, error) ||
        !(target.kind == TARGET_STREAM ? open_stream(&target, cancellable, error)
                                       : open_draft(&target, error)))
        return false;
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(target.fd, FALSE);
    if (!(target.compression == WHY_UNCOMPRESSED
              ? content(out, data, cancellable, error)
              : why_compress(target.compression, out, content, data, cancellable, error)))
        return false;
    if (target.kind == TARGET_STREAM)
        return true;

    if (target.kind == TARGET_FILE) {
        copy_user_attributes(&target);
        copy_permissions(&target);
    }
    if (fsync(target.fd) != 0 && errno != EINVAL)
        return fail(errno, error);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    if (!put_in_place(&target))
        return fail(errno, error);
    const int folder = open(target.folder, O_DIRECTORY | O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

bool why_content_of_bytes(GOutputStream *out, void *bytes, GCancellable *cancellable,
                          GError **error)
{
    return g_output_stream_write_all(out, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                     NULL, cancellable, error);
}

bool why_save_check(const char *path, GError **error)
{
    g_auto(Target) target = follow_links(path);
    return check_target(path, &target, error);
}

bool why_save_compresses(const char *path)
{
    g_auto(Target) target = follow_links(path);
    return target.compression != WHY_UNCOMPRESSED;
}

static bool is_same_file(const char *path, const struct stat *wanted)
{
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == wanted->st_dev &&
           found.st_ino == wanted->st_ino;
}

static bool lies_in(const char *folder, const struct stat *outer)
{
    g_autofree char *ancestor = realpath(folder, NULL);
    for (char *end = ancestor ? strchr(ancestor, '\0') : NULL; end; end = strrchr(ancestor, '/')) {
        *end = '\0';
        if (is_same_file(*ancestor ? ancestor : "/", outer))
            return true;
    }
    return false;
}

bool why_save_would_change(const char *path, const char *other)
{
    struct stat other_status;
    if (stat(other, &other_status) != 0)
        return false;
    if (!S_ISDIR(other_status.st_mode))
        return S_ISREG(other_status.st_mode) && is_same_file(path, &other_status);
    /* A symbolic link inside the folder counts as part of the folder, wherever it leads. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(path, NULL);
    g_auto(Target) target = follow_links(real ? real : path);
    return lies_in(folder, &other_status) || lies_in(target.folder, &other_status);
}
