/* What libFuzzer calls: the target that WHYLATE_FUZZ_TARGET names, and mutations that keep an
 * input well-formed, which its own seldom do. */
#include "why-fuzz-targets.h"

#include <locale.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t len, size_t max_len);

static const WhyFuzzTarget *target;

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static size_t below(GRand *random, size_t limit)
{
    return g_rand_int(random) % limit;
}

static void splice(GString *input, size_t start, size_t end, const char *with, size_t len)
{
    g_autofree char *copy = g_memdup2(with, len);
    g_string_erase(input, (gssize)start, (gssize)(end - start));
    g_string_insert_len(input, (gssize)start, copy, (gssize)len);
}

/* Small numbers meet as ids and times. The others are limits, in several units of time. */
static void change_number(GRand *random, GString *input)
{
    static const char *const limits[] = {"-1",
                                         "0.001",
                                         "1e308",
                                         "2147483647",
                                         "4294967295",
                                         "4611686018.427387",
                                         "-4611686018",
                                         "4611686018427",
                                         "4611686018427387",
                                         "-4611686018427",
                                         "-4611686018427387",
                                         "4611686018427387903",
                                         "9223372036854775807",
                                         "-9223372036854775807",
                                         "18446744073709551615"};
    size_t start = below(random, input->len);
    start += strcspn(input->str + start, "0123456789");
    while (start > 0 && (g_ascii_isdigit(input->str[start - 1]) || input->str[start - 1] == '.'))
        start--;
    g_autofree char *small = g_strdup_printf("%zu", below(random, 12));
    const char *number = g_rand_boolean(random) ? small : PICK(random, limits);
    splice(input, start, start + strspn(input->str + start, "0123456789."), number, strlen(number));
}

/* Repeats or drops what lies between two separators of one kind: a line, an event or a member. */
static void change_item(GRand *random, GString *input)
{
    static const char *const separators[] = {"\n", ",{", ",[", ",\""};
    const char *separator = PICK(random, separators);
    const char *start = strstr(input->str + below(random, input->len), separator);
    const char *end = start ? strstr(start + 1, separator) : NULL;
    const char *place = strstr(input->str + below(random, input->len), separator);
    if (end && place && g_rand_boolean(random))
        splice(input, place - input->str, place - input->str, start, end - start);
    else if (end)
        g_string_erase(input, start - input->str, end - start);
}

static uint64_t pick_integer(GRand *random)
{
    static const unsigned powers[] = {16, 31, 32, 53, 56, 58, 61, 62, 63};
    const uint64_t size = g_rand_boolean(random)
                              ? below(random, 12)
                              : (UINT64_C(1) << PICK(random, powers)) - below(random, 3);
    return below(random, 4) ? size : -size;
}

static void overwrite_integer(GRand *random, GString *input)
{
    const uint64_t value = GUINT64_TO_LE(pick_integer(random));
    const size_t start = below(random, input->len);
    const size_t size = (size_t)1 << below(random, 4);
    memcpy(input->str + start, &value, MIN(size, input->len - start));
}

static uint64_t take_varint(const GString *input, size_t *at)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && *at < input->len; shift += 7) {
        const uint8_t byte = input->str[(*at)++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static void splice_varint(GString *input, size_t start, size_t end, uint64_t value)
{
    char bytes[10];
    size_t len = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[len++] = (char)(value | 0x80);
    bytes[len++] = (char)value;
    splice(input, start, end, bytes, len);
}

enum { VARINT = 0, FIXED64 = 1, NESTED = 2, FIXED32 = 5 };

typedef struct {
    unsigned type;
    /* Of its tag, of its varint or length, and of what a length counts. */
    size_t start;
    size_t value;
    size_t body;
    size_t end;
} Field;

/* Its end is 0 if the bytes begin with no field. */
static Field pick_field(GRand *random, const GString *message)
{
    Field picked = {0};
    for (size_t at = 0, seen = 0; at < message->len;) {
        Field field = {.start = at};
        field.type = take_varint(message, &at) & 7;
        field.value = at;
        const uint64_t value =
            field.type == VARINT || field.type == NESTED ? take_varint(message, &at) : 0;
        const uint64_t sizes[8] = {[FIXED64] = 8, [NESTED] = value, [FIXED32] = 4};
        if (sizes[field.type] > message->len - at)
            break;
        field.body = at;
        field.end = at += sizes[field.type];
        if (below(random, ++seen) == 0)
            picked = field;
    }
    return picked;
}

/* Changes one field at any depth, and corrects the lengths around it. */
static void change_field(GRand *random, GString *message)
{
    enum { REPEAT, DROP, RENUMBER, CHOICES = 12, MAX_FIELD = 80 };
    const Field field = pick_field(random, message);
    if (field.end == 0)
        return;
    const size_t choice = below(random, CHOICES);
    if (choice == REPEAT) {
        const size_t place = pick_field(random, message).end;
        splice(message, place, place, message->str + field.start, field.end - field.start);
    } else if (choice == DROP) {
        g_string_erase(message, (gssize)field.start, (gssize)(field.end - field.start));
    } else if (choice == RENUMBER) {
        splice_varint(message, field.start, field.value,
                      below(random, MAX_FIELD) << 3 | field.type);
    } else if (field.type == VARINT) {
        splice_varint(message, field.value, field.end, pick_integer(random));
    } else if (field.type == NESTED) {
        g_autoptr(GString) body =
            g_string_new_len(message->str + field.body, (gssize)(field.end - field.body));
        change_field(random, body);
        splice(message, field.body, field.end, body->str, body->len);
        splice_varint(message, field.value, field.body, body->len);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t len, size_t max_len, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (len == 0 || below(random, 4) == 0)
        return LLVMFuzzerMutate(bytes, len, max_len);
    g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)len);
    /* A run takes milliseconds, so each tries several changes. */
    for (size_t left = below(random, 4) + 1; left > 0 && input->len > 0; left--) {
        if (target->syntax == WHY_FUZZ_PROTOBUF)
            change_field(random, input);
        else if (target->syntax == WHY_FUZZ_BINARY)
            overwrite_integer(random, input);
        else if (below(random, 3) == 0)
            change_item(random, input);
        else
            change_number(random, input);
    }
    len = MIN(input->len, max_len);
    memcpy(bytes, input->str, len);
    return len;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *name = g_getenv("WHYLATE_FUZZ_TARGET");
    for (target = why_fuzz_targets; target->name && g_strcmp0(target->name, name) != 0;)
        target++;
    if (!target->name)
        g_error("WHYLATE_FUZZ_TARGET names no target; see docs/fuzzing.md");
    g_assert_nonnull(setlocale(LC_ALL, "C.UTF-8"));
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    target->run(bytes, len);
    return 0;
}
