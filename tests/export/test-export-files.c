/* Writing a user's file: whole or not at all. The tools of each compression check what is written.
 */
#include "why-run.h"
#include "why-test.h"

#include "why-save.h"
#include "why-text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define NOBODY 65534
/* `seq` makes a capture whose export is far larger than a pipe or `ulimit -f 8` takes. */
#define WITH_CAPTURE                                                                               \
    "set -e; cli() { \"$WHYLATE_CLI\" \"$@\"; }; seq 3000 | sed "                                  \
    "'s/.*/{\"ph\":\"X\",\"name\":\"a\",\"ts\":&,\"dur\":1}/' >in.json; "

static void assert_script(const char *script, const char *printed)
{
    const WhyOutcome outcome = why_run_shell(script);
    if (outcome.status != 0 || strcmp(outcome.out, printed) != 0)
        g_error("%s\ngave %d: %s%s", script, outcome.status, outcome.out, outcome.err);
}

static void test_links_and_modes(void)
{
    assert_script(WITH_CAPTURE
                  "mkdir far; umask 027; for job in 'export json' 'render svg'; do set -- $job;"
                  "  echo old >far/a.$2; chmod 604 far/a.$2; ln -s far/a.$2 a.$2;"
                  "  ln far/a.$2 twin.$2; ln -s new.$2 far/b.$2; ln -s far/b.$2 b.$2;"
                  "  cli $1 in.json -o a.$2; cli $1 in.json -o b.$2; cmp far/a.$2 far/new.$2;"
                  "  stat -c '%F %a' a.$2 far/a.$2 b.$2 far/new.$2; cat twin.$2; done; ls -A far",
                  "symbolic link 777\nregular file 604\nsymbolic link 777\nregular file 640\nold\n"
                  "symbolic link 777\nregular file 604\nsymbolic link 777\nregular file 640\nold\n"
                  "a.json\na.svg\nb.json\nb.svg\nnew.json\nnew.svg\n");
}

static void test_owner(void)
{
    if (geteuid() != 0) {
        g_test_skip("Only root can give a file away");
        return;
    }
    assert_script(WITH_CAPTURE ": >a.json; chown 12:34 a.json; chmod 660 a.json;"
                               "cli export in.json -o a.json; stat -c '%u:%g %a' a.json",
                  "12:34 660\n");
}

static void test_compression(void)
{
    assert_script(WITH_CAPTURE
                  "cli export in.json -o a.json; cli render in.json -o a.svg;"
                  "for job in 'gz 1f8b' 'zst 28b5' 'XZ fd37'; do set -- $job;"
                  "  cli export in.json -o a.json.$1; od -An -N2 -tx1 a.json.$1;"
                  "  cli export a.json.$1 -o - | cmp - a.json; done;"
                  "gzip -dc a.json.gz | cmp - a.json;"
                  "cli render in.json -o a.svg.gz; gzip -dc a.svg.gz | cmp - a.svg;"
                  "ln -s b.json.gz latest; cli export in.json -o latest; cmp b.json.gz a.json.gz",
                  " 1f 8b\n 28 b5\n fd 37\n");
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"", "a.json.bz2", ".gz, .zst or .xz"},
        {"", "a.ZIP", ".gz, .zst or .xz"},
        {"", "a.tar.gz", ".gz, .zst or .xz"},
        {"echo old >a; chmod 444 a;", "a", "The file is read-only."},
        {"mkdir a;", "a", "Is a directory"},
        {"ln -s a a;", "a", "Too many levels"},
        {"", "no/a", "No such file"},
        {"ln in.json a;", "a", "overwrite the capture"},
        {"ln -s in.json a;", "a", "overwrite the capture"},
        {"mkdir ctf;", "ctf/a ctf", "a part of the capture"},
        {"mkdir -p ctf/k; ln -s ctf/k/new a;", "a ctf", "a part of the capture"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf(
            WITH_CAPTURE "%s before=$(ls -liAR); cli export in.json -o %s || echo $?;"
                         "test \"$before\" = \"$(ls -liAR)\" && echo untouched",
            cases[i][0], cases[i][1]);
        const WhyOutcome outcome = why_run_shell(script);
        why_assert_contains(outcome.err, cases[i][2]);
        g_assert_cmpstr(outcome.out, ==, "2\nuntouched\n");
    }
}

static void test_streams(void)
{
    assert_script(WITH_CAPTURE
                  "cli render in.json -o a.png; mkfifo pipe.png; cli render in.json -o pipe.png &"
                  "timeout 60 cmp pipe.png a.png; wait $!; stat -c %F pipe.png;"
                  "cli export in.json -o a.json; echo first >log;"
                  "cli export in.json -o /dev/stdout >>log; head -n1 log; tail -n+2 log | cmp - "
                  "a.json",
                  "fifo\nfirst\n");
}

/* A limit on file sizes ends the program by a signal, or if that is ignored, fails the write. */
static void test_full_disk(void)
{
    assert_script(WITH_CAPTURE
                  "echo old >a.json; ln -s a.json link; ulimit -c 0; ulimit -f 8;"
                  "cli export in.json -o link || echo killed; trap '' XFSZ;"
                  "cli export in.json -o link || echo $?; cli export in.json -o b || echo $?;"
                  "cat a.json; ls -A",
                  "killed\n2\n2\nold\na.json\nin.json\nlink\n");
}

static void assert_alone(const char *path, const char *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    why_assert_text(g_path_get_basename(path), g_dir_read_name(files));
    g_assert_cmpstr(g_dir_read_name(files), ==, NULL);
    why_assert_text(why_test_dup_contents(path), contents);
}

/* Sends itself a signal after the first part, unless that is 0. */
static bool write_around_signal(GOutputStream *out, void *number, GCancellable *cancellable,
                                GError **error)
{
    return g_output_stream_write_all(out, "n", 1, NULL, NULL, error) &&
           raise(*(int *)number) == 0 && g_output_stream_write_all(out, "ew", 2, NULL, NULL, error);
}

/* As on NFS or FAT. */
static bool refuse_nameless_files(void)
{
    const unsigned flags =
        offsetof(struct seccomp_data, args[2]) + (G_BYTE_ORDER == G_BIG_ENDIAN ? 4 : 0);
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, flags),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){G_N_ELEMENTS(rules), rules}) == 0 &&
           open(g_get_tmp_dir(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600) < 0;
}

static bool become_nobody(void)
{
    return setgid(NOBODY) == 0 && setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0;
}

/* The child's wait status: 0 if it saved. `prepare` may be NULL. */
static int save_in_child(const char *path, int number, bool (*prepare)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        /* A shell may have left it ignored. */
        (void)signal(number, SIG_DFL);
        _exit(prepare && !prepare() ? 2
                                    : !why_save(path, write_around_signal, &number, NULL, NULL));
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    return status;
}

static void test_signals(void)
{
    static const struct {
        int number;
        bool (*prepare)(void);
    } cases[] = {{SIGKILL, NULL},
                 {SIGINT, NULL},
                 {0, NULL},
                 {SIGINT, refuse_nameless_files},
                 {SIGTERM, refuse_nameless_files},
                 {0, refuse_nameless_files}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = why_test_dup_temp_file("a.json", "old", -1);
        g_assert_cmpint(save_in_child(path, cases[i].number, cases[i].prepare), ==,
                        cases[i].number);
        assert_alone(path, cases[i].number ? "old" : "new");
    }
}

/* The new file is of another group, which must not get what the old one's had. */
static void test_as_another_user(void)
{
    if (geteuid() != 0) {
        g_test_skip("Only root can become another user");
        return;
    }
    g_autofree char *path = why_test_dup_temp_file("a.json", "old", -1);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(chmod(folder, 0777) == 0 && chmod(path, 0644) == 0);
    g_assert_cmpint(save_in_child(path, 0, become_nobody), ==, W_EXITCODE(1, 0));
    assert_alone(path, "old");

    GStatBuf status;
    g_assert_true(chown(path, NOBODY, 34) == 0 && chmod(path, 0660) == 0);
    g_assert_cmpint(save_in_child(path, 0, become_nobody), ==, 0);
    g_assert_cmpint(g_stat(path, &status), ==, 0);
    g_assert_cmphex(status.st_mode & 0777, ==, 0600);
    assert_alone(path, "new");
}

static bool write_and_cancel(GOutputStream *out, void *data, GCancellable *cancellable,
                             GError **error)
{
    const bool written = g_output_stream_write_all(out, "new", 3, NULL, cancellable, error);
    g_cancellable_cancel(cancellable);
    return written;
}

static void test_cancel(void)
{
    static const char *const names[] = {"a.json", "a.gz", "a.zst", "a.xz"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = why_test_dup_temp_file(names[i], "old", -1);
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_autoptr(GError) error = NULL;
        g_assert_false(why_save(path, write_and_cancel, NULL, cancellable, &error));
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
        assert_alone(path, "old");
    }
}

static void test_csv_cells(void)
{
    static const char *const cases[][2] = {
        {"a-b", "a-b"},
        {"-12", "-12"},
        {"-1+2", "'-1+2"},
        {"  @a", "'  @a"},
        {"＝1", "'＝1"},
        {"main;draw;", "\"main;draw;\""},
        {"x;=1+1", "\"x;'=1+1\""},
        {"x; +1;-2;", "\"x;' +1;'-2;\""},
        {"x;\"=1", "\"x;'\"\"=1\""},
        {"x\t=1\r=2\n=3", "x\\t=1\\u000d=2\\n=3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) cell = g_string_new(NULL);
        why_csv_append_text(cell, cases[i][0]);
        g_assert_cmpstr(cell->str, ==, cases[i][1]);
    }
    why_assert_contains(
        why_run_cli("table slices - --format csv", "[{'ph':'i','name':'x;=1+1;','ts':0}]").out,
        ",\"x;'=1+1;\",");
}

/* What follows on a shared descriptor must come after what was written, and what was there stays.
 */
static void test_standard_output_is_shared(void)
{
    const WhyOutcome outcome = why_run_shell(
        "echo '[{\"ph\":\"i\",\"ts\":1}]' >in.json; "
        "{ \"$WHYLATE_CLI\" export in.json -o /dev/stdout; echo done; } >out; tail -n1 out; "
        "echo kept >log; \"$G_TEST_BUILDDIR/emit-c99\" >>log; head -n1 log; tail -n1 log");
    g_assert_cmpstr(outcome.out, ==, "done\nkept\n]\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export-files/links-and-modes", test_links_and_modes);
    g_test_add_func("/export-files/owner", test_owner);
    g_test_add_func("/export-files/compression", test_compression);
    g_test_add_func("/export-files/refusals", test_refusals);
    g_test_add_func("/export-files/streams", test_streams);
    g_test_add_func("/export-files/full-disk", test_full_disk);
    g_test_add_func("/export-files/signals", test_signals);
    g_test_add_func("/export-files/as-another-user", test_as_another_user);
    g_test_add_func("/export-files/cancel", test_cancel);
    g_test_add_func("/export-files/csv-cells", test_csv_cells);
    g_test_add_func("/export-files/standard-output-is-shared", test_standard_output_is_shared);
    return g_test_run();
}
