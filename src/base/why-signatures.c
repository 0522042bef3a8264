/* Implements why-signatures.h in one pass, which copies what is outside all brackets. People name
 * slices with brackets too, as in "Load(level 3)", so a signature must show some sign of code. */
#include "why-signatures.h"

#include <string.h>

#define MIN_TELLING_LEN 32

typedef struct {
    const char *at;
    const char *end;
    GString *name;
    /* Where the word being copied begins in `name`. */
    size_t word;
    bool word_has_arguments;
    bool has_parameters;
    bool has_spaces;
    bool is_code;
} Parser;

static bool is_word_char(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static bool take(Parser *parser, const char *text)
{
    const size_t len = strlen(text);
    if ((size_t)(parser->end - parser->at) < len || memcmp(parser->at, text, len) != 0)
        return false;
    parser->at += len;
    return true;
}

static bool contains(const char *start, const char *end, const char *text)
{
    return memmem(start, end - start, text, strlen(text)) != NULL;
}

/* Whether the text begins with a word that only a declaration has. */
static bool begins_with_keyword(const char *at, const char *end)
{
    static const char *const keywords[] = {
        "void",   "bool",   "boolean", "char",     "short",  "int",     "long",
        "float",  "double", "signed",  "unsigned", "auto",   "const",   "static",
        "struct", "class",  "enum",    "virtual",  "size_t", "__cdecl", "__thiscall"};
    size_t len = 0;
    while (at + len < end && is_word_char(at[len]))
        len++;
    for (size_t i = 0; len > 0 && i < G_N_ELEMENTS(keywords); i++)
        if (keywords[i][0] == *at && strncmp(keywords[i], at, len) == 0 && !keywords[i][len])
            return true;
    return false;
}

/* The end of the bracket that opens at `at`, or of the text if a profiler has cut it short. */
static const char *skip_bracket(const char *at, const char *end)
{
    const char opening = *at;
    const char closing = (char)(opening == '(' ? ')' : opening + 2);
    /* Between parentheses, < and > may be comparisons. */
    size_t parentheses = 0;
    for (size_t depth = 0; at < end; at++) {
        if (opening == '<' && (*at == '(' || (*at == ')' && parentheses > 0)))
            parentheses += *at == '(' ? 1 : -1;
        else if (parentheses == 0 && *at == opening)
            depth++;
        else if (parentheses == 0 && *at == closing && !(*at == '>' && at[-1] == '-') &&
                 --depth == 0)
            return at + 1;
    }
    return end;
}

static void append_path(GString *name, const char *at, const char *end)
{
    while (at < end && (*at == '&' || *at == '*' || *at == ' '))
        at++;
    if (end - at > 4 && (memcmp(at, "mut ", 4) == 0 || memcmp(at, "dyn ", 4) == 0))
        at += 4;
    for (; at < end && (is_word_char(*at) || *at == ':'); at++)
        g_string_append_c(name, *at);
}

/* Rust's "<Type as Trait>::" and "<Type>::" become the type, or the trait if the type is built in
 * or a parameter. */
static bool read_rust_type(Parser *parser)
{
    const char *start = parser->at + 1;
    const char *end = skip_bracket(parser->at, parser->end);
    append_path(parser->name, start, end);
    const char *as = start;
    while (as < end && !(end - as > 4 && memcmp(as, " as ", 4) == 0))
        as = *as == '<' ? skip_bracket(as, end) : as + 1;
    if (as < end && !strstr(parser->name->str, "::")) {
        g_string_truncate(parser->name, 0);
        append_path(parser->name, as + 4, end);
    }
    parser->at = end;
    parser->is_code = true;
    if (as == end && !strstr(parser->name->str, "::"))
        g_string_prepend(parser->name,
                         parser->name->len > 0 ? "core::primitive::" : "core::primitive");
    return parser->end - end > 2 && end[0] == ':' && end[1] == ':';
}

/* A space ends a word. If that is part of a return type, so is everything before it. */
static void end_word(Parser *parser)
{
    GString *name = parser->name;
    const char *word = name->str + parser->word;
    parser->at++;
    parser->has_spaces = true;
    if (parser->word_has_arguments || begins_with_keyword(word, name->str + name->len) ||
        strpbrk(word, ":.*&") || g_str_has_suffix(word, "_t")) {
        g_string_truncate(name, 0);
        parser->is_code = true;
    } else if (name->len > 0) {
        g_string_append_c(name, ' ');
    }
    while (name->len == 0 && parser->at < parser->end && strchr("*&", *parser->at))
        parser->at++;
    parser->word = name->len;
    parser->word_has_arguments = false;
}

/* The parser is after the word "operator". */
static void read_operator(Parser *parser)
{
    const char *start = parser->at;
    if (!take(parser, "()") && !take(parser, "[]") && !take(parser, " ()")) {
        const bool is_word = *start == ' ';
        while (parser->at < parser->end && *parser->at != '(' &&
               (is_word || strchr("+-*/%^&|~!=<>,", *parser->at)))
            parser->at++;
    }
    g_string_append_len(parser->name, start, parser->at - start);
    if (take(parser, " <"))
        parser->at = skip_bracket(parser->at - 1, parser->end);
}

static void read_word(Parser *parser)
{
    const char *start = parser->at;
    while (parser->at < parser->end && is_word_char(*parser->at))
        parser->at++;
    const size_t len = parser->at - start;
    g_string_append_len(parser->name, start, (gssize)len);
    if (len == strlen("operator") && memcmp(start, "operator", len) == 0 &&
        parser->at < parser->end)
        read_operator(parser);
}

/* False if anything follows that cannot follow a function's parameters. */
static bool read_parameters(Parser *parser)
{
    const char *start = parser->at + 1;
    const char *end = parser->at = skip_bracket(parser->at, parser->end);
    const char *dot = strchr(parser->name->str + parser->word, '.');
    parser->has_parameters = true;
    parser->is_code |= end - start <= 1 || begins_with_keyword(start, end) ||
                       contains(start, end, "::") || contains(start, end, "*") ||
                       contains(start, end, "&") || (dot && strchr(dot + 1, '.'));
    while (take(parser, " const") || take(parser, "const") || take(parser, " volatile") ||
           take(parser, " &&") || take(parser, " &") || take(parser, " noexcept"))
        ;
    if (take(parser, " [with ") || take(parser, " [clone ") || take(parser, " [T = "))
        parser->at = parser->end;
    /* A path or a string is an argument, which tells one call from another. */
    return !contains(start, end, "/") && !contains(start, end, "\"") &&
           (parser->at == parser->end || *parser->at == ':');
}

/* The parser is at template arguments, an ABI tag or the brackets of Java's arrays. */
static bool read_arguments(Parser *parser)
{
    const char *start = parser->at;
    const char *end = parser->at = skip_bracket(start, parser->end);
    const char *word_end = start + 1;
    while (word_end < end && is_word_char(*word_end))
        word_end++;
    /* A launcher such as cutlass::Kernel is told from the next only by its one, long argument. */
    if (word_end + 1 == end && end - start > MIN_TELLING_LEN && end < parser->end && *end == '(')
        g_string_append_len(parser->name, start, end - start);
    parser->word_has_arguments = true;
    return *start == '<' || end - start == 2 || contains(start, end, "[abi:");
}

/* The parser is at a bracket that stands for a part of the name. */
static bool read_unnamed_scope(Parser *parser)
{
    const char *start = parser->at;
    const char *end = parser->at = skip_bracket(start, parser->end);
    if (contains(start, MIN(end, start + strlen("{{closure")), "closure"))
        g_string_append(parser->name, "{closure}");
    else if (contains(start, MIN(end, start + strlen("{lambda")), "lambda"))
        g_string_append(parser->name, "{lambda}");
    else if (*start == '{')
        g_string_append_len(parser->name, start, end - start);
    else if (!take(parser, "::"))
        g_string_truncate(parser->name, parser->name->len - strlen("::"));
    return *start != '(' || contains(start, end, "lambda");
}

static bool read_part(Parser *parser)
{
    GString *name = parser->name;
    const char c = *parser->at;
    const bool in_word = name->len > parser->word;
    const bool after_scope = in_word && name->str[name->len - 1] == ':';
    if (is_word_char(c)) {
        read_word(parser);
    } else if (take(parser, "::")) {
        g_string_append(name, "::");
        parser->is_code = true;
    } else if (take(parser, "(anonymous namespace)::") || take(parser, "`anonymous namespace'::")) {
        parser->is_code = true;
    } else if (after_scope && strchr("<({", c)) {
        return read_unnamed_scope(parser);
    } else if (in_word && (c == '<' || c == '[')) {
        return read_arguments(parser);
    } else if (in_word && c == '(') {
        return read_parameters(parser);
    } else if (c == ' ' && !parser->has_parameters) {
        end_word(parser);
    } else if (strchr(".~*&", c)) {
        g_string_append_c(name, *parser->at++);
    } else {
        return false;
    }
    return true;
}

bool why_signature_get_name(const char *text, size_t len, GString *name)
{
    Parser parser = {.at = text, .end = text + len, .name = g_string_truncate(name, 0)};
    bool ok = len > 0 && (*text != '<' || read_rust_type(&parser));
    while (ok && parser.at < parser.end)
        ok = read_part(&parser);
    return ok && parser.is_code && name->len > 0 &&
           (!parser.has_spaces || parser.has_parameters || parser.word_has_arguments);
}
