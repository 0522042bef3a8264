/* Takes each input to the reader of its format, and finishes the capture.
 *
 *     input -+- folder, or the file that stands for one ---------------> folder reader
 *            +- file or pipe -> stream -+- content ---> format table --> reader
 *                                       +- archive: each member goes to the format table until one
 *                                          is a capture, or is unpacked for the folder reader
 */
#include "why-load.h"

#include "why-error.h"
#include "why-finish.h"
#include "why-formats.h"
#include "why-producers.h"
#include "why-sample-builder.h"
#include "why-sched-builder.h"
#include "why-sources.h"
#include "why-strays.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Small enough to stay in a core's cache with what is parsed from it. */
#define DEFAULT_BLOCK_SIZE ((size_t)256 << 10)

/* The reading of one input. A plain file counts as an archive of one member. */
typedef struct {
    WhyBuilder *builder;
    const WhyInput *input;
    const WhyLoadOptions *options;
    const WhyFolderReader *folders;
    WhyStream *stream;
    bool has_capture;
    /* The folder reader's, or NULL if no member was unpacked for it. */
    void *unpacker;
    bool has_main_file;
    /* The best reason so far why a member was not read. */
    GError *refusal;
} InputLoad;

/* Adds a stream's damage to the report. Returns the error to give if no capture was found, or NULL
 * if there is no damage. */
static GError *report_damage(WhyReport *report, const WhyStream *stream)
{
    static const WhyProblem problems[] = {
        [WHY_DAMAGE_CUT] = WHY_PROBLEM_CUT_STREAM,
        [WHY_DAMAGE_CHECKSUM] = WHY_PROBLEM_BAD_CHECKSUM,
        [WHY_DAMAGE_CORRUPT] = WHY_PROBLEM_CORRUPT_STREAM,
        [WHY_DAMAGE_READ_ERROR] = WHY_PROBLEM_READ_ERROR,
        [WHY_DAMAGE_OBSTACLE] = WHY_PROBLEM_READ_ERROR,
    };
    const WhyDamage *damage = why_stream_find_damage(stream);
    if (!damage)
        return NULL;
    why_report_add(report, problems[damage->kind], 1, damage->place);
    if (damage->kind == WHY_DAMAGE_OBSTACLE)
        return g_error_new_literal(WHY_ERROR, WHY_ERROR_UNREADABLE, damage->reason);
    g_autofree char *message = why_report_dup_message(report, problems[damage->kind]);
    return g_error_new(WHY_ERROR, WHY_ERROR_UNREADABLE, _("No event could be read: %s."), message);
}

/* Sets `error` if a reader failed without setting it. Always returns false. */
static bool explain_failure(WhyBuilder *builder, GError **error)
{
    if (!*error)
        why_memory_explain_failure(why_builder_get_memory(builder),
                                   why_builder_get_cancellable(builder), error);
    return false;
}

/* Reads the file, or the archive's current member, as a new source. */
static bool read_content(const InputLoad *load, GError **error)
{
    size_t len;
    const uint8_t *head = why_stream_peek(load->stream, &len);
    const WhyFormat *format = why_format_detect(head, len, error);
    if (!format)
        return false;
    const char *id = format->id;
    if ((format->find_variant && !format->find_variant(load->builder, load->stream, &id)) ||
        !why_builder_begin_source(load->builder, load->input->name, id, load->input->offset,
                                  why_producers_finish_source))
        return explain_failure(load->builder, error);
    if (why_format_find(id)->read(load->builder, load->stream, load->options, error))
        return true;
    why_builder_drop_source(load->builder);
    return explain_failure(load->builder, error);
}

/* Reports an archive member that was not read. `*refusal` says why, or is NULL if the member was
 * not tried. Damage inside the member replaces `*refusal`, and is kept out of the capture's
 * report. */
static void skip_member(WhyReport *report, WhyStream *stream, GError **refusal)
{
    if (!why_stream_get_member(stream))
        return;
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    const WhyFormat *untried = *refusal ? NULL : why_format_detect(head, len, NULL);
    /* One file of a folder is no capture by itself. */
    report->has_unread_capture |= untried && !untried->folder_reader;
    const WhyDamage *damage = why_stream_find_damage(stream);
    const bool is_damaged = damage && damage->is_in_member;
    if (is_damaged) {
        WhyReport scratch_report = {0};
        g_clear_error(refusal);
        *refusal = report_damage(&scratch_report, stream);
        why_report_clear(&scratch_report);
        why_stream_forget_damage(stream);
    }
    g_autofree char *member =
        why_text_dup_printable(why_stream_get_member(stream), WHY_TEXT_NAME_CHARS);
    g_prefix_error(refusal, "%s: ", member);
    /* An empty member is no loss; LTTng leaves such files for streams without events. */
    if (len > 0 || is_damaged)
        why_report_add(report, WHY_PROBLEM_UNREAD_MEMBER, 1, member);
}

static bool is_not_a_capture(const GError *error)
{
    return g_error_matches(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
}

/* The first member that is a capture is read. If a folder's main file comes before any, all the
 * folders are unpacked instead. False for an error that ends the load. */
static bool read_member(InputLoad *load, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!load->has_capture) {
        const WhyUnpacked unpacked = load->folders->unpack(&load->unpacker, load->builder,
                                                           load->stream, load->options, error);
        load->has_main_file |= unpacked == WHY_UNPACKED_MAIN_FILE;
        if (unpacked != WHY_UNPACKED_NOTHING)
            return unpacked != WHY_UNPACKING_FAILED;
        load->has_capture = !load->has_main_file && read_content(load, &failure);
        if (load->has_capture)
            return true;
    }
    if (failure && !is_not_a_capture(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    skip_member(why_builder_get_report(load->builder), load->stream, &failure);
    /* A member that cannot be unpacked is likelier to be the capture than one of another kind. */
    if (failure &&
        (!load->refusal || (is_not_a_capture(load->refusal) && !is_not_a_capture(failure)))) {
        g_clear_error(&load->refusal);
        load->refusal = g_steal_pointer(&failure);
    }
    return true;
}

/* Reads every member. If none is a capture, sets `error` to the likeliest reason: damage to the
 * stream, or else why a member was refused. */
static bool read_members(InputLoad *load, GError **error)
{
    do {
        if (!read_member(load, error))
            return false;
    } while (why_stream_next_member(load->stream));
    g_autoptr(GError) damage = report_damage(why_builder_get_report(load->builder), load->stream);
    g_autoptr(GError) failure = NULL;
    const bool has_traces =
        load->unpacker && load->folders->read_unpacked(load->unpacker, load->builder, load->input,
                                                       load->options, &failure);
    if (has_traces || load->has_capture)
        return true;
    if (load->unpacker && !failure)
        return explain_failure(load->builder, error);
    if (load->unpacker && !load->has_main_file)
        g_prefix_error(&damage, "%s ", _(load->folders->cut_archive_message));
    const GError *reason = load->refusal && !load->has_main_file ? load->refusal : failure;
    g_propagate_error(error, g_error_copy(damage ? damage : reason));
    return false;
}

static bool is_named_as_main_file(const WhyInput *input)
{
    g_autofree char *name = input->file ? g_file_get_basename(input->file) : NULL;
    return g_strcmp0(name, why_format_get_folder_reader()->main_file) == 0;
}

static bool read_input(WhyBuilder *builder, const WhyInput *input, const WhyLoadOptions *options,
                       GError **error)
{
    const WhyFolderReader *folders = why_format_get_folder_reader();
    GCancellable *cancellable = why_builder_get_cancellable(builder);
    if (!input->stream && g_file_query_file_type(input->file, G_FILE_QUERY_INFO_NONE,
                                                 cancellable) == G_FILE_TYPE_DIRECTORY)
        return folders->read_folder(builder, input, input->file, options, error);
    g_autoptr(GInputStream) opened =
        input->stream ? g_object_ref(input->stream)
                      : G_INPUT_STREAM(g_file_read(input->file, cancellable, error));
    if (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
        g_clear_error(error);
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE, _("There is no such file."));
    }
    if (!opened)
        return false;
    g_autoptr(WhyStream) stream = why_stream_new(opened, options->progress, cancellable);
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    if (is_named_as_main_file(input) && folders->is_main_file(head, len)) {
        g_autoptr(GFile) folder = g_file_get_parent(input->file);
        return folders->read_folder(builder, input, folder, options, error);
    }
    InputLoad load = {builder, input, options, folders, .stream = stream};
    g_autoptr(GError) failure = NULL;
    const bool found = read_members(&load, &failure);
    g_clear_pointer(&load.unpacker, folders->free_unpacker);
    g_clear_error(&load.refusal);
    if (!why_stream_check_expansion(stream, error))
        return false;
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return found;
}

/* Adds a file's size to the progress total. All files are added before any is read, so that
 * progress does not run backwards. The folder reader counts its own. */
static void expect_bytes(const WhyInput *input, WhyProgress *progress, GCancellable *cancellable)
{
    if (!progress || input->stream)
        return;
    g_autoptr(GFileInfo) info = g_file_query_info(
        input->file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
        G_FILE_QUERY_INFO_NONE, cancellable, NULL);
    if (info && g_file_info_get_file_type(info) != G_FILE_TYPE_DIRECTORY &&
        !is_named_as_main_file(input))
        progress->bytes_total += g_file_info_get_size(info);
}

static void name_input(GError **error, const WhyInput *input)
{
    g_autofree char *name = why_text_dup_printable(input->name, G_MAXSIZE);
    g_prefix_error(error, "%s: ", name);
}

/* Reads all inputs into a new builder. A first reading may learn two things too late to apply them:
 * the sources' clock `bases`, and the `kept_ranges` outside which events are strays. why_load()
 * then reads again and passes them in. Either may be NULL. */
static WhyBuilder *read_inputs(const WhyInput *inputs, size_t count, const GArray *bases,
                               const GArray *kept_ranges, const WhyLoadOptions *options,
                               GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyBuilder) builder =
        why_builder_new(why_memory_new(options->memory_budget), cancellable);
    why_builder_set_sched_rules(builder, options->rules);
    why_builder_set_english_names(builder, options->english_names);
    why_builder_set_known_bases(builder, bases);
    why_builder_set_kept_ranges(builder, kept_ranges);
    for (size_t i = 0; i < count; i++)
        expect_bytes(&inputs[i], options->progress, cancellable);
    for (uint32_t i = 0; i < count; i++) {
        if (why_builder_begin_input(builder, i, count > 1 ? inputs[i].name : NULL) &&
            read_input(builder, &inputs[i], options, error))
            continue;
        explain_failure(builder, error);
        name_input(error, &inputs[i]);
        return NULL;
    }
    return g_steal_pointer(&builder);
}

static bool can_be_read_again(const WhyInput *inputs, size_t count, GCancellable *cancellable)
{
    for (size_t i = 0; i < count; i++)
        if (inputs[i].stream || g_file_query_file_type(inputs[i].file, G_FILE_QUERY_INFO_NONE,
                                                       cancellable) == G_FILE_TYPE_SPECIAL)
            return false;
    return true;
}

WhyCapture *why_load(const WhyInput *inputs, size_t count, const WhyLoadOptions *options,
                     GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(count > 0, NULL);
    WhyLoadOptions filled = options ? *options : (WhyLoadOptions){0};
    if (filled.block_size == 0)
        filled.block_size = DEFAULT_BLOCK_SIZE;
    filled.find_format = why_format_find;

    g_autoptr(GError) failure = NULL;
    g_autoptr(WhyBuilder) builder =
        read_inputs(inputs, count, NULL, NULL, &filled, cancellable, &failure);
    g_autoptr(GArray) bases = builder ? why_builder_dup_missed_bases(builder) : NULL;
    g_autoptr(GArray) kept = builder ? why_builder_dup_kept_ranges(builder) : NULL;
    if ((bases || kept) && can_be_read_again(inputs, count, cancellable)) {
        why_builder_free(builder);
        builder = read_inputs(inputs, count, bases, kept, &filled, cancellable, &failure);
    } else if (kept) {
        WhyReport *report = why_builder_get_report(builder);
        report->file = NULL;
        why_report_add(report, WHY_PROBLEM_KEPT_STRAYS, 1, NULL);
    }
    WhyCapture *capture = builder ? why_builder_finish(builder) : NULL;
    if (capture || g_cancellable_set_error_if_cancelled(cancellable, error))
        return capture;
    if (builder) {
        why_memory_explain_failure(why_builder_get_memory(builder), NULL, &failure);
        name_input(&failure, &inputs[count - 1]);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}
