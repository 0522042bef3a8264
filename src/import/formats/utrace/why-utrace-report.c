/* Moves the streams' counts of problems into the import report, after the parallel walks. */
#include "why-utrace-private.h"

#include "why-error.h"
#include "why-reader.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* `what` may be NULL. */
static void report_in_stream(WhyUtrace *reader, WhyProblem problem, uint64_t count, size_t stream,
                             uint32_t packet, const char *what)
{
    const WhyShortText offset = why_text_count(reader->file.packets.at[packet].offset);
    const uint32_t id = reader->file.streams.at[stream].id;
    g_autofree char *place =
        what ? g_strdup_printf(_("byte %s (stream %u, %s)"), offset.text, id, what)
             : g_strdup_printf(_("byte %s (stream %u)"), offset.text, id);
    why_report_add(why_builder_get_report(reader->builder), problem, count, place);
}

static void report_walk(WhyUtrace *reader, size_t stream)
{
    const WhyUtraceWalked *walked = &reader->threads[stream].walked;
    if (walked->skipped > 0)
        report_in_stream(reader, WHY_PROBLEM_BAD_EVENT, walked->skipped, stream,
                         walked->first_skipped_packet, NULL);
    if (walked->end == WHY_WALK_CUT) {
        report_in_stream(reader, WHY_PROBLEM_TRUNCATED, 1, stream, walked->last_packet, NULL);
    } else if (walked->end == WHY_WALK_CORRUPT_PACKET) {
        report_in_stream(reader, WHY_PROBLEM_BROKEN_STREAM, 1, stream, walked->last_packet,
                         _("corrupt LZ4 data"));
    } else if (walked->end == WHY_WALK_UNDECLARED) {
        g_autofree char *cause = g_strdup_printf(_("undeclared event type %u"), walked->uid);
        report_in_stream(reader, WHY_PROBLEM_BROKEN_STREAM, 1, stream, walked->last_packet, cause);
    }
}

void why_utrace_write_report(WhyUtrace *reader)
{
    for (size_t stream = 0; stream < reader->file.streams.len; stream++) {
        report_walk(reader, stream);
        for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
            const WhyUtraceTally *tally = &reader->threads[stream].problems[problem];
            const WhyUtraceType *type = tally->type;
            g_autofree char *name = type ? g_strjoin(".", type->logger, type->name, NULL) : NULL;
            if (tally->count > 0)
                report_in_stream(reader, problem, tally->count, stream, tally->packet, name);
        }
    }
}

void why_utrace_explain_no_events(const WhyUtrace *reader, GError **error)
{
    static const WhyProblem causes[] = {WHY_PROBLEM_BAD_PACKET, WHY_PROBLEM_TRUNCATED,
                                        WHY_PROBLEM_BROKEN_STREAM, WHY_PROBLEM_BAD_EVENT,
                                        WHY_PROBLEM_BAD_TIME};
    if (why_format_blame(why_builder_get_report(reader->builder), causes, G_N_ELEMENTS(causes),
                         error))
        return;
    g_set_error_literal(
        error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
        reader->clock.frequency == 0
            ? _("The Unreal trace does not say how fast its clock runs ($Trace.NewTrace).")
            : _("The Unreal trace has no events that Whylate shows. Record it with channels such "
                "as cpu, frame, task and gpu."));
}
