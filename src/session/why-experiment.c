/* Implements why-experiment.h. */
#include "why-experiment.h"

#include "why-job.h"

#define FIRST_FACTOR 0.5

struct _WhyExperiment {
    GObject parent_instance;
    /* Jobs share it, so an edit makes a new array. */
    GArray *edits;
    WhySharedNetwork *shared;
    uint32_t frame;
    bool is_watched;
    WhyExperimentResults results;
    GCancellable *job;
};

G_DEFINE_FINAL_TYPE(WhyExperiment, why_experiment, G_TYPE_OBJECT)

typedef struct {
    WhySharedNetwork *shared;
    GArray *edits;
    uint32_t frame;
    /* The pool whose curve is wanted, or WHY_NONE for the forecast. */
    WhyPoolId pool;
    const WhyNetwork *network;
    WhyForecast *forecast;
    WhyCurve *curve;
} SimulationJob;

static void simulate(void *data, GCancellable *cancellable, GError **error)
{
    SimulationJob *job = data;
    g_autofree WhyScale *scales = g_new(WhyScale, job->edits->len);
    g_autofree WhyStaffing *staffings = g_new(WhyStaffing, job->edits->len);
    WhyChanges changes = {.scales = scales, .staffings = staffings};
    for (unsigned i = 0; i < job->edits->len; i++) {
        const WhyEdit *edit = &g_array_index(job->edits, WhyEdit, i);
        if (edit->kind == WHY_EDIT_FACTOR)
            scales[changes.scale_count++] = (WhyScale){edit->name, edit->value, .is_key = true};
        else
            staffings[changes.staffing_count++] = (WhyStaffing){edit->name, (uint32_t)edit->value};
    }
    job->network = why_shared_network_await(job->shared, error);
    if (job->network && job->pool == WHY_NONE)
        job->forecast = why_forecast_new(job->network, &changes, job->frame, cancellable, error);
    else if (job->network)
        job->curve = why_curve_new(job->network, &changes, job->pool, cancellable, error);
}

static void update(WhyExperiment *self);

static void on_simulated(void *owner, void *data, const GError *error)
{
    WhyExperiment *self = owner;
    WhyExperimentResults *results = &self->results;
    SimulationJob *job = data;
    results->network = job->network;
    if (job->network && results->pool == WHY_NONE)
        results->pool = why_network_busiest_pool(job->network);
    if (error) {
        results->failure = g_strdup(error->message);
        g_signal_emit_by_name(self, "changed");
        return;
    }
    if (job->forecast) {
        g_clear_pointer(&results->forecast, why_forecast_unref);
        results->forecast = g_steal_pointer(&job->forecast);
        results->is_forecast_outdated = false;
    } else {
        g_clear_pointer(&results->curve, why_curve_free);
        results->curve = g_steal_pointer(&job->curve);
        results->is_curve_outdated = false;
    }
    update(self);
}

static void clear_job(void *data)
{
    SimulationJob *job = data;
    g_clear_pointer(&job->forecast, why_forecast_unref);
    g_clear_pointer(&job->curve, why_curve_free);
    g_array_unref(job->edits);
    why_shared_network_unref(job->shared);
}

/* Starts the job for the first result that is outdated, in place of any that runs. */
static void update(WhyExperiment *self)
{
    static const WhyJobType type = {sizeof(SimulationJob), simulate, on_simulated, clear_job};
    WhyExperimentResults *results = &self->results;
    const WhyPoolId pool = results->is_forecast_outdated ? WHY_NONE : results->pool;
    why_job_cancel(&self->job);
    g_clear_pointer(&results->failure, g_free);
    if (self->is_watched && self->shared &&
        (results->is_forecast_outdated || (results->is_curve_outdated && pool != WHY_NONE))) {
        const SimulationJob job = {why_shared_network_ref(self->shared), g_array_ref(self->edits),
                                   self->frame, .pool = pool};
        why_job_start(&self->job, &type, &job, self);
    }
    g_signal_emit_by_name(self, "changed");
}

static void clear_edit(void *edit)
{
    g_free((char *)((WhyEdit *)edit)->name);
}

static GArray *new_edits(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(WhyEdit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

static void append_edit(GArray *edits, WhyEdit edit)
{
    edit.name = g_strdup(edit.name);
    g_array_append_val(edits, edit);
}

static WhyPoolId find_pool(const WhyExperiment *self, const WhyEdit *edit)
{
    const WhyNetwork *network = edit->kind == WHY_EDIT_WORKERS ? self->results.network : NULL;
    for (WhyPoolId pool = 0; network && pool < network->pools.len; pool++)
        if (strcmp(network->pools.at[pool].name, edit->name) == 0)
            return pool;
    return WHY_NONE;
}

/* `pool` is the pool whose workers alone have changed, or WHY_NONE. */
static void take_edits(WhyExperiment *self, GArray *edits, WhyPoolId pool)
{
    WhyExperimentResults *results = &self->results;
    g_array_unref(self->edits);
    self->edits = edits;
    results->is_forecast_outdated = true;
    results->is_curve_outdated |=
        !results->curve || results->curve->pool != pool || results->pool != pool ||
        why_curve_find(results->curve, why_experiment_count_workers(self, pool)) == WHY_NONE;
    if (pool != WHY_NONE)
        results->pool = pool;
    update(self);
    g_signal_emit_by_name(self, "edited");
}

static void replace_edit(WhyExperiment *self, WhyEdit edit, bool removes)
{
    const WhyEdit *replaced = why_experiment_find_edit(self, edit.kind, edit.name);
    GArray *edits = new_edits();
    for (unsigned i = 0; i < self->edits->len; i++) {
        const WhyEdit *old = &g_array_index(self->edits, WhyEdit, i);
        if (old == replaced ? !removes : !(old->is_trial && edit.is_trial))
            append_edit(edits, old == replaced ? edit : *old);
    }
    if (!replaced && !removes)
        append_edit(edits, edit);
    take_edits(self, edits, find_pool(self, &edit));
}

const GArray *why_experiment_get_edits(WhyExperiment *self)
{
    return self->edits;
}

const WhyEdit *why_experiment_find_edit(WhyExperiment *self, WhyEditKind kind, const char *name)
{
    for (unsigned i = 0; i < self->edits->len; i++) {
        const WhyEdit *edit = &g_array_index(self->edits, WhyEdit, i);
        if (edit->kind == kind && strcmp(edit->name, name) == 0)
            return edit;
    }
    return NULL;
}

const WhyEdit *why_experiment_find_trial(WhyExperiment *self)
{
    for (unsigned i = 0; i < self->edits->len; i++)
        if (g_array_index(self->edits, WhyEdit, i).is_trial)
            return &g_array_index(self->edits, WhyEdit, i);
    return NULL;
}

void why_experiment_set_edit(WhyExperiment *self, WhyEdit edit)
{
    const WhyPoolId pool = find_pool(self, &edit);
    replace_edit(self, edit,
                 pool != WHY_NONE && self->results.network->pools.at[pool].workers == edit.value);
}

void why_experiment_add_name(WhyExperiment *self, const char *name)
{
    const WhyEdit *old = why_experiment_find_edit(self, WHY_EDIT_FACTOR, name);
    why_experiment_set_edit(
        self, (WhyEdit){WHY_EDIT_FACTOR, name, .value = old ? old->value : FIRST_FACTOR});
}

void why_experiment_remove_edit(WhyExperiment *self, WhyEditKind kind, const char *name)
{
    replace_edit(self, (WhyEdit){kind, .name = name}, true);
}

void why_experiment_reset(WhyExperiment *self)
{
    take_edits(self, new_edits(), WHY_NONE);
}

static void drop_results(WhyExperiment *self)
{
    g_clear_pointer(&self->results.forecast, why_forecast_unref);
    g_clear_pointer(&self->results.curve, why_curve_free);
    g_free(self->results.failure);
    self->results = (WhyExperimentResults){.pool = WHY_NONE, .is_curve_outdated = true};
    g_clear_pointer(&self->shared, why_shared_network_unref);
}

void why_experiment_set_subject(WhyExperiment *self, WhySharedNetwork *shared, uint32_t frame)
{
    if (shared == self->shared && frame == self->frame)
        return;
    if (shared != self->shared) {
        drop_results(self);
        self->shared = why_shared_network_ref(shared);
    }
    self->frame = frame;
    self->results.is_forecast_outdated = true;
    update(self);
}

void why_experiment_set_watched(WhyExperiment *self, bool is_watched)
{
    self->is_watched = is_watched;
    update(self);
}

void why_experiment_choose_pool(WhyExperiment *self, WhyPoolId pool)
{
    const WhyNetwork *network = self->results.network;
    if (!network || pool >= network->pools.len || pool == self->results.pool)
        return;
    self->results.pool = pool;
    self->results.is_curve_outdated = true;
    update(self);
}

const WhyExperimentResults *why_experiment_get_results(WhyExperiment *self)
{
    return &self->results;
}

uint32_t why_experiment_count_workers(WhyExperiment *self, WhyPoolId pool)
{
    const WhyPool *recorded = &self->results.network->pools.at[pool];
    const WhyEdit *edit = why_experiment_find_edit(self, WHY_EDIT_WORKERS, recorded->name);
    return edit ? (uint32_t)edit->value : recorded->workers;
}

static void why_experiment_finalize(GObject *object)
{
    WhyExperiment *self = WHY_EXPERIMENT(object);
    why_job_cancel(&self->job);
    drop_results(self);
    g_array_unref(self->edits);
    G_OBJECT_CLASS(why_experiment_parent_class)->finalize(object);
}

static void why_experiment_class_init(WhyExperimentClass *class)
{
    static const char *const signals[] = {"edited", "changed"};
    G_OBJECT_CLASS(class)->finalize = why_experiment_finalize;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_signal_new(signals[i], WHY_TYPE_EXPERIMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, 0);
}

static void why_experiment_init(WhyExperiment *self)
{
    self->edits = new_edits();
    drop_results(self);
}
