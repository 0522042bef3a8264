/* Implements why-code-rules.h. Which scopes a category, library or file allows is worked out once
 * for each, so a name costs only a look-up in the few scopes that are left. */
#include "why-code-rules.h"

#include "why-code-rules-private.h"
#include "why-patterns.h"
#include "why-symbols.h"
#include "why-text.h"

/* In the order that they are tried. Languages' runtimes are linked into any library, so they come
 * before the libraries, each of which has a rule for all its other functions. */
static const WhyCodeScope *const platforms[] = {
    why_kernel_scopes,     why_pytorch_scopes,  why_python_scopes,  why_chromium_scopes,
    why_javascript_scopes, why_language_scopes, why_library_scopes, why_gecko_scopes,
    why_android_scopes,    why_engine_scopes,
};

/* A bit for each scope that the capture has the signs of. */
typedef uint64_t ScopeSet;
#define MAX_SCOPES 64

typedef enum { CATEGORY, LIBRARY, SOURCE_FILE, ORIGINS } Origin;

typedef struct {
    WhyMemory *scratch;
    const WhyCapture *capture;
    const WhyCodeScope *scopes[MAX_SCOPES];
    uint32_t scope_count;
    ScopeSet of_slices;
    ScopeSet of_functions;
    /* Made when first needed: each scope's rules, and its condition on each origin. */
    WhyPatternIndex *rules[MAX_SCOPES];
    WhyPatternIndex *conditions[MAX_SCOPES][ORIGINS];
    /* From an origin and its text to a row of `sets`. */
    WhyMap set_of_text;
    WHY_COLUMN(ScopeSet) sets;
    /* The code at hand, the forms of its name, and room to make them in. */
    const WhyLabel *label;
    WhyStr file;
    bool is_made[WHY_NAME_FORMS];
    GString *forms[WHY_NAME_FORMS];
    GString *function;
    bool refused;
} Classifier;

/* Whether each string is a label's key or category, or a track's or process's name. That a string
 * exists says less, as readers add those that they look for. */
static bool *mark_signs(WhyMemory *memory, const WhyCapture *capture)
{
    bool *is_sign = why_memory_array(memory, bool, why_strings_count(capture->strings));
    if (!is_sign)
        return NULL;
    for (size_t i = 0; i < capture->labels.len; i++)
        is_sign[capture->labels.at[i].key] = is_sign[capture->labels.at[i].category] = true;
    for (size_t i = 0; i < capture->tracks.len; i++)
        is_sign[capture->tracks.at[i].name] = true;
    for (size_t i = 0; i < capture->groups.len; i++)
        is_sign[capture->groups.at[i].name] = true;
    return is_sign;
}

static bool has_signs(const WhyCapture *capture, const bool *is_sign, const char *signs)
{
    g_auto(GStrv) texts = g_strsplit(signs, "|", -1);
    for (size_t i = 0; texts[i]; i++) {
        const WhyStr id = why_strings_find(capture->strings, texts[i]);
        if (id != WHY_NONE && is_sign[id])
            return true;
    }
    return false;
}

static void choose_scopes(Classifier *classifier, const bool *is_sign)
{
    for (size_t i = 0; i < G_N_ELEMENTS(platforms); i++) {
        for (const WhyCodeScope *scope = platforms[i]; scope->rules; scope++) {
            if (scope->signs && !has_signs(classifier->capture, is_sign, scope->signs))
                continue;
            g_assert(classifier->scope_count < MAX_SCOPES);
            const ScopeSet bit = (ScopeSet)1 << classifier->scope_count;
            classifier->of_slices |= scope->subjects & WHY_OF_SLICES ? bit : 0;
            classifier->of_functions |= scope->subjects & WHY_OF_FUNCTIONS ? bit : 0;
            classifier->scopes[classifier->scope_count++] = scope;
        }
    }
}

static bool meets_condition(Classifier *classifier, uint32_t number, Origin origin,
                            const char *text, const char *end)
{
    const WhyCodeScope *scope = classifier->scopes[number];
    const char *const patterns[ORIGINS] = {scope->categories, scope->libraries, scope->files};
    WhyPatternIndex **index = &classifier->conditions[number][origin];
    if (!patterns[origin])
        return true;
    if (!*index)
        why_pattern_index_add(*index = why_pattern_index_new(), patterns[origin], scope);
    for (const char *comma; origin == CATEGORY && (comma = memchr(text, ',', end - text));
         text = comma + 1)
        if (why_pattern_index_find(*index, text, comma - text))
            return true;
    return why_pattern_index_find(*index, text, end - text) != NULL;
}

static ScopeSet find_scopes(Classifier *classifier, Origin origin, WhyStr id)
{
    uint32_t *slot =
        why_map_slot(classifier->scratch, &classifier->set_of_text, why_pair(origin, id));
    if (slot && *slot != WHY_NONE)
        return classifier->sets.at[*slot];
    const char *text = why_capture_text(classifier->capture, id);
    const char *end = text + strnlen(text, WHY_TEXT_EXAMINED_LEN);
    for (const char *at = text; origin == LIBRARY && at < end; at++)
        if (*at == '/' || *at == '\\')
            text = at + 1;
    ScopeSet set = 0;
    for (uint32_t i = 0; i < classifier->scope_count; i++)
        set |= (ScopeSet)meets_condition(classifier, i, origin, text, end) << i;
    if (slot && why_column_push(classifier->scratch, &classifier->sets, set))
        *slot = (uint32_t)classifier->sets.len - 1;
    else
        classifier->refused = true;
    return set;
}

/* Removes the folder of Python's packages or of its standard library from a path. */
static void remove_python_root(GString *path)
{
    g_strdelimit(path->str, "\\", '/');
    const char *root = g_strrstr(path->str, "-packages/");
    if (!root && (root = g_strrstr(path->str, "/python3.")))
        root++;
    if (!root && (root = g_strrstr(path->str, "/Lib/")))
        root++;
    const char *slash = root ? strchr(root, '/') : NULL;
    if (slash)
        g_string_erase(path, 0, slash + 1 - path->str);
}

static void get_python_name(const char *name, const char *file, GString *function, GString *form)
{
    const size_t file_len = strnlen(file, WHY_TEXT_EXAMINED_LEN);
    if (file_len < WHY_TEXT_EXAMINED_LEN &&
        (g_str_has_suffix(file, ".py") || g_str_has_prefix(file, "<frozen "))) {
        g_string_append_len(form, file, (gssize)file_len);
        why_symbol_get_bare(name, function);
    } else if (!why_symbol_split_python(name, form, function)) {
        g_string_truncate(form, 0);
        return;
    }
    remove_python_root(form);
    const char *dot = strrchr(function->str, '.');
    g_string_append(g_string_append_c(form, ':'), dot ? dot + 1 : function->str);
}

/* A form of the name at hand, which is made when a scope first asks for it. */
static const GString *get_form(Classifier *classifier, WhyNameForm kind)
{
    GString *form = classifier->forms[kind];
    if (classifier->is_made[kind])
        return form;
    classifier->is_made[kind] = true;
    const WhyCapture *capture = classifier->capture;
    const char *name = why_capture_text(capture, classifier->label->name);
    g_string_truncate(form, 0);
    if (kind == WHY_NAME_KEY) {
        const char *key = why_capture_text(capture, classifier->label->key);
        g_string_append_len(form, key, (gssize)strnlen(key, WHY_TEXT_EXAMINED_LEN));
    } else if (kind == WHY_NAME_PYTHON) {
        get_python_name(name, why_capture_text(capture, classifier->file), classifier->function,
                        form);
    } else {
        why_symbol_get_bare(name, form);
    }
    return form;
}

static const WhyPatternIndex *get_rules(Classifier *classifier, uint32_t scope)
{
    WhyPatternIndex **index = &classifier->rules[scope];
    if (!*index) {
        *index = why_pattern_index_new();
        for (const WhyCodeRule *rule = classifier->scopes[scope]->rules; rule->names; rule++)
            why_pattern_index_add(*index, rule->names, &rule->code);
    }
    return *index;
}

static WhyCode classify(Classifier *classifier, ScopeSet scopes, const WhyLabel *label, WhyStr file)
{
    classifier->label = label;
    classifier->file = file;
    memset(classifier->is_made, 0, sizeof classifier->is_made);
    for (scopes &= find_scopes(classifier, CATEGORY, label->category); scopes != 0;
         scopes &= scopes - 1) {
        const uint32_t scope = __builtin_ctzll(scopes);
        const WhyNameForm kind = classifier->scopes[scope]->form;
        const GString *form = get_form(classifier, kind == WHY_NAME_C ? WHY_NAME_BARE : kind);
        const size_t skipped = kind == WHY_NAME_C ? strspn(form->str, "_") : 0;
        if (form->len == 0 && kind == WHY_NAME_PYTHON)
            continue;
        const WhyCode *code = why_pattern_index_find(get_rules(classifier, scope),
                                                     form->str + skipped, form->len - skipped);
        if (code)
            return *code;
    }
    return (WhyCode){WHY_CODE_OWN, WHY_AWAITS_NOTHING};
}

static ScopeSet find_scopes_of_place(Classifier *classifier, WhyStr library, WhyStr file)
{
    return find_scopes(classifier, LIBRARY, library) & find_scopes(classifier, SOURCE_FILE, file);
}

/* A label takes the code of its functions. If they differ, as a program's own `read` does from
 * libc's, it claims nothing. */
static void classify_functions(Classifier *classifier, WhyCapture *capture, bool *has_function)
{
    for (size_t i = 0; i < capture->functions.len && !classifier->refused; i++) {
        WhyFunction *function = &capture->functions.at[i];
        WhyLabel *label = &capture->labels.at[function->label];
        const ScopeSet scopes = classifier->of_functions &
                                find_scopes_of_place(classifier, function->library, function->file);
        const WhyCode code = function->code = classify(classifier, scopes, label, function->file);
        const bool differs = has_function[function->label] &&
                             (label->code.kind != code.kind || label->code.awaits != code.awaits);
        label->code = differs ? (WhyCode){WHY_CODE_OWN, WHY_AWAITS_NOTHING} : code;
        has_function[function->label] = true;
    }
}

static void classify_labels(Classifier *classifier, WhyCapture *capture, const bool *has_function)
{
    const ScopeSet scopes =
        classifier->of_slices & find_scopes_of_place(classifier, WHY_STR_EMPTY, WHY_STR_EMPTY);
    for (size_t i = 0; i < capture->labels.len && !classifier->refused; i++) {
        WhyLabel *label = &capture->labels.at[i];
        if (label->bookkeeping)
            label->code.kind = WHY_CODE_PROFILER;
        else if (!has_function[i])
            label->code = classify(classifier, scopes, label, WHY_STR_EMPTY);
    }
}

static void clear_classifier(Classifier *classifier)
{
    for (uint32_t scope = 0; scope < classifier->scope_count; scope++) {
        g_clear_pointer(&classifier->rules[scope], why_pattern_index_free);
        for (Origin origin = 0; origin < ORIGINS; origin++)
            g_clear_pointer(&classifier->conditions[scope][origin], why_pattern_index_free);
    }
    for (WhyNameForm form = 0; form < WHY_NAME_FORMS; form++)
        g_string_free(classifier->forms[form], TRUE);
    g_string_free(classifier->function, TRUE);
}

bool why_code_rules_apply(WhyCapture *capture)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(capture->memory);
    bool *has_function = why_memory_array(scratch, bool, capture->labels.len);
    const bool *is_sign = mark_signs(scratch, capture);
    if (!has_function || !is_sign)
        return false;
    Classifier classifier = {
        .scratch = scratch, .capture = capture, .function = g_string_new(NULL)};
    for (WhyNameForm form = 0; form < WHY_NAME_FORMS; form++)
        classifier.forms[form] = g_string_new(NULL);
    choose_scopes(&classifier, is_sign);
    classify_functions(&classifier, capture, has_function);
    classify_labels(&classifier, capture, has_function);
    clear_classifier(&classifier);
    return !classifier.refused;
}
