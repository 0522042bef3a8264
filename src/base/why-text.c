/* Implements why-text.h: escaping for terminals, CSV and JSON, and the formatting of numbers. */
#include "why-text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_control_or_bidi(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *why_text_dup_printable(const char *text, size_t max_chars)
{
    GString *line = g_string_new(NULL);
    for (size_t chars = 0; *text && chars < max_chars; chars++) {
        const gunichar c = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(c)) {
            g_string_append_printf(line, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (c == '\n' || c == '\t')
            g_string_append(line, c == '\n' ? "\\n" : "\\t");
        else if (is_control_or_bidi(c))
            g_string_append_printf(line, "\\u%04x", c);
        else
            g_string_append_unichar(line, c);
        text = g_utf8_next_char(text);
    }
    if (*text)
        g_string_append(line, "…");
    return g_string_free(line, FALSE);
}

uint32_t why_text_hash(const char *text)
{
    uint32_t hash = 5381;
    for (size_t i = 0; i < WHY_TEXT_EXAMINED_LEN && text[i]; i++)
        hash = hash * 33 + (uint32_t)(signed char)text[i];
    return hash;
}

void why_text_append_doubling(GString *out, const char *text, char mark)
{
    for (; *text; text++) {
        if (*text == mark)
            g_string_append_c(out, mark);
        g_string_append_c(out, *text);
    }
}

/* Spreadsheets skip leading spaces and quotes when they look for a formula. */
static bool begins_formula(const char *text)
{
    const char *first = text + strspn(text, " \"");
    return *first && g_utf8_strchr("=+-@＝＋－＠", -1, g_utf8_get_char(first));
}

/* An apostrophe goes before anything that could begin a formula. That includes text after a
 * semicolon: a spreadsheet that splits there ignores our quotes. Tabs and line ends are escaped. */
void why_csv_append_text(GString *out, const char *text)
{
    const bool is_negative_id =
        *text == '-' && text[1] && text[1 + strspn(text + 1, "0123456789")] == '\0';
    g_autofree char *printable = why_text_dup_printable(text, G_MAXSIZE);
    const char *quote = strpbrk(printable, "\",;") ? "\"" : "";
    g_string_append(out, quote);
    for (const char *at = printable; *at; at++) {
        if ((at == printable || at[-1] == ';') && !is_negative_id && begins_formula(at))
            g_string_append_c(out, '\'');
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append(out, quote);
}

WhyShortText why_text_count(uint64_t count)
{
    WhyShortText result;
    g_snprintf(result.text, sizeof result.text, "%'" PRIu64, count);
    return result;
}

WhyShortText why_text_brief_number(double value)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T"};
    size_t suffix = 0;
    if (fabs(value) >= 9999.5 && fabs(value) < 1e15)
        for (; fabs(value) >= 1000; suffix++)
            value /= 1000;
    WhyShortText result;
    g_ascii_formatd(result.text, sizeof result.text, "%.4g", value);
    g_strdelimit(result.text, ".", why_decimal_mark());
    g_strlcat(result.text, suffixes[suffix], sizeof result.text);
    return result;
}

WhyShortText why_text_exact_number(double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    WhyShortText result;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(result.text, sizeof result.text, formats[i], value);
        if (g_ascii_strtod(result.text, NULL) == value)
            break;
    }
    return result;
}

bool why_text_contains(const char *text, const char *folded)
{
    if (!g_str_is_ascii(text)) {
        g_autofree char *folded_text = g_utf8_casefold(text, -1);
        return strstr(folded_text, folded) != NULL;
    }
    const size_t len = strlen(folded);
    for (; *text; text++)
        if (g_ascii_tolower(*text) == *folded && g_ascii_strncasecmp(text, folded, len) == 0)
            return true;
    return len == 0;
}

void why_json_append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text; text++) {
        /* C1 controls too, since JSON often ends up on a terminal. */
        const bool c1_control = (unsigned char)text[0] == 0xc2 && (unsigned char)text[1] < 0xa0;
        if (*text == '"' || *text == '\\')
            g_string_append_c(out, '\\');
        if (c1_control || g_ascii_iscntrl(*text))
            g_string_append_printf(out, "\\u%04x", (unsigned char)(c1_control ? *++text : *text));
        else
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

size_t why_name_part_length(const char *name, size_t len)
{
    static const char separators[] = ".:/\\_#@,;=&?|<(";
    size_t hump = len;
    for (size_t at = 1; at < len; at++) {
        if (at > WHY_TEXT_UNBROKEN_LEN && hump < len)
            return hump;
        /* Neither "::" nor a number such as "1.5" is split. */
        if (strchr(separators, name[at - 1]) && at > 1 && !strchr(separators, name[at]) &&
            !(g_ascii_isdigit(name[at - 2]) && g_ascii_isdigit(name[at])))
            return at;
        if (g_ascii_islower(name[at - 1]) && g_ascii_isupper(name[at]))
            hump = at;
    }
    return len;
}

/* Whether the text begins as a path does. */
static bool is_path(const char *text)
{
    return text[strspn(text, ".")] == '/' ||
           (g_ascii_isalpha(text[0]) && text[1] == ':' && text[2] == '\\');
}

char *why_command_dup_short(const char *line)
{
    g_autofree char *head = g_strndup(line, strnlen(line, WHY_TEXT_EXAMINED_LEN));
    const char *program = head + (*head == '"');
    if (!is_path(program) && !strstr(head, " --")) {
        /* Android adds a class to a sandboxed process: "org.app:sandbox0:org.app.Service0:15". */
        const size_t package = strcspn(head, ": ");
        const char *suffix =
            head[package] == ':' && memchr(head, '.', package) && !strchr(head, ' ')
                ? strchr(head + package + 1, ':')
                : NULL;
        return suffix ? g_strndup(head, suffix - head) : g_strdup(line);
    }
    /* Programs that start many processes of one file tell them apart by this option. */
    const char *type = strstr(head, " --type=");
    const char *value = type ? type + strlen(" --type=") : "";
    g_autofree char *role = g_strndup(value, strcspn(value, " "));
    char *options = strstr(head, " -");
    if (options)
        *options = '\0';

    /* A path may have spaces in it, so it ends only where another begins. */
    GString *name = g_string_new(NULL);
    size_t kept = 0;
    for (const char *at = program; *at; at++) {
        if ((*at == '/' || *at == '\\') && at[1] != '\0')
            g_string_truncate(name, kept);
        else if (*at != '"')
            g_string_append_c(name, *at);
        if (*at == ' ' && is_path(at + 1))
            kept = name->len;
    }
    if (*role)
        g_string_append_printf(name, " (%s)", role);
    if (name->len == 0 || !g_utf8_validate(name->str, -1, NULL))
        g_string_assign(name, line);
    return g_string_free(name, FALSE);
}
