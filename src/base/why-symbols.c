/* Implements why-symbols.h: knows what each profiler writes around a function's name. */
#include "why-symbols.h"

#include "why-signatures.h"
#include "why-text.h"

/* A longer name loses its outer namespaces. */
#define SHORT_LEN 48
#define RUST_HASH_DIGITS 16
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

static void assign(GString *to, const char *start, const char *end)
{
    g_string_append_len(g_string_truncate(to, 0), start, end - start);
}

/* Goes back from `end` over any of `chars`. */
static const char *skip_back(const char *start, const char *end, const char *chars)
{
    while (end > start && strchr(chars, end[-1]))
        end--;
    return end;
}

static bool remove_prefix(GString *text, const char *prefix)
{
    const bool has_prefix = g_str_has_prefix(text->str, prefix);
    if (has_prefix)
        g_string_erase(text, 0, (gssize)strlen(prefix));
    return has_prefix;
}

static void cut_at(GString *text, const char *mark)
{
    const char *found = strstr(text->str, mark);
    if (found && found > text->str)
        g_string_truncate(text, found - text->str);
}

static bool is_python_file(const GString *file)
{
    return g_str_has_suffix(file->str, ".py") || g_str_has_suffix(file->str, ".pyx") ||
           (file->str[0] == '<' && file->str[file->len - 1] == '>');
}

bool why_symbol_split_python(const char *name, GString *file, GString *function)
{
    const size_t len = strnlen(name, WHY_TEXT_EXAMINED_LEN);
    const char *end = name + len;
    const char *mark;
    if (len == 0 || len == WHY_TEXT_EXAMINED_LEN)
        return false;
    if (g_str_has_prefix(name, "py::") && (mark = strchr(name + strlen("py::"), ':'))) {
        /* perf: "py::load:/src/train.py". */
        assign(function, name + strlen("py::"), mark);
        assign(file, mark + 1, end);
    } else if (name[0] == '$' && (mark = strrchr(name, ' '))) {
        /* JAX: "$train.py:42 load". */
        const char *line = skip_back(name, mark, DIGITS);
        if (line == mark || line[-1] != ':')
            return false;
        assign(function, mark + 1, end);
        assign(file, name + 1, line - 1);
    } else if ((mark = strstr(name, "): "))) {
        /* PyTorch: "train.py(42): load". */
        const char *line = skip_back(name, mark, DIGITS "-");
        if (line == name || line == mark || line[-1] != '(')
            return false;
        assign(function, mark + strlen("): "), end);
        assign(file, name, line - 1);
    } else if (end[-1] == ')' && (mark = strstr(name, " (")) && strchr(name, ' ') == mark) {
        /* VizTracer and py-spy: "load (/src/train.py:42)". */
        const char *path = mark + strlen(" (");
        assign(function, name, mark);
        assign(file, path, skip_back(path, end - 1, DIGITS ":"));
    } else {
        return false;
    }
    return function->len > 0 && is_python_file(file);
}

static bool read_python_function(const char *name, GString *bare)
{
    if (!strstr(name, ".py") && !strchr(name, '<'))
        return false;
    g_autoptr(GString) file = g_string_new(NULL);
    if (!why_symbol_split_python(name, file, bare))
        return false;
    const char *local = g_strrstr(bare->str, "<locals>.");
    if (local && local[strlen("<locals>.")] != '\0')
        g_string_erase(bare, 0, local + strlen("<locals>.") - bare->str);
    /* "<module>" and "<lambda>" say nothing without their file. */
    if (bare->str[0] == '<') {
        const char *base = file->str + file->len;
        while (base > file->str && !strchr("/\\", base[-1]))
            base--;
        g_string_append_printf(bare, " (%s)", base);
    }
    return true;
}

/* "<built-in function collect>", or "<built-in method item of Tensor object at 0x7f10>". */
static bool read_python_builtin(GString *bare)
{
    if (!remove_prefix(bare, "<built-in function ") && !remove_prefix(bare, "<built-in method "))
        return false;
    cut_at(bare, ">");
    cut_at(bare, " object");
    const char *of = strstr(bare->str, " of ");
    if (!of)
        return true;
    g_autofree char *type = g_strconcat(of + strlen(" of "), of > bare->str ? "." : "", NULL);
    /* These types hold the functions of extension modules, and mean nothing to their callers. */
    const bool is_holder =
        of > bare->str && (strcmp(type, "type.") == 0 || g_str_has_prefix(type, "PyCapsule") ||
                           g_str_has_prefix(type, "pybind11_builtins"));
    g_string_prepend(g_string_truncate(bare, of - bare->str), is_holder ? "" : type);
    return true;
}

static void set_javascript_name(GString *bare, size_t len)
{
    g_string_append(g_string_truncate(bare, len), len > 0 ? "" : "(anonymous)");
}

/* Hermes writes "draw(http://host/app.js:12:3)", and V8's map for perf "JS:*draw app.js:12:3". */
static bool read_javascript_function(GString *bare)
{
    if (remove_prefix(bare, "[Native] "))
        return true;
    if (remove_prefix(bare, "JS:") || remove_prefix(bare, "LazyCompile:")) {
        g_string_erase(bare, 0, (gssize)strspn(bare->str, "*~^+"));
        set_javascript_name(bare, strcspn(bare->str, " "));
        return true;
    }
    const char *opening = strchr(bare->str, '(');
    const char *end = bare->str + bare->len - 1;
    if (!opening || *end != ')' || strchr(bare->str, ' '))
        return false;
    const char *column = skip_back(opening, end, DIGITS);
    const char *line = skip_back(opening, column - 1, DIGITS);
    if (column == end || column[-1] != ':' || line == column - 1 || line[-1] != ':')
        return false;
    set_javascript_name(bare, opening - bare->str);
    return true;
}

/* The JVM's maps for perf write "Ljava/util/HashMap;::get". */
static bool read_java_descriptor(GString *bare)
{
    if (bare->str[0] != 'L' || !strstr(bare->str, ";::"))
        return false;
    g_string_replace(g_string_erase(bare, 0, 1), ";::", ".", 1);
    g_strdelimit(bare->str, "/", '.');
    return true;
}

/* A C++ symbol that is too new for the demangler, or cut short, still begins with its scopes. */
static bool read_mangled_scopes(const char *name, GString *bare)
{
    if (!g_str_has_prefix(name, "_Z"))
        return false;
    const char *end = name + strlen(name);
    const char *at = name + strlen("_Z");
    at += strspn(at, "NKL");
    const bool is_nested = name[strlen("_Z")] == 'N';
    g_string_truncate(bare, 0);
    while (g_ascii_isdigit(*at) && (is_nested || bare->len == 0)) {
        char *word;
        const uint64_t len = g_ascii_strtoull(at, &word, 10);
        if (len > (uint64_t)(end - word))
            break;
        g_string_append_len(g_string_append(bare, bare->len > 0 ? "::" : ""), word, (gssize)len);
        at = word + len;
    }
    return bare->len > 0;
}

/* Removes what compilers and linkers add to a symbol. */
static void remove_decorations(GString *bare)
{
    static const char *const versions[] = {"@@", "@GLIBC", "@plt"};
    static const char *const clones[] = {".constprop", ".isra",     ".part",  ".cold",
                                         ".llvm",      ".lto_priv", ".__uniq"};
    for (size_t i = 0; i < G_N_ELEMENTS(versions) && strchr(bare->str, '@'); i++)
        cut_at(bare, versions[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(clones) && strchr(bare->str, '.'); i++) {
        const char *mark = strstr(bare->str, clones[i]);
        const char *rest = mark ? mark + strlen(clones[i]) : NULL;
        /* Clones are numbered, which tells them from Java's packages. */
        if (rest && (*rest == '.' ? g_ascii_isdigit(rest[1]) : strcmp(mark, ".cold") == 0))
            cut_at(bare, clones[i]);
    }
    const char *offset = g_strrstr(bare->str, "+0x");
    if (offset && offset > bare->str && !offset[1 + strspn(offset + 1, HEX_DIGITS "x/")])
        g_string_truncate(bare, offset - bare->str);
    const char *end = bare->str + bare->len;
    const char *hash = skip_back(bare->str, end, HEX_DIGITS);
    if (end - hash == RUST_HASH_DIGITS && hash - bare->str > 3 && g_str_has_prefix(hash - 3, "::h"))
        g_string_truncate(bare, hash - 3 - bare->str);
    /* glibc calls write() __GI___libc_write. */
    if (remove_prefix(bare, "__GI_")) {
        g_string_erase(bare, 0, (gssize)strspn(bare->str, "_"));
        remove_prefix(bare, "libc_");
    }
}

void why_symbol_get_bare(const char *name, GString *bare)
{
    char text[WHY_TEXT_EXAMINED_LEN + 1];
    const size_t len = strnlen(name, WHY_TEXT_EXAMINED_LEN);
    *(char *)mempcpy(text, name, len) = '\0';
    if (read_mangled_scopes(text, bare) || read_python_function(text, bare))
        return;
    assign(bare, name, name + len);
    if (read_python_builtin(bare) || read_javascript_function(bare) || read_java_descriptor(bare))
        return;
    remove_decorations(bare);
    const size_t plain_len = bare->len;
    memcpy(text, bare->str, plain_len);
    if (strpbrk(bare->str, "(<{[") && !why_signature_get_name(text, plain_len, bare))
        assign(bare, text, text + plain_len);
}

static const char *skip_package(const char *name)
{
    for (const char *dot; g_ascii_islower(*name) && (dot = strchr(name, '.'));)
        name = dot + 1;
    return name;
}

/* Drops a long name's package, or its outer namespaces until it is short. The class stays. */
static const char *skip_namespaces(const char *name, size_t len)
{
    const char *end = name + len;
    if (len <= SHORT_LEN || strpbrk(name, " /#("))
        return name;
    if (!strchr(name, ':')) {
        const char *class = skip_package(name);
        return g_ascii_isupper(*class) && strchr(class, '.') ? class : name;
    }
    for (const char *next; end - name > SHORT_LEN && (next = strstr(name, "::"));) {
        next += strlen("::");
        const char *third = strstr(next, "::");
        if (!third || third[strlen("::")] == '{')
            break;
        name = next;
    }
    return name;
}

/* Android's slices have a class after a verb, as in "performResume:com.example.app.MainActivity".
 */
static void remove_package_after_verb(GString *name)
{
    const char *colon = strchr(name->str, ':');
    if (name->len <= SHORT_LEN || !colon)
        return;
    const char *class = skip_package(colon + 1);
    if (g_ascii_isupper(*class))
        g_string_erase(name, colon + 1 - name->str, class - colon - 1);
}

char *why_symbol_dup_short(const char *name)
{
    g_autoptr(GString) bare = g_string_new(NULL);
    why_symbol_get_bare(name, bare);
    g_string_replace(bare, "{lambda}::operator()", "{lambda}", 0);
    remove_package_after_verb(bare);
    /* The examined part of a name may end inside a character. */
    return g_utf8_make_valid(bare->len > 0 ? skip_namespaces(bare->str, bare->len) : name, -1);
}
