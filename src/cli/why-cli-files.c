/* The files that a command loads, with their offsets, and the file that it writes. */
#include "why-cli.h"

#include "why-save.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

static bool is_piped(const char *path)
{
    return strcmp(path, "-") == 0;
}

static void clear_input(void *data)
{
    WhyInput *input = data;
    g_clear_object(&input->file);
    g_clear_object(&input->stream);
    g_free((char *)input->name);
}

static GArray *list_inputs(const char *const *paths)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(WhyInput));
    g_array_set_clear_func(inputs, clear_input);
    for (const char *const *path = paths; *path; path++) {
        const bool piped = is_piped(*path);
        const WhyInput input = {.file = piped ? NULL : g_file_new_for_path(*path),
                                .stream =
                                    piped ? g_unix_input_stream_new(STDIN_FILENO, FALSE) : NULL,
                                .name = g_utf8_make_valid(piped ? _("standard input") : *path, -1)};
        g_array_append_val(inputs, input);
    }
    return inputs;
}

GArray *why_cli_list_one_input(const char *path)
{
    return list_inputs((const char *const[]){path, NULL});
}

static unsigned count_named(char **paths, const char *wanted, bool whole, unsigned *index)
{
    unsigned count = 0;
    for (unsigned i = 0; paths[i]; i++) {
        g_autofree char *name = whole ? g_strdup(paths[i]) : g_path_get_basename(paths[i]);
        if (strcmp(name, wanted) == 0) {
            *index = i;
            count++;
        }
    }
    return count;
}

/* Finds the file that --offset names: by its path as given, its name alone, or its number. */
static bool find_file(char **paths, const char *wanted, unsigned *index, GError **error)
{
    unsigned count = count_named(paths, wanted, true, index);
    if (count == 0)
        count = count_named(paths, wanted, false, index);
    guint64 number;
    if (count == 0 &&
        g_ascii_string_to_unsigned(wanted, 10, 1, g_strv_length(paths), &number, NULL)) {
        *index = (unsigned)number - 1;
        return true;
    }
    return count == 1 ||
           why_cli_misuse(error,
                          count == 0 ? _("--offset names “%s”, which is none of the files. Give a "
                                         "file’s name, or its number from 1.")
                                     : _("--offset names “%s”, which fits several files. Give the "
                                         "file’s number, from 1."),
                          wanted);
}

static bool apply_offset(GArray *inputs, char **paths, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autofree char *file = equals ? g_strndup(text, equals - text) : NULL;
    unsigned index = inputs->len - 1;
    return (!file || find_file(paths, file, &index, error)) &&
           why_time_parse(equals ? equals + 1 : text,
                          &g_array_index(inputs, WhyInput, index).offset, error);
}

GArray *why_cli_list_inputs(const WhyCommand *command, const WhyCliOptions *options, GError **error)
{
    char **paths = options->operands + command->operand_count - 1;
    if (count_named(paths, "-", true, &(unsigned){0}) > 1) {
        why_cli_misuse(error, "%s", _("Only one of the files can be standard input."));
        return NULL;
    }
    g_autoptr(GArray) inputs = list_inputs((const char *const *)paths);
    for (char **offset = options->offsets; offset && *offset; offset++)
        if (!apply_offset(inputs, paths, *offset, error))
            return NULL;
    return g_steal_pointer(&inputs);
}

bool why_cli_prefix_output_error(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GError) cause = g_steal_pointer(error);
    return why_cli_misuse(error, _("“%s” could not be written: %s"), name, cause->message);
}

bool why_cli_check_output(const WhyCliOptions *options, GError **error)
{
    const bool piped = is_piped(options->output);
    const char *output = piped ? "/dev/stdout" : options->output;
    for (char **path = options->operands; *path; path++)
        if (why_save_would_change(output, is_piped(*path) ? "/dev/stdin" : *path))
            return why_cli_misuse(error, "%s",
                                  g_file_test(output, G_FILE_TEST_EXISTS)
                                      ? _("The output would overwrite the capture.")
                                      : _("The output would become a part of the capture. Write "
                                          "it outside the capture’s folder."));
    return piped || why_save_check(output, error) || why_cli_prefix_output_error(output, error);
}
