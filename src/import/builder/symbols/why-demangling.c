/* Implements why-demangling.h by handing the symbols to why-demangler.c, many at a time. A capture
 * without any starts no process. */
#include "why-demangling.h"

#include "why-config.h"
#include "why-install.h"
#include "why-staging.h"

#include <unistd.h>

/* libiberty keeps its tables on the stack, and they grow with the symbol. */
#define MAX_SYMBOL_LEN 16384
#define MAX_COMMAND_SIZE (256L << 10)
/* Each symbol that stops the demangler costs its time limit, and a capture may have any number. */
#define MAX_FAILURES 3

typedef WHY_COLUMN(WhyStr) Symbols;

static bool is_mangled(const char *name)
{
    name += name[0] == '_' && name[1] == '_';
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return false;
    size_t len = 0;
    while (len <= MAX_SYMBOL_LEN && g_ascii_isgraph(name[len]))
        len++;
    return len <= MAX_SYMBOL_LEN && name[len] == '\0';
}

/* Lists each symbol once, and enters it in `demangled` as its own name. */
static bool collect_symbols(WhyBuilder *builder, Symbols *symbols)
{
    WhyCapture *capture = builder->capture;
    for (size_t i = 0; i < capture->labels.len; i++) {
        const WhyStr name = capture->labels.at[i].name;
        if (is_mangled(why_capture_text(capture, name)) &&
            why_map_get(&capture->demangled, name) == WHY_NONE &&
            !(why_map_set(builder->memory, &capture->demangled, name, name) &&
              why_column_push(builder->scratch, symbols, name)))
            return false;
    }
    return true;
}

static char *dup_demangler_path(void)
{
    /* An uninstalled one is seen from a program in src/NAME, or from one in tests or bench. */
    static const char *const places[] = {WHY_LIBEXEC_FROM_BIN, "../import/builder/symbols",
                                         "../src/import/builder/symbols", WHY_LIBEXEC_DIR, NULL};
    g_autofree char *folder = why_install_dup_folder(places, WHY_DEMANGLER);
    return folder ? g_build_filename(folder, WHY_DEMANGLER, NULL) : NULL;
}

/* The program, and as many symbols from `first` on as fit. */
static GPtrArray *make_command(const WhyCapture *capture, const char *program,
                               const Symbols *symbols, size_t first)
{
    GPtrArray *command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, (char *)program);
    long room = MIN(MAX_COMMAND_SIZE, sysconf(_SC_ARG_MAX) / 4);
    do {
        const char *symbol = why_capture_text(capture, symbols->at[first++]);
        g_ptr_array_add(command, (char *)symbol);
        room -= (long)(strlen(symbol) + 1 + sizeof symbol);
    } while (first < symbols->len && room > 0);
    return command;
}

/* Returns how many of the command's symbols were answered. */
static size_t run_demangler(WhyBuilder *builder, const GPtrArray *command, const WhyStr *symbols)
{
    WhyCapture *capture = builder->capture;
    g_autofree char *lines = NULL;
    /* With descriptors left open GLib need not fork, which is slow in a large process. */
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                      &lines, NULL, NULL, NULL))
        return 0;
    size_t count = 0;
    for (const char *line = lines, *end; count + 1 < command->len && (end = strchr(line, '\n'));
         line = end + 1, count++) {
        if (end == line || !g_utf8_validate_len(line, end - line, NULL))
            continue;
        const WhyStr name =
            why_builder_checked(builder, why_strings_add(capture->strings, line, end - line));
        why_builder_check(builder,
                          why_map_set(builder->memory, &capture->demangled, symbols[count], name));
    }
    return count;
}

static void demangle_symbols(WhyBuilder *builder, const Symbols *symbols)
{
    g_autofree char *program = dup_demangler_path();
    unsigned failures = 0;
    for (size_t done = 0; program && done < symbols->len && failures < MAX_FAILURES &&
                          !builder->failed && !g_cancellable_is_cancelled(builder->cancellable);) {
        g_autoptr(GPtrArray) command = make_command(builder->capture, program, symbols, done);
        const size_t answered = run_demangler(builder, command, symbols->at + done);
        const bool was_stopped = answered + 1 < command->len;
        done += answered + was_stopped;
        failures += was_stopped;
    }
}

void why_labels_demangle(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    Symbols symbols = {0};
    why_builder_check(builder, collect_symbols(builder, &symbols));
    if (symbols.len == 0)
        return;
    demangle_symbols(builder, &symbols);
    for (WhyLabelId label = 0; label < capture->labels.len && !builder->failed; label++) {
        const WhyStr name = why_map_get(&capture->demangled, capture->labels.at[label].name);
        if (name != WHY_NONE)
            why_builder_rename_label(builder, label, name);
    }
    why_column_clear(builder->scratch, &symbols);
}
