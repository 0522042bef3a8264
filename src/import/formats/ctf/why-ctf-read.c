/* Implements why-ctf-read.h: runs the decoder, and starts a new one when a trace kills it. */
#include "why-ctf-read.h"

#include "why-ctf-commit.h"
#include "why-ctf-scratch.h"
#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* How long the decoder may write nothing. */
#define DEFAULT_TIMEOUT (10 * WHY_SECOND)
/* The timeout grows by this many nanoseconds for each byte of the traces. The library is silent
 * while it indexes a trace, which a slow disk does at 50 MB a second. */
#define TIMEOUT_PER_BYTE 20
/* Progress is estimated from the number of events, as the library does not report its offset. */
#define TYPICAL_EVENT_SIZE 34
#define RECORDS_PER_UPDATE 4096

typedef struct {
    WhyBuilder *builder;
    const WhyLoadOptions *options;
    WhyCtfCommit *commit;
    const char *decoder;
    const GPtrArray *traces;
    /* The decoder's temporary folder. It may be NULL, since only a damaged trace needs it. */
    const WhyCtfScratch *scratch;
    /* The size of all the traces, and how much of that has been added to the progress. */
    uint64_t bytes;
    uint64_t bytes_shown;
    uint64_t records;
    /* The traces given to the running decoder. Each becomes NULL once it is started. */
    GPtrArray *waiting;
    const WhyCtfTrace *current;
    uint64_t events_before_current;
    /* The error message, should no event be read. */
    char *refusal;
} Decoding;

static void show_progress(Decoding *decoding, uint64_t bytes)
{
    if (decoding->options->progress)
        decoding->options->progress->bytes_read += bytes - decoding->bytes_shown;
    decoding->bytes_shown = bytes;
}

/* Removes pointer values from the library's message, and replaces the trace's path with its
 * name. */
static char *dup_plain_reason(const WhyCtfTrace *trace, const char *reason)
{
    g_autoptr(GString) renamed = g_string_new(reason);
    g_string_replace(renamed, trace->path, trace->name, 0);
    g_autofree char *valid = g_utf8_make_valid(renamed->str, -1);
    g_autoptr(GRegex) pointers =
        g_regex_new("[a-z-]+-addr=[^ ,]+, |[:,] [a-z-]+-addr=[^ ,]+$", 0, 0, NULL);
    char *plain = g_regex_replace_literal(pointers, valid, -1, 0, "", 0, NULL);
    return plain ? plain : g_steal_pointer(&valid);
}

static void set_refusal(Decoding *decoding, const char *place)
{
    if (decoding->refusal)
        return;
    g_autofree char *printable = why_text_dup_printable(place, (size_t)4 * WHY_TEXT_NAME_CHARS);
    decoding->refusal = g_strdup_printf(
        _("No event of the CTF trace could be read. Decoding stopped at %s"), printable);
}

/* A stream file's name as the user knows it, even if it was unpacked. */
static char *dup_file_name(const Decoding *decoding, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const WhyCtfTrace *trace = decoding->current;
    for (unsigned i = 0; i < decoding->traces->len; i++)
        if (g_str_equal(((const WhyCtfTrace *)decoding->traces->pdata[i])->path, folder))
            trace = decoding->traces->pdata[i];
    g_autofree char *joined = g_build_filename(trace->name, *path ? name : NULL, NULL);
    return g_utf8_make_valid(joined, -1);
}

static bool handle_stream_loss(Decoding *decoding, WhyCtfRecord *record)
{
    static const WhyProblem problems[WHY_CTF_LOSSES] = {
        [WHY_CTF_CUT] = WHY_PROBLEM_TRUNCATED,
        [WHY_CTF_BROKEN] = WHY_PROBLEM_BROKEN_STREAM,
        [WHY_CTF_NO_CLOCK] = WHY_PROBLEM_BROKEN_STREAM,
        [WHY_CTF_BAD_TIME] = WHY_PROBLEM_BAD_TIME,
        [WHY_CTF_BAD_VALUES] = WHY_PROBLEM_BAD_VALUES,
    };
    const char *path = why_ctf_read_text(record);
    const char *reason = why_ctf_read_text(record);
    const WhyCtfLoss loss = record->header.number;
    if (!reason || record->header.number >= WHY_CTF_LOSSES || !decoding->current)
        return false;
    WhyReport *report = why_builder_get_report(decoding->builder);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problems[loss]) || !decoding->refusal) {
        g_autofree char *name = dup_file_name(decoding, path);
        g_autofree char *plain = dup_plain_reason(
            decoding->current, loss == WHY_CTF_NO_CLOCK ? _("its events have no times") : reason);
        if (loss == WHY_CTF_CUT)
            place = g_strdup_printf(_("the end of “%s”, which is cut off"), name);
        else
            /* Translators: a file, and what is wrong with it. */
            place = *plain ? g_strdup_printf(_("“%s”: %s"), name, plain)
                           : g_strdup_printf(_("“%s”"), name);
        set_refusal(decoding, place);
    }
    why_report_add(report, problems[loss], 1, place);
    return true;
}

/* Makes a waiting trace the current one. False if `index` names none. */
static bool make_current(Decoding *decoding, uint32_t index)
{
    if (index >= decoding->waiting->len || !decoding->waiting->pdata[index])
        return false;
    decoding->current = decoding->waiting->pdata[index];
    decoding->events_before_current = decoding->commit->events;
    return true;
}

static void give_up_current(Decoding *decoding, const char *reason)
{
    const WhyCtfTrace *trace = decoding->current;
    g_autofree char *plain = dup_plain_reason(trace, reason);
    const uint64_t kept = decoding->commit->events - decoding->events_before_current;
    g_autofree char *place =
        kept == 0 ? g_strdup_printf(_("the start of “%s”: %s"), trace->name, plain)
                  : g_strdup_printf(_("event %s of “%s”: %s"), why_text_count(kept + 1).text,
                                    trace->name, plain);
    why_report_add(why_builder_get_report(decoding->builder), WHY_PROBLEM_UNDECODED_TRACE, 1,
                   place);
    set_refusal(decoding, place);
    unsigned index;
    if (g_ptr_array_find(decoding->waiting, trace, &index))
        decoding->waiting->pdata[index] = NULL;
    decoding->current = NULL;
}

static void give_up_all(Decoding *decoding, const char *reason)
{
    for (uint32_t i = 0; i < decoding->waiting->len; i++)
        if (make_current(decoding, i))
            give_up_current(decoding, reason);
}

/* Gives up the trace that the decoder was on. If it had started on none, gives up all, since a new
 * decoder would fail in the same way. */
static void give_up(Decoding *decoding, const char *reason)
{
    if (decoding->current)
        give_up_current(decoding, reason);
    else if (!g_ptr_array_find(decoding->waiting, NULL, NULL))
        give_up_all(decoding, reason);
}

static bool handle_failure(Decoding *decoding, WhyCtfRecord *record)
{
    static const char *const meanings[WHY_CTF_FAILURES] = {
        [WHY_CTF_NO_PLUGINS] = N_("libbabeltrace2’s “ctf” plugin is not installed"),
        [WHY_CTF_UNDECODABLE] = N_("it cannot be decoded"),
        [WHY_CTF_TOO_NEW] = N_("it is CTF 2, which needs libbabeltrace2 2.1 or later"),
    };
    const char *reason = why_ctf_read_text(record);
    if (!reason || record->header.number >= WHY_CTF_FAILURES)
        return false;
    const bool is_too_new = record->header.number == WHY_CTF_TOO_NEW;
    if (is_too_new && !decoding->refusal) {
        g_autofree char *version = why_text_dup_printable(reason, WHY_TEXT_NAME_CHARS);
        decoding->refusal = g_strdup_printf(
            _("This is a CTF 2 trace, which needs libbabeltrace2 2.1 or later, and this system has "
              "%s. Install a newer one, use Whylate’s Flatpak, or record with “lttng create "
              "--trace-format=ctf-1.8”."),
            version);
    }
    give_up(decoding, *reason && !is_too_new ? reason : _(meanings[record->header.number]));
    return true;
}

static WhyCtfOutcome handle_record(Decoding *decoding, WhyCtfRecord *record)
{
    const WhyCtfHeader *header = &record->header;
    bool is_valid = true;
    if (header->type == WHY_CTF_LOOKING_AT || header->type == WHY_CTF_DECODING)
        is_valid = make_current(decoding, header->number);
    else if (header->type == WHY_CTF_FAILURE)
        is_valid = handle_failure(decoding, record);
    else if (header->type == WHY_CTF_LOSS)
        is_valid = handle_stream_loss(decoding, record);
    else if (header->type != WHY_CTF_WORKING)
        return why_ctf_commit_record(decoding->commit, record);
    if (is_valid && header->type == WHY_CTF_DECODING)
        decoding->waiting->pdata[header->number] = NULL;
    return is_valid ? WHY_CTF_ACCEPTED : WHY_CTF_INVALID;
}

/* False when cancelled or refused memory. */
static bool read_records(Decoding *decoding, WhyCtfChild *child)
{
    WhyCtfRecord record;
    bool ok = why_ctf_child_next(child, &record);
    if (ok && (record.header.type != WHY_CTF_HELLO || record.header.number != WHY_CTF_PROTOCOL)) {
        give_up_all(decoding, _("the decoder belongs to another version of Whylate"));
        return true;
    }
    while (ok && why_ctf_child_next(child, &record)) {
        if (record.header.type == WHY_CTF_END) {
            give_up_all(decoding, _("the decoder left it out"));
            return true;
        }
        /* More records than the files have bytes means that damage has put the library in a
         * loop. */
        if (++decoding->records > decoding->bytes + RECORDS_PER_UPDATE) {
            decoding->records = 0;
            give_up(decoding, _("the decoder finds more events than the files can hold"));
            return true;
        }
        const WhyCtfOutcome outcome = handle_record(decoding, &record);
        if (outcome == WHY_CTF_NO_MEMORY)
            return false;
        ok = outcome == WHY_CTF_ACCEPTED;
        if (decoding->records % RECORDS_PER_UPDATE == 0)
            show_progress(decoding, MIN(decoding->commit->events * TYPICAL_EVENT_SIZE,
                                        decoding->bytes - decoding->bytes / 100));
    }
    if (g_cancellable_is_cancelled(why_builder_get_cancellable(decoding->builder)))
        return false;
    g_autofree char *failure = why_ctf_child_dup_failure(child);
    give_up(decoding, failure);
    return true;
}

/* Runs one decoder on the waiting traces. At least one is read or given up. */
static bool run_decoder(Decoding *decoding, GError **error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(command, (char *)decoding->decoder);
    for (unsigned i = 0; i < decoding->waiting->len; i++)
        g_ptr_array_add(command, ((WhyCtfTrace *)decoding->waiting->pdata[i])->path);
    const WhyTime allowance =
        (WhyTime)MIN(decoding->bytes, WHY_TIME_LIMIT / TIMEOUT_PER_BYTE) * TIMEOUT_PER_BYTE;
    const WhyTime timeout = decoding->options->ctf_patience;
    g_autoptr(WhyCtfChild) child = why_ctf_child_new(
        (const char *const *)command->pdata, decoding->scratch ? decoding->scratch->path : NULL,
        timeout ? timeout : DEFAULT_TIMEOUT + allowance,
        why_builder_get_cancellable(decoding->builder), error);
    decoding->current = NULL;
    /* Each decoder numbers its event classes from 0. */
    decoding->commit->name_of_class.len = 0;
    if (!child || !read_records(decoding, child))
        return false;
    while (g_ptr_array_remove(decoding->waiting, NULL))
        continue;
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const WhyCtfTrace *const *)a)->name, (*(const WhyCtfTrace *const *)b)->name);
}

bool why_ctf_read_traces(WhyBuilder *builder, const WhyInput *input, const GPtrArray *traces,
                         const WhyLoadOptions *options, GError **error)
{
    g_autofree char *decoder =
        options->ctf_decoder ? g_strdup(options->ctf_decoder) : why_ctf_dup_decoder_path(error);
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    WhyCtfCommit *commit = why_ctf_commit_new(memory, builder, input);
    if (!decoder || !commit || !why_builder_get_strings(builder))
        return false;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(WhyCtfScratch) scratch = why_ctf_scratch_new(NULL);
    Decoding decoding = {builder, options, commit, decoder, traces, scratch, .waiting = waiting};
    for (unsigned i = 0; i < traces->len; i++) {
        g_ptr_array_add(waiting, traces->pdata[i]);
        decoding.bytes += ((const WhyCtfTrace *)traces->pdata[i])->bytes;
    }
    g_ptr_array_sort(waiting, compare_names);
    WhyProgress *progress = options->progress;
    if (progress)
        progress->bytes_total = MAX(progress->bytes_total, progress->bytes_read) + decoding.bytes;

    /* When one trace kills a decoder, the next decoder gets the rest. */
    bool ok = true;
    while (ok && waiting->len > 0)
        ok = run_decoder(&decoding, error);
    show_progress(&decoding, decoding.bytes);
    g_autofree char *refusal = decoding.refusal;
    if (!ok)
        return false;
    if (commit->events > 0)
        return why_ctf_commit_finish(commit);
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                        refusal ? refusal : _("The CTF trace holds no events."));
    return false;
}
