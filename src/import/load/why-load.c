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

static GInputStream *open_input(const WhyInput *input, GCancellable *cancellable, GError **error)
{
    if (input->stream)
        return g_object_ref(input->stream);
    GInputStream *stream = G_INPUT_STREAM(g_file_read(input->file, cancellable, error));
    if (error && g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
        g_clear_error(error);
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE, _("There is no such file."));
    }
    return stream;
}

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
    const char *place;
    const WhyDamage damage = why_stream_get_damage(stream, &place);
    if (damage == WHY_DAMAGE_NONE)
        return NULL;
    why_report_add(report, problems[damage], 1, place);
    if (damage == WHY_DAMAGE_OBSTACLE)
        return g_error_new_literal(WHY_ERROR, WHY_ERROR_UNREADABLE,
                                   why_stream_get_obstacle(stream));
    g_autofree char *message = why_report_dup_message(report, problems[damage]);
    return g_error_new(WHY_ERROR, WHY_ERROR_UNREADABLE, _("No event could be read: %s."), message);
}

/* Gives the error to a reader that failed without one. */
static bool explain_failure(WhyBuilder *builder, GError **error)
{
    if (!*error)
        why_memory_explain_failure(why_builder_get_memory(builder),
                                   why_builder_get_cancellable(builder), error);
    return false;
}

/* Reads the file, or the archive's current member, as a new source. */
static bool read_content(WhyBuilder *builder, const WhyInput *input, WhyStream *stream,
                         const WhyLoadOptions *options, GError **error)
{
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    const WhyFormat *format = why_format_detect(head, len, error);
    if (!format)
        return false;
    const char *id = format->id;
    if (format->find_variant && !format->find_variant(builder, stream, &id))
        return explain_failure(builder, error);
    format = why_format_find(id);
    if (why_builder_begin_source(builder, input->name, id, input->offset,
                                 why_producers_finish_source)) {
        if (format->read(builder, stream, options, error))
            return true;
        why_builder_drop_source(builder);
    }
    return explain_failure(builder, error);
}

/* Reports an archive member that was not read. `refusal` says why, or is NULL if it was not tried.
 * Damage in such a member does not harm the capture, but is a better `refusal`. */
static void skip_member(WhyReport *report, WhyStream *stream, GError **refusal)
{
    if (!why_stream_get_member(stream))
        return;
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    const WhyFormat *untried = *refusal ? NULL : why_format_detect(head, len, NULL);
    /* One file of a folder is no capture by itself. */
    report->has_unread_capture |= untried && !untried->folder_reader;
    const bool is_damaged = why_stream_is_member_damaged(stream);
    if (is_damaged) {
        WhyReport aside = {0};
        g_clear_error(refusal);
        *refusal = report_damage(&aside, stream);
        why_report_clear(&aside);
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

/* What going through a stream's members has found. A plain file counts as one member. */
typedef struct {
    bool has_capture;
    /* The folder reader's, or NULL if no member was unpacked for it. */
    void *unpacker;
    bool has_main_file;
    /* The best reason so far why a member was not read. */
    GError *refusal;
} Members;

/* The first member that is a capture is read. If a folder's main file comes before any, all the
 * folders are unpacked instead. False for an error that ends the load. */
static bool read_member(WhyBuilder *builder, const WhyInput *input, WhyStream *stream,
                        const WhyLoadOptions *options, Members *members, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!members->has_capture) {
        const WhyUnpacked unpacked = why_format_get_folder_reader()->unpack(
            &members->unpacker, builder, stream, options, error);
        members->has_main_file |= unpacked == WHY_UNPACKED_MAIN_FILE;
        if (unpacked != WHY_UNPACKED_NOTHING)
            return unpacked != WHY_UNPACKING_FAILED;
        members->has_capture =
            !members->has_main_file && read_content(builder, input, stream, options, &failure);
        if (members->has_capture)
            return true;
    }
    if (failure && !is_not_a_capture(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    skip_member(why_builder_get_report(builder), stream, &failure);
    /* A member that cannot be unpacked is likelier to be the capture than one of another kind. */
    if (failure &&
        (!members->refusal || (is_not_a_capture(members->refusal) && !is_not_a_capture(failure)))) {
        g_clear_error(&members->refusal);
        members->refusal = g_steal_pointer(&failure);
    }
    return true;
}

/* Reads what was unpacked. Without a capture, sets `error` from the likeliest cause: damage to the
 * stream, or else why a member was refused. */
static bool finish_members(WhyBuilder *builder, const WhyInput *input, const WhyStream *stream,
                           const WhyLoadOptions *options, Members *members, GError **error)
{
    const WhyFolderReader *folders = why_format_get_folder_reader();
    g_autoptr(GError) damage = report_damage(why_builder_get_report(builder), stream);
    g_autoptr(GError) failure = NULL;
    const bool has_traces = members->unpacker && folders->read_unpacked(members->unpacker, builder,
                                                                        input, options, &failure);
    if (has_traces || members->has_capture)
        return true;
    if (members->unpacker && !failure)
        return explain_failure(builder, error);
    if (members->unpacker && !members->has_main_file)
        g_prefix_error(&damage, "%s ", _(folders->cut_archive_message));
    const GError *reason = members->refusal && !members->has_main_file ? members->refusal : failure;
    g_propagate_error(error, g_error_copy(damage ? damage : reason));
    return false;
}

static bool read_stream(WhyBuilder *builder, const WhyInput *input, WhyStream *stream,
                        const WhyLoadOptions *options, GError **error)
{
    Members members = {0};
    bool ok;
    do
        ok = read_member(builder, input, stream, options, &members, error);
    while (ok && why_stream_next_member(stream));
    ok = ok && finish_members(builder, input, stream, options, &members, error);
    g_clear_pointer(&members.unpacker, why_format_get_folder_reader()->free_unpacker);
    g_clear_error(&members.refusal);
    return ok;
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
    g_autoptr(GInputStream) opened = open_input(input, cancellable, error);
    if (!opened)
        return false;
    g_autoptr(WhyStream) stream = why_stream_new(opened, options->progress, cancellable);
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    if (is_named_as_main_file(input) && folders->is_main_file(head, len)) {
        g_autoptr(GFile) folder = g_file_get_parent(input->file);
        return folders->read_folder(builder, input, folder, options, error);
    }
    g_autoptr(GError) failure = NULL;
    const bool found = read_stream(builder, input, stream, options, &failure);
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

/* What a first reading learnt too late, since events are staged as they come: the sources' clock
 * bases, and the ranges of time outside which events are strays. Either may be NULL. */
typedef struct {
    const GArray *clock_bases;
    const GArray *kept_ranges;
} FirstReading;

static WhyBuilder *read_inputs(const WhyInput *inputs, size_t count, FirstReading known,
                               const WhyLoadOptions *options, GCancellable *cancellable,
                               GError **error)
{
    g_autoptr(WhyBuilder) builder =
        why_builder_new(why_memory_new(options->memory_budget), cancellable);
    why_builder_set_sched_rules(builder, options->rules);
    why_builder_set_english_names(builder, options->english_names);
    const bool is_set_up =
        !options->without_stack_chart || why_builder_limit_stack_chart(builder, 0);
    why_builder_set_known_bases(builder, known.clock_bases);
    why_builder_set_kept_ranges(builder, known.kept_ranges);
    for (size_t i = 0; i < count; i++)
        expect_bytes(&inputs[i], options->progress, cancellable);
    for (uint32_t i = 0; i < count; i++) {
        if (is_set_up && why_builder_begin_input(builder, i, count > 1 ? inputs[i].name : NULL) &&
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
        read_inputs(inputs, count, (FirstReading){0}, &filled, cancellable, &failure);
    g_autoptr(GArray) bases = builder ? why_builder_dup_missed_bases(builder) : NULL;
    g_autoptr(GArray) kept = builder ? why_builder_dup_kept_ranges(builder) : NULL;
    if ((bases || kept) && can_be_read_again(inputs, count, cancellable)) {
        why_builder_free(builder);
        builder =
            read_inputs(inputs, count, (FirstReading){bases, kept}, &filled, cancellable, &failure);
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
