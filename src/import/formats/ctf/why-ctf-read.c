/* Has the decoder work through the traces, and accounts for each that it does not finish. */
#include "why-ctf.h"

#include "why-ctf-commit.h"
#include "why-ctf-scratch.h"
#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define DEFAULT_PATIENCE (10 * WHY_SECOND)
/* The library is silent while it indexes a trace, which a slow disk does at 50 MB a second. */
#define PATIENCE_PER_BYTE 20
/* The library does not tell where in its files it is. LTTng's events are about this long. */
#define TYPICAL_EVENT_SIZE 34
#define RECORDS_PER_UPDATE 4096

typedef struct {
    WhyBuilder *builder;
    const WhyLoadOptions *options;
    WhyCtfCommit *commit;
    const char *decoder;
    const GPtrArray *traces;
    /* NULL if none can be made, which matters only to a damaged trace. */
    const WhyCtfScratch *scratch;
    /* Of all the traces, and the part that is counted as progress. */
    uint64_t bytes;
    uint64_t bytes_shown;
    uint64_t records;
    /* The running decoder's traces; NULL in place of each that it has started on. */
    GPtrArray *waiting;
    const WhyCtfTrace *current;
    uint64_t events_before_current;
    /* What to say if no event is read. */
    char *refusal;
} Reading;

static void show_progress(Reading *reading, uint64_t bytes)
{
    if (reading->options->progress)
        reading->options->progress->bytes_read += bytes - reading->bytes_shown;
    reading->bytes_shown = bytes;
}

/* Neither the library's pointers nor an unpacked trace's real path mean anything to the user. */
static char *dup_plain_cause(const WhyCtfTrace *trace, const char *cause)
{
    g_autoptr(GString) renamed = g_string_new(cause);
    g_string_replace(renamed, trace->path, trace->name, 0);
    g_autofree char *valid = g_utf8_make_valid(renamed->str, -1);
    g_autoptr(GRegex) pointers =
        g_regex_new("[a-z-]+-addr=[^ ,]+, |[:,] [a-z-]+-addr=[^ ,]+$", 0, 0, NULL);
    char *plain = g_regex_replace_literal(pointers, valid, -1, 0, "", 0, NULL);
    return plain ? plain : g_steal_pointer(&valid);
}

static void note_stop(Reading *reading, const char *place)
{
    if (reading->refusal)
        return;
    g_autofree char *printable = why_text_dup_printable(place, (size_t)4 * WHY_TEXT_NAME_CHARS);
    reading->refusal = g_strdup_printf(
        _("No event of the CTF trace could be read. Decoding stopped at %s"), printable);
}

static void report_loss(Reading *reading, const WhyCtfTrace *trace, const char *cause)
{
    g_autofree char *plain = dup_plain_cause(trace, cause);
    const uint64_t kept =
        why_ctf_commit_count_events(reading->commit) - reading->events_before_current;
    g_autofree char *place =
        kept == 0 ? g_strdup_printf(_("the start of “%s”: %s"), trace->name, plain)
                  : g_strdup_printf(_("event %s of “%s”: %s"), why_text_count(kept + 1).text,
                                    trace->name, plain);
    why_report_add(why_builder_get_report(reading->builder), WHY_PROBLEM_UNDECODED_TRACE, 1, place);
    note_stop(reading, place);
}

/* As the user knows it, even if it was unpacked. */
static char *dup_file_name(const Reading *reading, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const WhyCtfTrace *trace = reading->current;
    for (unsigned i = 0; i < reading->traces->len; i++)
        if (g_str_equal(((const WhyCtfTrace *)reading->traces->pdata[i])->path, folder))
            trace = reading->traces->pdata[i];
    g_autofree char *joined = g_build_filename(trace->name, *path ? name : NULL, NULL);
    return g_utf8_make_valid(joined, -1);
}

static bool take_stream_loss(Reading *reading, WhyCtfRecord *record)
{
    static const WhyProblem problems[WHY_CTF_LOSSES] = {
        [WHY_CTF_CUT] = WHY_PROBLEM_TRUNCATED,
        [WHY_CTF_BROKEN] = WHY_PROBLEM_BROKEN_STREAM,
        [WHY_CTF_NO_CLOCK] = WHY_PROBLEM_BROKEN_STREAM,
        [WHY_CTF_BAD_TIME] = WHY_PROBLEM_BAD_TIME,
        [WHY_CTF_BAD_VALUES] = WHY_PROBLEM_BAD_VALUES,
    };
    const char *path = why_ctf_take_text(record);
    const char *cause = why_ctf_take_text(record);
    const WhyCtfLoss loss = record->header.number;
    if (!cause || record->header.number >= WHY_CTF_LOSSES || !reading->current)
        return false;
    WhyReport *report = why_builder_get_report(reading->builder);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problems[loss]) || !reading->refusal) {
        g_autofree char *name = dup_file_name(reading, path);
        g_autofree char *plain = dup_plain_cause(
            reading->current, loss == WHY_CTF_NO_CLOCK ? _("its events have no times") : cause);
        if (loss == WHY_CTF_CUT)
            place = g_strdup_printf(_("the end of “%s”, which is cut off"), name);
        else
            /* Translators: a file, and what is wrong with it. */
            place = *plain ? g_strdup_printf(_("“%s”: %s"), name, plain)
                           : g_strdup_printf(_("“%s”"), name);
        note_stop(reading, place);
    }
    why_report_add(report, problems[loss], 1, place);
    return true;
}

/* Makes a waiting trace the current one, or gives false. */
static bool turn_to(Reading *reading, uint32_t index)
{
    if (index >= reading->waiting->len || !reading->waiting->pdata[index])
        return false;
    reading->current = reading->waiting->pdata[index];
    reading->events_before_current = why_ctf_commit_count_events(reading->commit);
    return true;
}

static void give_up_current(Reading *reading, const char *cause)
{
    report_loss(reading, reading->current, cause);
    unsigned index;
    if (g_ptr_array_find(reading->waiting, reading->current, &index))
        reading->waiting->pdata[index] = NULL;
    reading->current = NULL;
}

static void give_up_all(Reading *reading, const char *cause)
{
    for (uint32_t i = 0; i < reading->waiting->len; i++)
        if (turn_to(reading, i))
            give_up_current(reading, cause);
}

/* A decoder that fails before it has got anywhere would only do so again. */
static void give_up(Reading *reading, const char *cause)
{
    if (reading->current)
        give_up_current(reading, cause);
    else if (!g_ptr_array_find(reading->waiting, NULL, NULL))
        give_up_all(reading, cause);
}

static bool take_failure(Reading *reading, WhyCtfRecord *record)
{
    static const char *const meanings[WHY_CTF_FAILURES] = {
        [WHY_CTF_NO_PLUGINS] = N_("libbabeltrace2’s “ctf” plugin is not installed"),
        [WHY_CTF_UNDECODABLE] = N_("it cannot be decoded"),
        [WHY_CTF_TOO_NEW] = N_("it is CTF 2, which needs libbabeltrace2 2.1 or later"),
    };
    const char *cause = why_ctf_take_text(record);
    if (!cause || record->header.number >= WHY_CTF_FAILURES)
        return false;
    const bool is_too_new = record->header.number == WHY_CTF_TOO_NEW;
    if (is_too_new && !reading->refusal) {
        g_autofree char *valid = g_utf8_make_valid(cause, -1);
        g_autofree char *version = why_text_dup_printable(valid, WHY_TEXT_NAME_CHARS);
        reading->refusal = g_strdup_printf(
            _("This is a CTF 2 trace, which needs libbabeltrace2 2.1 or later, and this system has "
              "%s. Install a newer one, use Whylate’s Flatpak, or record with “lttng create "
              "--trace-format=ctf-1.8”."),
            version);
    }
    give_up(reading, *cause && !is_too_new ? cause : _(meanings[record->header.number]));
    return true;
}

static WhyCtfOutcome take_record(Reading *reading, WhyCtfRecord *record)
{
    const WhyCtfHeader *header = &record->header;
    bool sensible;
    if (header->type == WHY_CTF_LOOKING_AT || header->type == WHY_CTF_DECODING) {
        sensible = turn_to(reading, header->number);
        if (sensible && header->type == WHY_CTF_DECODING)
            reading->waiting->pdata[header->number] = NULL;
    } else if (header->type == WHY_CTF_FAILURE) {
        sensible = take_failure(reading, record);
    } else if (header->type == WHY_CTF_LOSS) {
        sensible = take_stream_loss(reading, record);
    } else if (header->type == WHY_CTF_WORKING) {
        sensible = true;
    } else {
        return why_ctf_commit_record(reading->commit, record);
    }
    return sensible ? WHY_CTF_TAKEN : WHY_CTF_NONSENSE;
}

/* False when cancelled or refused memory. */
static bool listen_to(Reading *reading, WhyCtfChild *child)
{
    WhyCtfRecord record;
    bool going = why_ctf_child_next(child, &record);
    if (going &&
        (record.header.type != WHY_CTF_HELLO || record.header.number != WHY_CTF_PROTOCOL)) {
        give_up_all(reading, _("the decoder belongs to another version of Whylate"));
        return true;
    }
    while (going && why_ctf_child_next(child, &record)) {
        if (record.header.type == WHY_CTF_END) {
            give_up_all(reading, _("the decoder left it out"));
            return true;
        }
        /* An event takes more bytes than it gives records, unless the library goes in circles. */
        if (++reading->records > reading->bytes + RECORDS_PER_UPDATE) {
            reading->records = 0;
            give_up(reading, _("the decoder finds more events than the files can hold"));
            return true;
        }
        const WhyCtfOutcome outcome = take_record(reading, &record);
        if (outcome == WHY_CTF_NO_MEMORY)
            return false;
        going = outcome == WHY_CTF_TAKEN;
        if (reading->records % RECORDS_PER_UPDATE == 0)
            show_progress(reading,
                          MIN(why_ctf_commit_count_events(reading->commit) * TYPICAL_EVENT_SIZE,
                              reading->bytes - reading->bytes / 100));
    }
    if (g_cancellable_is_cancelled(why_builder_get_cancellable(reading->builder)))
        return false;
    g_autofree char *fate = why_ctf_child_dup_fate(child);
    give_up(reading, fate);
    return true;
}

/* Leaves fewer traces waiting. */
static bool run_decoder(Reading *reading, GError **error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, (char *)reading->decoder);
    for (unsigned i = 0; i < reading->waiting->len; i++)
        g_ptr_array_add(command, ((WhyCtfTrace *)reading->waiting->pdata[i])->path);
    const WhyTime allowance =
        (WhyTime)MIN(reading->bytes, WHY_TIME_LIMIT / PATIENCE_PER_BYTE) * PATIENCE_PER_BYTE;
    const WhyTime patience = reading->options->ctf_patience;
    g_autoptr(WhyCtfChild) child =
        why_ctf_child_new((const char *const *)command->pdata,
                          reading->scratch ? why_ctf_scratch_get_path(reading->scratch) : NULL,
                          patience ? patience : DEFAULT_PATIENCE + allowance,
                          why_builder_get_cancellable(reading->builder), error);
    reading->current = NULL;
    why_ctf_commit_restart(reading->commit);
    if (!child || !listen_to(reading, child))
        return false;
    while (g_ptr_array_remove(reading->waiting, NULL))
        continue;
    return true;
}

bool why_ctf_read(WhyBuilder *builder, const WhyInput *input, const GPtrArray *traces,
                  const WhyLoadOptions *options, GError **error)
{
    g_autofree char *decoder =
        options->ctf_decoder ? g_strdup(options->ctf_decoder) : why_ctf_dup_decoder_path(error);
    if (!decoder || !why_builder_get_strings(builder))
        return false;
    g_autoptr(WhyCtfCommit) commit = why_ctf_commit_new(builder, input);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(WhyCtfScratch) scratch = why_ctf_scratch_new(NULL);
    Reading reading = {builder, options, commit, decoder, traces, scratch, .waiting = waiting};
    for (unsigned i = 0; i < traces->len; i++) {
        g_ptr_array_add(waiting, traces->pdata[i]);
        reading.bytes += ((const WhyCtfTrace *)traces->pdata[i])->bytes;
    }
    WhyProgress *progress = options->progress;
    if (progress)
        progress->bytes_total = MAX(progress->bytes_total, progress->bytes_read) + reading.bytes;

    /* When one trace kills a decoder, the next decoder gets the rest. */
    bool going = true;
    while (going && waiting->len > 0)
        going = run_decoder(&reading, error);
    show_progress(&reading, reading.bytes);
    g_autofree char *refusal = reading.refusal;
    if (!going)
        return false;
    if (why_ctf_commit_count_events(commit) > 0)
        return why_ctf_commit_finish(commit);
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                        refusal ? refusal : _("The CTF trace holds no events."));
    return false;
}
