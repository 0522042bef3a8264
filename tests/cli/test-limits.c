/* Hostile and oversized input to the real whylate-cli, under a cap of 2 GiB and a time limit. The
 * shell makes the input, as some of it is endless. */
#include "why-run.h"
#include "why-test.h"

#define UNREADABLE 3
#define SLICE "{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"tid\":"
/* Writes a zstd stream of `$1` times 256 MiB of spaces. */
#define SPACES                                                                                     \
    "spaces() { head -c 256M /dev/zero | tr '\\0' ' ' | zstd >part; "                              \
    "for i in $(seq $1); do cat part; done; };"

static WhyOutcome run_capped(const char *input, const char *arguments)
{
    g_autofree char *script = g_strdup_printf(
        "{ %s; } 2>/dev/null | (ulimit -v 2097152; exec timeout 200 \"$WHYLATE_CLI\" %s -)", input,
        arguments);
    return why_run_shell(script);
}

static void assert_refused(const char *input, const char *cause)
{
    const WhyOutcome outcome = run_capped(input, "info");
    why_assert_contains(outcome.err, cause);
    g_assert_cmpint(outcome.status, ==, UNREADABLE);
}

static void assert_shown(const char *input, const char *arguments, const char *expected)
{
    const WhyOutcome outcome = run_capped(input, arguments);
    why_assert_contains(outcome.out, expected);
    g_assert_cmpint(outcome.status, ==, 0);
}

static void test_bombs(void)
{
    assert_refused(SPACES "echo '[" SLICE "1}' | zstd; spaces 4000", "unpack to");
    assert_refused(SPACES "{ echo '[' | zstd; spaces 400; } | xz -0", "unpack to");
    /* An archive's member that is passed over. */
    assert_refused(SPACES "truncate -s 7G ._big; tar -c ._big | head -c 512 | zstd; spaces 28",
                   "unpack to");
    /* Perfetto packets, each of which holds a zstd frame of one packet of 128 MiB. */
    assert_refused(
        "varint() { printf \"\\\\$(printf %o $(($1 % 128 + 128)))\\\\$(printf %o $(($1 / 128)))\"; "
        "};"
        "{ printf '\\n\\200\\200\\200\\100'; head -c 128M /dev/zero; } | zstd >part;"
        "size=$(wc -c <part); printf '\\n\\002\\120\\001'; for i in $(seq 4000); do "
        "printf '\\n'; varint $((size + 4)); printf '\\252\\010'; varint $size; cat part; done",
        "unpack to");
}

static void test_deep_json(void)
{
    assert_refused("head -c 1000000 /dev/zero | tr '\\0' '['", "No event could be read");
    assert_shown("echo '[" SLICE "1,\"args\":'; yes '{\"a\":' | head -n 1000000; echo '" SLICE
                 "2}]'",
                 "info --format=csv", "\nslices,1\n");
}

static void test_deep_slices(void)
{
    static const char input[] = "seq 1000000 | awk '{ print "
                                "\"{\\\"ph\\\":\\\"X\\\",\\\"name\\\":\\\"a\\\",\\\"ts\\\":\" $1 "
                                "\",\\\"dur\\\":\" 2 * (1000001 - $1) \"}\" }'";
    /* The outermost slice lasts 2 s, and each of the others begins 1 µs after its parent. */
    assert_shown(input, "table stats --format=csv", "\na,1000000,2000000000,2000000000,");
    assert_shown(input, "path --tid=0 --format=csv", "\n0,1000,running,");
    g_assert_cmpint(run_capped(input, "render --output=picture.png").status, ==, 0);
}

static void test_huge_task_id(void)
{
    assert_shown("for stamp in launched started completed; do echo '{\"ph\":\"i\",\"cat\":"
                 "\"whylate\",\"name\":\"task.'$stamp'\",\"ts\":1,\"args\":{\"id\":"
                 "9223372036854775808}}'; done",
                 "table tasks --format=csv", "\n9223372036854775808,");
}

static void test_long_text(void)
{
    assert_refused("printf '[" SLICE "1,\"name\":\"Long'; head -c 64M /dev/zero | tr '\\0' a; "
                   "echo '\"}]'",
                   "The text that begins “Longaaa");
    assert_refused("printf '[" SLICE "1,\"args\":{\"a\":\"'; tr '\\0' a </dev/zero",
                   "not enough memory");
}

static void test_too_large(void)
{
    assert_refused("yes '" SLICE "1}'", "not enough memory");
}

/* Enough for the columns to grow in waves, and for each track to give up its staged slices. */
static void test_large(void)
{
    assert_shown(
        "seq 1100000 | awk '{ for (tid = 0; tid < 17; tid++) print \"{\\\"ph\\\":\\\"X\\\","
        "\\\"name\\\":\\\"a\\\",\\\"dur\\\":1,\\\"ts\\\":\" $1 \",\\\"tid\\\":\" tid \"}\" }'",
        "table stats --format=csv", "\na,18700000,18700000000,18700000000,");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limits/bombs", test_bombs);
    g_test_add_func("/limits/deep-json", test_deep_json);
    g_test_add_func("/limits/deep-slices", test_deep_slices);
    g_test_add_func("/limits/huge-task-id", test_huge_task_id);
    g_test_add_func("/limits/long-text", test_long_text);
    g_test_add_func("/limits/too-large", test_too_large);
    g_test_add_func("/limits/large", test_large);
    return g_test_run();
}
