/* Moves the streams' counts of problems into the import report, after the parallel walks. */
#include "why-utrace-private.h"

#include "why-error.h"
#include "why-reader.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Reports a tally with its byte offset, and with its event type or else `reason`, which may be
 * NULL. */
static void add_problem(WhyUtrace *reader, size_t stream, WhyProblem problem, WhyUtraceTally tally,
                        const char *reason)
{
    if (tally.count == 0)
        return;
    g_autofree char *what =
        tally.type ? g_strjoin(".", tally.type->logger, tally.type->name, NULL) : g_strdup(reason);
    const WhyShortText offset = why_text_count(reader->file.packets.at[tally.packet].offset);
    const uint32_t id = reader->file.streams.at[stream].id;
    g_autofree char *place =
        what ? g_strdup_printf(_("byte %s (stream %u, %s)"), offset.text, id, what)
             : g_strdup_printf(_("byte %s (stream %u)"), offset.text, id);
    why_report_add(why_builder_get_report(reader->builder), problem, tally.count, place);
}

static void report_stream(WhyUtrace *reader, size_t stream)
{
    const WhyUtraceWalked *walked = &reader->threads[stream].walked;
    const WhyUtraceTally end = {1, walked->last_packet, NULL};
    add_problem(reader, stream, WHY_PROBLEM_BAD_EVENT, walked->skipped, NULL);
    if (walked->end == WHY_WALK_CUT) {
        add_problem(reader, stream, WHY_PROBLEM_TRUNCATED, end, NULL);
    } else if (walked->end == WHY_WALK_CORRUPT_PACKET) {
        add_problem(reader, stream, WHY_PROBLEM_BROKEN_STREAM, end, _("corrupt LZ4 data"));
    } else if (walked->end == WHY_WALK_UNDECLARED) {
        g_autofree char *reason = g_strdup_printf(_("undeclared event type %u"), walked->uid);
        add_problem(reader, stream, WHY_PROBLEM_BROKEN_STREAM, end, reason);
    }
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        add_problem(reader, stream, problem, reader->threads[stream].problems[problem], NULL);
}

bool why_utrace_finish_report(WhyUtrace *reader, GError **error)
{
    static const WhyProblem likely_problems[] = {WHY_PROBLEM_BAD_PACKET, WHY_PROBLEM_TRUNCATED,
                                                 WHY_PROBLEM_BROKEN_STREAM, WHY_PROBLEM_BAD_EVENT,
                                                 WHY_PROBLEM_BAD_TIME};
    const WhyReport *report = why_builder_get_report(reader->builder);
    for (size_t stream = 0; stream < reader->file.streams.len; stream++)
        report_stream(reader, stream);
    if (!reader->has_events &&
        !why_format_blame(report, likely_problems, G_N_ELEMENTS(likely_problems), error))
        g_set_error_literal(
            error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
            reader->clock.frequency == 0
                ? _("The Unreal trace does not say how fast its clock runs ($Trace.NewTrace).")
                : _("The Unreal trace has no events that Whylate shows. Record it with channels "
                    "such as cpu, frame, task and gpu."));
    return reader->has_events;
}
