/* Implements why-changes.h. */
#include "why-changes.h"

#include "why-error.h"
#include "why-name-text.h"
#include "why-nearest.h"

#include <glib/gi18n-lib.h>

/* The ways to name something, in the order that they are tried. Sentences use the short name. */
typedef enum { BY_NAME, BY_DETAIL, BY_SHORT_NAME, WAYS } Way;

static bool has_name(const WhyCapture *capture, WhyName name, const char *wanted, Way way)
{
    if (way == BY_DETAIL)
        return *wanted && strcmp(why_capture_text(capture, name.detail), wanted) == 0;
    g_autofree char *text =
        way == BY_NAME ? why_name_dup_text(capture, name.key, name.detail)
                       : why_node_name_dup_short(capture, (WhyNodeName){name.key, name.detail});
    return strcmp(text, wanted) == 0 || strcmp(why_capture_text(capture, name.key), wanted) == 0;
}

static bool apply_scale(WhyPlannedChanges *plan, const WhyScale *scale, GError **error)
{
    const WhyCapture *capture = plan->network->capture;
    const WhyNames *names = &plan->names;
    const WhyStr known = why_capture_find_name(capture, scale->name);
    const char *wanted = known != WHY_NONE ? why_capture_text(capture, known) : scale->name;
    bool found = false;
    for (Way way = 0; way < WAYS && !found; way++) {
        for (WhyNameId name = 0; name < names->list.len; name++) {
            if (has_name(capture, names->list.at[name], wanted, way)) {
                plan->factors[name] *= scale->factor;
                found = plan->is_named[name] = true;
            }
        }
    }
    if (found)
        return true;
    WhyNearest nearest = {.wanted = scale->name};
    for (WhyNameId name = 0; name < names->list.len; name++)
        why_nearest_offer(&nearest, why_capture_text(capture, names->list.at[name].key));
    g_autofree char *list = why_nearest_dup_list(&nearest);
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                _("Nothing is named “%s”. The nearest names are: %s."), scale->name, list);
    return false;
}

static bool apply_staffing(WhyPlannedChanges *plan, const WhyStaffing *staffing, GError **error)
{
    const WhyNetwork *network = plan->network;
    if (network->pools.len == 0) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_USAGE,
                            _("This capture has no pool of workers. A pool is known by its tasks: "
                              "record them with Unreal’s “task” channel or whylate-trace.h."));
        return false;
    }
    WhyPoolId found = staffing->pool ? WHY_NONE : why_network_busiest_pool(network);
    WhyNearest nearest = {.wanted = staffing->pool};
    for (WhyPoolId pool = 0; found == WHY_NONE && pool < network->pools.len; pool++) {
        if (g_strcmp0(network->pools.at[pool].name, staffing->pool) == 0)
            found = pool;
        why_nearest_offer(&nearest, network->pools.at[pool].name);
    }
    if (found != WHY_NONE) {
        plan->workers[found] = staffing->workers;
        return true;
    }
    g_autofree char *list = why_nearest_dup_list(&nearest);
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                _("No pool is named “%s”. The nearest names are: %s."), staffing->pool, list);
    return false;
}

bool why_scenario_set_factors(WhyMemory *memory, const WhyNetwork *network, const WhyNames *names,
                              const double *factors, WhyScenario *scenario)
{
    const WhyContext *contexts = network->contexts.at;
    double *products = why_memory_array(memory, double, network->contexts.len);
    /* For each context, the innermost around it or itself whose name counts in its product. */
    WhyContextId *scaled = why_memory_array(memory, WhyContextId, network->contexts.len);
    for (WhyContextId id = 0; products && scaled && id < network->contexts.len; id++) {
        const WhyContextId parent = contexts[id].parent;
        const WhyNameId name = why_context_name(names, &contexts[id]);
        products[id] = parent == WHY_NONE ? 1 : products[parent];
        scaled[id] = parent == WHY_NONE ? WHY_NONE : scaled[parent];
        /* A name counts once, even if it calls itself or is both a task's and a slice's. */
        bool counts = factors[name] != 1;
        for (WhyContextId outer = scaled[id]; counts && outer != WHY_NONE;) {
            const WhyNameId other = why_context_name(names, &contexts[outer]);
            counts = names->list.at[other].key != names->list.at[name].key ||
                     factors[other] != factors[name];
            outer = contexts[outer].parent == WHY_NONE ? WHY_NONE : scaled[contexts[outer].parent];
        }
        if (counts) {
            products[id] = MIN(products[id] * factors[name], (double)WHY_TIME_LIMIT);
            scaled[id] = id;
        }
    }
    /* A thread's name also stands for sampled stacks in which nothing means more to the user. */
    for (WhyContextId id = 0; products && scaled && id < network->contexts.len; id++) {
        const WhyContext *owner = &contexts[contexts[id].owner];
        if (owner != &contexts[id] && owner->label == WHY_NONE)
            products[id] *= factors[why_context_name(names, owner)];
    }
    why_memory_release(memory, scaled);
    scenario->factors = products;
    scenario->is_unpaced =
        products && network->pace.context != WHY_NONE && products[network->pace.context] == 0;
    return products && scaled;
}

static bool begin_plan(WhyMemory *memory, const WhyChanges *changes, WhyPlannedChanges *plan)
{
    const WhyNetwork *network = plan->network;
    const WhyCapture *capture = network->capture;
    bool ok = why_names_init(memory, capture, &plan->names);
    for (size_t i = 0; ok && i < changes->scale_count; i++)
        ok = changes->scales[i].is_key ||
             why_names_single_out(memory, capture, &plan->names,
                                  why_capture_find_name(capture, changes->scales[i].name));
    plan->factors = why_memory_array(memory, double, plan->names.list.len);
    plan->is_named = why_memory_array(memory, bool, plan->names.list.len);
    plan->scenario.workers = plan->workers = why_memory_array(memory, uint32_t, network->pools.len);
    if (!ok || !plan->factors || !plan->is_named || !plan->workers)
        return false;
    for (size_t name = 0; name < plan->names.list.len; name++)
        plan->factors[name] = 1;
    for (size_t pool = 0; pool < network->pools.len; pool++)
        plan->workers[pool] = network->pools.at[pool].workers;
    return true;
}

/* A scale stands for several names if they differ in their details, so it is enough that one runs.
 */
static bool find_unrelated_name(WhyMemory *memory, WhyPlannedChanges *plan)
{
    const WhyNetwork *network = plan->network;
    const WhyName *names = plan->names.list.at;
    bool *is_in_network =
        why_memory_array(memory, bool, why_strings_count(network->capture->strings));
    plan->unrelated = WHY_NONE;
    for (size_t i = 0; is_in_network && i < network->contexts.len; i++)
        is_in_network[names[why_context_name(&plan->names, &network->contexts.at[i])].key] = true;
    for (WhyNameId name = 0; is_in_network && name < plan->names.list.len; name++)
        if (plan->is_named[name] && !is_in_network[names[name].key])
            plan->unrelated = name;
    why_memory_release(memory, is_in_network);
    return is_in_network != NULL;
}

bool why_changes_plan(WhyMemory *memory, const WhyNetwork *network, const WhyChanges *changes,
                      WhyPlannedChanges *plan, GCancellable *cancellable, GError **error)
{
    *plan = (WhyPlannedChanges){.network = network};
    const bool has_memory = begin_plan(memory, changes, plan);
    for (size_t i = 0; has_memory && i < changes->scale_count; i++)
        if (!apply_scale(plan, &changes->scales[i], error))
            return false;
    for (size_t i = 0; has_memory && i < changes->staffing_count; i++)
        if (!apply_staffing(plan, &changes->staffings[i], error))
            return false;
    if (has_memory && find_unrelated_name(memory, plan) &&
        why_scenario_set_factors(memory, network, &plan->names, plan->factors, &plan->scenario))
        return true;
    why_memory_explain_failure(memory, cancellable, error);
    return false;
}
