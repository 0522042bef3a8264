/* Writes counters, the log, and samples. A sample's "sf" is its stack's id in "stackFrames". */
#include "why-trace-export-private.h"

#include "why-samples.h"
#include "why-text.h"

#include <math.h>

static void write_value(WhyExport *self, WhyTrackId track, WhyTime time, double value)
{
    if (!isfinite(value)) {
        self->summary.of[WHY_LOST_DETAILS]++;
        return;
    }
    why_export_begin_event(self, 'C', track, WHY_TRACK_TID, time);
    why_export_label(self, "", why_track_name(self->capture, track));
    if (self->tracks[track].is_namesake)
        why_export_count(self, "id", track);
    why_export_begin_args(self);
    /* Viewers append an argument's key to the counter's name, so the key is empty. */
    why_export_literal(self, "", why_text_exact_number(value).text);
    self->summary.of[WHY_EXPORTED_COUNTER_VALUES]++;
}

void why_export_write_counters(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyRange range = self->scope->range;
    for (WhyTrackId id = 0; id < capture->tracks.len && range.start <= capture->duration; id++) {
        const WhyCounter *counter = capture->tracks.at[id].counter;
        /* The reader works out derived counters again. */
        if (!counter || !why_scope_has_track(self->scope, id) ||
            capture->groups.at[capture->tracks.at[id].group].derived)
            continue;
        const WhyCounterSample *samples = counter->samples;
        uint32_t at = WHY_BISECT(i, 0, counter->len, samples[i].time >= range.start);
        if (at > 0 && (at == counter->len || samples[at].time > range.start))
            write_value(self, id, range.start, samples[at - 1].value);
        for (; at < counter->len && samples[at].time <= range.end && !self->error; at++)
            write_value(self, id, samples[at].time, samples[at].value);
        if (self->tracks[id].used && counter->unit != WHY_UNIT_PLAIN)
            self->summary.of[WHY_LOST_DETAILS]++;
    }
}

void why_export_write_log(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyRange range = self->scope->range;
    const uint32_t len = (uint32_t)capture->log.len;
    for (uint32_t at = WHY_BISECT(i, 0, len, capture->log.at[i].time >= range.start);
         at < len && capture->log.at[at].time <= range.end && !self->error; at++) {
        const WhyLogLine *line = &capture->log.at[at];
        if (!why_scope_has_track(self->scope, line->thread))
            continue;
        why_export_begin_event(self, 'I', line->thread, WHY_LOG_TID, line->time);
        why_export_label(self, "whylate.log", why_capture_text(capture, line->text));
        why_export_begin_args(self);
        why_export_text(self, "level", why_log_level_get_id(line->level));
        why_export_text(self, "category", why_capture_text(capture, line->category));
        why_export_text(self, "source", why_capture_text(capture, line->origin));
        self->summary.of[WHY_PLAIN_LOG_LINES]++;
    }
}

static void write_sample(WhyExport *self, WhyTrackId track, const WhySample *sample)
{
    if (self->summary.of[WHY_EXPORTED_SAMPLES]++ == 0)
        g_string_append(self->text, ",\"samples\":[");
    why_export_next_item(self);
    g_string_append_c(self->text, '{');
    const WhySamples *samples = &self->capture->tracks.at[track].samples;
    const WhySampleEvent *event = &samples->event;
    const bool is_named = event->name != WHY_STR_EMPTY;
    why_export_thread(self, samples->thread, WHY_TRACK_TID);
    why_export_time(self, "ts", sample->time);
    why_export_text(self, "name",
                    is_named ? why_capture_text(self->capture, event->name) : "sample");
    why_export_count(self, "weight", sample->weight * (is_named ? MAX(event->period, 1) : 1));
    if (sample->stack != WHY_NONE) {
        why_bits_add(self->stacks, sample->stack);
        why_export_count(self, "sf", sample->stack);
    }
    if (samples->measures_cpu)
        self->summary.of[WHY_LOST_DETAILS]++;
}

static void write_stack(WhyExport *self, WhyStackId id)
{
    const WhyCapture *capture = self->capture;
    const WhyStack *stack = &capture->stacks.at[id];
    const WhyFunction *function = why_stack_function(capture, id);
    why_export_next_item(self);
    g_string_append_printf(self->text, "\"%u\":{", id);
    why_export_text(self, "name", why_function_name(capture, function));
    why_export_text(self, "category", why_capture_text(capture, stack->category));
    if (stack->parent != WHY_NONE)
        why_export_count(self, "parent", stack->parent);
    if (function->library != WHY_STR_EMPTY || function->file != WHY_STR_EMPTY || stack->idle)
        self->summary.of[WHY_LOST_DETAILS]++;
}

static void write_stacks(WhyExport *self)
{
    const WhyStack *stacks = self->capture->stacks.at;
    const uint32_t len = (uint32_t)self->capture->stacks.len;
    if (why_bits_next(self->stacks, 0, len) == len)
        return;
    WHY_FOR_BITS (leaf, self->stacks, 0, len)
        for (WhyStackId caller = stacks[leaf].parent;
             caller != WHY_NONE && !why_bits_has(self->stacks, caller);
             caller = stacks[caller].parent)
            why_bits_add(self->stacks, caller);
    g_string_append(self->text, ",\"stackFrames\":{");
    WHY_FOR_BITS (stack, self->stacks, 0, len)
        write_stack(self, stack);
    why_export_end_list(self, "\n}");
}

void why_export_write_samples(WhyExport *self)
{
    const WhyRange range = self->scope->range;
    for (WhyTrackId id = 0; id < self->capture->tracks.len; id++) {
        const WhySamples *samples = &self->capture->tracks.at[id].samples;
        if (!why_scope_has_track(self->scope, id))
            continue;
        for (uint32_t at = why_samples_from(samples, range.start);
             at < samples->len && samples->at[at].time <= range.end && !self->error; at++)
            write_sample(self, id, &samples->at[at]);
    }
    if (self->summary.of[WHY_EXPORTED_SAMPLES] > 0)
        why_export_end_list(self, "\n]");
    write_stacks(self);
}
