/* The CPU use row of a sampled thread. Samples that share a pixel become one bar of their mean. */
#include "why-layout-private.h"

#include "why-samples.h"
#include "why-text.h"

/* This many of the samples in a pixel are probed, and the busiest gives the colour. */
#define PROBES 4

static bool is_highlighted(const WhyLayout *layout, WhySliceRun run)
{
    const WhyList *highlighted = layout->scene->highlighted;
    if (!highlighted)
        return true;
    const uint32_t len = (uint32_t)highlighted->items.len;
    const uint32_t next = WHY_BISECT(i, 0, len, highlighted->items.at[i] >= run.first);
    return next < len && highlighted->items.at[next] < run.end;
}

static WhyColor color_of(const WhyLayout *layout, const WhySample *samples, uint32_t count)
{
    const WhySample *busiest = samples;
    for (uint64_t probe = 1; probe < PROBES; probe++)
        if (samples[probe * count / PROBES].cpu > busiest->cpu)
            busiest = &samples[probe * count / PROBES];
    const WhyStack *stack =
        busiest->stack == WHY_NONE ? NULL : &layout->capture->stacks.at[busiest->stack];
    if (!stack || stack->idle)
        return layout->palette->tints[WHY_TINT_WAITING];
    const WhyColor fill = why_palette_fill(
        layout->palette, why_text_hash(why_capture_text(layout->capture, stack->category)));
    return why_color_mix(fill, layout->palette->text, 40);
}

void why_layout_cpu_use(const WhyLayout *layout, const WhyTrack *track, WhyBox box)
{
    const WhySlices *slices = &layout->capture->slices;
    const WhyRow *row = &track->rows[track->tier_rows[WHY_TIER_CPU_USE]];
    const WhySliceId row_end = row->first + row->len;
    int covered = layout->left;

    for (WhySliceId first = why_row_touching(layout->capture, row, layout->visible).first, end;
         first < row_end; first = end) {
        const int left = MAX(why_layout_x(layout, slices->start[first]), covered);
        if (left >= layout->right)
            break;
        covered = MAX(why_layout_x(layout, slices->end[first]), left + 1);
        const WhyTime painted = why_layout_time_before(layout, covered);
        end = WHY_GALLOP(i, first + 1, row_end, slices->end[i] > painted);

        const uint32_t sample = first - row->first;
        const double cpu = (track->samples.cpu_before[sample + (end - first)] -
                            track->samples.cpu_before[sample]) /
                           (end - first);
        const int height = MAX((int)(cpu * (box.bottom - box.top) + 0.5), layout->scale);
        const bool stands_out = cpu > 0 && is_highlighted(layout, (WhySliceRun){first, end});
        why_draw_box(layout->list,
                     (WhyBox){left, box.bottom - height, MIN(covered, layout->right), box.bottom},
                     stands_out ? color_of(layout, &track->samples.at[sample], end - first)
                                : layout->palette->dimmed);
    }
}
