#include "why-load.h"

#include "why-ctf-unpack.h"
#include "why-ctf.h"
#include "why-error.h"
#include "why-formats.h"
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

/* Returns what to say if no capture was found, or NULL if there is no damage. */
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
    if (why_ctf_recognize(head, len) != WHY_CTF_FILE_OTHER) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                            _("The file is one part of a CTF trace. Open the trace’s folder, or an "
                              "archive of it."));
        return false;
    }
    const WhyFormat *format = why_format_detect(head, len, error);
    if (!format)
        return false;
    format = why_format_refine(format, builder, stream);
    if (format && why_builder_begin_source(builder, input->name, format->id, input->offset,
                                           format->find_frames)) {
        if (format->read(builder, stream, options, error))
            return true;
        why_builder_drop_source(builder);
    }
    return explain_failure(builder, error);
}

/* Damage in a member that is not read does not harm the capture, but is the better `refusal`. */
static void pass_over_member(WhyReport *report, WhyStream *stream, GError **refusal)
{
    if (!why_stream_get_member(stream))
        return;
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    /* With a refusal, it was tried and is none. */
    report->has_unread_capture |= !*refusal && why_format_detect(head, len, NULL) != NULL;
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

static bool is_stranger(const GError *error)
{
    return g_error_matches(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
}

/* Of an archive, the first member that is a capture is read. If that is a CTF trace's metadata, all
 * of the archive's CTF traces are. */
static bool read_stream(WhyBuilder *builder, const WhyInput *input, WhyStream *stream,
                        const WhyLoadOptions *options, GError **error)
{
    WhyReport *report = why_builder_get_report(builder);
    g_autoptr(WhyCtfUnpacker) unpacker =
        why_ctf_unpacker_new(options->unpack_limit, report, why_builder_get_cancellable(builder));
    g_autoptr(GError) refusal = NULL;
    bool found = false;
    bool has_ctf_parts = false;
    do {
        g_autoptr(GError) failure = NULL;
        if (!found && why_ctf_is_member(stream)) {
            if (!why_ctf_unpacker_add(unpacker, stream, error))
                return false;
            has_ctf_parts = true;
            continue;
        }
        if (!found && !why_ctf_unpacker_has_trace(unpacker) &&
            read_content(builder, input, stream, options, &failure)) {
            found = true;
            continue;
        }
        if (failure && !is_stranger(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        pass_over_member(report, stream, &failure);
        /* A file that cannot be unpacked is likelier the capture than one that is something else.
         */
        if (failure && (!refusal || (is_stranger(refusal) && !is_stranger(failure)))) {
            g_clear_error(&refusal);
            refusal = g_steal_pointer(&failure);
        }
    } while (why_stream_next_member(stream));

    g_autoptr(GError) damage = report_damage(report, stream);
    g_autoptr(GPtrArray) traces = why_ctf_unpacker_finish(unpacker);
    if (traces->len > 0) {
        g_clear_error(&refusal);
        found = why_ctf_read(builder, input, traces, options, &refusal);
        if (!found && !refusal)
            return explain_failure(builder, error);
    }
    if (damage && has_ctf_parts && traces->len == 0)
        g_prefix_error(&damage, "%s ", _("The archive stops before the CTF trace’s “metadata”."));
    if (!found && damage)
        g_propagate_error(error, g_steal_pointer(&damage));
    else if (!found && refusal)
        g_propagate_error(error, g_steal_pointer(&refusal));
    else if (!found)
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                            _("The archive holds parts of a CTF trace, but not its “metadata”."));
    return found;
}

static bool read_folder(WhyBuilder *builder, const WhyInput *input, GFile *folder,
                        const WhyLoadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) traces = why_ctf_find_traces(folder, why_builder_get_report(builder),
                                                      why_builder_get_cancellable(builder), error);
    return (traces && why_ctf_read(builder, input, traces, options, error)) ||
           explain_failure(builder, error);
}

/* A CTF trace's metadata stands for its folder. */
static bool is_ctf_metadata(const WhyInput *input, WhyStream *stream)
{
    g_autofree char *name = input->file ? g_file_get_basename(input->file) : NULL;
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    return g_strcmp0(name, WHY_CTF_METADATA_NAME) == 0 &&
           why_ctf_recognize(head, len) == WHY_CTF_FILE_METADATA;
}

static bool read_input(WhyBuilder *builder, const WhyInput *input, const WhyLoadOptions *options,
                       GError **error)
{
    GCancellable *cancellable = why_builder_get_cancellable(builder);
    if (!input->stream && g_file_query_file_type(input->file, G_FILE_QUERY_INFO_NONE,
                                                 cancellable) == G_FILE_TYPE_DIRECTORY)
        return read_folder(builder, input, input->file, options, error);
    g_autoptr(GInputStream) opened = open_input(input, cancellable, error);
    if (!opened)
        return false;
    g_autoptr(WhyStream) stream = why_stream_new(opened, options->progress, cancellable);
    if (is_ctf_metadata(input, stream)) {
        g_autoptr(GFile) folder = g_file_get_parent(input->file);
        return read_folder(builder, input, folder, options, error);
    }
    g_autoptr(GError) failure = NULL;
    const bool found = read_stream(builder, input, stream, options, &failure);
    if (!why_stream_check_expansion(stream, error))
        return false;
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return found;
}

/* Of all files at once, so that progress does not run backwards. CTF traces count themselves. */
static void expect_bytes(const WhyInput *input, WhyProgress *progress, GCancellable *cancellable)
{
    if (!progress || input->stream)
        return;
    g_autofree char *name = g_file_get_basename(input->file);
    g_autoptr(GFileInfo) info = g_file_query_info(
        input->file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
        G_FILE_QUERY_INFO_NONE, cancellable, NULL);
    if (info && g_file_info_get_file_type(info) != G_FILE_TYPE_DIRECTORY &&
        g_strcmp0(name, WHY_CTF_METADATA_NAME) != 0)
        progress->bytes_total += g_file_info_get_size(info);
}

static void name_input(GError **error, const WhyInput *input)
{
    g_autofree char *name = why_text_dup_printable(input->name, G_MAXSIZE);
    g_prefix_error(error, "%s: ", name);
}

/* What a first reading found too late to act on, as events are staged as they come. Either may be
 * NULL. */
typedef struct {
    const GArray *clock_bases;
    const GArray *kept_ranges;
} Hindsight;

static WhyBuilder *read_inputs(const WhyInput *inputs, size_t count, Hindsight known,
                               const WhyLoadOptions *options, GCancellable *cancellable,
                               GError **error)
{
    g_autoptr(WhyBuilder) builder =
        why_builder_new(why_memory_new(options->memory_budget), cancellable);
    why_builder_set_sched_rules(builder, options->rules);
    why_builder_set_english_names(builder, options->english_names);
    if (options->without_stack_chart)
        why_builder_limit_stack_chart(builder, 0);
    why_builder_set_known_bases(builder, known.clock_bases);
    why_builder_set_kept_ranges(builder, known.kept_ranges);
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
    WhyLoadOptions settled = options ? *options : (WhyLoadOptions){0};
    if (settled.block_size == 0)
        settled.block_size = DEFAULT_BLOCK_SIZE;
    settled.find_format = why_format_find;

    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) bases = NULL;
    g_autoptr(GArray) kept = NULL;
    g_autoptr(WhyBuilder) builder =
        read_inputs(inputs, count, (Hindsight){0}, &settled, cancellable, &failure);
    bases = builder ? why_builder_dup_missed_bases(builder) : NULL;
    kept = builder ? why_builder_dup_kept_ranges(builder) : NULL;
    if ((bases || kept) && can_be_read_again(inputs, count, cancellable)) {
        why_builder_free(builder);
        builder =
            read_inputs(inputs, count, (Hindsight){bases, kept}, &settled, cancellable, &failure);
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
