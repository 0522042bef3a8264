/* The tables of what-if estimates, with a row for each name. The record is a WhyEstimate, and the
 * source a WhyWhatIfAnswer. */
#include "why-tables.h"

#include <glib/gi18n-lib.h>

char *why_what_if_row_dup_name(const WhyTableRow *row)
{
    const WhyWhatIfAnswer *answer = row->source;
    const WhyEstimate *estimate = row->record;
    return why_names_dup_text(row->capture, &answer->result->plan.names, estimate->name);
}

static WhyCell get_name(const WhyTableRow *row)
{
    return why_cell_take_text(why_what_if_row_dup_name(row));
}

/* How much longer the frame takes if this name alone is scaled. Variant 1 flips the sign, to give
 * the time gained. */
static WhyCell get_change(const WhyTableRow *row)
{
    const WhyWhatIfAnswer *answer = row->source;
    const WhyTime trial = ((const WhyEstimate *)row->record)->trial;
    const int sign = row->variant ? -1 : 1;
    return trial == WHY_TIME_NONE ? WHY_NO_CELL
                                  : why_cell_value(sign * (trial - answer->result->recorded));
}

static WhyCell get_slack(const WhyTableRow *row)
{
    const WhyEstimate *estimate = row->record;
    return estimate->has_slack && estimate->slack == WHY_TIME_NONE
               ? why_cell_text(_("not awaited"))
               : why_cell_value(estimate->slack);
}

static const WhyTableColumn what_if_columns[] = {
    {"gain_if_halved_ns", NULL, WHY_CELL_DURATION, .get = get_change, .variant = 1},
    {NULL, N_("Estimated Frame"), WHY_CELL_DURATION, WHY_MEMBER(WhyEstimate, trial), .width = 10},
    {NULL, N_("Change"), WHY_CELL_CHANGE, .get = get_change, .width = 10},
    {"path_ns", N_("On the Path"), WHY_CELL_DURATION, WHY_MEMBER(WhyEstimate, on_path), .place = 2,
     .width = 10, .hides_zero = true},
    {"new_path_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyEstimate, on_new_path)},
    {"slack_ns", N_("Slack"), WHY_CELL_DURATION, .get = get_slack, .place = 3, .width = 10},
    {"name", N_("Name"), WHY_CELL_TEXT, .get = get_name, .place = 1, .width = 16, .expands = true},
};

const WhyTable why_what_if_table = {"what_if", WHY_COLUMNS(what_if_columns)};

static const WhyTableColumn slack_columns[] = {
    {"name", NULL, WHY_CELL_TEXT, .get = get_name},
    {"slack_ns", NULL, WHY_CELL_DURATION, .get = get_slack},
};

const WhyTable why_slack_table = {"slack", WHY_COLUMNS(slack_columns)};

static WhyCell get_pool_name(const WhyTableRow *row)
{
    return why_cell_text(((const WhyPool *)row->record)->name);
}

static WhyCell get_new_workers(const WhyTableRow *row)
{
    const WhyWhatIfAnswer *answer = row->source;
    return why_cell_value(answer->result->plan.workers[row->index]);
}

static const WhyTableColumn pool_columns[] = {
    {"name", NULL, WHY_CELL_TEXT, .get = get_pool_name},
    {"workers", NULL, WHY_CELL_COUNT, WHY_MEMBER(WhyPool, workers)},
    {"new_workers", NULL, WHY_CELL_COUNT, .get = get_new_workers},
    {"tasks", NULL, WHY_CELL_COUNT, WHY_MEMBER(WhyPool, tasks)},
    {"busy_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyPool, busy)},
};

const WhyTable why_pools_table = {"pools", WHY_COLUMNS(pool_columns)};

static void free_answer(void *data)
{
    WhyWhatIfAnswer *answer = data;
    why_what_if_free(answer->result);
    why_network_unref(answer->network);
    if (answer->release_series)
        answer->release_series(answer->series_owner);
    g_free(answer);
}

WhyTableRows *why_what_if_rows_new(WhyNetwork *network, const WhyWhatIfQuery *question,
                                   GCancellable *cancellable, GError **error)
{
    WhyWhatIf *result = why_what_if_new(network, question, cancellable, error);
    if (!result)
        return NULL;
    WhyWhatIfAnswer *answer = g_new(WhyWhatIfAnswer, 1);
    *answer = (WhyWhatIfAnswer){result, .network = why_network_ref(network)};
    return why_table_rows_new((WhyTableRows){&why_what_if_table, network->capture,
                                             WHY_RECORDS(result->rows), .source = answer,
                                             .free_source = free_answer});
}
