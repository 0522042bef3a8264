/* Tells apart the scripts' functions that share a name, for why-function-names.h. */
#include "why-function-names.h"

#include "why-map.h"
#include "why-text.h"

#define SEVERAL_FILES (WHY_NONE - 1)

/* A native function has a file for each line that was inlined into it. */
static bool is_in_script(const WhyFunction *function)
{
    return function->file != WHY_STR_EMPTY && function->library == WHY_STR_EMPTY;
}

static bool is_anonymous(const char *name)
{
    static const char *const names[] = {"", "(anonymous)", "(anonymous function)", "<anonymous>",
                                        NULL};
    return g_strv_contains(names, name);
}

static WhyStr make_distinct_name(WhyCapture *capture, const WhyFunction *function, bool is_shared)
{
    const WhyStr id = capture->labels.at[function->label].name;
    const char *name = why_capture_text(capture, id);
    if (!is_in_script(function) || !(is_shared || is_anonymous(name)))
        return id;
    g_autofree char *path =
        g_strndup(why_capture_text(capture, function->file), WHY_TEXT_EXAMINED_LEN);
    path[strcspn(path, "?#")] = '\0';
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *text = is_anonymous(name)
                                ? g_strdup_printf("(anonymous) %s:%u", file, function->line)
                                : g_strdup_printf("%.*s (%s)", WHY_TEXT_EXAMINED_LEN, name, file);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return why_strings_add_text(capture->strings, valid);
}

bool why_functions_name_apart(WhyCapture *capture)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(capture->memory);
    WhyMap file_of_name = {0};
    for (size_t i = 0; i < capture->functions.len; i++) {
        const WhyFunction *function = &capture->functions.at[i];
        if (!is_in_script(function))
            continue;
        uint32_t *file =
            why_map_slot(scratch, &file_of_name, capture->labels.at[function->label].name);
        if (!file)
            return false;
        *file = *file == WHY_NONE || *file == function->file ? function->file : SEVERAL_FILES;
    }
    for (size_t i = 0; i < capture->functions.len; i++) {
        WhyFunction *function = &capture->functions.at[i];
        const uint32_t file = why_map_get(&file_of_name, capture->labels.at[function->label].name);
        function->distinct_name = make_distinct_name(
            capture, function, file == SEVERAL_FILES && function->code.kind == WHY_CODE_OWN);
        if (function->distinct_name == WHY_NONE)
            return false;
    }
    return true;
}
