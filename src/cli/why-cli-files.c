/* The files that a command loads, with their offsets, and the file that it writes. */
#include "why-cli.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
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

GArray *why_cli_list_inputs(char *const *paths, unsigned count)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(WhyInput));
    g_array_set_clear_func(inputs, clear_input);
    for (unsigned i = 0; i < count; i++) {
        const bool piped = is_piped(paths[i]);
        const WhyInput input = {
            .file = piped ? NULL : g_file_new_for_path(paths[i]),
            .stream = piped ? g_unix_input_stream_new(STDIN_FILENO, FALSE) : NULL,
            .name = g_utf8_make_valid(piped ? _("standard input") : paths[i], -1)};
        g_array_append_val(inputs, input);
    }
    return inputs;
}

/* Counts the paths that equal `wanted`, or unless `whole`, whose base name does. `index` gets the
 * last of them. */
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
static bool find_file(WhyCli *cli, char **paths, const char *wanted, unsigned *index)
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
           why_cli_misuse(cli,
                          count == 0 ? _("--offset names “%s”, which is none of the files. Give a "
                                         "file’s name, or its number from 1.")
                                     : _("--offset names “%s”, which fits several files. Give the "
                                         "file’s number, from 1."),
                          wanted);
}

bool why_cli_apply_offsets(WhyCli *cli, GArray *inputs, char **paths)
{
    if (count_named(paths, "-", true, &(unsigned){0}) > 1)
        return why_cli_refuse(cli, _("Only one of the files can be standard input."));
    for (char **offset = cli->offsets; offset && *offset; offset++) {
        const char *equals = strrchr(*offset, '=');
        g_autofree char *file = equals ? g_strndup(*offset, equals - *offset) : NULL;
        unsigned index = inputs->len - 1;
        if ((file && !find_file(cli, paths, file, &index)) ||
            !why_time_parse(equals ? equals + 1 : *offset,
                            &g_array_index(inputs, WhyInput, index).offset, &cli->error))
            return false;
    }
    return true;
}

/* Puts the output's name before the error that is set, and returns false. */
static bool report_output_error(WhyCli *cli)
{
    g_autofree char *name = g_filename_display_name(cli->output);
    g_autoptr(GError) reason = g_steal_pointer(&cli->error);
    return why_cli_misuse(cli, _("“%s” could not be written: %s"), name, reason->message);
}

static bool spares_capture(WhyCli *cli, const char *output, const char *path)
{
    return !why_save_would_change(output, is_piped(path) ? "/dev/stdin" : path) ||
           why_cli_refuse(cli, g_file_test(output, G_FILE_TEST_EXISTS)
                                   ? _("The output would overwrite the capture.")
                                   : _("The output would become a part of the capture. Write "
                                       "it outside the capture’s folder."));
}

bool why_cli_validate_output(WhyCli *cli)
{
    if (cli->frame >= 0 && why_cli_has_range(cli))
        return why_cli_refuse(cli, _("Give --frame, or --from and --to, not both."));
    const bool piped = is_piped(cli->output);
    const char *output = piped ? "/dev/stdout" : cli->output;
    for (char **path = cli->operands; *path; path++)
        if (!spares_capture(cli, output, *path))
            return false;
    return (!cli->baseline || spares_capture(cli, output, cli->baseline)) &&
           (piped || why_save_check(output, &cli->error) || report_output_error(cli));
}

bool why_cli_save(WhyCli *cli, WhyContent content, void *data)
{
    if (!is_piped(cli->output))
        return why_save(cli->output, content, data, NULL, &cli->error) || report_output_error(cli);
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
    return content(out, data, NULL, &cli->error) || report_output_error(cli);
}
